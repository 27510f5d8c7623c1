//! A player that sees what is coming, but has a person's hands.

use bubble_trouble::rules::{Attempt, Phase, State};
use tockade_sdk::{Button, Input, Pad, STEP_MS};

/// It moves the stick no more often than this.
const REACTION_MS: u32 = 300;
/// How many moves of the stick it thinks ahead.
const FORESIGHT: u32 = 5;

#[derive(Default)]
pub struct Bot {
    pad: Pad,
}

impl Bot {
    pub fn input(&mut self, state: &State) -> Input {
        match state.phase {
            Phase::Title => Pad::default().pressing(Button::A).into(),
            Phase::Playing => {
                if state.attempt.elapsed_ms.is_multiple_of(REACTION_MS) {
                    self.pad = best_move(&state.attempt, FORESIGHT).1;
                }
                self.pad.into()
            }
            _ => Input::default(),
        }
    }
}

/// The move with the best prospects, and their worth: shots, the sooner the better, and no hit.
fn best_move(attempt: &Attempt, depth: u32) -> (i32, Pad) {
    let moves = [1, -1, 0].into_iter().flat_map(|heading| {
        let pad = Pad::default().pushing(heading * Pad::FULL, 0);
        [pad.holding(Button::A), pad]
    });
    let rated = moves.map(|pad| (worth(attempt.clone(), pad, depth), pad));
    rated.max_by_key(|&(worth, _)| worth).expect("there are six moves")
}

fn worth(mut attempt: Attempt, pad: Pad, depth: u32) -> i32 {
    let mut shots = 0;
    for _ in 0..REACTION_MS / STEP_MS {
        shots += i32::from(attempt.step(pad).is_some());
        attempt.run_timer();
        if attempt.player_is_touched() {
            return -1000 * depth as i32;
        }
    }
    let later = if depth > 1 { best_move(&attempt, depth - 1).0 } else { 0 };
    shots * depth as i32 + later
}
