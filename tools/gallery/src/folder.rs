//! The folder that holds a gallery's key, history and backups.

use std::fs::{DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use tockade_remote::Key;

use crate::Error;

/// Holds the page's address, and is locked for as long as that is true.
const ADDRESS_FILE: &str = "running-gallery.address";

#[derive(Clone, Debug)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// It is made the first time.
    pub fn key(&self) -> Result<Key, Error> {
        Ok(Key::open_or_create(&self.0.join("key"))?)
    }

    /// Where the gallery that is using this folder serves its page and its API.
    pub fn server(&self) -> Result<SocketAddr, Error> {
        let file = File::open(self.0.join(ADDRESS_FILE)).ok();
        let live = file.filter(|it| matches!(it.try_lock_shared(), Err(TryLockError::WouldBlock)));
        let address = live.and_then(|file| io::read_to_string(file).ok()?.trim().parse().ok());
        address.ok_or_else(|| Error::NotRunning(self.0.clone()))
    }

    pub(crate) fn history(&self) -> PathBuf {
        self.0.join("history.sqlite")
    }

    /// Keeps other galleries out until the result is dropped.
    pub(crate) fn claim(&self) -> Result<File, Error> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&self.0);
        let folder = made.and_then(|()| File::open(&self.0)).map_err(|it| self.cannot_use(it))?;
        match folder.try_lock() {
            Ok(()) => Ok(folder),
            Err(TryLockError::Error(error)) => Err(self.cannot_use(error)),
            Err(TryLockError::WouldBlock) => Err(Error::Running {
                folder: self.0.clone(),
                page: self.server().map_or("its page".into(), |at| format!("http://{at}/")),
            }),
        }
    }

    /// Lets commands find the server until the result is dropped.
    pub(crate) fn announce(&self, address: SocketAddr) -> Result<File, Error> {
        let write = || {
            let mut file = File::create(self.0.join(ADDRESS_FILE))?;
            writeln!(file, "{address}")?;
            file.lock().map(|()| file)
        };
        write().map_err(|error| self.cannot_use(error))
    }

    fn cannot_use(&self, source: io::Error) -> Error {
        Error::Folder { path: self.0.clone(), source }
    }
}
