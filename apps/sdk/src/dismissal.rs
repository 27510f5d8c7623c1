//! Keeps the input that clears one of the SDK's pages away from the game behind that page.

use crate::either_pad::is_at_rest;
use crate::{Input, STEP_MS};

/// The gesture is over when the controls have been at rest for this long. A stick is noticed
/// before it is far enough over to steer, so one step of rest would not do.
const REST_MS: u32 = 100;
/// A control that stays over for longer is stuck, or is meant for the game.
const LONGEST_MS: u32 = 1000;

#[derive(Default)]
pub struct Dismissal {
    left_ms: u32,
    rest_ms: u32,
}

impl Dismissal {
    /// Someone has worked a control while they could not see the game.
    pub fn begin(&mut self) {
        *self = Self { left_ms: LONGEST_MS, rest_ms: 0 };
    }

    /// Moves on by one step, and returns what the game may have of its input.
    pub fn filter(&mut self, input: Input) -> Input {
        if self.left_ms == 0 || self.rest_ms >= REST_MS {
            return input;
        }
        self.left_ms -= STEP_MS;
        let is_resting = input.pads.into_iter().all(is_at_rest) && input.switches.held == 0;
        self.rest_ms = if is_resting { self.rest_ms + STEP_MS } else { 0 };
        // The operator's keys are not typed at the page.
        Input { key: input.key, ..input.at_rest() }
    }
}
