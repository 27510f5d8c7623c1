//! The course of a game.

use core::fmt;

use tockade_sdk::devices::LightSensor;
use tockade_sdk::{STEP_MS, Tone};

use crate::laser::Laser;
use crate::outcome::Outcome;
use crate::{Balloon, Request};

const MOVE_MS: u32 = 100;
const GAME_MS: u32 = 60_000;
const IDLE_MS: u32 = 20_000;
const RESULT_MS: u32 = 3000;
/// The score is shown for this much of the result, and the verdict for the rest.
const SCORE_MS: u32 = 1200;
const PRIZE_MS: u32 = 500;
const TEST_IDLE_MS: u32 = 5 * 60_000;

/// From the easiest setting to the hardest, a colour for each 15 percent.
const COLOURS: [u32; 7] = [0x004000, 0x106000, 0x306000, 0x505000, 0x703000, 0x901000, 0xA00000];
const STRIP_BRIGHTNESS: u32 = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct Input {
    pub lights: [LightSensor; 3],
    pub is_beam_broken: bool,
    /// In 12-bit counts, with the dead band already applied.
    pub slider: u32,
    /// Typed on the console.
    pub key: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Waiting,
    Playing,
    Won,
    Lost,
    Idle,
    Testing,
}

/// What the display says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Welcome,
    Number(u32),
    Score(u32),
    Win,
    Loss,
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Welcome => f.write_str("WELCOME"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Score(score) => write!(f, "SC:{score}"),
            Self::Win => f.write_str("YOU WIN!"),
            Self::Loss => f.write_str("YOU LOSE"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Game {
    pub phase: Phase,
    /// Since the phase began. Every timer of a phase is read off this, so none drifts or outlives it.
    pub elapsed_ms: u32,
    pub balloons: [Balloon; 3],
    pub score: u32,
    /// From 1 to 100.
    pub difficulty: u32,
    pub shown: Shown,
    rise_factor: u32,
    /// Since the laser was on a sensor or, in test mode, a key was typed.
    pub(crate) idle_ms: u32,
    laser: Laser,
    /// The last game to end was played with a laser, and so earns a prize.
    had_laser: bool,
    prize_ms_left: u32,
    was_beam_broken: bool,
}

impl Game {
    /// Balloons rise `rise_factor` times as fast as they sink. A beam that is broken already is no
    /// hand wave.
    pub fn new(balloons: [Balloon; 3], rise_factor: u32, input: &Input) -> Self {
        Self {
            phase: Phase::Waiting,
            elapsed_ms: 0,
            balloons,
            score: 0,
            difficulty: difficulty(input),
            shown: Shown::Welcome,
            rise_factor,
            idle_ms: 0,
            laser: Laser::new(&input.lights),
            had_laser: false,
            prize_ms_left: 0,
            was_beam_broken: input.is_beam_broken,
        }
    }

    pub fn step(&mut self, input: &Input) -> Option<Request> {
        self.elapsed_ms = self.elapsed_ms.wrapping_add(STEP_MS);
        self.prize_ms_left = self.prize_ms_left.saturating_sub(STEP_MS);
        let is_wave = input.is_beam_broken && !self.was_beam_broken;
        self.was_beam_broken = input.is_beam_broken;
        let key = input.key.map(|key| key.to_ascii_lowercase());
        self.laser.watch(&input.lights);

        match self.phase {
            Phase::Waiting if is_wave => self.start(input),
            Phase::Waiting if key == Some(b't') => self.enter(Phase::Testing),
            Phase::Waiting if difficulty(input) != self.difficulty => {
                self.difficulty = difficulty(input);
                self.shown = Shown::Number(self.difficulty);
            }
            Phase::Playing => self.play(),
            Phase::Won | Phase::Lost | Phase::Idle if self.elapsed_ms >= RESULT_MS => {
                if !self.is_abandoned() {
                    self.dispense();
                }
                self.wait(input);
            }
            Phase::Won if self.elapsed_ms >= SCORE_MS => self.shown = Shown::Win,
            Phase::Lost if self.elapsed_ms >= SCORE_MS => self.shown = Shown::Loss,
            Phase::Testing if key == Some(b'x') || self.idle_ms >= TEST_IDLE_MS => self.wait(input),
            Phase::Testing => {
                self.idle_ms += STEP_MS;
                self.move_balloons();
                return self.obey(key?);
            }
            Phase::Waiting | Phase::Won | Phase::Lost | Phase::Idle => {}
        }
        None
    }

    pub fn enter(&mut self, phase: Phase) {
        (self.phase, self.elapsed_ms, self.idle_ms) = (phase, 0, 0);
    }

    /// Left alone, a balloon can land before the idle time is up.
    pub fn is_abandoned(&self) -> bool {
        self.phase == Phase::Idle || (self.phase == Phase::Lost && !self.had_laser)
    }

    pub fn is_dispensing(&self) -> bool {
        self.prize_ms_left > 0
    }

    /// As `0xRRGGBB`.
    pub fn strip_colour(&self) -> u32 {
        let colour = self
            .outcome()
            .map_or(COLOURS[(self.difficulty as usize / 15).min(COLOURS.len() - 1)], |outcome| {
                outcome.colour_at(self.elapsed_ms)
            });
        let dim = |channel| (u32::from(channel) * STRIP_BRIGHTNESS / 255) as u8;
        u32::from_be_bytes(colour.to_be_bytes().map(dim))
    }

    /// The note that starts at this step.
    pub fn tone(&self) -> Option<Tone> {
        self.outcome()?.tone_at(self.elapsed_ms)
    }

    fn outcome(&self) -> Option<Outcome> {
        match self.phase {
            Phase::Won => Some(Outcome::Win),
            Phase::Lost => Some(Outcome::Loss),
            _ => None,
        }
    }

    pub(crate) fn dispense(&mut self) {
        self.prize_ms_left = PRIZE_MS;
    }

    fn wait(&mut self, input: &Input) {
        self.enter(Phase::Waiting);
        self.balloons.iter_mut().for_each(Balloon::send_to_top);
        (self.difficulty, self.shown) = (difficulty(input), Shown::Welcome);
    }

    fn start(&mut self, input: &Input) {
        self.enter(Phase::Playing);
        (self.score, self.difficulty) = (0, difficulty(input));
        self.laser.forget_moves();
        self.shown = Shown::Number(GAME_MS / 1000);
    }

    fn play(&mut self) {
        let target = self.laser.target();
        for (index, balloon) in self.balloons.iter_mut().enumerate() {
            balloon.is_rising = target == Some(index);
        }
        self.idle_ms = if target.is_some() { 0 } else { self.idle_ms + STEP_MS };

        self.move_balloons();
        if self.balloons.iter().any(|balloon| balloon.has_landed()) {
            return self.finish(Phase::Lost);
        }
        if self.elapsed_ms.is_multiple_of(1000) {
            self.score += self.balloons.iter().filter(|balloon| balloon.is_safe()).count() as u32;
            self.shown = Shown::Number((GAME_MS - self.elapsed_ms) / 1000);
        }
        let is_time_up = self.elapsed_ms >= GAME_MS;
        if is_time_up && self.laser.has_moved() {
            self.finish(Phase::Won);
        } else if is_time_up || self.idle_ms >= IDLE_MS {
            self.enter(Phase::Idle);
        }
    }

    fn finish(&mut self, result: Phase) {
        self.enter(result);
        (self.shown, self.had_laser) = (Shown::Score(self.score), self.laser.has_moved());
    }

    fn move_balloons(&mut self) {
        if self.elapsed_ms.is_multiple_of(MOVE_MS) {
            let sink = 5 + (self.difficulty - 1) * 15 / 99;
            self.balloons.iter_mut().for_each(|it| it.drift(sink, sink * self.rise_factor));
        }
    }
}

/// The scale was made for a 10-bit converter.
fn difficulty(input: &Input) -> u32 {
    1 + (input.slider / 4).min(1023) * 99 / 1023
}
