//! Exponential back-off with full jitter, so that boards which failed together do not retry together.

use embassy_time::Duration;
use fastrand::Rng;

pub struct Backoff {
    first_ms: u32,
    longest_ms: u32,
    ceiling_ms: u32,
    rng: Rng,
}

impl Backoff {
    pub fn new(first_s: u32, longest_s: u32, rng: Rng) -> Self {
        let (first_ms, longest_ms) = (1000 * first_s, 1000 * longest_s);
        Self { first_ms, longest_ms, ceiling_ms: first_ms, rng }
    }

    pub fn next_delay(&mut self) -> Duration {
        let delay_ms = self.rng.u32(..=self.ceiling_ms);
        self.ceiling_ms = (2 * self.ceiling_ms).min(self.longest_ms);
        Duration::from_millis(delay_ms.into())
    }

    pub fn reset(&mut self) {
        self.ceiling_ms = self.first_ms;
    }
}
