//! What is only for show: the clock that animations run on, and the spray of a shot bubble.

use tockade_sdk::{Canvas, Colour, mix, sine};

use super::art::{self, WHITE};
use crate::rules::Bubble;

const BURST_TICKS: i32 = 26;

#[derive(Default)]
pub struct Effects {
    /// Steps, wrapping at a multiple of every animation's period.
    tick: u16,
    /// The latest bubbles shot, newest first, each with the steps since.
    pops: [Option<(Bubble, i32)>; 3],
}

impl Effects {
    pub fn step(&mut self, shot: Option<Bubble>) {
        self.tick = self.tick.wrapping_add(1);
        for pop in &mut self.pops {
            *pop = pop.filter(|&(_, age)| age < BURST_TICKS).map(|(shot, age)| (shot, age + 1));
        }
        if let Some(shot) = shot {
            self.pops = [Some((shot, 0)), self.pops[0], self.pops[1]];
        }
    }

    pub fn tick(&self) -> i32 {
        self.tick.into()
    }

    pub fn draw_pops(&self, canvas: &mut Canvas) {
        for &(Bubble { size, x, y, .. }, age) in self.pops.iter().flatten() {
            let (sprite, colour) = art::bubble(size);
            if age < 4 {
                sprite
                    .for_each_pixel(|dx, dy, _| canvas.blend(x + dx, y + dy, WHITE, 32 - age * 9));
            }
            let radius = size.pixels() / 2;
            burst(canvas, (x + radius, y + radius), radius, colour, age);
        }
    }
}

/// Sparks that fly out from a ring, slow down, sink and fade as `age` rises.
pub fn burst(canvas: &mut Canvas, (x, y): (i32, i32), radius: i32, colour: Colour, age: i32) {
    if !(0..BURST_TICKS).contains(&age) {
        return;
    }
    let colour = mix(WHITE, colour, age * 5);
    let strength = (BURST_TICKS - age) * 3;
    let flown = age * (2 * BURST_TICKS - age) / 64;
    let sunk = age * age / 128;
    for spark in 0..16 {
        let reach = radius + if spark % 2 == 0 { flown } else { flown / 2 };
        for (reach, strength) in [(reach - 1, strength / 5), (reach, strength)] {
            let (dx, dy) = (sine(spark * 4, reach), sine(spark * 4 + 16, reach));
            canvas.blend(x + dx, y + dy + sunk, colour, strength);
        }
    }
}
