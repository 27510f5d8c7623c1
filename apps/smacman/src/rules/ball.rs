//! The ball's flight, and the spin that a paddle puts on it.

use tockade_sdk::Random;

use super::Side;

const LEFT_WALL: i32 = 4;
const RIGHT_WALL: i32 = 59;
/// The first row of green's half.
const HALF_WAY: i32 = 32;
/// At this speed the ball moves a pixel in every one of its steps.
const TOP_SPEED: i32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ball {
    pub x: Axis,
    pub y: Axis,
}

/// The motion of the ball's centre along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub at: i32,
    /// -1 or 1.
    pub heading: i32,
    /// From 1 to 4, in quarters of a pixel a step.
    pub speed: i32,
    quarters: i32,
}

impl Axis {
    /// Returns whether it came to a new pixel.
    pub(super) fn advance(&mut self) -> bool {
        self.quarters += self.speed;
        let moves = self.quarters >= TOP_SPEED;
        if moves {
            self.quarters -= TOP_SPEED;
            self.at += self.heading;
        }
        moves
    }
}

impl Ball {
    pub const STEP_MS: u32 = 25;

    pub fn serve(level: i32, random: &mut Random) -> Self {
        let mut axis = |speed| {
            let heading = if random.coin() { 1 } else { -1 };
            Axis { at: HALF_WAY, heading, speed, quarters: 0 }
        };
        Self { x: axis(1), y: axis(level) }
    }

    /// Whose paddle it is heading for.
    pub fn bound_for(&self) -> Side {
        if self.y.heading < 0 { Side::Blue } else { Side::Green }
    }

    /// Whose half it is in.
    pub fn half(&self) -> Side {
        if self.y.at < HALF_WAY { Side::Blue } else { Side::Green }
    }

    /// A step in x. Returns whether it met a wall.
    pub(super) fn cross(&mut self) -> bool {
        let at_wall = self.x.advance() && matches!(self.x.at, LEFT_WALL | RIGHT_WALL);
        if at_wall {
            self.x.heading = -self.x.heading;
        }
        at_wall
    }

    /// Comes off a paddle that is moving by `sweep`: -1, 0 or 1.
    pub(super) fn rebound(&mut self, sweep: i32, level: i32) {
        let spin = sweep * self.x.heading;
        self.x.speed = (self.x.speed + spin).clamp(1, TOP_SPEED);
        self.y.speed = (self.y.speed - spin).min(TOP_SPEED).max(level);
        self.y.heading = -self.y.heading;
    }
}
