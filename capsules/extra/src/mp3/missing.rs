//! Which tracks the card lacks.
//!
//! The module's refusal names no track, and may arrive after the next track has been asked for. So
//! a track is missing only when it has been refused twice in a row.

use heapless::Vec;
use tockade_exhibit::Context;

use super::frame::Track;

/// Any further tracks are only counted, so that no game can fill the console.
const MOST_NAMED: usize = 8;

#[derive(Default)]
pub struct MissingTracks {
    refused_once: Option<Track>,
    named: Vec<Track, MOST_NAMED>,
}

impl MissingTracks {
    pub fn note_play(&mut self, track: Track) {
        self.refused_once.take_if(|refused| *refused != track);
    }

    /// Returns whether the track is now known to be missing. If not, it should be asked for again.
    pub fn note_refusal(&mut self, track: Track, context: &mut Context) -> bool {
        if !self.named.contains(&track) {
            if self.refused_once.replace(track) != Some(track) {
                return false;
            }
            if self.named.push(track).is_ok() {
                context.shared.announce_missing_track(track.number());
            }
        }
        context.shared.count("mp3 tracks missing", 1);
        true
    }
}
