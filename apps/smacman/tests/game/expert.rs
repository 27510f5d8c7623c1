//! A player who reads the ball's path, and chooses the spin of each return.

use smacman::rules::{Court, Paddle, Side};
use tockade_sdk::Random;

pub struct Expert {
    side: Side,
    /// The pot when it last chose a swing, and that swing.
    plan: (u32, i32),
}

impl Expert {
    pub fn new(side: Side) -> Self {
        Self { side, plan: (0, 0) }
    }

    pub fn heading(&mut self, court: &Court) -> i32 {
        if court.ball.bound_for() == self.side
            && (court.pot != self.plan.0 || court.elapsed_ms == 0)
        {
            let swing = [1, -1, 0].into_iter().max_by_key(|&swing| self.prospect(court, swing));
            self.plan = (court.pot, swing.expect("there are three swings"));
        }
        self.steer(court, self.plan.1)
    }

    /// How a swing turns out against the bot, as far as its own next return: 1 for a rally won.
    fn prospect(&self, court: &Court, swing: i32) -> i32 {
        let (mut future, mut random) = (court.clone(), Random::new(0));
        while future.winner.is_none() && future.pot < court.pot + 3 {
            let mut headings = Side::BOTH.map(|side| future.bot_heading(side));
            headings[self.side as usize] =
                self.steer(&future, if future.pot == court.pot { swing } else { 0 });
            future.step(headings, &mut random);
        }
        future.winner.map_or(0, |winner| if winner == self.side { 1 } else { -1 })
    }

    fn steer(&self, court: &Court, swing: i32) -> i32 {
        let (x, y) = (court.ball.x, court.ball.y);
        let middle = court.paddles[self.side as usize].x + Paddle::LENGTH / 2;
        if court.ball.bound_for() != self.side {
            return (32 - middle).signum();
        }
        let rows = ([6, 57][self.side as usize] - y.at).abs();
        if rows <= y.speed {
            return swing;
        }
        // The walls fold the ball's path back on itself.
        let unfolded = (x.at - 4 + x.heading * rows * x.speed / y.speed).rem_euclid(110);
        let landing = 4 + unfolded.min(110 - unfolded);
        (landing - 2 * swing - middle).signum()
    }
}
