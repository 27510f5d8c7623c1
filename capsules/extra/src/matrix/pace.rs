//! When a game's next frame begins.

use tockade_kernel::{Instant, Micros};

/// A beat that does not drift, however long each frame takes to draw.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    last_beat: Option<Instant>,
}

impl Pace {
    /// The first beat that is still to come, and how many have gone by unused.
    pub fn next(&mut self, now: Instant, period_us: u32) -> (Instant, u32) {
        let last = self.last_beat.unwrap_or(now);
        let late_us = u32::try_from((now - last).0).ok();
        let (beat, missed) = match late_us.and_then(|late| late.checked_div(period_us)) {
            Some(missed) => (last + Micros((u64::from(missed) + 1) * u64::from(period_us)), missed),
            // Unpaced, or back after more than an hour: there is no beat to keep.
            None => (now, 0),
        };
        self.last_beat = Some(beat);
        (beat, missed)
    }
}
