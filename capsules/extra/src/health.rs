//! Reports when a device fails and when it recovers, once each.

use tockade_exhibit::Context;
pub use tockade_exhibit::Trouble;
use tockade_kernel::{Instant, Micros};

pub struct Health {
    device: &'static str,
    trouble: Option<Trouble>,
}

impl Health {
    pub fn new(device: &'static str) -> Self {
        Self { device, trouble: None }
    }

    pub fn is_healthy(&self) -> bool {
        self.trouble.is_none()
    }

    pub fn trouble(&self) -> Option<Trouble> {
        self.trouble
    }

    /// Records the device's state, and reports it if it has changed.
    pub fn set(&mut self, trouble: Option<Trouble>, context: &mut Context) {
        let was = core::mem::replace(&mut self.trouble, trouble);
        context.shared.report_health(self.device, was, trouble);
    }

    /// The same, but tells the console of a trouble even if that is old news.
    pub fn set_and_repeat(&mut self, trouble: Option<Trouble>, context: &mut Context) {
        match trouble {
            Some(Trouble(news)) if trouble == self.trouble => {
                context.shared.announce(self.device, news);
            }
            _ => self.set(trouble, context),
        }
    }
}

/// A sign of a device's state that counts only once it has lasted.
#[derive(Default)]
pub struct Symptom {
    since: Option<Instant>,
}

impl Symptom {
    /// Whether the symptom has been present at every call for at least `duration`.
    pub fn persists(&mut self, is_present: bool, duration: Micros, now: Instant) -> bool {
        self.since = is_present.then(|| self.since.unwrap_or(now));
        self.since.is_some_and(|since| now - since >= duration)
    }
}
