//! Tells a game, as it is compiled, how long each of its audio files is.
//!
//! Some MP3 modules never say that a track has ended, so the SDK gives the kernel a voice's length.

use std::path::Path;

use tockade_sound::{Card, Track, own_tracks};

use crate::Error;

/// The SDK's `sound.rs` reads this.
pub(crate) const LENGTHS_VARIABLE: &str = "TOCKADE_SOUND_LENGTHS";

/// For each audio file, four hex digits of its track and four of its tenths of a second. This also
/// finds any mistake in the game's `sounds/`.
///
/// Tunes are left out, so that most games share one build of the SDK.
pub(crate) fn lengths(game: &Path) -> Result<String, Error> {
    let entry = |track: &Track| {
        let tenths = track.duration.as_millis().div_ceil(100);
        format!("{:02x}{:02x}{tenths:04x}", track.folder, track.file)
    };
    let card = Card::of(own_tracks(game)?)?;
    Ok(card.tracks().iter().filter(|track| track.text().is_none()).map(entry).collect())
}
