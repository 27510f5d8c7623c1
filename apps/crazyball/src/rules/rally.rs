//! The one rally that decides a game.

use tockade_sdk::{Rect, STEP_MS};

use super::{Controls, Presses, Side, keys};

pub const WIDTH: i32 = 480;
pub const HEIGHT: i32 = 800;
pub const PADDLE_LENGTH: i32 = 80;

/// A paddle returns a ball that is this far past either of its ends.
const OVERHANG: i32 = 5;
const KEY_STRIDE: i32 = 25;
const KEY_REPEAT_MS: u32 = 200;
const JOYPAD_READ_MS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BallColour {
    Red,
    Yellow,
    Blue,
    Green,
    /// The colour of the paddles.
    Ink,
    /// The colour of the background, and so invisible.
    Paper,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rally {
    /// The ball's centre.
    pub x: i32,
    pub y: i32,
    /// Its step, before `pace` multiplies it.
    pub dx: i32,
    pub dy: i32,
    /// 1, doubled on hard and doubled by the boost.
    pub pace: i32,
    pub boosted: bool,
    /// The left end of each side's paddle.
    pub paddles: [i32; 2],
    pub scores: [u32; 2],
    pub bounces: u32,
    pub elapsed_ms: u32,
    /// How long the left and the right key have been held since each last moved the paddle.
    held_ms: [u32; 2],
}

impl Rally {
    /// Where the ball's centre may be. Past a side it turns back, and past an end it needs a paddle.
    pub const FLIGHT: Rect = Rect::new(10, 20, WIDTH - 19, HEIGHT - 39);

    /// `direction` is from 0 to 7.
    pub fn serve(direction: u8, hard: bool) -> Self {
        Self {
            x: WIDTH / 2,
            y: 730,
            dx: if direction <= 3 { 2 } else { -2 },
            dy: -(2 * i32::from(direction % 4) + 1),
            pace: if hard { 2 } else { 1 },
            boosted: false,
            paddles: [(WIDTH - PADDLE_LENGTH) / 2; 2],
            scores: [0; 2],
            bounces: 0,
            elapsed_ms: 0,
            held_ms: [0; 2],
        }
    }

    pub fn seconds(&self) -> u32 {
        self.elapsed_ms / 1000
    }

    pub(super) fn colour(&self) -> BallColour {
        use BallColour::*;
        [Red, Yellow, Blue, Green, Ink, Paper][self.bounces as usize % 6]
    }

    /// Returns whether the game's one boost was still to be had.
    pub(super) fn boost(&mut self) -> bool {
        let unused = !self.boosted;
        if unused {
            (self.boosted, self.pace) = (true, self.pace * 2);
        }
        unused
    }

    pub(super) fn steer(&mut self, controls: Controls, presses: Presses) {
        let mut strides = 0;
        for (held_ms, (key, way)) in
            self.held_ms.iter_mut().zip([(keys::KEY2, -1), (keys::KEY0, 1)])
        {
            *held_ms = if controls.keys & key != 0 { *held_ms + STEP_MS } else { 0 };
            if presses.keys & key != 0 || *held_ms >= KEY_REPEAT_MS {
                (strides, *held_ms) = (strides + way, 0);
            }
        }
        self.shift(Side::Lower, strides * KEY_STRIDE);
        for _ in 0..STEP_MS / JOYPAD_READ_MS {
            self.shift(Side::Upper, controls.joypad_heading() * self.pace);
        }
    }

    /// The CPU's move.
    pub(super) fn track(&mut self) {
        self.shift(Side::Upper, self.off_centre(Side::Upper));
    }

    /// How far the ball is to the right of the middle of a paddle.
    pub fn off_centre(&self, side: Side) -> i32 {
        self.x - (self.paddles[side as usize] + PADDLE_LENGTH / 2)
    }

    /// One step of the ball. Returns the winner if it was missed.
    pub(super) fn fly(&mut self) -> Option<Side> {
        self.elapsed_ms = self.elapsed_ms.saturating_add(STEP_MS);
        self.x += self.dx * self.pace;
        self.y += self.dy * self.pace;

        let inside = self.x.clamp(Self::FLIGHT.x, Self::FLIGHT.right());
        if self.x != inside {
            (self.x, self.dx) = (inside, -self.dx);
            self.bounces += 1;
        }
        let inside = self.y.clamp(Self::FLIGHT.y, Self::FLIGHT.bottom());
        if self.y != inside {
            let (defender, attacker) = if self.y < inside {
                (Side::Upper, Side::Lower)
            } else {
                (Side::Lower, Side::Upper)
            };
            if self.off_centre(defender).abs() > PADDLE_LENGTH / 2 + OVERHANG {
                return Some(attacker);
            }
            (self.y, self.dy) = (inside, -self.dy);
            self.bounces += 1;
            self.scores[defender as usize] += 1;
        }
        None
    }

    fn shift(&mut self, side: Side, by: i32) {
        let paddle = &mut self.paddles[side as usize];
        *paddle = (*paddle + by).clamp(0, WIDTH - PADDLE_LENGTH);
    }
}
