//! One input of a node, worked from any number of tabs.

use std::collections::VecDeque;
use std::time::Duration;

use crate::protocol::{Level, TabId};

/// Changes beyond this many are merged, so that mashing a button builds up no lag.
const MAX_WAITING: usize = 4;

pub struct Control {
    /// Where it goes when nobody holds it.
    rest: Level,
    /// The latest holder is last, and wins.
    holders: Vec<(TabId, Level)>,
    /// How long a press, or the gap after one, must last for the firmware to see it.
    dwell: Duration,
    level: Level,
    waiting: VecDeque<Level>,
    settled_at: Duration,
}

impl Control {
    pub fn new(rest: Level, dwell: Duration) -> Self {
        let (holders, waiting) = Default::default();
        Self { rest, holders, dwell, level: rest, waiting, settled_at: Duration::ZERO }
    }

    pub fn hold(&mut self, tab: TabId, level: Level) {
        self.holders.retain(|&(holder, _)| holder != tab);
        self.holders.push((tab, level));
        self.aim();
    }

    pub fn release(&mut self, tab: TabId) {
        self.holders.retain(|&(holder, _)| holder != tab);
        self.aim();
    }

    pub fn set_rest(&mut self, level: Level) {
        self.rest = level;
        self.aim();
    }

    /// The level to put on the wire at virtual time `now`, if it is to change.
    pub fn poll(&mut self, now: Duration) -> Option<Level> {
        let next = *self.waiting.front()?;
        if self.is_edge(self.level, next) {
            if now < self.settled_at {
                return None;
            }
            self.settled_at = now + self.dwell;
        }
        self.level = next;
        self.waiting.pop_front()
    }

    fn aim(&mut self) {
        let target = self.holders.last().map_or(self.rest, |&(_, level)| level);
        // Only edges are worth waiting for: of a stick's sweep, just the latest place matters.
        if self.waiting.back().is_some_and(|&last| !self.is_edge(last, target))
            || self.waiting.len() == MAX_WAITING
        {
            self.waiting.pop_back();
        }
        if target != *self.waiting.back().unwrap_or(&self.level) {
            self.waiting.push_back(target);
        }
    }

    /// Whether a change is a press or a release.
    fn is_edge(&self, from: Level, to: Level) -> bool {
        (from == self.rest) != (to == self.rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DWELL: Duration = Duration::from_millis(30);
    const ONE: TabId = TabId(1);
    const TWO: TabId = TabId(2);

    /// Each change in a second of 10 ms steps, as (milliseconds into it, level).
    fn changes(control: &mut Control, second: u64) -> Vec<(u64, Level)> {
        let poll = |ms| Some((ms, control.poll(Duration::from_millis(second * 1000 + ms))?));
        (0..1000).step_by(10).filter_map(poll).collect()
    }

    fn tap(control: &mut Control) {
        control.hold(ONE, 1);
        control.release(ONE);
    }

    #[test]
    fn two_taps_within_one_step_are_both_felt() {
        let mut button = Control::new(0, DWELL);
        tap(&mut button);
        tap(&mut button);
        assert_eq!(changes(&mut button, 0), [(0, 1), (30, 0), (60, 1), (90, 0)]);
    }

    #[test]
    fn a_flood_of_taps_is_soon_over_and_ends_as_the_finger_did() {
        for held in [false, true] {
            let mut button = Control::new(0, DWELL);
            (0..1000).for_each(|_| tap(&mut button));
            if held {
                button.hold(ONE, 1);
            }
            assert!(changes(&mut button, 0).len() <= MAX_WAITING);
            assert_eq!(button.level, Level::from(held));
        }
    }

    #[test]
    fn a_stick_follows_a_sweep_without_lag() {
        let mut stick = Control::new(2048, DWELL);
        stick.hold(ONE, 2100);
        assert_eq!(stick.poll(Duration::ZERO), Some(2100));
        (2101..=4095).for_each(|level| stick.hold(ONE, level));
        assert_eq!(stick.poll(Duration::from_millis(10)), Some(4095));
    }

    #[test]
    fn a_slider_goes_to_its_latest_place_and_stays() {
        let mut slider = Control::new(2048, DWELL);
        (0..=1000).for_each(|level| slider.set_rest(level));
        slider.release(ONE);
        changes(&mut slider, 0);
        assert_eq!(slider.level, 1000);
    }

    #[test]
    fn a_tab_that_lets_go_leaves_another_tabs_hold() {
        let mut stick = Control::new(2048, DWELL);
        stick.hold(ONE, 0);
        stick.hold(TWO, 4095);
        assert_eq!(changes(&mut stick, 0), [(0, 4095)]);
        stick.release(TWO);
        assert_eq!(changes(&mut stick, 1), [(0, 0)]);
        stick.release(TWO);
        assert_eq!(changes(&mut stick, 2), []);
        stick.release(ONE);
        assert_eq!(changes(&mut stick, 3), [(0, 2048)]);
    }
}
