//! The course of a game: seats, pauses, scores and levels. The same seed and controls always give
//! the same game.

mod ball;
mod court;
mod monster;
mod seats;

use core::cmp::max;

pub use ball::{Axis, Ball};
pub use court::{Court, Paddle};
pub use monster::{Gait, Monster};
pub use seats::{Seat, Seats};
use tockade_sdk::{Random, STEP_MS};

const WINNING_SCORE: u32 = 100;
const SCORED_MS: u32 = 1000;
/// How long the last screen ignores the buttons.
pub const DEAF_MS: u32 = 2000;

/// A player. As a number, it indexes anything that each player has one of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Player 1, at the top.
    Blue,
    /// Player 2, at the bottom.
    Green,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Blue, Self::Green];

    pub fn other(self) -> Self {
        match self {
            Self::Blue => Self::Green,
            Self::Green => Self::Blue,
        }
    }
}

/// What one player is doing, whatever they are holding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// Where they steer their paddle on the panel: -1 for left, 1 for right.
    pub heading: i32,
    pub pressed: bool,
    /// Their radio pad has fallen silent.
    pub lost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Splash,
    Playing,
    Paused,
    Scored(Side),
    Won(Side),
}

/// What can be heard. Of two in one step, the later in this list is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Wall,
    Return,
    Miss,
    Eaten,
    LevelUp,
    Win,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub phase: Phase,
    /// Time since the phase began.
    pub phase_ms: u32,
    /// From 1 to 3.
    pub level: i32,
    pub scores: [u32; 2],
    pub seats: Seats,
    pub court: Court,
    random: Random,
}

impl State {
    pub fn new(mut random: Random) -> Self {
        Self {
            phase: Phase::Splash,
            phase_ms: 0,
            level: 1,
            scores: [0; 2],
            seats: Seats::default(),
            court: Court::serve(1, [Paddle::CENTRED; 2], &mut random),
            random,
        }
    }

    /// Moves on by one step.
    pub fn step(&mut self, controls: [Controls; 2]) -> Option<Event> {
        self.phase_ms = self.phase_ms.saturating_add(STEP_MS);
        let pressed = self.seats.attend(controls);
        match self.phase {
            Phase::Splash | Phase::Paused => {
                if self.seats.gather(controls, self.phase == Phase::Paused) {
                    self.enter(Phase::Playing);
                }
            }
            Phase::Playing if pressed || self.seats.missing().is_some() => {
                self.seats.call();
                self.enter(Phase::Paused);
            }
            Phase::Playing => return self.play(controls),
            Phase::Scored(_) if self.phase_ms >= SCORED_MS => return self.serve(),
            Phase::Won(_) if self.phase_ms >= DEAF_MS && controls.iter().any(|c| c.pressed) => {
                *self = Self::new(self.random.clone());
            }
            Phase::Scored(_) | Phase::Won(_) => {}
        }
        None
    }

    /// The level that the next rally is played at.
    pub fn level_earned(&self) -> i32 {
        match max(self.scores[0], self.scores[1]) {
            ..=33 => 1,
            34..=66 => 2,
            67.. => 3,
        }
    }

    fn play(&mut self, controls: [Controls; 2]) -> Option<Event> {
        let headings = Side::BOTH.map(|side| match self.seats[side].bot {
            true => self.court.bot_heading(side),
            false => controls[side as usize].heading,
        });
        let event = self.court.step(headings, &mut self.random);
        let Some(winner) = self.court.winner else { return event };
        self.scores[winner as usize] += self.court.pot;
        if self.scores[winner as usize] >= WINNING_SCORE {
            self.enter(Phase::Won(winner));
            return Some(Event::Win);
        }
        self.enter(Phase::Scored(winner));
        event
    }

    fn serve(&mut self) -> Option<Event> {
        let rose = self.level_earned() > self.level;
        self.level = self.level_earned();
        self.court = Court::serve(self.level, self.court.paddles, &mut self.random);
        self.enter(Phase::Playing);
        rose.then_some(Event::LevelUp)
    }

    fn enter(&mut self, phase: Phase) {
        (self.phase, self.phase_ms) = (phase, 0);
    }
}
