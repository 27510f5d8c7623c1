//! The kernel's count of milliseconds wraps after 49 days, and an exhibit runs for longer.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// It is made of atomics only so that it can be a static. The chip has none of 64 bits.
#[derive(Default)]
pub struct Uptime {
    last_ms: AtomicU32,
    wraps: AtomicU32,
}

impl Uptime {
    pub const fn new() -> Self {
        Self { last_ms: AtomicU32::new(0), wraps: AtomicU32::new(0) }
    }

    /// Turns a reading of the kernel's count into one that never goes back.
    pub fn extend_ms(&self, now_ms: u32) -> u64 {
        if now_ms < self.last_ms.swap(now_ms, Relaxed) {
            self.wraps.fetch_add(1, Relaxed);
        }
        u64::from(self.wraps.load(Relaxed)) << 32 | u64::from(now_ms)
    }
}
