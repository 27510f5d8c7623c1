//! Tells from the process table whether a game is in trouble.

use std::time::Duration;

use tockade_abi::status::State;
use tockade_bench::Process;

/// The kernel's `back-off` policy also takes a shorter run than this for a failure.
const HEALTHY_RUN: Duration = Duration::from_secs(10);

/// One process's crashes since its app was loaded.
#[derive(Clone, Default)]
pub struct Crashes {
    count: u32,
    pub latest: Option<Duration>,
    previous: Option<Duration>,
}

impl Crashes {
    /// `process` is its row of the table at time `now`, if it has one.
    pub fn observe(&mut self, process: Option<&Process>, now: Duration) {
        let faults = process.map_or(0, |process| process.faults);
        if faults < self.count {
            *self = Self::default();
        }
        if faults > self.count {
            self.previous = if faults > self.count + 1 { Some(now) } else { self.latest };
            (self.count, self.latest) = (faults, Some(now));
        }
    }

    /// What is wrong, in words that follow the game's name. One crash with a restart is no trouble.
    pub fn trouble(&self, process: &Process, now: Duration) -> Option<&'static str> {
        let is_looping = self.previous.zip(self.latest).is_some_and(|(previous, latest)| {
            latest - previous < HEALTHY_RUN && now - latest < HEALTHY_RUN
        });
        if process.state == State::SetAside.name() {
            Some("kept crashing, so it is set aside")
        } else if is_looping {
            Some("keeps crashing")
        } else {
            (process.state == State::Faulted.name()).then_some("has crashed")
        }
    }
}
