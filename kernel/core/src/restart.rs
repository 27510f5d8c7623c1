//! When a process that has faulted starts again.

use tockade_abi::manifest::Restart;

use crate::Micros;

/// A run shorter than this counts as a strike, and a longer one wipes the slate.
const HEALTHY_RUN: Micros = Micros::from_millis(1000);
const FREE_STRIKES: u8 = 3;
const FIRST_PAUSE: Micros = Micros::from_millis(250);
const MOST_DOUBLINGS: u8 = 6;

#[derive(Default)]
pub(crate) struct Strikes(u8);

impl Strikes {
    pub fn keeps_failing(&self) -> bool {
        self.0 > FREE_STRIKES
    }

    /// How long to wait before restarting a process that faulted after `run`, if at all.
    pub fn pause(&mut self, policy: Restart, run: Micros) -> Option<Micros> {
        self.0 = if run < HEALTHY_RUN { self.0.saturating_add(1) } else { 0 };
        match (policy, self.0.checked_sub(FREE_STRIKES + 1)) {
            (Restart::Never, _) => None,
            (Restart::Always, _) | (Restart::BackOff, None) => Some(Micros(0)),
            (Restart::BackOff, Some(doublings)) => {
                Some(Micros(FIRST_PAUSE.0 << doublings.min(MOST_DOUBLINGS)))
            }
        }
    }
}
