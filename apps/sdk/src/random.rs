//! Seeded random numbers.

use oorandom::Rand32;

/// A generator that gives the same numbers for the same seed, on the board and on the host.
///
/// [`Game::new`](crate::Game::new) is given one with a fresh seed, and a test picks its own.
///
/// ```
/// use tockade_sdk::Random;
///
/// let (mut random, mut twin) = (Random::new(7), Random::new(7));
/// assert_eq!(random.between(1, 1000), twin.between(1, 1000));
/// assert!([-1, 1].contains(&random.pick(&[-1, 1])));
/// assert!((70..130).contains(&(0..1000).filter(|_| random.one_in(10)).count()));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Random(Rand32);

/// With seed 0, so that a game's state can derive `Default`.
impl Default for Random {
    fn default() -> Self {
        Self::new(0)
    }
}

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

    /// One of the choices, each as likely as the others.
    ///
    /// # Panics
    ///
    /// If there are none.
    #[track_caller]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() as i32 - 1) as usize]
    }

    /// True once in so many times, on average. For 1 or less, always.
    pub fn one_in(&mut self, times: i32) -> bool {
        self.between(1, times.max(1)) == 1
    }

    /// True half the time.
    pub fn coin(&mut self) -> bool {
        self.between(0, 1) == 1
    }
}
