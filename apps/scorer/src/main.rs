//! A press of A starts a game, which ends half a second later with a random score. B hangs it.
#![cfg_attr(target_os = "none", no_std, no_main)]

use tockade_sdk::{Button, Canvas, Game, Input, Random, Rect, STEP_MS, log, rgb};

tockade_sdk::game!(Scorer);

const PLAY_MS: u32 = 500;

struct Scorer {
    score: u32,
    played_ms: Option<u32>,
}

impl Game for Scorer {
    const HIGH_SCORES: bool = true;

    fn new(mut random: Random) -> Self {
        Self { score: random.between(1000, 9999) as u32, played_ms: None }
    }

    fn update(&mut self, input: &Input) {
        while input.pads[0].pressed(Button::B) {
            core::hint::spin_loop();
        }
        match &mut self.played_ms {
            Some(played_ms) => *played_ms = played_ms.saturating_add(STEP_MS),
            None if input.pads[0].pressed(Button::A) => {
                log!("playing for {} points", self.score);
                self.played_ms = Some(0);
            }
            None => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.fill(Rect::new(0, 0, 64, 64), rgb(0x000040));
    }

    fn is_at_title(&self) -> bool {
        self.played_ms.is_none()
    }

    fn final_scores(&self) -> [Option<u32>; 2] {
        [(self.played_ms >= Some(PLAY_MS)).then_some(self.score), None]
    }
}
