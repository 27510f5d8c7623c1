//! The picture. It reads the rules' state and never changes it.

mod art;
mod court;
mod effects;
mod pages;

pub use art::ICON;
pub use effects::Effects;
use tockade_sdk::{Canvas, Pad};

use crate::rules::{Phase, State};

pub fn frame(canvas: &mut Canvas, state: &State, pads: &[Pad; 2], effects: &Effects) {
    let tick = effects.tick();
    match state.phase {
        Phase::Splash => pages::splash(canvas, state, pads, tick),
        Phase::Playing => court::playing(canvas, state, pads, effects),
        Phase::Paused => pages::paused(canvas, state, pads, tick),
        Phase::Scored(winner) => pages::scored(canvas, state, winner, tick),
        Phase::Won(winner) => pages::won(canvas, state, winner, pads, tick),
    }
}
