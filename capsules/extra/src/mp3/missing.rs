//! Which tracks the card lacks.
//!
//! The module's refusal names no track, and may arrive after the next track has been asked for. So
//! a track is missing only when it has been refused twice in a row.

use heapless::Vec;
use tockade_exhibit::{Context, MOST_MISSING_TRACKS};

use super::frame::Track;

#[derive(Default)]
pub struct MissingTracks {
    refused_once: Option<Track>,
    /// Any further tracks are only counted, so that no game can fill the console.
    named: Vec<Track, MOST_MISSING_TRACKS>,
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
                context.shared.report_track(track.number(), true);
            }
        }
        context.shared.count("mp3 tracks missing", 1);
        true
    }

    /// The card may have been changed while the module had no power.
    pub fn note_found(&mut self, track: Track, context: &mut Context) {
        if let Some(place) = self.named.iter().position(|&named| named == track) {
            context.shared.report_track(self.named.swap_remove(place).number(), false);
        }
    }

    /// The next card may have them all.
    pub fn forget(&mut self, context: &mut Context) {
        self.refused_once = None;
        while let Some(track) = self.named.pop() {
            context.shared.report_track(track.number(), false);
        }
    }
}
