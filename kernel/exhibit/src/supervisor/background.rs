//! The background app comes with the kernel, and runs from boot behind the other apps.
//!
//! It outlives their starts and ends, sleep, the service menu and installs. Nobody would notice if
//! it were gone, so it is never set aside, and an exit is only another way to fail.

use tockade_abi::DriverSet;
use tockade_abi::manifest::Policy;
use tockade_abi::status::State;
use tockade_kernel::{FaultKind, Instant, Micros};

use super::Supervisor;
use crate::Pause;
use crate::app::{Record, Role};
use crate::notice::Notice;
use crate::restart::Verdict;

/// The pause before each restart, once another app would have been set aside.
const LONGEST_PAUSE_MS: u32 = 10_000;

impl Supervisor<'_> {
    /// Starts the background app, if the board has one. Call this before any other app is loaded.
    /// The app is restarted as a guest would be.
    pub fn start_background_app(&mut self, drivers: DriverSet) {
        self.processes.load_background_app(drivers);
        if let Some(process) = self.processes.background() {
            let policy = Policy { drivers, restart: self.exhibit.manifest.guest.restart };
            let record = Record::new(process, self.processes, policy, Role::Background);
            self.exhibit.records.push(record).ok();
            self.start(0);
        }
    }

    pub(super) fn restart_after_exit(&mut self, index: usize, code: u32) {
        let now = self.now();
        let record = self.record(index);
        let run = now - record.started_at;
        let verdict = record.back_off.note_fault(record.policy.restart, FaultKind::Other, run);
        record.pause = match never_set_aside(verdict) {
            Verdict::Restart { after_ms } => {
                Some(Pause::Restart { at: now + Micros::from_millis(after_ms) })
            }
            _ => None,
        };
        record.exit_code = Some(code);
        let notice = Notice::Exited { app: record.name, code, restart: record.pause.is_some() };
        self.exhibit.post(notice);
        self.end(index, State::Terminated);
    }

    /// Restarts the background app if its pause is over, and returns when that will next be due.
    /// This is all the care that the app gets during an install. A commit stalls the processor for
    /// seconds, so a late heartbeat means nothing then.
    pub(super) fn keep_background_going(&mut self) -> Instant {
        match self.apps().get(0).filter(|app| app.is_background()).and_then(|app| app.pause()) {
            Some(Pause::Restart { at }) if self.now() < at => return at,
            Some(_) => self.restart(0),
            None => {}
        }
        Instant::NEVER
    }
}

pub(super) fn never_set_aside(verdict: Verdict) -> Verdict {
    match verdict {
        Verdict::SetAside { .. } => Verdict::Restart { after_ms: LONGEST_PAUSE_MS },
        other => other,
    }
}
