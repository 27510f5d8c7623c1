//! Tells the console when a device fails and when it recovers, once each.

use tockade_exhibit::Context;
use tockade_kernel::{Instant, Micros};

/// What is wrong with a device, in words for the console.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Trouble(pub &'static str);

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

    /// Makes any trouble news again.
    pub fn forget(&mut self) {
        self.trouble = None;
    }

    /// Records the device's state, and tells the console if the state has changed.
    pub fn set(&mut self, trouble: Option<Trouble>, context: &mut Context) {
        if core::mem::replace(&mut self.trouble, trouble) != trouble {
            context
                .shared
                .announce(self.device, trouble.map_or("working again", |Trouble(news)| news));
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
