//! The monsters, which have a way of moving for each level.

use tockade_sdk::Random;

use super::{Ball, Side};

/// A monster's centre keeps between these columns, and between its owner's pair of rows.
const LEFT: i32 = 5;
const RIGHT: i32 = 58;
const ROWS: [(i32, i32); 2] = [(35, 56), (7, 28)];
/// It eats a ball whose centre is this near on both axes.
const BITE: i32 = 4;
/// A hunter starts this far from the wall. At the wall, it would eat half of all serves as they
/// came back, before the other player had touched the ball.
const LAIR: i32 = 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gait {
    /// Level 1: round the edge of its ground.
    Patrol,
    /// Level 2: along a line, `stride` pixels at a time. It waits at an end while that is 0.
    Sweep { stride: i32 },
    /// Level 3: after the ball.
    Hunt,
}

impl Gait {
    pub(super) fn step_ms(self) -> u32 {
        match self {
            Self::Patrol => 50,
            Self::Sweep { .. } => 100,
            Self::Hunt => 180,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Monster {
    pub owner: Side,
    pub x: i32,
    pub y: i32,
    /// A step along one axis.
    pub facing: (i32, i32),
    pub gait: Gait,
}

impl Monster {
    pub fn new(owner: Side, level: i32) -> Self {
        let (x, dx, corner, line) = match owner {
            Side::Blue => (LEFT, 1, 56, 44),
            Side::Green => (RIGHT, -1, 7, 20),
        };
        let (gait, x, y) = match level {
            1 => (Gait::Patrol, x, corner),
            2 => (Gait::Sweep { stride: 0 }, x, line),
            _ => (Gait::Hunt, x + dx * LAIR, line),
        };
        Self { owner, x, y, facing: (dx, 0), gait }
    }

    pub fn reaches(&self, ball: &Ball) -> bool {
        (ball.x.at - self.x).abs() <= BITE && (ball.y.at - self.y).abs() <= BITE
    }

    /// The ball has just come into its half.
    pub(super) fn notice(&mut self, ball: &Ball) {
        if let Gait::Sweep { stride: stride @ 0 } = &mut self.gait {
            *stride = if ball.x.heading == self.facing.0 { 2 } else { 1 };
        }
    }

    pub(super) fn step(&mut self, ball: &Ball, random: &mut Random) {
        match self.gait {
            Gait::Patrol => self.patrol(random),
            Gait::Sweep { stride: 0 } => {}
            Gait::Sweep { stride } => self.sweep(stride),
            Gait::Hunt => self.hunt(ball),
        }
    }

    fn patrol(&mut self, random: &mut Random) {
        let ((dx, dy), (top, bottom)) = (self.facing, ROWS[self.owner as usize]);
        (self.x, self.y) = (self.x + dx, self.y + dy);
        if matches!(self.x, LEFT | RIGHT) && (self.y == top || self.y == bottom) {
            // Going on and turning back are the two edges that meet at this corner.
            self.facing = match random.coin() {
                true => (if self.x == LEFT { 1 } else { -1 }, 0),
                false => (0, if self.y == top { 1 } else { -1 }),
            };
        }
    }

    fn sweep(&mut self, stride: i32) {
        self.x = (self.x + stride * self.facing.0).clamp(LEFT, RIGHT);
        if matches!(self.x, LEFT | RIGHT) {
            (self.gait, self.facing.0) = (Gait::Sweep { stride: 0 }, -self.facing.0);
        }
    }

    fn hunt(&mut self, ball: &Ball) {
        if ball.half() == self.owner || ball.bound_for() == self.owner {
            return;
        }
        let (gap, (top, bottom)) = (ball.x.at - self.x, ROWS[self.owner as usize]);
        let stride = if gap.signum() == ball.x.heading { 2 } else { 1 };
        self.x = (self.x + gap.clamp(-stride, stride)).clamp(LEFT, RIGHT);
        self.y = (self.y + (ball.y.at - self.y).signum()).clamp(top, bottom);
        if gap != 0 {
            self.facing = (gap.signum(), 0);
        }
    }
}
