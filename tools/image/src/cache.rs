//! Keeps built files in folders named for what went into them, so that they never change once
//! made, and any number of processes can use them with no lock.

use std::{
    cmp::Reverse,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{Error, cannot};

/// The least recently used entries beyond these are removed. Each wiring's kernel is one.
const ENTRIES_KEPT: usize = 24;

fn hash(inputs: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn key(inputs: impl Hash) -> String {
    format!("{:016x}", hash(inputs))
}

/// A number that changes when one of these files is saved, added or removed. None of them is read.
pub(crate) fn stamp<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> u64 {
    let state = |path| (path, fs::metadata(path).ok().map(|it| (it.len(), it.modified().ok())));
    hash(Vec::from_iter(files.into_iter().map(state)))
}

/// A key for the names and contents of these files, and of the firmware in these folders.
pub(crate) fn key_of_files(root: &Path, names: &[&str]) -> Result<String, Error> {
    let mut keys = Vec::new();
    let mut pending: Vec<_> = names.iter().map(|name| root.join(name)).collect();
    while let Some(path) = pending.pop() {
        let visited = if path.is_dir() {
            children(&path).map(|children| {
                pending.extend(children.into_iter().filter(|child| is_firmware(child)));
            })
        } else {
            fs::read(&path).map(|bytes| keys.push(key((&path, bytes))))
        };
        match visited {
            // Editors' temporary files come and go.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            other => other.map_err(cannot("read", &path))?,
        }
    }
    keys.sort();
    Ok(key(keys))
}

/// Tunes, tests and the emulator's C# lie among the firmware's sources, but go into no image.
fn is_firmware(path: &Path) -> bool {
    let is_beside_src = || path.with_file_name("src").is_dir();
    !((path.ends_with("sounds") || path.ends_with("tests")) && is_beside_src()
        || path.extension() == Some("cs".as_ref()))
}

/// What a folder holds, less hidden files and build output.
fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| {
        let name = entry.file_name();
        name != "target" && !name.as_encoded_bytes().starts_with(b".")
    });
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}

/// The files at any depth in a folder, in order, less hidden ones and build output.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut children = children(folder).unwrap_or_default();
    children.sort();
    let files = |path: PathBuf| match path.is_dir() {
        // A link may lead round in a circle.
        true if path.is_symlink() => Vec::new(),
        true => files_in(&path),
        false => vec![path],
    };
    children.into_iter().flat_map(files).collect()
}

/// Waits for a lock, which lasts as long as the file is open.
pub(crate) fn hold(lock: &Path) -> Result<File, Error> {
    let folder = lock.parent().unwrap_or(lock);
    fs::create_dir_all(folder).map_err(cannot("create", folder))?;
    let file = File::create(lock).map_err(cannot("create", lock))?;
    file.lock().map_err(cannot("lock", lock))?;
    Ok(file)
}

/// A folder's entries, the most recently used first.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries = children(folder).unwrap_or_default();
    entries.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|it| it.modified()).ok()));
    entries
}

/// The entry in `folder` for the current `key`. If there is none, `fill` makes it, holding `lock`.
pub(crate) fn get(
    folder: &Path,
    lock: &Path,
    key: impl Fn() -> Result<String, Error>,
    fill: impl Fn(&Path) -> Result<(), Error>,
) -> Result<PathBuf, Error> {
    let mut held = None;
    loop {
        let key_before = key()?;
        let entry = folder.join(&key_before);
        if let Ok(found) = File::open(&entry) {
            // Only the order of removal depends on this.
            found.set_modified(SystemTime::now()).ok();
            return Ok(entry);
        }
        if held.is_none() {
            // Whoever has the lock now may be making this very entry, so look again afterwards.
            fs::create_dir_all(folder).map_err(cannot("create", folder))?;
            held = Some(hold(lock)?);
            continue;
        }

        let draft = folder.join(".draft");
        for old in entries(folder).iter().skip(ENTRIES_KEPT - 1) {
            // By way of the draft, so that an interruption leaves no half of an entry.
            fs::remove_dir_all(&draft).ok();
            fs::rename(old, &draft).map_err(cannot("remove", old))?;
        }
        fs::remove_dir_all(&draft).ok();
        fs::create_dir(&draft).map_err(cannot("create", &draft))?;
        fill(&draft)?;
        // If a source was saved meanwhile, nobody can say which version went in.
        if key()? == key_before {
            fs::rename(&draft, &entry).map_err(cannot("create", &entry))?;
        }
    }
}

/// Replaces a file in one step, and only if its contents differ.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    let writer = key((std::process::id(), std::thread::current().id()));
    let draft = path.with_file_name(format!(".{writer}"));
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(&draft, contents))
        .and_then(|()| fs::rename(&draft, path))
        .map_err(cannot("write", path))
}

#[cfg(test)]
mod tests {
    use std::{
        cell::Cell,
        sync::atomic::{AtomicU32, Ordering},
        thread,
    };

    use super::*;

    #[test]
    fn callers_at_once_share_one_build() {
        let (folder, builds) = (tempfile::tempdir().unwrap(), AtomicU32::new(0));
        let (entries, lock) = (folder.path().join("entries"), folder.path().join("lock"));
        let fill = |entry: &Path| {
            builds.fetch_add(1, Ordering::Relaxed);
            write(&entry.join("out"), b"built")
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let entry = get(&entries, &lock, || Ok("key".into()), fill).unwrap();
                    assert_eq!(fs::read(entry.join("out")).unwrap(), b"built");
                });
            }
        });
        assert_eq!(builds.into_inner(), 1);
    }

    #[test]
    fn a_build_that_failed_or_was_overtaken_by_an_edit_is_not_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (all, lock) = (folder.path().join("entries"), folder.path().join("lock"));
        let source = Cell::new("old");
        let key = || Ok(source.get().to_owned());

        let failed = get(&all, &lock, key, |entry| Err(Error::NoSources(entry.into())));
        assert!(failed.is_err() && entries(&all).is_empty());
        let edit = |_: &Path| {
            source.set("new");
            Ok(())
        };
        get(&all, &lock, key, edit).unwrap();
        assert_eq!(entries(&all), [all.join("new")]);
    }

    #[test]
    fn only_firmware_counts_towards_a_key() {
        let root = tempfile::tempdir().unwrap();
        let key_with = |file: &str| {
            write(&root.path().join("apps/game").join(file), b"new").unwrap();
            key_of_files(root.path(), &["apps"]).unwrap()
        };
        let before = key_with("src/main.rs");
        for file in ["sounds/02/001-pop.tune", "tests/rules.rs", "renode/Chip.cs"] {
            assert_eq!(key_with(file), before, "{file}");
        }
        assert_ne!(key_with("src/sounds/mod.rs"), before);
    }

    #[test]
    fn old_entries_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let (all, lock) = (folder.path().join("entries"), folder.path().join("lock"));
        for number in 0..ENTRIES_KEPT + 5 {
            assert!(get(&all, &lock, || Ok(number.to_string()), |_| Ok(())).unwrap().exists());
        }
        assert_eq!(entries(&all).len(), ENTRIES_KEPT);
    }
}
