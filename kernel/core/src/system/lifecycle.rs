//! Starting, stopping and ending processes. Each is named by its index in the process table.

use core::fmt;

use heapless::Vec;
use tockade_abi::ErrorCode;
use tockade_abi::driver::session::KEEPSAKE_BYTES;

use crate::{Activity, Fault, FaultReport, Instant, Micros, Notice, Process, ProcessId, System};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartError<'a> {
    NoSuchProcess,
    AlreadyAlive,
    RamInUse { by: &'a str },
}

impl fmt::Display for StartError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchProcess => f.write_str("there is no such process"),
            Self::AlreadyAlive => f.write_str("it has not ended"),
            Self::RamInUse { by } => write!(f, "{by} is using its RAM"),
        }
    }
}

impl<'a> System<'a> {
    pub fn has_launcher(&self) -> bool {
        self.processes.iter().any(Process::is_launcher)
    }

    /// Starts afresh a process that has ended, unless another is living in its RAM. Under a
    /// launcher one game runs at a time, so this ends any other.
    pub fn boot(&mut self, index: usize) -> Result<(), StartError<'a>> {
        let process = self.processes.get(index).ok_or(StartError::NoSuchProcess)?;
        if process.is_alive() {
            return Err(StartError::AlreadyAlive);
        }
        let ends_games = self.has_launcher() && !process.is_launcher();
        let is_in_the_way = |other: &&Process| {
            let stays = other.is_resident() && (other.is_launcher() || !ends_games);
            stays && other.id() != process.id() && other.ram().overlaps(process.ram())
        };
        if let Some(other) = self.processes.iter().find(is_in_the_way) {
            return Err(StartError::RamInUse { by: other.app.name() });
        }
        if ends_games {
            self.end_games();
        }
        self.processes[index].is_demo = false;
        self.processes[index].keepsake.clear();
        self.restart(index);
        Ok(())
    }

    pub fn boot_as_demo(&mut self, index: usize) -> Result<(), StartError<'a>> {
        self.boot(index)?;
        self.processes[index].is_demo = true;
        Ok(())
    }

    /// Ends every process but a launcher.
    pub fn end_games(&mut self) {
        for game in self.processes.iter_mut().filter(|it| it.is_resident() && !it.is_launcher()) {
            game.end(Activity::Terminated);
            self.changed = true;
        }
    }

    /// Starts the launcher or, if there is none, every app.
    pub(crate) fn boot_at_power_on(&mut self) {
        let has_launcher = self.has_launcher();
        for index in 0..self.processes.len() {
            let process = &self.processes[index];
            let app = process.app.name();
            if process.is_launcher() == has_launcher
                && let Err(error) = self.boot(index)
            {
                self.notices.post(Notice::NotStarted { app, error });
            }
        }
    }

    /// Replaces a live process's [keepsake](Process::keepsake).
    pub fn keep(&mut self, process: ProcessId, keepsake: Vec<u8, KEEPSAKE_BYTES>) {
        if self.is_alive(process) {
            self.processes[process.index()].keepsake = keepsake;
        }
    }

    /// Suspends or resumes a live process. Events still queue for it meanwhile.
    pub fn set_stopped(&mut self, index: usize, stopped: bool) -> Result<(), ErrorCode> {
        let process = self.processes.get_mut(index).filter(|process| process.is_alive());
        process.ok_or(ErrorCode::Off)?.set_stopped(stopped);
        self.changed = true;
        Ok(())
    }

    /// Ends a process, or cancels the restart that it is waiting for.
    pub fn terminate(&mut self, index: usize) -> Result<(), ErrorCode> {
        let process = self.processes.get_mut(index).filter(|process| process.is_resident());
        process.ok_or(ErrorCode::Off)?.end(Activity::Terminated);
        self.changed = true;
        Ok(())
    }

    /// Ends a live process, reports why and applies its restart policy.
    pub fn fault(&mut self, index: usize, fault: Fault) -> Result<(), ErrorCode> {
        let now = self.now();
        let process = self.processes.get_mut(index).filter(|process| process.is_alive());
        let process = process.ok_or(ErrorCode::Off)?;

        let pc = process.frame(&mut self.memory).map(|frame| frame.pc.get());
        let report = FaultReport::new(fault, pc, process.registers.sp, process.heap_and_stack);
        process.last_fault = Some(report);
        process.status.faults = process.status.faults.wrapping_add(1);

        let run = now - process.started_at.unwrap_or(now);
        let restart_after = process.strikes.pause(process.policy.restart, run);
        if process.strikes.keeps_failing() {
            // It may be the cause.
            process.keepsake.clear();
        }
        let restart_at = restart_after.map_or(Instant::NEVER, |pause| now + pause);
        process.end(Activity::Faulted { restart_at });
        self.notices.post(Notice::Faulted { app: process.app.name(), report, restart_after });
        self.changed = true;
        if restart_after == Some(Micros(0)) {
            self.restart(index);
        }
        Ok(())
    }

    pub(crate) fn exit(&mut self, index: usize, code: u32, restart: bool) {
        let process = &mut self.processes[index];
        process.end(Activity::Terminated);
        process.completion_code = Some(code);
        process.keepsake.clear();
        // Demos end all day long, and would bury what matters.
        if !(process.is_demo && code == 0) {
            self.notices.post(Notice::Exited { app: process.app.name(), code, restart });
        }
        self.changed = true;
        if restart {
            self.restart(index);
        }
    }

    /// Only for a process whose RAM nobody else is living in.
    pub(crate) fn restart(&mut self, index: usize) {
        self.processes[index].start(&mut self.memory, self.clock.now());
        self.changed = true;
    }
}
