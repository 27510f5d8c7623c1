//! One file that a command is going to write.

use std::{
    fmt,
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Seek, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    Error, cannot_write,
    place::{self, Place},
};

type Recogniser = Box<dyn Fn(&Path) -> io::Result<bool> + Send + Sync>;

/// A path that has been found safe to write to. A symbolic link is followed and kept.
pub struct Output {
    /// As the user gave it.
    path: PathBuf,
    place: Place,
    what: &'static str,
    is_ours: Recogniser,
    /// The file as this output last wrote it.
    written: Option<Stamp>,
}

/// Changes when a file is edited or replaced.
#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    len: u64,
    modified: Option<SystemTime>,
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        Self { inode: file.ino(), len: file.len(), modified: file.modified().ok() }
    }
}

impl Output {
    /// Checks that `path` can be written, and changes nothing. `what` is a noun with its article,
    /// such as "a trace". `is_ours` says whether an existing file is an unedited earlier output.
    pub fn claim(
        path: &Path,
        what: &'static str,
        is_ours: impl Fn(&Path) -> io::Result<bool> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let place = Place::of(path).map_err(cannot_write(path))?;
        let output =
            Self { path: path.into(), place, what, is_ours: Box::new(is_ours), written: None };
        if let Place::File(file) = &output.place {
            if !output.may_replace(file).map_err(cannot_write(path))? {
                return Err(Error::NotOurs { path: path.into(), what });
            }
            check_writable(file).map_err(cannot_write(path))?;
        }
        Ok(output)
    }

    /// For a command whose job is to change a file of the user's, which it has read as `old`.
    pub fn edit(path: &Path, old: Vec<u8>) -> Result<Self, Error> {
        Self::claim(path, "the file that was read", move |file| Ok(fs::read(file)? == old)).map_err(
            |error| match error {
                Error::NotOurs { .. } => {
                    cannot_write(path)(io::Error::other("it was changed while this command ran"))
                }
                other => other,
            },
        )
    }

    /// Refuses two outputs that lead to one file.
    pub fn check_distinct<'a>(outputs: impl IntoIterator<Item = &'a Self>) -> Result<(), Error> {
        let mut files: Vec<_> =
            outputs.into_iter().filter_map(|it| Some((it.file()?, it))).collect();
        files.sort_by_key(|&(file, _)| file);
        match files.array_windows().find(|[first, second]| first.0 == second.0) {
            Some([(_, first), (_, second)]) => Err(Error::NamedTwice {
                path: second.path.clone(),
                first: first.what,
                second: second.what,
            }),
            None => Ok(()),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that the path leads to, or `None` for a stream, which each write adds to.
    pub fn file(&self) -> Option<&Path> {
        match &self.place {
            Place::File(file) => Some(file),
            Place::Stream => None,
        }
    }

    pub fn write(&mut self, contents: &[u8]) -> Result<(), Error> {
        self.write_with(|file| file.write_all(contents))
    }

    /// Replaces the file with what `fill` writes. A failure leaves the old file whole.
    pub fn write_with(
        &mut self,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), Error> {
        let Some(file) = self.file().map(Path::to_owned) else {
            let written = place::open_stream(&self.path).and_then(|mut stream| fill(&mut stream));
            return written.map_err(cannot_write(&self.path));
        };
        let replace = || {
            let draft = place::draft(&file, fill)?;
            // The user has had all of the command's long work in which to put something there.
            let target =
                if self.may_replace(&file)? { file.clone() } else { place::free_name(&file) };
            Ok((draft.persist(&target)?.metadata()?, target))
        };
        let (written, target) = replace().map_err(cannot_write(&self.path))?;
        self.written = Some(written.into());
        if target == file {
            return Ok(());
        }
        self.place = Place::File(target.clone());
        Err(Error::Diverted {
            path: std::mem::replace(&mut self.path, target.clone()),
            spare: target,
        })
    }

    /// Somewhere to write a long output as it is made, and then to [`commit`](Self::commit). The
    /// spool has no name, so a command that is killed leaves nothing behind.
    pub fn spool(&self) -> Result<File, Error> {
        let spool = match self.file() {
            Some(file) => tempfile::tempfile_in(place::existing_folder(file)),
            None => place::open_stream(&self.path),
        };
        spool.map_err(cannot_write(&self.path))
    }

    pub fn commit(&mut self, mut spool: File) -> Result<(), Error> {
        if self.file().is_none() {
            return Ok(());
        }
        self.write_with(|file| spool.rewind().and_then(|()| io::copy(&mut spool, file)).map(drop))
    }

    fn may_replace(&self, file: &Path) -> io::Result<bool> {
        match (place::metadata(file)?, &self.written) {
            (None, _) => Ok(true),
            (Some(found), _) if !found.is_file() => Ok(false),
            // Even another run's output is not this one's to replace again and again.
            (Some(found), Some(written)) => Ok(Stamp::from(found) == *written),
            // An empty file, such as `mktemp` makes, holds nothing to lose.
            (Some(found), None) => Ok(found.len() == 0 || (self.is_ours)(file)?),
        }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Output({})", self.path.display())
    }
}

fn check_writable(file: &Path) -> io::Result<()> {
    // A rename takes no notice of the old file's permissions.
    if place::metadata(file)?.is_some_and(|found| found.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    tempfile::tempfile_in(place::existing_folder(file)).map(drop)
}
