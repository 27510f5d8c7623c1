//! Which of the tunes in `sounds/` goes with what.

use tockade_sdk::Sound;

use crate::rules::{Phase, State};

const FOLDER: u8 = 2;

const TITLE: Sound = Sound::new(FOLDER, 1);
const FIRST_LEVEL: Sound = Sound::new(FOLDER, 2);
const LATER_LEVELS: Sound = Sound::new(FOLDER, 3);
pub const HIT: Sound = Sound::new(FOLDER, 4);
const GAME_OVER: Sound = Sound::new(FOLDER, 5);
/// The music holds off for a second, so that it does not start afresh between quick shots.
pub const POP: Sound = Sound::new(FOLDER, 6).lasting_ms(1000);
const VICTORY: Sound = Sound::new(FOLDER, 7);

pub fn music(state: &State) -> Option<Sound> {
    match state.phase {
        _ if state.paused => None,
        Phase::Hit => None,
        Phase::Title => Some(TITLE),
        Phase::GameOver => Some(GAME_OVER),
        Phase::Won => Some(VICTORY),
        _ if state.level == 1 => Some(FIRST_LEVEL),
        _ => Some(LATER_LEVELS),
    }
}
