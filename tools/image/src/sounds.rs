//! Tells a game, as it is compiled, how long each of its audio files is.
//!
//! Some MP3 modules never say that a track has ended, so the SDK gives the kernel a voice's length.

use std::{fs, path::Path};

use tockade_sound::{Card, Track, own_files, own_tracks};

use crate::{Error, cache, cannot};

/// The SDK's `sound.rs` reads this.
pub(crate) const LENGTHS_VARIABLE: &str = "TOCKADE_SOUND_LENGTHS";

/// For each audio file, four hex digits of its track and four of its tenths of a second. This also
/// finds any mistake in the game's `sounds/`.
///
/// Tunes are left out, so that most games share one build of the SDK.
///
/// To find them is to decode every file, so they are kept under `firmware` until a file changes.
pub(crate) fn lengths(name: &str, game: &Path, firmware: &Path) -> Result<String, Error> {
    const FILE: &str = "lengths";
    let entry = cache::get(
        &firmware.join("sounds").join(name),
        &firmware.join("sounds.lock"),
        || Ok(cache::key((cache::stamp(&own_files(game)?), include_str!("sounds.rs")))),
        |entry| cache::write(&entry.join(FILE), measure(game)?.as_bytes()),
    )?;
    fs::read_to_string(entry.join(FILE)).map_err(cannot("read", &entry))
}

fn measure(game: &Path) -> Result<String, Error> {
    let entry = |track: &Track| {
        let tenths = track.duration.as_millis().div_ceil(100);
        format!("{:02x}{:02x}{tenths:04x}", track.folder, track.file)
    };
    let card = Card::read(own_tracks(game)?)?;
    Ok(card.tracks().iter().filter(|track| track.text().is_none()).map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const A_SECOND: &[u8] = include_bytes!("../../sound/tests/sound/files/tone.flac");

    #[test]
    fn a_file_is_decoded_again_only_if_its_size_or_time_has_changed() {
        let game = tempfile::tempdir().unwrap();
        let lengths = || lengths("flap", game.path(), &game.path().join("target")).ok();
        let [hello, notes] = ["10/001.flac", "notes"].map(|it| game.path().join("sounds").join(it));
        assert_eq!(lengths().unwrap(), "");
        cache::write(&hello, A_SECOND).unwrap();
        assert_eq!(lengths().unwrap(), "0a01000a");

        fs::write(&notes, "stray").unwrap();
        assert_eq!(lengths(), None);
        fs::remove_file(notes).unwrap();

        let saved = hello.metadata().unwrap().modified().unwrap();
        fs::write(&hello, vec![0; A_SECOND.len()]).unwrap();
        let set_time = |time| fs::File::open(&hello).unwrap().set_modified(time).unwrap();
        set_time(saved);
        assert_eq!(lengths().unwrap(), "0a01000a");
        set_time(saved + std::time::Duration::from_secs(2));
        assert_eq!(lengths(), None);
    }
}
