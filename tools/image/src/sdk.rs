//! Keeps a copy of the SDK inside a game's folder. The game's own files then name no place on this
//! machine, and plain cargo and editors work there as in any other crate.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use tockade_config::Sources;
use tockade_output::{Ledger, OnEdit};
use toml::{Table, Value};

use crate::{Error, cache, cannot};

/// The copy's folder, which is laid out like the sources.
pub(crate) const COPY: &str = ".tockade";

pub(crate) fn manifest(folder: &Path) -> Result<Table, Error> {
    let path = folder.join("Cargo.toml");
    let text = fs::read_to_string(&path).map_err(cannot("read", &path))?;
    text.parse().map_err(|error| Error::Manifest { path, reason: format!("{error}") })
}

/// Writes only what differs, so that nothing is compiled again for no reason. The copy must match
/// the kernel, so a file that the user has edited there is set aside.
pub(crate) fn supply(sources: &Sources, game: &Path) -> Result<(), Error> {
    let (root, copy) = (sources.root(), game.join(COPY));
    let mut workspace = manifest(root)?;
    workspace.retain(|key, _| key == "workspace");
    if let Some(table) = workspace.get_mut("workspace").and_then(Value::as_table_mut) {
        table.retain(|key, _| !["members", "exclude"].contains(&key));
    }
    let name_in =
        |base: &Path, file: &Path| file.strip_prefix(base).unwrap_or(file).display().to_string();
    let mut files = vec![
        (".gitignore".to_owned(), b"*\n".to_vec()),
        ("Cargo.toml".to_owned(), workspace.to_string().into()),
    ];
    for folder in crates(root, &workspace)? {
        for file in cache::files_in(&root.join(folder)) {
            files.push((name_in(root, &file), fs::read(&file).map_err(cannot("read", &file))?));
        }
    }
    let mut ledger = Ledger::open(&copy, OnEdit::SetAside)?;
    ledger.write(&files)?;
    for name in cache::files_in(&copy).iter().map(|file| name_in(&copy, file)) {
        if files.iter().all(|(wanted, _)| *wanted != name) {
            ledger.remove(&name)?;
        }
    }

    // A game starts from the versions that the SDK was tested with. Cargo drops the rest.
    let (ours, lock) = (root.join("Cargo.lock"), game.join("Cargo.lock"));
    if !lock.exists() {
        cache::write(&lock, &fs::read(&ours).map_err(cannot("read", &ours))?)?;
    }
    Ok(())
}

/// The folders of the SDK and of all our crates that it needs, from `root`.
fn crates(root: &Path, workspace: &Table) -> Result<BTreeSet<PathBuf>, Error> {
    let shared = |name: &str| workspace.get("workspace")?.get("dependencies")?.get(name);
    let path = |dependency: &Value| dependency.get("path")?.as_str().map(PathBuf::from);

    let (mut found, mut pending) = (BTreeSet::new(), vec![PathBuf::from("apps/sdk")]);
    while let Some(folder) = pending.pop() {
        let manifest = manifest(&root.join(&folder))?;
        let needs = manifest.get("dependencies").and_then(Value::as_table).into_iter().flatten();
        pending.extend(needs.filter_map(|(name, own)| match path(own) {
            Some(beside) => Some(folder.with_file_name(beside.file_name()?)),
            None => path(shared(name)?),
        }));
        found.insert(folder);
    }
    Ok(found)
}

/// The firmware's profiles as a cargo configuration, so that a game's manifest needs none.
pub(crate) fn profiles(sources: &Sources) -> Result<String, Error> {
    let mut config = manifest(sources.root())?;
    config.retain(|key, _| key == "profile");
    let profiles = config.get_mut("profile").and_then(Value::as_table_mut);
    for (_, profile) in profiles.into_iter().flatten() {
        // Cargo would warn that the game has no such packages.
        profile.as_table_mut().map(|profile| profile.remove("package"));
    }
    Ok(config.to_string())
}
