//! Finds the files that a game is built from, so that `--watch` knows which saves matter.
//!
//! Cargo can list them only after a build that succeeds, so this reads the sources itself.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use toml::{Table, Value};

use crate::{cache, sdk};

/// A game's crate and its sounds, the crates that it takes by path, and the sources of them all.
///
/// A crate's sources are its manifest, its Rust files, and any file that a string in those names. So
/// an included level counts, and a recording, a screenshot or an editor's spare copy does not.
#[derive(Debug, Default)]
pub struct Inputs {
    crates: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
}

impl Inputs {
    pub(crate) fn of(game: &Path) -> Self {
        let (mut inputs, mut pending) = (Self::default(), vec![game.to_owned()]);
        // The build says what is wrong with a folder that cannot be read.
        inputs.files.extend(tockade_sound::own_files(game).unwrap_or_default());
        while let Some(folder) = pending.pop() {
            let Ok(folder) = folder.canonicalize() else { continue };
            // Every build rewrites the copy of the SDK, so an edit there is lost anyway.
            let is_sdk_copy = folder.ancestors().any(|folder| folder.ends_with(sdk::COPY));
            if !is_sdk_copy && inputs.crates.insert(folder.clone()) {
                inputs.files.extend(sources_of(&folder));
                pending.extend(path_dependencies(&folder));
            }
        }
        inputs
    }

    /// A number that changes when one of the sources is saved, added or removed.
    pub fn stamp(&self) -> u64 {
        cache::stamp(&self.files)
    }

    /// The crates' folders. A new source can appear at any depth in one.
    pub fn crates(&self) -> impl Iterator<Item = &Path> {
        self.crates.iter().map(PathBuf::as_path)
    }

    /// The sources that are in no crate's folder.
    pub fn outside_files(&self) -> impl Iterator<Item = &Path> {
        let is_outside = |file: &&Path| !self.crates().any(|folder| file.starts_with(folder));
        self.files.iter().map(PathBuf::as_path).filter(is_outside)
    }
}

fn is_rust(path: &Path) -> bool {
    path.extension() == Some("rs".as_ref())
}

fn sources_of(folder: &Path) -> BTreeSet<PathBuf> {
    let (mut pending, others): (Vec<_>, Vec<_>) =
        cache::files_in(folder).into_iter().partition(|path| is_rust(path));
    let (mut sources, mut all_code) = (BTreeSet::from([folder.join("Cargo.toml")]), String::new());
    while let Some(file) = pending.pop() {
        if sources.insert(file.clone()) && is_rust(&file) {
            let code = fs::read_to_string(&file).unwrap_or_default();
            // The paths of `png!` start from the crate, and those of `include_bytes!` from the file.
            let bases = [folder, file.parent().unwrap_or(folder)];
            let strings = code.split('"').filter(|text| text.contains("../"));
            let paths = strings.flat_map(|text| bases.map(|base| base.join(text)));
            pending.extend(paths.flat_map(fs::canonicalize).filter(|path| path.is_file()));
            all_code += &code;
        }
    }
    sources.extend(others.into_iter().filter(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ['"', '/'].iter().any(|lead| all_code.contains(&format!("{lead}{name}\"")))
    }));
    sources
}

/// A manifest that cannot be read names none. The build says what is wrong with it.
fn path_dependencies(folder: &Path) -> Vec<PathBuf> {
    let manifest = sdk::manifest(folder).unwrap_or_default();
    let path = |base: &Path, dependency: &Value| Some(base.join(dependency.get("path")?.as_str()?));
    let inherited = |name: &str| {
        folder.ancestors().find_map(|root| {
            path(root, sdk::manifest(root).ok()?.get("workspace")?.get("dependencies")?.get(name)?)
        })
    };
    let dependencies = dependency_lists(&manifest).flatten();
    let folders = dependencies.filter_map(|(name, dependency)| match dependency.get("workspace") {
        Some(_) => inherited(name),
        None => path(folder, dependency),
    });
    folders.collect()
}

/// Every table of a manifest whose crates can go into the firmware or its build.
fn dependency_lists(manifest: &Table) -> impl Iterator<Item = &Table> {
    let tables_in = |key| {
        let parent = manifest.get(key).and_then(Value::as_table);
        parent.into_iter().flat_map(Table::values).filter_map(Value::as_table)
    };
    let platforms = [manifest].into_iter().chain(tables_in("target"));
    let lists =
        platforms.flat_map(|it| ["dependencies", "build-dependencies"].map(|key| it.get(key)));
    lists.flatten().filter_map(Value::as_table).chain(tables_in("patch"))
}
