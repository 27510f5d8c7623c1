//! When the exhibit should sleep. The [supervisor](crate::Supervisor) acts on that.
//!
//! Sleep is *due* out of hours, and from an order to sleep until the next opening. It *begins* once
//! the controls have been left alone for long enough to show that nobody is playing, or after an hour.

use core::mem;

use tockade_abi::time::Time;
use tockade_kernel::{Instant, Micros, ProcessControl};

use crate::Exhibit;
use crate::visitor::LONGEST_VISIT;

/// Whoever wakes the exhibit out of hours means it to be used, but may forget it afterwards.
const STAY_AFTER_WAKING: Micros = Micros::from_millis(60 * 60 * 1000);

const NAME: &str = "exhibit";

#[derive(Default)]
pub(crate) struct Sleep {
    /// No app is running, and none restarts.
    is_asleep: bool,
    /// When sleep became due or, if later, when the exhibit was woken or its apps started as at
    /// power-on. That counts as a use of the controls, since the kernel cannot see every game's.
    waiting_since: Instant,
    /// What the hours said at the last review.
    is_closed: bool,
    is_ordered: bool,
    wait: Wait,
}

impl Sleep {
    fn is_due(&self) -> bool {
        self.is_closed || self.is_ordered
    }
}

/// What a sleep that is due waits for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Wait {
    None,
    #[default]
    ForVisitor,
    AfterWaking,
}

impl Exhibit {
    pub fn is_asleep(&self) -> bool {
        self.sleep.is_asleep
    }

    /// Whether the opening hours say so. A board that does not know the time is open.
    pub fn is_closed(&self) -> bool {
        self.time().is_some_and(|time| self.is_closed_at(time))
    }

    pub fn is_closed_at(&self, time: Time) -> bool {
        let hours = &self.manifest.hours;
        hours.are_given() && !hours.is_open_at(self.time_zone().to_local(time))
    }

    /// Has the exhibit sleep until it next opens, as soon as nobody is playing.
    pub fn sleep_when_idle(&mut self, _: ProcessControl) {
        self.order(true, Wait::ForVisitor);
    }

    /// The same, but ends any game that is being played.
    pub fn sleep_now(&mut self, _: ProcessControl) {
        self.order(true, Wait::None);
    }

    /// Wakes the exhibit, and cancels any order to sleep. Out of hours, the wait for a visitor
    /// begins again an hour later.
    pub fn wake(&mut self) {
        self.order(false, Wait::AfterWaking);
    }

    fn order(&mut self, is_ordered: bool, wait: Wait) {
        // A change of hours that has not been noticed yet must not undo a later order.
        self.follow_hours();
        (self.sleep.is_ordered, self.sleep.wait) = (is_ordered, wait);
        self.sleep.waiting_since = self.clock.now();
        self.review_sleep_soon();
    }

    pub(crate) fn review_sleep_soon(&mut self) {
        self.deadline = Instant(0);
    }

    /// Notices an opening or a closing, and returns when to look again.
    pub(crate) fn follow_hours(&mut self) -> Instant {
        let Some(time) = self.time().filter(|_| self.manifest.hours.are_given()) else {
            return Instant::NEVER;
        };
        let is_closed = self.is_closed();
        if mem::replace(&mut self.sleep.is_closed, is_closed) != is_closed {
            self.sleep.is_ordered &= is_closed;
            self.sleep.wait = Wait::ForVisitor;
            if !self.sleep.is_ordered {
                self.sleep.waiting_since = self.clock.now();
            }
        }
        self.clock.now() + Micros::from_millis(1000 * (60 - time.0 % 60))
    }

    pub(crate) fn should_wake(&self) -> bool {
        let Sleep { is_asleep, wait, .. } = self.sleep;
        is_asleep && (!self.sleep.is_due() || wait == Wait::AfterWaking)
    }

    /// When the exhibit is to fall asleep, unless it is used first.
    pub(crate) fn bedtime(&self) -> Instant {
        if !self.sleep.is_due() || self.is_asleep() || self.is_in_service() {
            return Instant::NEVER;
        }
        let start = match self.sleep.wait {
            Wait::None => return self.sleep.waiting_since,
            Wait::ForVisitor => self.sleep.waiting_since,
            Wait::AfterWaking => self.sleep.waiting_since + STAY_AFTER_WAKING,
        };
        let quiet_at = start.max(self.inputs.latest()) + self.inputs.quiet_time;
        quiet_at.max(self.claim.end()).min(start + LONGEST_VISIT)
    }

    pub(crate) fn begin_sleep(&mut self) {
        (self.sleep.is_asleep, self.sleep.wait) = (true, Wait::ForVisitor);
        self.announce(NAME, "asleep");
    }

    /// The caller is about to start apps. If that wakes the exhibit, any order to sleep is over.
    /// A sleep that is still due waits for a visitor again.
    pub(crate) fn end_sleep(&mut self) {
        self.sleep.waiting_since = self.clock.now();
        if mem::take(&mut self.sleep.is_asleep) {
            self.sleep.is_ordered = false;
            if self.sleep.wait == Wait::None {
                self.sleep.wait = Wait::ForVisitor;
            }
            self.announce(NAME, "awake");
        }
    }
}
