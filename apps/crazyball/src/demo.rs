//! The lower player of the demo.

use tockade_sdk::{Button, Input, Pad};

use crate::CrazyBall;
use crate::rules::{Phase, Rally, Side};

/// The steepest serve, which has the most to watch.
const DIRECTION: u8 = 3;
/// It boosts after a few returns, and lets go of the stick after a few more.
const BOOST_SCORE: u32 = 2;
const LAST_SCORE: u32 = 5;
const LAST_SCREEN_MS: u32 = 8000;

pub fn play(CrazyBall { state, .. }: &mut CrazyBall) -> Input {
    let pad = Pad::default();
    match state.phase {
        // Nobody stops to watch menus.
        Phase::Difficulty => {
            (state.phase, state.against_cpu) = (Phase::Playing, true);
            state.rally = Rally::serve(DIRECTION, false);
            pad
        }
        Phase::Playing => {
            let heading = (state.rally.off_centre(Side::Lower) / 20).signum();
            match state.rally.scores[Side::Lower as usize] {
                ..BOOST_SCORE => pad.pushing(heading * Pad::FULL, 0),
                BOOST_SCORE..LAST_SCORE => pad.pushing(heading * Pad::FULL, 0).pressing(Button::B),
                LAST_SCORE.. => pad,
            }
        }
        Phase::Over { .. } if state.phase_ms >= LAST_SCREEN_MS => pad.pressing(Button::A),
        _ => pad,
    }
    .into()
}
