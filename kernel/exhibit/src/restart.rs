//! Whether and when an app that has faulted starts again.
//!
//! A *failure* is a fault after a short run. Under the `back-off` policy, the first few failures in
//! a row are followed by a restart at once, the next few by a growing pause, and the rest by the
//! app being set aside for a growing number of minutes.

use core::fmt;

use tockade_abi::manifest::Restart;
use tockade_kernel::{FaultKind, Micros};

/// A run of this length clears the count of failures.
const HEALTHY_RUN: Micros = Micros::from_millis(10_000);
/// Someone who keeps trying the console's `fault` command says little about the app's health.
const HEALTHY_RUN_BEFORE_FORCED_FAULT: Micros = Micros::from_millis(1000);
const FAILURES_WITH_NO_PAUSE: u8 = 3;
const FAILURES_WITH_A_PAUSE: u8 = 4;
const FIRST_PAUSE_MS: u32 = 250;
/// An app is set aside for at most 64 minutes.
const MOST_DOUBLINGS: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Restart { after_ms: u32 },
    SetAside { minutes: u32 },
    Stop,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Restart { after_ms: 0 } => f.write_str("restarting"),
            Self::Restart { after_ms } => write!(f, "restarting in {after_ms} ms"),
            Self::SetAside { minutes } => write!(f, "set aside for {minutes} min"),
            Self::Stop => f.write_str("not restarting"),
        }
    }
}

#[derive(Default)]
pub(crate) struct BackOff {
    failures_in_a_row: u8,
}

impl BackOff {
    pub fn keeps_failing(&self) -> bool {
        self.failures_in_a_row > FAILURES_WITH_NO_PAUSE
    }

    /// A `run` of this length has ended with no fault.
    pub fn note_clean_end(&mut self, run: Micros) {
        if run >= HEALTHY_RUN {
            self.failures_in_a_row = 0;
        }
    }

    /// A `run` of this length has ended in a fault.
    pub fn note_fault(&mut self, policy: Restart, kind: FaultKind, run: Micros) -> Verdict {
        let is_forced = kind == FaultKind::Forced;
        let healthy = if is_forced { HEALTHY_RUN_BEFORE_FORCED_FAULT } else { HEALTHY_RUN };
        self.failures_in_a_row =
            if run < healthy { self.failures_in_a_row.saturating_add(1) } else { 0 };
        match (policy, self.failures_in_a_row.checked_sub(FAILURES_WITH_NO_PAUSE + 1)) {
            (Restart::Never, _) => Verdict::Stop,
            (Restart::Always, _) | (Restart::BackOff, None) => Verdict::Restart { after_ms: 0 },
            (Restart::BackOff, Some(pauses @ ..FAILURES_WITH_A_PAUSE)) => {
                Verdict::Restart { after_ms: FIRST_PAUSE_MS << pauses }
            }
            (Restart::BackOff, Some(pauses)) => {
                let doublings = (pauses - FAILURES_WITH_A_PAUSE).min(MOST_DOUBLINGS);
                Verdict::SetAside { minutes: 1 << doublings }
            }
        }
    }

    /// A run has ended in a fault that a restart would only repeat, so the restarts are skipped.
    pub fn give_up(&mut self, policy: Restart) -> Verdict {
        if policy != Restart::BackOff {
            return Verdict::Stop;
        }
        self.failures_in_a_row =
            self.failures_in_a_row.max(FAILURES_WITH_NO_PAUSE + FAILURES_WITH_A_PAUSE);
        self.note_fault(policy, FaultKind::Hung, Micros(0))
    }
}
