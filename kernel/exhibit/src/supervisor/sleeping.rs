//! Falling asleep ends every app in front, and waking starts them as at power-on. Each capsule
//! puts its device to rest when its process ends, so only the displays need to know of sleep.

use tockade_kernel::Instant;

use super::Supervisor;

impl Supervisor<'_> {
    /// Falls asleep or wakes if it is time to, and returns when to look again.
    pub fn review_sleep(&mut self) -> Instant {
        let next_minute = self.exhibit.follow_hours();
        if self.exhibit.should_wake() {
            self.boot_at_power_on();
        }
        let bedtime = self.exhibit.bedtime();
        if self.now() < bedtime {
            return next_minute.min(bedtime);
        }
        self.exhibit.begin_sleep();
        self.retire_each(|_| true);
        next_minute
    }
}
