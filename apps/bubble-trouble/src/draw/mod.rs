//! The picture. It reads the rules' state and never changes it.

mod art;
mod backdrop;
mod effects;
mod lettering;
mod pages;
mod play;

use core::fmt::Display;

pub use effects::Effects;
use tockade_sdk::{Canvas, Colour, Rect};

use crate::rules::{Phase, State};

pub fn frame(canvas: &mut Canvas, state: &State, effects: &Effects) {
    match state.phase {
        Phase::Title => pages::title(canvas, effects.tick()),
        Phase::GameOver => pages::game_over(canvas, state, effects.tick()),
        Phase::Won => pages::won(canvas, state, effects.tick()),
        _ => play::scene(canvas, state, effects),
    }
    if state.paused {
        canvas.fill(Rect::new(16, 27, 31, 11), art::PURPLE);
        canvas.fill(Rect::new(17, 28, 29, 9), art::BLACK);
        canvas.centred_text(30, art::WHITE, "PAUSED");
    }
}

/// Centred text with a shadow, to stand out from scenery.
fn label(canvas: &mut Canvas, y: i32, colour: Colour, text: &dyn Display) {
    canvas.centred_text(y + 1, art::BLACK, text);
    canvas.centred_text(y, colour, text);
}

/// A sine wave with 64 steps to the turn, rounded to whole numbers.
fn sine(angle: i32, amplitude: i32) -> i32 {
    let height = hop(angle * 2, amplitude);
    if angle & 32 == 0 { height } else { -height }
}

/// The height of a bounce that lasts 64 steps: a parabola, which is also near half a sine wave.
fn hop(step: i32, height: i32) -> i32 {
    let step = step & 63;
    (step * (64 - step) * height + 512) >> 10
}

/// A number under `limit` that looks random, but is the same in every frame for the same `key`.
fn scatter(key: i32, limit: i32) -> i32 {
    let mixed = (key as u32 + 1).wrapping_mul(0x9E37_79B1);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B);
    (((mixed >> 16) * limit as u32) >> 16) as i32
}
