//! The games that the keeper has installed or built, from which an old version can be put back.
//!
//! A board's own copy is never signed and sent back. It came over the network, so a stranger could
//! have put their own code in it.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use tockade_image::package::{self, Tbf};
use tockade_image::{Builder, Toolchain};
use tockade_loader::App;

pub const GAMES_KEPT: usize = 64;

pub struct Games {
    pub folder: PathBuf,
}

impl Games {
    /// This may drop the TAB that was installed longest ago.
    pub fn keep(&self, game: &App) -> io::Result<()> {
        let tab = game.to_tab();
        fs::create_dir_all(&self.folder)?;
        let mut draft = NamedTempFile::new_in(&self.folder)?;
        draft.write_all(&tab)?;
        draft.persist(self.folder.join(format!("{}.tab", hex::encode(Sha256::digest(&tab)))))?;
        self.files().iter().skip(GAMES_KEPT).try_for_each(fs::remove_file)
    }

    /// This computer's own copy of the build that a board says it has.
    pub fn find(&self, installed: &Tbf) -> Option<App> {
        self.find_kept(installed).or_else(|| {
            App::from_variants(Builder::new(&Toolchain::installed().ok()?).as_built(installed))
        })
    }

    fn find_kept(&self, installed: &Tbf) -> Option<App> {
        let is_same = |tbf: &Tbf| tbf.name == installed.name && tbf.code() == installed.code();
        let mut tabs = self.files().into_iter().filter_map(|path| fs::read(path).ok());
        let tab =
            tabs.find(|tab| package::unpack(tab).is_ok_and(|tbfs| tbfs.iter().any(is_same)))?;
        App::from_tab(&tab).ok()
    }

    /// Those that are named as [`keep`](Self::keep) names them, the newest first.
    fn files(&self) -> Vec<PathBuf> {
        let is_ours = |path: &PathBuf| {
            let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".tab"));
            stem.is_some_and(|stem| hex::decode_to_slice(stem, &mut [0; 32]).is_ok())
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(is_ours).collect();
        files.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_that_was_built_here_is_found_but_an_altered_copy_is_not() {
        let tab = Builder::new(&Toolchain::find().unwrap()).tab("scorer").unwrap();
        let variants = package::read(&tab).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let games = Games { folder: folder.path().into() };

        let mut installed = variants[1].clone();
        let found = package::unpack(&games.find(&installed).unwrap().to_tab()).unwrap();
        assert!(found.iter().map(Tbf::code).eq(variants.iter().map(Tbf::code)));

        installed.bytes[512] ^= 1;
        assert!(games.find(&installed).is_none());
    }
}
