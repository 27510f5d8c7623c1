//! Smacman on the host: its rules, whole games, its pads and its picture.

mod balance;
mod ball;
mod course;
mod expert;
mod monsters;
mod pads;
mod picture;
mod seats;

use smacman::rules::{Controls, Court, Event, Paddle, Phase, Side, State};
use tockade_sdk::{Random, STEP_MS};

const REST: Controls = Controls { heading: 0, pressed: false, lost: false };
const PRESS: Controls = Controls { pressed: true, ..REST };
const LOST: Controls = Controls { lost: true, ..REST };

/// The first instant of a game between two players.
fn playing() -> State {
    let mut state = State::new(Random::new(1));
    state.step([PRESS; 2]);
    state
}

fn hold(state: &mut State, controls: [Controls; 2], ms: u32) {
    for _ in 0..ms / STEP_MS {
        state.step(controls);
    }
}

/// Keeps up the controls until the phase changes, and returns how long that took.
fn hold_out_phase(state: &mut State, controls: [Controls; 2]) -> u32 {
    let phase = state.phase;
    let changed = |_: &u32| {
        state.step(controls);
        state.phase != phase
    };
    (1..10_000).find(changed).expect("the phase to end") * STEP_MS
}

/// A new rally whose ball has this place, and this signed speed, on each axis.
fn court(level: i32, (x, vx): (i32, i32), (y, vy): (i32, i32)) -> Court {
    let mut court = Court::serve(level, [Paddle::CENTRED; 2], &mut Random::new(1));
    for (axis, at, speed) in [(&mut court.ball.x, x, vx), (&mut court.ball.y, y, vy)] {
        (axis.at, axis.heading, axis.speed) = (at, speed.signum(), speed.abs());
    }
    court
}

fn run(court: &mut Court, headings: [i32; 2], ms: u32) -> Vec<Event> {
    let mut random = Random::new(1);
    (0..ms / STEP_MS).filter_map(|_| court.step(headings, &mut random)).collect()
}

/// Has `winner` take a rally that is worth `pot`, by the other's miss.
fn win_rally(state: &mut State, winner: Side, pot: u32) -> Option<Event> {
    state.court = court(2, (32, 1), if winner == Side::Blue { (59, 4) } else { (4, -4) });
    state.court.pot = pot;
    state.step([REST; 2]);
    let event = state.step([REST; 2]);
    assert_ne!(state.phase, Phase::Playing);
    event
}
