//! Rectangles, for drawing and for collisions.

use embedded_graphics::primitives::Rectangle;

/// A box of whole pixels; x runs right and y runs down. It is empty unless both sides are positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// The last column inside the box.
    pub const fn right(self) -> i32 {
        self.x.saturating_add(self.width).saturating_sub(1)
    }

    /// The last row inside the box.
    pub const fn bottom(self) -> i32 {
        self.y.saturating_add(self.height).saturating_sub(1)
    }

    pub fn contains(self, x: i32, y: i32) -> bool {
        self.overlaps(Self::new(x, y, 1, 1))
    }

    /// Whether the boxes have a pixel in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.intersection(other).is_some()
    }

    /// The pixels that the boxes have in common.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (x, right) = (self.x.max(other.x), self.right().min(other.right()));
        let (y, bottom) = (self.y.max(other.y), self.bottom().min(other.bottom()));
        (x <= right && y <= bottom).then(|| Self::new(x, y, right - x + 1, bottom - y + 1))
    }
}

impl From<Rectangle> for Rect {
    fn from(Rectangle { top_left, size }: Rectangle) -> Self {
        let side = |length: u32| length.try_into().unwrap_or(i32::MAX);
        Self::new(top_left.x, top_left.y, side(size.width), side(size.height))
    }
}
