//! Seeded random numbers.

use oorandom::Rand32;

/// A generator that gives the same numbers for the same seed, on the board and on the host.
#[derive(Clone, Debug, PartialEq)]
pub struct Random(Rand32);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Rand32::new(seed))
    }

    /// A number from `low` to `high`, both included.
    ///
    /// # Panics
    ///
    /// If `low` is above `high`.
    #[track_caller]
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        assert!(low <= high, "no number lies from {low} up to {high}");
        match high.abs_diff(low).checked_add(1) {
            Some(choices) => low.wrapping_add_unsigned(self.0.rand_range(0..choices)),
            None => self.0.rand_i32(),
        }
    }

    /// True half the time.
    pub fn coin(&mut self) -> bool {
        self.between(0, 1) == 1
    }
}
