//! What is done about an app that faults or hangs, with nobody there to ask.

use tockade_abi::ErrorCode;
use tockade_abi::status::State;
use tockade_kernel::{Fault, FaultKind, Instant, Micros};

use super::{Supervisor, background};
use crate::Pause;
use crate::app::START_UP;
use crate::notice::Notice;
use crate::restart::Verdict;

impl Supervisor<'_> {
    /// Ends a live app, reports why, and applies the app's restart policy.
    pub fn fault(&mut self, index: usize, fault: Fault) -> Result<(), ErrorCode> {
        self.apps().get(index).filter(|app| app.is_alive()).ok_or(ErrorCode::Off)?;
        let now = self.now();
        let report = self.processes.diagnose(index, fault);
        let verdict = self.judge(index, fault.kind, now);
        let after = |millis| now + Micros::from_millis(millis);
        let (pause, state) = match verdict {
            Verdict::Restart { after_ms } => {
                (Some(Pause::Restart { at: after(after_ms) }), State::Faulted)
            }
            Verdict::SetAside { minutes } => {
                (Some(Pause::SetAside { until: after(minutes * 60_000) }), State::SetAside)
            }
            Verdict::Stop => (None, State::Faulted),
        };

        let record = self.record(index);
        (record.pause, record.last_fault) = (pause, Some(report));
        if record.back_off.keeps_failing() {
            // The data may be what makes the app crash.
            record.recovery_data.clear();
        }
        let (app, is_seen) = (record.name, !record.is_background());
        self.exhibit.post(Notice::Faulted { app, report, verdict });
        self.exhibit.faults = self.exhibit.faults.wrapping_add(is_seen.into());
        self.end(index, state);

        match verdict {
            Verdict::Restart { after_ms: 0 } => self.restart(index),
            Verdict::Restart { .. } => {}
            Verdict::SetAside { .. } => {
                self.return_to_menu(index);
                self.fall_back_on_a_game();
            }
            Verdict::Stop => self.return_to_menu(index),
        }
        Ok(())
    }

    fn judge(&mut self, index: usize, kind: FaultKind, now: Instant) -> Verdict {
        let has_launcher = self.exhibit.has_launcher();
        let record = self.record(index);
        // A hung app was last healthy at its last heartbeat.
        let last_heartbeat = record.heartbeat.filter(|_| kind == FaultKind::Hung);
        let run = last_heartbeat.map_or(now, |heartbeat| heartbeat.at) - record.started_at;
        if record.is_background() {
            background::never_set_aside(record.back_off.note_fault(
                record.policy.restart,
                kind,
                run,
            ))
        } else if kind == FaultKind::Hung && run < START_UP && has_launcher && !record.is_launcher()
        {
            // A restart would hang again, and a visitor would have to wait through each try.
            record.back_off.give_up(record.policy.restart)
        } else {
            record.back_off.note_fault(record.policy.restart, kind, run)
        }
    }

    /// Restarts the apps whose pause is over, faults those that have hung, follows the opening
    /// hours, and works out when the next of those will be due.
    pub(super) fn do_what_is_due(&mut self) {
        self.exhibit.deadline = Instant::NEVER;
        if self.exhibit.is_loading() {
            self.exhibit.deadline = self.keep_background_going();
            return;
        }
        if self.apps().iter().any(|app| app.is_service() && !app.is_alive()) {
            self.close_service();
        }
        self.exhibit.deadline = self.review_sleep();
        let now = self.now();
        for index in 0..self.apps().count() {
            if now >= self.app(index).deadline() {
                match self.app(index).pause() {
                    Some(Pause::Restart { .. }) => self.restart(index),
                    Some(Pause::SetAside { .. }) => self.try_again(index),
                    None => _ = self.fault(index, FaultKind::Hung.into()),
                }
            }
            self.exhibit.deadline = self.exhibit.deadline.min(self.app(index).deadline());
        }
    }

    /// With the launcher set aside, one game that nobody can leave is better than a dead exhibit.
    pub(super) fn fall_back_on_a_game(&mut self) {
        let has_lost_launcher = self.is_launcher_installed() && !self.exhibit.has_launcher();
        self.exhibit.needs_next_game = has_lost_launcher && !self.is_idle();
        let game = self.apps().iter().position(|app| !app.is_withheld() && !app.is_background());
        if let Some(game) = game.filter(|_| has_lost_launcher && self.is_idle()) {
            self.boot(game).ok();
        }
    }

    /// Ends the time that an app was set aside for. Under a launcher, a game only goes back on the
    /// menu. The app's failures still count against it until it has run well.
    fn try_again(&mut self, index: usize) {
        self.retire(index);
        if self.exhibit.is_in_service() || self.exhibit.is_asleep() {
            return;
        }
        let is_launcher = self.app(index).is_launcher();
        if is_launcher {
            self.end_games();
        }
        let is_to_start = is_launcher || self.is_idle() || !self.is_launcher_installed();
        if is_to_start && self.boot(index).is_ok() {
            self.processes.count_restart(index);
        }
    }
}
