//! The checksums of the files that commands have written in a folder, kept in a hidden file there.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use crate::{Error, Output, cannot_write, place};

const FILE_NAME: &str = ".tockade-outputs";
const SET_ASIDE_FOLDER: &str = ".set-aside";
const WHAT: &str = "a built file";

/// What to do about a file that is not as a command wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnEdit {
    Refuse,
    /// Move it into a hidden folder, and say so.
    SetAside,
}

/// A folder of outputs, which no other command writes to until this is dropped. Names are paths
/// from that folder.
pub struct Ledger {
    folder: PathBuf,
    /// Each file's name and CRC-32.
    entries: BTreeSet<(String, u32)>,
    on_edit: OnEdit,
    _lock: File,
}

impl Ledger {
    pub fn open(folder: &Path, on_edit: OnEdit) -> Result<Self, Error> {
        let lock = place::lock_folder(folder).map_err(cannot_write(folder))?;
        let path = folder.join(FILE_NAME);
        let (text, on_edit) = match fs::read_to_string(&path) {
            // With no ledger, an older release's output cannot be told from the user's work.
            Err(error) if error.kind() == ErrorKind::NotFound => (String::new(), OnEdit::SetAside),
            text => (text.map_err(cannot_write(&path))?, on_edit),
        };
        let entry = |line: &str| {
            let (crc, name) = line.split_once(' ')?;
            Some((name.to_owned(), u32::from_str_radix(crc, 16).ok()?))
        };
        let entries = text.lines().filter_map(entry).collect();
        Ok(Self { folder: folder.into(), entries, on_edit, _lock: lock })
    }

    /// Refuses now what [`write`](Self::write) would refuse after the long work.
    pub fn check(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<(), Error> {
        names.into_iter().try_for_each(|name| match self.claim(name.as_ref()) {
            Err(Error::NotOurs { .. }) if self.on_edit == OnEdit::SetAside => Ok(()),
            claimed => claimed.map(drop),
        })
    }

    /// Writes those of the files that differ from what is there, or none if any is refused.
    pub fn write(&mut self, files: &[(String, Vec<u8>)]) -> Result<(), Error> {
        let mut stale = Vec::new();
        for (name, contents) in files {
            if !fs::read(self.folder.join(name)).is_ok_and(|old| old == *contents) {
                stale.push((self.make_way(name)?, contents));
            }
        }
        let new: BTreeSet<_> = files
            .iter()
            .map(|(name, contents)| (name.clone(), crc32fast::hash(contents)))
            .collect();
        // Both versions are listed meanwhile, so that an interruption leaves no file unaccounted for.
        self.save(&self.entries | &new)?;
        stale.iter_mut().try_for_each(|(output, contents)| output.write(contents))?;
        let others = self.entries.iter().filter(|(name, _)| files.iter().all(|it| it.0 != *name));
        self.save(others.cloned().chain(new).collect())
    }

    /// Removes a file that is no longer wanted.
    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        let path = self.make_way(name)?.path().to_owned();
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed.map_err(cannot_write(&path))?,
        }
        self.save(self.entries.iter().filter(|(other, _)| other != name).cloned().collect())
    }

    fn claim(&self, name: &str) -> Result<Output, Error> {
        let entries = self.entries.iter().filter(|(other, _)| other == name);
        let crcs: Vec<_> = entries.map(|&(_, crc)| crc).collect();
        let is_listed = move |file: &Path| Ok(crcs.contains(&crc32fast::hash(&fs::read(file)?)));
        Output::claim(&self.folder.join(name), WHAT, is_listed)
    }

    fn make_way(&self, name: &str) -> Result<Output, Error> {
        match self.claim(name) {
            Err(Error::NotOurs { path, .. }) if self.on_edit == OnEdit::SetAside => {
                let aside = place::free_name(&self.folder.join(SET_ASIDE_FOLDER).join(name));
                move_file(&path, &aside).map_err(cannot_write(&aside))?;
                eprintln!(
                    "{} may hold your work, so it is now {}",
                    path.display(),
                    aside.display()
                );
                self.claim(name)
            }
            claimed => claimed,
        }
    }

    fn save(&mut self, entries: BTreeSet<(String, u32)>) -> Result<(), Error> {
        if entries != self.entries {
            let text: String =
                entries.iter().map(|(name, crc)| format!("{crc:08x} {name}\n")).collect();
            let path = self.folder.join(FILE_NAME);
            place::draft(&path, |file| file.write_all(text.as_bytes()))
                .and_then(|draft| Ok(draft.persist(&path)?))
                .map_err(cannot_write(&path))?;
            self.entries = entries;
        }
        Ok(())
    }
}

fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::rename(from, to)
}
