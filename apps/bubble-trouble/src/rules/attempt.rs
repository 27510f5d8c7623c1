//! One try at one level: the player, the arrow, the bubbles and the timer.

use core::cmp::Reverse;

use tockade_sdk::{Button, Pad, Rect, STEP_MS};

use super::{ARENA, Bubble, Size};

pub const BUBBLE_MOVE_MS: u32 = 100;
pub const TIMER_COLUMNS: u32 = 64;
pub const WALK_MS: u32 = 40;

struct Level {
    bubbles: &'static [Bubble],
    timer_column_ms: u32,
}

const LEVELS: [Level; 3] = [
    Level { bubbles: &[Bubble::new(Size::Medium, 4, 1)], timer_column_ms: 500 },
    Level { bubbles: &[Bubble::new(Size::Large, 4, 1)], timer_column_ms: 500 },
    Level {
        bubbles: &[Bubble::new(Size::Large, 4, 1), Bubble::new(Size::Medium, 53, -1)],
        timer_column_ms: 750,
    },
];

pub const LAST_LEVEL: usize = LEVELS.len();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player {
    pub x: i32,
    /// Where the stick points: -1, 0 or 1.
    pub heading: i32,
    /// Until the next pixel may be walked. A first one is at once, so the stick feels direct.
    rest_ms: u32,
}

impl Player {
    pub const TOP: i32 = 46;
    pub const WIDTH: i32 = 9;
    const HEIGHT: i32 = 13;

    /// A column narrower on each side than the picture.
    pub const fn hit_box(self) -> Rect {
        Rect::new(self.x + 1, Self::TOP, Self::WIDTH - 2, Self::HEIGHT)
    }

    fn walk(&mut self, pad: Pad) {
        // The game's own controller reports the stick's 12 bits on a scale of 0 to 125.
        self.heading = match (pad.x + 2048) * 125 / 4095 {
            ..=41 => -1,
            42..84 => 0,
            84.. => 1,
        };
        self.rest_ms = self.rest_ms.saturating_sub(STEP_MS);
        if self.heading != 0 && self.rest_ms == 0 {
            self.x = (self.x + self.heading).clamp(ARENA.x, ARENA.right() + 1 - Self::WIDTH);
            self.rest_ms = WALK_MS;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrow {
    pub x: i32,
    pub tip: i32,
}

impl Arrow {
    /// The tip and all below it, down to the floor.
    pub const fn thread(self) -> Rect {
        Rect::new(self.x, self.tip, 1, ARENA.bottom() + 1 - self.tip)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub player: Player,
    pub arrow: Option<Arrow>,
    pub bubbles: heapless::Vec<Bubble, 8>,
    pub elapsed_ms: u32,
    timer_column_ms: u32,
}

impl Attempt {
    /// The start of a level, counted from 1.
    pub fn new(level: usize) -> Self {
        let Level { bubbles, timer_column_ms } = LEVELS[level - 1];
        Self {
            player: Player { x: 29, heading: 0, rest_ms: 0 },
            arrow: None,
            bubbles: bubbles.iter().copied().collect(),
            elapsed_ms: 0,
            timer_column_ms,
        }
    }

    /// Moves the player, the arrow and the bubbles, in that order. Returns the bubble shot, if any.
    pub fn step(&mut self, pad: Pad) -> Option<Bubble> {
        self.player.walk(pad);
        self.arrow = match self.arrow {
            Some(Arrow { x, tip }) => (tip > ARENA.y).then_some(Arrow { x, tip: tip - 1 }),
            None => pad
                .held(Button::A)
                .then_some(Arrow { x: self.player.x + Player::WIDTH / 2, tip: Player::TOP - 1 }),
        };
        if (self.elapsed_ms + STEP_MS).is_multiple_of(BUBBLE_MOVE_MS) {
            self.bubbles.iter_mut().for_each(|bubble| *bubble = bubble.moved());
        }
        self.shoot()
    }

    /// Ends the step. It comes last, so a level cleared as a column is due to go is paid for it.
    pub fn run_timer(&mut self) {
        self.elapsed_ms += STEP_MS;
    }

    pub fn columns_left(&self) -> u32 {
        TIMER_COLUMNS.saturating_sub(self.elapsed_ms / self.timer_column_ms)
    }

    pub fn player_is_touched(&self) -> bool {
        self.bubbles.iter().any(|bubble| bubble.bounds().overlaps(self.player.hit_box()))
    }

    fn shoot(&mut self) -> Option<Bubble> {
        let thread = self.arrow?.thread();
        let touching = self.bubbles.iter().enumerate().filter(|(_, b)| b.bounds().overlaps(thread));
        let (index, _) = touching.min_by_key(|(_, b)| (Reverse(b.bounds().bottom()), b.x))?;
        self.arrow = None;
        // Not `swap_remove`, which links a `memmove` of 700 bytes.
        let mut shot = self.bubbles.pop()?;
        if let Some(hit) = self.bubbles.get_mut(index) {
            core::mem::swap(hit, &mut shot);
        }
        // No level has more than six bubbles at once, so there is room.
        if let Some(halves) = shot.halves() {
            let _ = self.bubbles.extend_from_slice(&halves);
        }
        Some(shot)
    }
}
