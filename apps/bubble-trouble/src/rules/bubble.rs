//! How one bubble bounces and splits.

use tockade_sdk::{Rect, square_root};

use super::ARENA;

/// The top of a half's first arc.
const SPLIT_APEX: i32 = 10;
/// A bubble is `t * t / GRAVITY` rows below its apex.
const GRAVITY: i32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Small,
    Medium,
    Large,
}

/// How a size bounces. Rows are those of the bubble's top edge.
struct Bounce {
    apex: i32,
    landing: i32,
    rebound_t: i32,
}

impl Size {
    pub const fn pixels(self) -> i32 {
        match self {
            Self::Small => 5,
            Self::Medium => 7,
            Self::Large => 9,
        }
    }

    const fn bounce(self) -> Bounce {
        match self {
            Self::Small => Bounce { apex: 30, landing: 54, rebound_t: -11 },
            Self::Medium => Bounce { apex: 20, landing: 52, rebound_t: -13 },
            Self::Large => Bounce { apex: 12, landing: 50, rebound_t: -14 },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bubble {
    pub size: Size,
    pub x: i32,
    pub y: i32,
    /// -1 or 1.
    pub dx: i32,
    apex: i32,
    /// Moves since the apex: negative on the way up.
    t: i32,
}

impl Bubble {
    /// A bubble at the top of its bounce.
    pub const fn new(size: Size, x: i32, dx: i32) -> Self {
        let apex = size.bounce().apex;
        Self { size, x, y: apex, dx, apex, t: 0 }
    }

    pub const fn bounds(self) -> Rect {
        Rect::new(self.x, self.y, self.size.pixels(), self.size.pixels())
    }

    /// The bubble one move later.
    #[must_use]
    pub fn moved(mut self) -> Self {
        if self.x <= ARENA.x {
            self.dx = 1;
        } else if self.bounds().right() >= ARENA.right() {
            self.dx = -1;
        }
        self.x += self.dx;
        self.t += 1;
        self.y = self.apex + self.t * self.t / GRAVITY;

        let bounce = self.size.bounce();
        if self.t > 0 && self.y >= bounce.landing {
            (self.y, self.apex, self.t) = (bounce.landing, bounce.apex, bounce.rebound_t);
        }
        self
    }

    /// What is left when it is shot: two smaller bubbles that fly up and apart, or nothing.
    pub fn halves(self) -> Option<[Self; 2]> {
        let size = match self.size {
            Size::Small => return None,
            Size::Medium => Size::Small,
            Size::Large => Size::Medium,
        };
        let t = -square_root(GRAVITY * (self.y - SPLIT_APEX));
        let y = SPLIT_APEX + t * t / GRAVITY;
        let half = |x, dx| Self { size, x, y, dx, apex: SPLIT_APEX, t };
        Some([half(self.x, -1), half(self.x + 2, 1)])
    }
}
