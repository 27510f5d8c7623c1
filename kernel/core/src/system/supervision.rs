//! What the kernel does about a process that faults or hangs, with nobody there to ask.

use tockade_abi::ErrorCode;
use tockade_abi::label::Label;

use crate::notice::Notice;
use crate::restart::Verdict;
use crate::{Activity, Fault, FaultKind, FaultReport, Instant, Micros, ProcessId, System};

/// For this long after its launch, a game is starting.
const START_UP: Micros = Micros::from_millis(1000);
/// The longest that a starting game may promise to take. It outlasts an erase of the store, and has
/// the menu back within 5 s of a visitor's press.
const LONGEST_START: Micros = Micros::from_millis(4000);

impl System<'_> {
    /// Ends a live process, reports why and applies its restart policy.
    pub fn fault(&mut self, index: usize, fault: Fault) -> Result<(), ErrorCode> {
        let now = self.clock.now();
        let is_hung_game = fault.kind == FaultKind::Hung && self.has_menu_behind(index);
        let process = self.processes.get_mut(index).filter(|process| process.is_alive());
        let process = process.ok_or(ErrorCode::Off)?;

        let pc = process.frame(&mut self.memory).map(|frame| match fault.kind {
            FaultKind::Panic => frame.r0_to_r3[1].get(),
            _ => frame.pc.get(),
        });
        let report = FaultReport::new(fault, pc, process.registers.sp, process.heap_and_stack);
        self.faults = self.faults.wrapping_add(1);
        process.last_fault = Some(report);
        process.status.faults = process.status.faults.wrapping_add(1);

        // The wait for a heartbeat that never came was no part of a healthy run.
        let healthy_until = process.pulse.filter(|_| fault.kind == FaultKind::Hung);
        let run = healthy_until.map_or(now, |it| it.last) - process.started_at.unwrap_or(now);
        let verdict = if is_hung_game && run < START_UP {
            process.strikes.give_up(process.policy.restart)
        } else {
            process.strikes.judge(process.policy.restart, fault.kind, run)
        };
        if process.strikes.keeps_failing() {
            // It may be the cause.
            process.keepsake.clear();
        }
        let after = |millis| now + Micros::from_millis(millis);
        process.end(match verdict {
            Verdict::Restart { after_ms } => Activity::Faulted { restart_at: after(after_ms) },
            Verdict::SetAside { minutes } => Activity::SetAside { until: after(minutes * 60_000) },
            Verdict::Stop => Activity::Faulted { restart_at: Instant::NEVER },
        });
        self.notices.post(Notice::Faulted { app: process.app.name, report, verdict });
        self.changed = true;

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

    /// Of all processes since boot. It wraps.
    pub fn faults(&self) -> u32 {
        self.faults
    }

    /// A process promises another heartbeat `within` that time. Until its first, it cannot hang.
    pub fn heartbeat(&mut self, process: ProcessId, within: Micros) {
        if self.is_alive(process) {
            let (index, now) = (process.index(), self.clock.now());
            let is_too_long = within > LONGEST_START && self.is_starting_game(index, now);
            let due =
                self.processes[index].beat(now, if is_too_long { LONGEST_START } else { within });
            if due < self.next_supervision {
                self.next_supervision = due;
                // So that the main loop comes round and sets the timer.
                self.wake_at(due);
            }
        }
    }

    /// Whether the launcher would take the panel if this process ended.
    fn has_menu_behind(&self, index: usize) -> bool {
        self.has_launcher() && self.processes.get(index).is_some_and(|it| !it.is_launcher())
    }

    /// A label marks a game, which a visitor is waiting to see. Other apps may start as slowly as
    /// they like.
    fn is_starting_game(&self, index: usize, now: Instant) -> bool {
        self.processes[index].started_at.is_some_and(|at| now - at < START_UP)
            && self.has_menu_behind(index)
            && Label::find(self.binary(index)).is_some()
    }

    /// Does what is due, and works out when something next may be.
    #[inline(never)]
    pub(crate) fn supervise(&mut self, now: Instant) {
        self.next_supervision = Instant::NEVER;
        if self.loading.is_some() {
            return;
        }
        if self.processes.last().is_some_and(|last| last.is_service() && !last.is_alive()) {
            self.close_service();
        }
        for index in 0..self.processes.len() {
            let mut deadline = self.processes[index].deadline();
            if now >= deadline {
                match self.processes[index].activity() {
                    Activity::Faulted { .. } => self.restart(index),
                    Activity::SetAside { .. } => self.try_again(index),
                    _ => _ = self.fault(index, FaultKind::Hung.into()),
                }
                deadline = self.processes[index].deadline();
            }
            self.next_supervision = self.next_supervision.min(deadline);
        }
    }

    /// With the launcher set aside, one game that nobody can leave is better than a dead exhibit.
    pub(super) fn fall_back_on_a_game(&mut self) {
        let (is_needed, games) = (self.holds_a_launcher() && !self.has_launcher(), &self.processes);
        self.owes_a_game = is_needed && games.iter().any(|game| game.is_resident());
        if is_needed
            && !self.owes_a_game
            && let Some(index) = games.iter().position(|game| !game.is_withheld())
        {
            self.boot(index).ok();
        }
    }

    /// Under a launcher a game is only put back on offer. Its strikes stand until it runs well.
    fn try_again(&mut self, index: usize) {
        self.processes[index].end(Activity::Terminated);
        self.changed = true;
        let is_launcher = self.processes[index].is_launcher();
        if self.is_in_service() {
            return;
        }
        if is_launcher {
            self.end_games();
        }
        let is_idle = !self.processes.iter().any(|it| it.is_resident());
        if (is_idle || is_launcher || !self.holds_a_launcher()) && self.boot(index).is_ok() {
            self.processes[index].count_restart();
        }
    }
}
