//! A goal's flow sensor: a reed switch that closes once for each measure of water.

use std::time::Duration;

/// It is closed for this long, and then open for as long. Water that comes faster waits its turn.
const HALF_TURN: Duration = Duration::from_millis(10);

/// Any more than this spills.
const FUNNEL: usize = 12;

#[derive(Default)]
pub struct FlowSensor {
    owed: usize,
    pub pulses: u32,
    closed: bool,
    free_at: Duration,
}

impl FlowSensor {
    pub fn pour(&mut self, measures: usize) {
        self.owed = FUNNEL.min(self.owed + measures);
    }

    pub fn drain(&mut self) {
        self.owed = 0;
    }

    /// Gives the contact's new state, if it moves.
    pub fn tick(&mut self, now: Duration) -> Option<bool> {
        if now < self.free_at || !(self.closed || self.owed > 0) {
            return None;
        }
        (self.closed, self.free_at) = (!self.closed, now + HALF_TURN);
        if self.closed {
            self.owed -= 1;
            self.pulses += 1;
        }
        Some(self.closed)
    }
}
