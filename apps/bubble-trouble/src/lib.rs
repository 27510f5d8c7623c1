//! Split bouncing bubbles with an arrow on a thread.
#![no_std]
#![forbid(unsafe_code)]

mod draw;
pub mod rules;

use tockade_sdk::{Canvas, Game, Input, Random};

pub struct BubbleTrouble {
    pub state: rules::State,
    effects: draw::Effects,
}

impl Game for BubbleTrouble {
    /// The rules leave nothing to chance.
    fn new(_: Random) -> Self {
        Self { state: rules::State::default(), effects: draw::Effects::default() }
    }

    fn update(&mut self, input: &Input) {
        let shot = self.state.step(input);
        if !self.state.paused {
            self.effects.step(shot);
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        draw::frame(canvas, &self.state, &self.effects);
    }
}
