//! A hand that keeps one side of a helm at a level, which is its strikes in the last second.

use std::collections::VecDeque;
use std::time::Duration;

const WINDOW: Duration = Duration::from_secs(1);
const STRIKE: Duration = Duration::from_millis(40);
const FASTEST: Duration = Duration::from_millis(100);

pub struct Drummer {
    /// Negative for astern.
    pub level: i8,
    /// The drum and the button for astern, and whether this hand is on each.
    buttons: [(&'static str, bool); 2],
    strikes: VecDeque<Duration>,
}

impl Drummer {
    pub fn new(drum: &'static str, astern: &'static str) -> Self {
        Self { level: 0, buttons: [(drum, false), (astern, false)], strikes: VecDeque::new() }
    }

    /// Gives the buttons that it presses or lets go of. At rest it leaves them to other hands.
    pub fn tick(&mut self, now: Duration) -> Vec<(&'static str, bool)> {
        self.strikes.retain(|&at| now - at < WINDOW);
        let rested = self.strikes.back().is_none_or(|&at| now - at >= FASTEST);
        if rested && self.strikes.len() < self.level.unsigned_abs().into() {
            self.strikes.push_back(now);
        }
        let striking = self.strikes.back().is_some_and(|&at| now - at < STRIKE);
        // Strikes that were astern must not count as ahead while they fade.
        let fading = self.level == 0 && self.buttons[1].1 && !self.strikes.is_empty();
        let moves = self.buttons.iter_mut().zip([striking, self.level < 0 || fading]);
        let moves = moves.filter_map(|((name, held), wanted)| {
            (std::mem::replace(held, wanted) != wanted).then_some((*name, wanted))
        });
        moves.collect()
    }
}
