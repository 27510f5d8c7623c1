//! Time, in microseconds. A 64-bit count never wraps, so times can be compared directly.

use core::ops::{Add, Sub};

/// The board's one hardware timer.
pub trait Clock {
    fn now(&self) -> Instant;

    /// Interrupts no later than `deadline`, or at once if the deadline has passed. Each call
    /// replaces the one before.
    fn interrupt_at(&self, deadline: Instant);
}

/// Microseconds since boot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(pub u64);

impl Instant {
    /// Later than any real time. Adding to it overflows.
    pub const NEVER: Self = Self(u64::MAX);

    /// The low 32 bits of the milliseconds since boot, as apps are told them.
    pub const fn wrapping_millis(self) -> u32 {
        Micros(self.0).millis() as u32
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Micros(pub u64);

impl Micros {
    pub const fn from_millis(millis: u32) -> Self {
        Self(millis as u64 * 1000)
    }

    pub const fn millis(self) -> u64 {
        self.0 / 1000
    }

    pub const fn seconds(self) -> u64 {
        self.0 / 1_000_000
    }
}

impl Add<Micros> for Instant {
    type Output = Self;

    fn add(self, span: Micros) -> Self {
        Self(self.0 + span.0)
    }
}

impl Sub for Instant {
    type Output = Micros;

    /// Zero if `earlier` is in fact later.
    fn sub(self, earlier: Self) -> Micros {
        Micros(self.0.saturating_sub(earlier.0))
    }
}
