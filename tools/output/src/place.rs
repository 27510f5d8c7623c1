//! What a path really names, and how a file is put there in one step.

use std::{
    fs::{self, File, Metadata, Permissions},
    io::{self, ErrorKind},
    os::{
        fd::AsFd,
        unix::fs::{FileTypeExt, MetadataExt, PermissionsExt},
    },
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

const DRAFT_PREFIX: &str = ".tockade-unfinished";

pub(crate) enum Place {
    /// A regular file, which need not exist yet. The path is absolute and has no symbolic links.
    File(PathBuf),
    /// A pipe, a terminal or standard output. Writing to one replaces nothing.
    Stream,
}

impl Place {
    pub fn of(path: &Path) -> io::Result<Self> {
        match metadata(path)? {
            Some(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
            Some(found) if found.file_type().is_block_device() => {
                Err(io::Error::other("it is a disk"))
            }
            // A path under /dev/fd can lead to a file that has no name left.
            Some(found) if !found.is_file() || found.nlink() == 0 => Ok(Self::Stream),
            Some(found) if standard_stream(&found).is_some() => Ok(Self::Stream),
            _ => resolve(&std::path::absolute(path)?).map(Self::File),
        }
    }
}

pub(crate) fn open_stream(path: &Path) -> io::Result<File> {
    // Opening a redirected /dev/stdout afresh would write over what the command prints there.
    standard_stream(&path.metadata()?).map_or_else(|| File::options().append(true).open(path), Ok)
}

/// A copy of the standard output or error, if that is this file.
fn standard_stream(file: &Metadata) -> Option<File> {
    let streams = [io::stdout().as_fd(), io::stderr().as_fd()].map(|it| it.try_clone_to_owned());
    let is_it = |other: Metadata| (other.dev(), other.ino()) == (file.dev(), file.ino());
    streams.into_iter().flatten().map(File::from).find(|it| it.metadata().is_ok_and(is_it))
}

/// `None` if there is no such file.
pub(crate) fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// Like `canonicalize`, for an absolute path whose last parts need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(folder), Some(name)) if error.kind() == ErrorKind::NotFound => {
            match path.read_link() {
                Ok(target) => resolve(&folder.join(target)),
                Err(_) => Ok(resolve(folder)?.join(name)),
            }
        }
        (resolved, ..) => resolved,
    }
}

/// The nearest folder above a file that exists already.
pub(crate) fn existing_folder(file: &Path) -> &Path {
    file.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(file)
}

/// A complete file beside `path`, ready to be renamed to it. Dropping it deletes it.
pub(crate) fn draft(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    if let Some(old) = metadata(path)? {
        // FAT has no permissions to keep, and refuses this.
        _ = draft.as_file().set_permissions(old.permissions());
    }
    fill(draft.as_file_mut())?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

/// Whether this is a file that was being written when a command was killed, or is being written now.
pub fn is_draft(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
}

/// The first of `name.ext`, `name-2.ext`, `name-3.ext` and so on that is free.
pub(crate) fn free_name(path: &Path) -> PathBuf {
    let (mut free, mut number) = (path.to_owned(), 1);
    while free.symlink_metadata().is_ok() {
        number += 1;
        let mut stem = path.file_stem().unwrap_or_default().to_owned();
        stem.push(format!("-{number}"));
        free = path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default());
    }
    free
}

/// Makes a folder if need be, and waits until no other command is writing a set of files in it.
/// The lock lasts until the result is dropped.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::open(folder)?;
    lock.lock()?;
    Ok(lock)
}
