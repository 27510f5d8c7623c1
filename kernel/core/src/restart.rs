//! When a process that has faulted starts again.

use core::fmt;

use tockade_abi::manifest::Restart;

use crate::{FaultKind, Micros};

/// A shorter run counts as a strike, and a longer one wipes the slate.
const HEALTHY_RUN: Micros = Micros::from_millis(10_000);
/// Someone who keeps trying the console's `fault` says little about the app.
const HEALTHY_RUN_BEFORE_FORCED_FAULT: Micros = Micros::from_millis(1000);
const FREE_STRIKES: u8 = 3;
const PAUSED_STRIKES: u8 = 4;
const FIRST_PAUSE_MS: u32 = 250;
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
pub(crate) struct Strikes(u8);

impl Strikes {
    pub fn keeps_failing(&self) -> bool {
        self.0 > FREE_STRIKES
    }

    /// Takes note of a `run` that ended with no fault.
    pub fn forgive(&mut self, run: Micros) {
        if run >= HEALTHY_RUN {
            self.0 = 0;
        }
    }

    /// Takes note of a fault that a restart would only repeat, while a visitor waited for each try.
    pub fn give_up(&mut self, policy: Restart) -> Verdict {
        if policy != Restart::BackOff {
            return Verdict::Stop;
        }
        self.0 = self.0.max(FREE_STRIKES + PAUSED_STRIKES);
        self.judge(policy, FaultKind::Hung, Micros(0))
    }

    /// Takes note of a fault that ended a `run`.
    pub fn judge(&mut self, policy: Restart, kind: FaultKind, run: Micros) -> Verdict {
        let is_forced = kind == FaultKind::Forced;
        let healthy = if is_forced { HEALTHY_RUN_BEFORE_FORCED_FAULT } else { HEALTHY_RUN };
        self.0 = if run < healthy { self.0.saturating_add(1) } else { 0 };
        match (policy, self.0.checked_sub(FREE_STRIKES + 1)) {
            (Restart::Never, _) => Verdict::Stop,
            (Restart::Always, _) | (Restart::BackOff, None) => Verdict::Restart { after_ms: 0 },
            (Restart::BackOff, Some(pauses @ ..PAUSED_STRIKES)) => {
                Verdict::Restart { after_ms: FIRST_PAUSE_MS << pauses }
            }
            (Restart::BackOff, Some(pauses)) => {
                Verdict::SetAside { minutes: 1 << (pauses - PAUSED_STRIKES).min(MOST_DOUBLINGS) }
            }
        }
    }
}
