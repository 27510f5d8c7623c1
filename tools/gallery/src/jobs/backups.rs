//! The folder of backups. Each is an ordinary file that `tockade restore` takes.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use tempfile::NamedTempFile;

use super::view::BackupFile;
use crate::view::Id;

const ENDING: &str = ".backup";
const LONGEST_LABEL: usize = 48;

pub struct Backups {
    pub folder: PathBuf,
}

impl Backups {
    /// Returns the name of the new file. No file is ever replaced.
    pub fn save(&self, board_name: &str, board: Id, backup: &[u8]) -> io::Result<String> {
        fs::create_dir_all(&self.folder)?;
        let mut draft = NamedTempFile::new_in(&self.folder)?;
        draft.write_all(backup)?;
        draft.as_file().sync_all()?;
        let time = Timestamp::now().strftime("%Y-%m-%d-%H%M%SZ");
        let stem = format!("{}-{board}-{time}", label(board_name));
        let mut name = format!("{stem}{ENDING}");
        for copy in 2.. {
            match draft.persist_noclobber(self.folder.join(&name)) {
                Ok(_) => break,
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
                Err(other) => return Err(other.error),
            }
            name = format!("{stem}-{copy}{ENDING}");
        }
        Ok(name)
    }

    /// The backups of one board, the newest first.
    pub fn list(&self, board: Id) -> Vec<BackupFile> {
        let mark = format!("-{board}-");
        let describe = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok();
            let name = name.filter(|name| is_ours(name) && name.contains(&mark))?;
            let file = entry.metadata().ok()?;
            let time = Timestamp::try_from(file.modified().ok()?).ok()?.as_second();
            Some(BackupFile { name, bytes: file.len(), time })
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.filter_map(describe).collect();
        files.sort_by_key(|file| Reverse(file.time));
        files
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        is_ours(name).then(|| fs::read(self.folder.join(name)).ok())?
    }
}

/// A board chooses its own name, so only its letters and digits go into a path.
fn label(text: &str) -> String {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut label = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    label.truncate(LONGEST_LABEL);
    if label.is_empty() { "board".into() } else { label }
}

fn is_ours(name: &str) -> bool {
    let is_safe = |it: char| it.is_ascii_alphanumeric() || it == '-';
    name.strip_suffix(ENDING).is_some_and(|stem| stem.chars().all(is_safe))
}
