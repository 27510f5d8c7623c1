//! Keeping virtual time in step with the wall clock, and measuring how well that goes.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Lateness up to this is jitter, and is made up. Beyond it the time is written off, because a
/// game that races to catch up kills the player.
const MAX_DEBT: Duration = Duration::from_millis(40);

pub struct Pacer {
    due: Instant,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        Self { due: now }
    }

    /// How long to wait, now that `step` of virtual time has been run.
    pub fn rest_after(&mut self, step: Duration, now: Instant) -> Duration {
        self.due += step;
        self.due += now.saturating_duration_since(self.due).saturating_sub(MAX_DEBT);
        self.due.saturating_duration_since(now)
    }
}

/// How fast a total has grown lately.
#[derive(Clone, Default)]
pub struct Rate {
    samples: VecDeque<(Duration, f64)>,
}

impl Rate {
    const WINDOW: Duration = Duration::from_secs(1);

    /// Takes the total at a time, and gives its growth a second once there are two samples.
    pub fn sample(&mut self, time: Duration, total: f64) -> Option<f64> {
        self.samples.push_back((time, total));
        while self.samples.get(1).is_some_and(|&(then, _)| time - then >= Self::WINDOW) {
            self.samples.pop_front();
        }
        let (then, earlier) = self.samples[0];
        (time > then).then(|| (total - earlier) / (time - then).as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: Duration = Duration::from_millis(10);

    /// The wall time taken by steps that each cost so many milliseconds of work.
    fn wall_ms(work_ms: impl IntoIterator<Item = u64>) -> u128 {
        let start = Instant::now();
        let (mut pacer, mut now) = (Pacer::new(start), start);
        for work in work_ms {
            now += Duration::from_millis(work);
            now += pacer.rest_after(STEP, now);
        }
        (now - start).as_millis()
    }

    #[test]
    fn jitter_is_absorbed() {
        assert_eq!(wall_ms([25, 1, 1, 1].repeat(25)), 1000);
    }

    #[test]
    fn a_stall_is_not_raced_back() {
        let after_the_stall = wall_ms([5000].into_iter().chain([1; 100])) - 5000;
        assert_eq!(after_the_stall, 1000 - MAX_DEBT.as_millis());
    }

    #[test]
    fn a_rate_follows_the_last_second() {
        let (mut rate, at) = (Rate::default(), Duration::from_millis);
        assert_eq!(rate.sample(at(0), 0.0), None);
        assert_eq!(rate.sample(at(500), 25.0), Some(50.0));
        assert_eq!(rate.sample(at(1000), 25.0), Some(25.0));
        assert_eq!(rate.sample(at(1500), 25.0), Some(0.0));
        assert_eq!(rate.sample(at(5500), 29.0), Some(1.0));
    }
}
