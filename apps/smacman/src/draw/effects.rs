//! What is only for show: the clock that animations run on, the ball's wake, and sparks.

use tockade_sdk::{Canvas, Colour, mix, sine};

use super::art::WHITE;
use crate::rules::{Event, Phase, State};

/// How long a bounce glows for, in steps.
const GLOW: i32 = 10;
const SPARK_TICKS: i32 = 32;

#[derive(Default)]
pub struct Effects {
    /// Steps, wrapping at a multiple of every animation's period.
    tick: u16,
    /// Where the ball has been, newest first.
    pub wake: [Option<(i32, i32)>; 7],
    /// The steps of glow that are left on the last paddle, and the last wall, that it met.
    pub paddle_glow: i32,
    pub wall_glow: i32,
}

impl Effects {
    pub fn step(&mut self, state: &State, event: Option<Event>) {
        self.tick = self.tick.wrapping_add(1);
        let fade = |glow: i32, cause| if event == Some(cause) { GLOW } else { (glow - 1).max(0) };
        self.paddle_glow = fade(self.paddle_glow, Event::Return);
        self.wall_glow = fade(self.wall_glow, Event::Wall);

        let here = Some((state.court.ball.x.at, state.court.ball.y.at));
        if !matches!(state.phase, Phase::Playing | Phase::Paused) {
            self.wake = Default::default();
        } else if self.wake[0] != here {
            self.wake.copy_within(..6, 1);
            self.wake[0] = here;
        }
    }

    pub fn tick(&self) -> i32 {
        self.tick.into()
    }
}

/// Sparks that fly out from a point, slow down and fade as `age` rises.
pub fn sparks(canvas: &mut Canvas, (x, y): (i32, i32), colour: Colour, age: i32) {
    if age >= SPARK_TICKS {
        return;
    }
    let flown = 2 + age * (2 * SPARK_TICKS - age) / 80;
    for spark in 0..16 {
        let reach = if spark % 2 == 0 { flown } else { flown * 2 / 3 };
        let (dx, dy) = (sine(spark * 4, reach), sine(spark * 4 + 16, reach));
        canvas.blend(x + dx, y + dy, mix(WHITE, colour, age * 4), (SPARK_TICKS - age) * 2);
    }
}
