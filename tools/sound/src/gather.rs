//! Finds the tracks in a game's `sounds/`, and passes over nothing that the user put there.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tockade_abi::driver::sound::STOCK_FOLDER;

use crate::{Error, Track, cannot, track::is_sound_file};

/// A game's own tracks, each read only when it is asked for. `game` is the folder with its
/// Cargo.toml, which need not have any sounds.
pub fn own_tracks(
    game: &Path,
) -> Result<impl Iterator<Item = Result<Track, Error>> + use<>, Error> {
    Ok(tracks_of(own_files(game)?)?.map(|track| match track? {
        track if track.folder == STOCK_FOLDER => Err(Error::StockFolder(track.source)),
        track => Ok(track),
    }))
}

/// All that the user put in a game's `sounds/`, be it a track or not.
pub fn own_files(game: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = Vec::new();
    // An app may also be given as a TAB, which has no sounds.
    let found = if game.is_dir() { entries(game)? } else { Vec::new() };
    for sounds in found.iter().filter(|path| lower_name(path) == "sounds" && path.is_dir()) {
        paths.extend(files_in(sounds)?);
    }
    Ok(paths)
}

pub fn files_in(sounds: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = Vec::new();
    for entry in without_litter(sounds)? {
        // A sound outside any numbered folder is refused by its name.
        paths.extend(if entry.is_dir() { without_litter(&entry)? } else { vec![entry] });
    }
    Ok(paths)
}

pub fn tracks_of(paths: Vec<PathBuf>) -> Result<impl Iterator<Item = Result<Track, Error>>, Error> {
    let (paths, unused): (Vec<_>, Vec<_>) = paths.into_iter().partition(|it| is_sound_file(it));
    if !unused.is_empty() {
        return Err(Error::Unused(unused));
    }
    Ok(paths.into_iter().map(Track::read))
}

/// Less what desktops, archivers and editors leave about unasked.
fn without_litter(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    const NAMES: [&str; 4] = ["thumbs.db", "desktop.ini", "__macosx", "icon\r"];
    let is_litter = |name: String| {
        NAMES.contains(&name.as_str())
            || name.starts_with('.')
            || name.starts_with('#') && name.ends_with('#')
            || name.ends_with('~')
            || name.ends_with("zone.identifier")
    };
    let mut paths = entries(folder)?;
    paths.retain(|path| !is_litter(lower_name(path)));
    Ok(paths)
}

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// In order.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(cannot("read", folder))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}
