//! Tells a coin acceptor's pulses from spikes, from the glitches of its start-up and from a short.

use tockade_kernel::{Instant, Micros};

use crate::health::Symptom;

const POLL_PERIOD: Micros = Micros::from_millis(4);
const CONFIRM_PERIOD: Micros = Micros::from_millis(1);
/// A level counts once it has lasted this long. That is more than half a cycle of mains hum, and
/// with one [`POLL_PERIOD`] is less than the 20 ms of the fastest acceptors.
const SHORTEST_LEVEL: Micros = Micros::from_millis(12);
/// The slowest acceptors give 100 ms, within a fifth.
const LONGEST_PULSE: Micros = Micros::from_millis(250);
/// A coin's pulses, and the gaps between them, are shorter than this.
const END_OF_COIN: Micros = Micros::from_millis(300);
/// An acceptor's output is unreliable while its supply rises.
const SETTLING_TIME: Micros = Micros::from_millis(1000);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// Pulses are ignored in this state and the next, until the line rests for [`SETTLING_TIME`].
    #[default]
    Starting,
    Stuck,
    Working,
}

#[derive(Default)]
pub struct Line {
    state: State,
    /// The debounced level, and when it began.
    is_active: bool,
    since: Instant,
    change: Symptom,
}

impl Line {
    pub fn is_stuck(&self) -> bool {
        self.state == State::Stuck
    }

    pub fn may_be_in_a_coin(&self, now: Instant) -> bool {
        now - self.since < END_OF_COIN
    }

    /// Takes a sample. Returns whether a good pulse has just ended, and when to sample again.
    pub fn follow(&mut self, is_active: bool, now: Instant) -> (bool, Instant) {
        let is_steady = is_active == self.is_active;
        let has_changed = self.change.persists(!is_steady, SHORTEST_LEVEL, now);
        if has_changed {
            *self = Self { state: self.state, is_active, since: now, change: Symptom::default() };
        } else if is_steady {
            self.state = match (is_active, now - self.since) {
                (true, length) if length > LONGEST_PULSE => State::Stuck,
                (false, length) if length >= SETTLING_TIME => State::Working,
                _ => self.state,
            };
        }
        let is_pulse = has_changed && !is_active && self.state == State::Working;
        (is_pulse, now + if is_steady { POLL_PERIOD } else { CONFIRM_PERIOD })
    }
}
