//! Bubble Trouble on the host: its rules, whole games, and its picture.

mod bot;
mod bubbles;
mod course;
mod exhibit;
mod picture;
mod player;

use bubble_trouble::rules::{Attempt, Bubble, Phase, Size, State};
use tockade_sdk::{Button, Input, Pad, STEP_MS};

fn fire() -> Pad {
    Pad::default().pressing(Button::A)
}

/// The first instant of play on a level.
fn playing(level: usize) -> State {
    State { phase: Phase::Playing, level, attempt: Attempt::new(level), ..State::default() }
}

/// Level 1, with other bubbles.
fn playing_with(bubbles: &[Bubble]) -> State {
    let mut state = playing(1);
    state.attempt.bubbles = bubbles.iter().copied().collect();
    state
}

/// A bubble that stays here until its first move, 100 ms into play.
fn bubble_at(size: Size, x: i32, y: i32) -> Bubble {
    let mut bubble = Bubble::new(size, x, 1);
    bubble.y = y;
    bubble
}

fn hold(state: &mut State, pad: Pad, ms: u32) {
    for _ in 0..ms / STEP_MS {
        state.step(&pad.into());
    }
}

fn wait(state: &mut State, ms: u32) {
    hold(state, Pad::default(), ms);
}

/// Leaves the controls alone until the phase changes, and returns how long that took.
fn wait_out_phase(state: &mut State) -> u32 {
    let phase = state.phase;
    let changed = |_: &u32| {
        state.step(&Input::default());
        state.phase != phase
    };
    (1..10_000).find(changed).expect("the phase to end") * STEP_MS
}
