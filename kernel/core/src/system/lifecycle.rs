//! Starting, stopping and ending processes. Each is named by its index in the process table.

use core::fmt;

use heapless::Vec;
use tockade_abi::ErrorCode;
use tockade_abi::driver::session::KEEPSAKE_BYTES;

use tockade_abi::manifest::Name;

use crate::notice::Notice;
use crate::{Activity, Instant, Process, ProcessId, System};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartError {
    NoSuchProcess,
    AlreadyAlive,
    RamInUse { by: Name },
}

impl fmt::Display for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchProcess => f.write_str("there is no such process"),
            Self::AlreadyAlive => f.write_str("it has not ended"),
            Self::RamInUse { by } => write!(f, "{} is using its RAM", by.as_str()),
        }
    }
}

impl System<'_> {
    /// One that has been set aside is no way back to a menu.
    pub fn has_launcher(&self) -> bool {
        self.processes.iter().any(|process| process.is_launcher() && !process.is_withheld())
    }

    #[inline(never)]
    pub(super) fn holds_a_launcher(&self) -> bool {
        self.processes.iter().any(Process::is_launcher)
    }

    /// Starts afresh a process that has ended, unless another is living in its RAM. Under a
    /// launcher one game runs at a time, so this ends any other.
    pub fn boot(&mut self, index: usize) -> Result<(), StartError> {
        if self.processes.get(index).ok_or(StartError::NoSuchProcess)?.is_alive() {
            return Err(StartError::AlreadyAlive);
        }
        self.close_service();
        // That may have started it, or taken it out of the table.
        if self.processes.get(index).is_none_or(Process::is_alive) {
            return Ok(());
        }
        let in_use = |by: usize, system: &Self| system.processes[by].status.name;
        self.make_way_and_start(index).map_err(|by| StartError::RamInUse { by: in_use(by, self) })
    }

    /// Fails with the index of the process that is in the way.
    fn make_way_and_start(&mut self, index: usize) -> Result<(), usize> {
        let process = &self.processes[index];
        let ends_games = !process.is_launcher() && self.holds_a_launcher();
        let is_in_the_way = |other: &Process| {
            let stays = other.is_resident() && (other.is_launcher() || !ends_games);
            stays && other.id() != process.id() && other.ram().overlaps(process.ram())
        };
        if let Some(other) = self.processes.iter().position(is_in_the_way) {
            return Err(other);
        }
        if ends_games {
            self.end_games();
        }
        self.processes[index].is_demo = false;
        self.processes[index].keepsake.clear();
        self.start(index);
        Ok(())
    }

    pub fn boot_as_demo(&mut self, index: usize) -> Result<(), StartError> {
        let outcome = self.boot(index);
        if let (Ok(()), Some(process)) = (&outcome, self.processes.get_mut(index)) {
            process.is_demo = true;
        }
        outcome
    }

    /// Ends every process but a launcher.
    pub fn end_games(&mut self) {
        for game in self.processes.iter_mut().filter(|it| it.is_resident() && !it.is_launcher()) {
            retire(game, self.round_began);
            self.changed = true;
        }
    }

    /// Starts the launcher or, if there is none, every app.
    pub(super) fn boot_at_power_on(&mut self) {
        let has_launcher = self.holds_a_launcher();
        for index in 0..self.processes.len() {
            if self.processes[index].is_launcher() == has_launcher
                && let Err(other) = self.make_way_and_start(index)
            {
                let (app, ram_is_used_by) =
                    (self.processes[index].app.name, self.processes[other].app.name);
                self.notices.post(Notice::NotStarted { app, ram_is_used_by });
            }
        }
    }

    /// Takes a game off the launcher's menu, or puts it back.
    pub fn set_hidden(&mut self, index: usize, is_hidden: bool) {
        if let Some(game) = self.processes.get_mut(index).filter(|it| !it.is_launcher()) {
            game.is_hidden = is_hidden;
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
        let process = process.ok_or(ErrorCode::Off)?;
        process.set_stopped(stopped);
        process.excuse_silence(self.clock.now());
        self.changed = true;
        Ok(())
    }

    /// Ends a process, or cancels the restart that it is waiting for.
    pub fn terminate(&mut self, index: usize) -> Result<(), ErrorCode> {
        let process = self.processes.get_mut(index).filter(|process| process.is_resident());
        retire(process.ok_or(ErrorCode::Off)?, self.round_began);
        self.changed = true;
        self.return_to_menu(index);
        Ok(())
    }

    pub(crate) fn exit(&mut self, index: usize, code: u32, restart: bool) {
        let process = &mut self.processes[index];
        retire(process, self.round_began);
        process.completion_code = Some(code);
        process.keepsake.clear();
        // Demos end all day long, and would bury what matters.
        if !(process.is_demo && code == 0) {
            self.notices.post(Notice::Exited { app: process.app.name, code, restart });
        }
        self.changed = true;
        if restart {
            return self.restart(index);
        }
        self.return_to_menu(index);
        if self.owes_a_game {
            self.fall_back_on_a_game();
        }
    }

    /// Starts a launcher that was ended behind a game, now that the game has `ended` too. Otherwise
    /// the game's last frame would stay on the panel for good.
    pub(super) fn return_to_menu(&mut self, ended: usize) {
        let has_ended = |it: &Process| it.is_launcher() && it.activity() == Activity::Terminated;
        if !self.processes[ended].is_launcher()
            && !self.is_in_service()
            && !self.processes.iter().any(Process::is_resident)
            && let Some(launcher) = self.processes.iter().position(has_ended)
        {
            self.boot(launcher).ok();
        }
    }

    /// Starts again, in the RAM that it has kept, a process that has faulted or asked for it.
    pub(super) fn restart(&mut self, index: usize) {
        self.processes[index].count_restart();
        self.start(index);
    }

    /// Only for a process whose RAM nobody else is living in.
    pub(super) fn start(&mut self, index: usize) {
        self.runs = self.runs.wrapping_add(1);
        self.processes[index].start(self.runs, &mut self.memory, self.clock.now());
        self.changed = true;
    }
}

/// Ends a run that has not faulted, or the pause after one that has.
#[inline(never)]
pub(super) fn retire(process: &mut Process, now: Instant) {
    if process.is_alive() {
        process.strikes.forgive(now - process.started_at.unwrap_or(now));
    }
    process.end(Activity::Terminated);
}
