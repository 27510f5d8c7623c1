//! The course of a game, from the welcome to the last screen. The rules know a 480x800 court, four
//! keys, a joypad and a serial byte, and nothing of what shows or stands for them.

mod controls;
mod rally;

use controls::Presses;
pub use controls::{Controls, joypad, keys};
pub use rally::{BallColour, HEIGHT, PADDLE_LENGTH, Rally, WIDTH};
use tockade_sdk::{Random, STEP_MS};

const WELCOME_LINE_MS: u32 = 500;
const WELCOME_MS: u32 = 2500;
/// How long the direction is shown for.
const DIRECTION_MS: u32 = 2000;
const COUNTDOWN_MS: u32 = 5000;
/// How long the last screen ignores the buttons.
pub const DEAF_MS: u32 = 1000;
/// When the first of the last screen's discs appears. Another follows each second.
pub const FIRST_DISC_MS: u32 = 3000;
/// Their colours and radii.
const DISCS: [(BallColour, i32); 4] = [
    (BallColour::Red, 240),
    (BallColour::Yellow, 180),
    (BallColour::Blue, 120),
    (BallColour::Green, 60),
];

/// A player. As a number, it indexes anything that each player has one of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Has the keys.
    Lower,
    /// Has the joypad, or is the CPU.
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Welcome,
    Difficulty,
    /// Holds the number once it has come.
    Direction(Option<u8>),
    Opponent,
    Countdown,
    Playing,
    Paused,
    Over {
        winner: Side,
    },
}

/// What can be heard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A menu's mark has moved.
    Picked,
    Confirmed,
    /// The countdown shows a new number.
    Count(u32),
    Bounce,
    Boost,
    Miss,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub phase: Phase,
    /// Time since the phase began.
    pub phase_ms: u32,
    pub hard: bool,
    pub against_cpu: bool,
    pub rally: Rally,
    before: Controls,
    random: Random,
}

impl State {
    pub fn new(random: Random) -> Self {
        Self {
            phase: Phase::Welcome,
            phase_ms: 0,
            hard: false,
            against_cpu: false,
            rally: Rally::serve(0, false),
            before: Controls::default(),
            random,
        }
    }

    /// Moves on by one step.
    pub fn step(&mut self, mut controls: Controls) -> Option<Event> {
        let mut presses = controls.since(self.before);
        self.before = controls;
        if self.against_cpu && self.in_play() {
            (controls.joypad, presses.joypad) = (0, 0);
        }
        self.phase_ms = self.phase_ms.saturating_add(STEP_MS);

        match self.phase {
            Phase::Welcome if self.phase_ms >= WELCOME_MS => self.enter(Phase::Difficulty),
            Phase::Difficulty if presses.confirm() => return self.confirm(Phase::Direction(None)),
            Phase::Difficulty => return pick(&mut self.hard, presses),
            Phase::Direction(None) => {
                let draw = || presses.confirm().then(|| self.random.between(0, 7) as u8);
                let direction = controls.direction().or_else(draw)?;
                self.rally = Rally::serve(direction, self.hard);
                return self.confirm(Phase::Direction(Some(direction)));
            }
            Phase::Direction(_) if self.phase_ms >= DIRECTION_MS => {
                // A visitor who is alone, and only confirms, must have someone to play against.
                self.against_cpu = true;
                self.enter(Phase::Opponent);
            }
            Phase::Opponent if presses.confirm() => return self.confirm(Phase::Countdown),
            Phase::Opponent => return pick(&mut self.against_cpu, presses),
            Phase::Countdown if self.phase_ms >= COUNTDOWN_MS => self.enter(Phase::Playing),
            Phase::Countdown if self.phase_ms.is_multiple_of(1000) => {
                return self.count().map(Event::Count);
            }
            Phase::Playing if presses.pause() => self.enter(Phase::Paused),
            Phase::Playing => return self.play(controls, presses),
            Phase::Paused if presses.pause() => self.enter(Phase::Playing),
            Phase::Over { .. } if presses.confirm() && self.phase_ms >= DEAF_MS => {
                *self = Self { before: controls, ..Self::new(self.random.clone()) };
                return self.confirm(Phase::Difficulty);
            }
            _ => {}
        }
        None
    }

    pub fn in_play(&self) -> bool {
        matches!(self.phase, Phase::Playing | Phase::Paused)
    }

    /// In `Welcome`: how many of its four lines are out.
    pub fn welcome_lines(&self) -> u32 {
        self.phase_ms / WELCOME_LINE_MS
    }

    /// In `Countdown`: the number to show, after a first second that only names the opponent.
    pub fn count(&self) -> Option<u32> {
        4_u32.checked_sub(self.phase_ms / 1000).filter(|&count| count <= 3)
    }

    /// In `Over`: the colour and radius of each disc that is out, the largest first.
    pub fn discs(&self) -> &'static [(BallColour, i32)] {
        let out = self.phase_ms.checked_sub(FIRST_DISC_MS).map_or(0, |ms| ms / 1000 + 1);
        &DISCS[..DISCS.len().min(out as usize)]
    }

    /// Once the game is over, even an invisible ball is shown.
    pub fn ball_colour(&self) -> BallColour {
        match (self.rally.colour(), self.phase) {
            (BallColour::Paper, Phase::Over { .. }) => BallColour::Red,
            (colour, _) => colour,
        }
    }

    /// The CPU never loses, so a game against it is for the lower player's score.
    pub fn solo_score(&self) -> Option<u32> {
        self.against_cpu.then_some(self.rally.scores[Side::Lower as usize])
    }

    fn play(&mut self, controls: Controls, presses: Presses) -> Option<Event> {
        let boosted = presses.boost() && self.rally.boost();
        let bounces = self.rally.bounces;
        self.rally.steer(controls, presses);
        if let Some(winner) = self.rally.fly() {
            self.enter(Phase::Over { winner });
            return Some(Event::Miss);
        }
        if self.against_cpu {
            self.rally.track();
        }
        let bounce = (self.rally.bounces != bounces).then_some(Event::Bounce);
        boosted.then_some(Event::Boost).or(bounce)
    }

    fn confirm(&mut self, next: Phase) -> Option<Event> {
        self.enter(next);
        Some(Event::Confirmed)
    }

    fn enter(&mut self, phase: Phase) {
        (self.phase, self.phase_ms) = (phase, 0);
    }
}

/// Works a menu of two.
fn pick(second: &mut bool, presses: Presses) -> Option<Event> {
    let moves = if *second { presses.up() } else { presses.down() };
    *second ^= moves;
    moves.then_some(Event::Picked)
}
