//! Finds the built-in exhibits and apps among the firmware's sources.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::OnceLock,
};

static OWN: OnceLock<Sources> = OnceLock::new();

/// A folder laid out like this repository.
#[derive(Clone, Debug)]
pub struct Sources {
    root: PathBuf,
}

/// One binary of a crate under `apps/`.
#[derive(Clone, Debug)]
pub struct AppSource {
    pub name: String,
    /// The crate's folder.
    pub folder: PathBuf,
}

impl Sources {
    /// The sources that this program has adopted, or else those that it was built from.
    pub fn own() -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        OWN.get().cloned().unwrap_or_else(|| Self::at(folder.ancestors().nth(2).unwrap_or(folder)))
    }

    /// Makes these the program's [`own`](Self::own). Only the first call counts.
    pub fn adopt(self) {
        OWN.get_or_init(|| self);
    }

    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Each built-in exhibit's name and file.
    pub fn exhibits(&self) -> Vec<(String, PathBuf)> {
        files(&self.root.join("kernel-config"), "toml").collect()
    }

    /// `apps/NAME/src/main.rs` and `apps/*/src/bin/NAME.rs` are apps.
    pub fn apps(&self) -> Vec<AppSource> {
        let mut apps = Vec::new();
        for (name, folder) in files(&self.root.join("apps"), "") {
            let main = folder.join("src/main.rs").is_file().then_some(name);
            let others = files(&folder.join("src/bin"), "rs").map(|(name, _)| name);
            let names = main.into_iter().chain(others);
            apps.extend(names.map(|name| AppSource { name, folder: folder.clone() }));
        }
        apps
    }
}

/// The stems and paths, in order, of what has this extension in a folder that need not exist.
fn files(folder: &Path, extension: &str) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().unwrap_or_default() == extension);
    paths.sort();
    paths.into_iter().filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path)))
}
