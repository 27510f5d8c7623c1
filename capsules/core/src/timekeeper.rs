//! Keeps the exhibit's time in the chip's real-time clock, which runs on through a reset.
//!
//! That clock has a crystal of its own, so it also corrects the drift of the kernel's. The crystal
//! takes seconds to start, and may never start. The exhibit keeps its time without it meanwhile.

use core::mem;

use tockade_abi::time::Time;
use tockade_exhibit::{Context, Exhibit, Trouble};
use tockade_hil::RealTimeClock;
use tockade_kernel::{Capsule, Instant, Micros, Triggers};

const READ_PERIOD: Micros = Micros::from_millis(60_000);
const RETRY_PERIOD: Micros = Micros::from_millis(250);
/// Ten seconds of retries. The crystal usually starts in two.
const FAILURES_TO_REPORT: u8 = 40;
/// More than the kernel's clock can drift between two readings, even on the internal oscillator.
const MOST_DRIFT_S: u32 = 10;

const NAME: &str = "clock";
const NO_CRYSTAL: Trouble =
    Trouble("its crystal is not running, so the time drifts and a reset loses it");

pub struct Timekeeper<R> {
    rtc: R,
    /// The [revision](Exhibit::time_revision) of the time, as of the last service.
    revision: u32,
    needs_setting: bool,
    failures: u8,
    due: Instant,
}

impl<R: RealTimeClock> Timekeeper<R> {
    pub fn new(rtc: R) -> Self {
        Self { rtc, revision: 0, needs_setting: false, failures: 0, due: Instant(0) }
    }

    fn follow(&mut self, exhibit: &mut Exhibit) {
        let own = exhibit.time();
        let is_credible = |time: &Time| own.is_none_or(|it| it.0.abs_diff(time.0) <= MOST_DRIFT_S);
        match self.rtc.read().filter(is_credible) {
            Some(time) => exhibit.correct_time(time),
            None => self.needs_setting = own.is_some(),
        }
    }

    fn set(&mut self, time: Time, exhibit: &mut Exhibit) {
        self.needs_setting = !self.rtc.set(time);
        let was = self.trouble();
        self.failures = if self.needs_setting { self.failures.saturating_add(1) } else { 0 };
        exhibit.report_health(NAME, was, self.trouble());
    }

    fn trouble(&self) -> Option<Trouble> {
        (self.failures >= FAILURES_TO_REPORT).then_some(NO_CRYSTAL)
    }
}

impl<R: RealTimeClock> Capsule<Exhibit> for Timekeeper<R> {
    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn service(&mut self, context: &mut Context) {
        let (now, exhibit) = (context.now(), &mut context.shared);
        if mem::replace(&mut self.revision, exhibit.time_revision()) != self.revision {
            (self.needs_setting, self.due) = (true, now);
        }
        if now >= self.due {
            match exhibit.time().filter(|_| self.needs_setting) {
                Some(time) => self.set(time, exhibit),
                None => self.follow(exhibit),
            }
            self.due = now + if self.needs_setting { RETRY_PERIOD } else { READ_PERIOD };
        }
        context.wake_at(self.due);
    }
}
