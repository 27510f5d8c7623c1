//! The time of day, as opposed to the time since boot.

use tockade_abi::schedule::TimeZone;
use tockade_abi::time::Time;
use tockade_kernel::Instant;

use crate::Exhibit;

/// Two clocks that are both right can read this far apart, since each drops the fraction.
const AGREEMENT_S: u32 = 1;

/// The kernel's own clock counts on from the latest reading of a better one.
#[derive(Default)]
pub(crate) struct WallClock {
    reading: Option<(Time, Instant)>,
    revision: u32,
    was_set_quietly: bool,
}

impl Exhibit {
    /// `None` until somebody has set it, or a clock chip has given it.
    pub fn time(&self) -> Option<Time> {
        let (time, at) = self.wall_clock.reading?;
        Some(Time(time.0.saturating_add((self.clock.now() - at).seconds() as u32)))
    }

    pub fn time_zone(&self) -> &'static TimeZone {
        &self.manifest.time_zone
    }

    pub fn local_time(&self) -> Option<Time> {
        self.time().map(|time| self.time_zone().to_local(time))
    }

    /// Sets the time, and has every clock chip's capsule set its chip.
    pub fn set_time(&mut self, time: Time) {
        self.take_reading(time);
        self.wall_clock.revision = self.wall_clock.revision.wrapping_add(1);
        (self.wall_clock.was_set_quietly, self.has_news) = (false, true);
    }

    /// The same, when nobody is there to be told how the clock chips fared.
    pub fn set_time_quietly(&mut self, time: Time) {
        self.set_time(time);
        self.wall_clock.was_set_quietly = true;
    }

    pub fn was_time_set_quietly(&self) -> bool {
        self.wall_clock.was_set_quietly
    }

    /// Changes with each [`set_time`](Self::set_time). It is 0 at boot.
    pub fn time_revision(&self) -> u32 {
        self.wall_clock.revision
    }

    /// Corrects the drift of the kernel's clock, and leaves the clock chips as they are.
    pub fn correct_time(&mut self, time: Time) {
        if !self.agrees_with(time) {
            self.take_reading(time);
        }
    }

    pub fn agrees_with(&self, time: Time) -> bool {
        self.time().is_some_and(|own| own.0.abs_diff(time.0) <= AGREEMENT_S)
    }

    fn take_reading(&mut self, time: Time) {
        self.wall_clock.reading = Some((time, self.clock.now()));
        self.review_sleep_soon();
    }
}
