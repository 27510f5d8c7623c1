//! The course of a game: lives, levels and score. The same inputs always give the same game.

mod attempt;
mod bubble;

pub use attempt::{Arrow, Attempt, BUBBLE_MOVE_MS, LAST_LEVEL, Player, TIMER_COLUMNS, WALK_MS};
pub use bubble::{Bubble, Size};
use tockade_sdk::{Input, Pad, Rect, STEP_MS};

/// The space inside the walls.
pub const ARENA: Rect = Rect::new(3, 8, 58, 51);
pub const LIVES: u32 = 3;
pub const POINTS_A_COLUMN: u32 = 5;
const POINTS_A_BUBBLE: u32 = 30;
/// How long `Intro`, `Hit` and `Cleared` last.
pub const INTERLUDE_MS: u32 = 1500;
/// How long the last screen ignores the buttons, which are often still being hammered.
pub const DEAF_MS: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Title,
    Intro,
    Playing,
    Hit,
    Cleared { bonus: u32 },
    GameOver,
    Won,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub phase: Phase,
    /// Time since the phase began.
    pub phase_ms: u32,
    /// Counted from 1.
    pub level: usize,
    pub lives: u32,
    pub score: u32,
    pub attempt: Attempt,
    pub paused: bool,
    pub invulnerable: bool,
}

impl Default for State {
    fn default() -> Self {
        Self {
            phase: Phase::Title,
            phase_ms: 0,
            level: 1,
            lives: LIVES,
            score: 0,
            attempt: Attempt::new(1),
            paused: false,
            invulnerable: false,
        }
    }
}

impl State {
    /// Moves on by one step. Returns the bubble shot in it, if any.
    pub fn step(&mut self, input: &Input) -> Option<Bubble> {
        if let Some(key) = input.key {
            self.obey_operator(key);
        }
        if self.paused {
            return None;
        }
        self.phase_ms = self.phase_ms.saturating_add(STEP_MS);

        let pad = input.pads[0];
        let pressed = pad.pressed_any();
        let over = self.phase_ms >= INTERLUDE_MS;
        match self.phase {
            Phase::Title if pressed => {
                (self.score, self.lives) = (0, LIVES);
                self.introduce(1);
            }
            Phase::Intro if over => self.enter(Phase::Playing),
            Phase::Playing => return self.play(pad),
            Phase::Hit if over && self.lives == 0 => self.enter(Phase::GameOver),
            Phase::Hit if over => self.introduce(self.level),
            Phase::Cleared { .. } if over && self.level == LAST_LEVEL => self.enter(Phase::Won),
            Phase::Cleared { .. } if over => self.introduce(self.level + 1),
            Phase::GameOver | Phase::Won if pressed && self.phase_ms >= DEAF_MS => {
                self.invulnerable = false;
                self.enter(Phase::Title);
            }
            _ => {}
        }
        None
    }

    fn play(&mut self, pad: Pad) -> Option<Bubble> {
        let shot = self.attempt.step(pad);
        if shot.is_some() {
            self.score += POINTS_A_BUBBLE;
        }
        if self.attempt.bubbles.is_empty() {
            self.clear(self.attempt.columns_left() * POINTS_A_COLUMN);
            return shot;
        }
        let touched = self.attempt.player_is_touched() && !self.invulnerable;
        self.attempt.run_timer();
        if touched || self.attempt.columns_left() == 0 {
            self.lives -= 1;
            self.enter(Phase::Hit);
        }
        shot
    }

    fn obey_operator(&mut self, key: u8) {
        match key.to_ascii_lowercase() {
            b'p' => self.paused = !self.paused,
            b'i' => self.invulnerable = !self.invulnerable,
            b'n' if self.phase == Phase::Playing => self.clear(0),
            _ => {}
        }
    }

    fn introduce(&mut self, level: usize) {
        (self.level, self.attempt) = (level, Attempt::new(level));
        self.enter(Phase::Intro);
    }

    fn clear(&mut self, bonus: u32) {
        self.attempt.bubbles.clear();
        self.attempt.arrow = None;
        self.score += bonus;
        self.enter(Phase::Cleared { bonus });
    }

    fn enter(&mut self, phase: Phase) {
        (self.phase, self.phase_ms) = (phase, 0);
    }
}
