//! Frame pacing: when a game's next frame begins.

use tockade_kernel::{Instant, Micros};

/// A call of `show` that is waiting for its upcall.
#[derive(Clone, Copy)]
pub struct Showing {
    /// The next frame boundary.
    pub beat: Instant,
    /// How many frame boundaries have passed with no new frame.
    pub missed: u32,
}

/// Keeps frame boundaries at a fixed period, however long each frame takes to draw.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    last_beat: Option<Instant>,
}

impl Pace {
    pub fn next(&mut self, now: Instant, period_us: u32) -> Showing {
        let last = self.last_beat.unwrap_or(now);
        let late_us = u32::try_from((now - last).0).ok();
        let (beat, missed) = match late_us.and_then(|late| late.checked_div(period_us)) {
            Some(missed) => (last + Micros((u64::from(missed) + 1) * u64::from(period_us)), missed),
            // The app is unpaced, or has been away for over an hour, so start timing from now.
            None => (now, 0),
        };
        self.last_beat = Some(beat);
        Showing { beat, missed }
    }
}
