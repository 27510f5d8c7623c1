//! One rally: the paddles, the ball and the monsters, each moving to its own beat.

use core::cmp::max;

use tockade_sdk::{Random, STEP_MS};

use super::{Ball, Event, Monster, Side};

/// Every period in a rally is a multiple of this, though not of a step.
const TICK_MS: u32 = 5;
/// The rows at which the ball's centre meets each side's paddle, and at which it is past saving.
const RETURN_ROWS: [i32; 2] = [6, 57];
const MISS_ROWS: [i32; 2] = [3, 60];
/// The bot lets the ball be this far from the middle of its paddle.
const BOT_SLACK: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paddle {
    /// Its left end.
    pub x: i32,
}

impl Paddle {
    pub const LENGTH: i32 = 16;
    pub const CENTRED: Self = Self { x: 24 };
    const STEP_MS: u32 = 30;

    /// How it moves when steered this way: not at all, against a wall.
    fn sweep(self, heading: i32) -> i32 {
        (self.x + heading).clamp(2, 46) - self.x
    }

    fn reaches(self, ball_x: i32) -> bool {
        (self.x - 1..=self.x + Self::LENGTH).contains(&ball_x)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Court {
    pub paddles: [Paddle; 2],
    pub ball: Ball,
    /// By owner. Each lives in the other side's half.
    pub monsters: [Monster; 2],
    /// What the rally is worth.
    pub pot: u32,
    /// Once there is one, nothing moves.
    pub winner: Option<Side>,
    pub elapsed_ms: u32,
    level: i32,
}

impl Court {
    pub fn serve(level: i32, paddles: [Paddle; 2], random: &mut Random) -> Self {
        Self {
            paddles,
            ball: Ball::serve(level, random),
            monsters: Side::BOTH.map(|owner| Monster::new(owner, level)),
            pot: 1,
            winner: None,
            elapsed_ms: 0,
            level,
        }
    }

    /// Moves on by one step, with the paddles steered by `headings`.
    pub fn step(&mut self, headings: [i32; 2], random: &mut Random) -> Option<Event> {
        let mut event = None;
        for _ in 0..STEP_MS / TICK_MS {
            if self.winner.is_none() {
                event = max(event, self.tick(headings, random));
            }
        }
        event
    }

    /// How the bot steers a paddle.
    pub fn bot_heading(&self, side: Side) -> i32 {
        let off = self.ball.x.at - (self.paddles[side as usize].x + Paddle::LENGTH / 2);
        if off.abs() > BOT_SLACK { off.signum() } else { 0 }
    }

    /// The owner of the monster that may eat the ball, if it gets near enough.
    pub fn hungry(&self) -> Option<Side> {
        (self.pot >= 2).then(|| self.ball.bound_for().other())
    }

    fn tick(&mut self, headings: [i32; 2], random: &mut Random) -> Option<Event> {
        self.elapsed_ms += TICK_MS;
        let now_ms = self.elapsed_ms;
        if now_ms.is_multiple_of(Paddle::STEP_MS) {
            for (paddle, heading) in self.paddles.iter_mut().zip(headings) {
                paddle.x += paddle.sweep(heading);
            }
        }
        let event = now_ms.is_multiple_of(Ball::STEP_MS).then(|| self.fly(headings)).flatten();
        if self.winner.is_some() {
            return event;
        }
        for monster in &mut self.monsters {
            if now_ms.is_multiple_of(monster.gait.step_ms()) {
                monster.step(&self.ball, random);
            }
        }
        self.winner = self.hungry().filter(|&it| self.monsters[it as usize].reaches(&self.ball));
        self.winner.map(|_| Event::Eaten).or(event)
    }

    fn fly(&mut self, headings: [i32; 2]) -> Option<Event> {
        let wall = self.ball.cross().then_some(Event::Wall);
        let half = self.ball.half();
        if !self.ball.y.advance() {
            return wall;
        }
        if self.ball.half() != half {
            self.monsters[half as usize].notice(&self.ball);
        }
        let defender = self.ball.bound_for();
        let (side, paddle) = (defender as usize, self.paddles[defender as usize]);
        if self.ball.y.at == RETURN_ROWS[side] && paddle.reaches(self.ball.x.at) {
            self.ball.rebound(paddle.sweep(headings[side]), self.level);
            self.pot += 1;
            Some(Event::Return)
        } else if self.ball.y.at == MISS_ROWS[side] {
            self.winner = Some(defender.other());
            Some(Event::Miss)
        } else {
            wall
        }
    }
}
