//! Starts and ends apps by the exhibit's rules. An app is named by its index in the process table.
//!
//! With a launcher, only the launcher starts at power-on, and one game runs at a time beside it.
//! With no launcher, every app starts. The service app runs alone. None of these rules concerns
//! the [background] app.

mod background;
mod faults;
mod loading;
mod sleeping;

use core::fmt;
use core::ops::Range;

use tockade_abi::ErrorCode;
use tockade_abi::manifest::Name;
use tockade_abi::status::State;
use tockade_kernel::{Exit, Fault, Instant, ProcessControl, ProcessPolicy, ProcessTable};

use crate::app::{Record, Role};
use crate::exhibit::Summary;
use crate::notice::{Notice, Text};
use crate::{Adjustments, App, Apps, Context, Exhibit};

pub struct Supervisor<'a> {
    processes: &'a mut ProcessTable,
    exhibit: &'a mut Exhibit,
}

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

impl ProcessPolicy for Exhibit {
    fn on_fault(&mut self, processes: &mut ProcessTable, index: usize, fault: Fault) {
        Supervisor { processes, exhibit: self }.fault(index, fault).ok();
    }

    fn on_exit(&mut self, processes: &mut ProcessTable, index: usize, exit: Exit) {
        Supervisor { processes, exhibit: self }.exit(index, exit);
    }

    fn deadline(&self) -> Instant {
        self.deadline
    }

    fn supervise(&mut self, processes: &mut ProcessTable) {
        Supervisor { processes, exhibit: self }.do_what_is_due();
    }

    fn has_news(&self) -> bool {
        self.has_news
    }

    fn clear_news(&mut self) {
        self.has_news = false;
    }
}

impl<'a> Supervisor<'a> {
    pub fn new(context: &'a mut Context, capability: ProcessControl) -> Self {
        let (processes, exhibit) = context.processes_mut(capability);
        Self { processes, exhibit }
    }

    pub fn apps(&self) -> Apps<'_> {
        Apps { processes: self.processes, exhibit: self.exhibit }
    }

    /// Starts afresh an app that has ended, unless another app needs its RAM. This closes the
    /// service app, wakes the exhibit and, under a launcher, ends any other game.
    pub fn boot(&mut self, index: usize) -> Result<(), StartError> {
        if self.apps().get(index).ok_or(StartError::NoSuchProcess)?.is_alive() {
            return Err(StartError::AlreadyAlive);
        }
        if self.app(index).is_background() {
            self.start(index);
            return Ok(());
        }
        self.close_service();
        if self.exhibit.is_asleep() {
            self.boot_at_power_on();
        }
        // Both of those start other apps, and the first takes the service app out of the table.
        if self.apps().get(index).is_none_or(|app| app.is_alive()) {
            return Ok(());
        }
        let outcome = self.make_way_and_start(index);
        outcome.map_err(|other| StartError::RamInUse { by: self.app(other).status().name })
    }

    /// Like [`boot`](Self::boot), for a game that is to play itself. If that wakes an exhibit with no
    /// launcher, the other apps stay ended, since they would be neither silent nor still.
    pub fn boot_as_demo(&mut self, index: usize) -> Result<(), StartError> {
        if self.exhibit.is_asleep()
            && !self.is_launcher_installed()
            && self.indices_in_front().contains(&index)
        {
            self.exhibit.end_sleep();
        }
        self.boot(index)?;
        if let Some(record) = self.exhibit.records.get_mut(index) {
            record.is_demo = true;
        }
        Ok(())
    }

    /// Ends an app, or cancels the restart that the app is waiting for.
    pub fn terminate(&mut self, index: usize) -> Result<(), ErrorCode> {
        self.apps().get(index).filter(|app| app.is_resident()).ok_or(ErrorCode::Off)?;
        self.retire(index);
        self.return_to_menu(index);
        Ok(())
    }

    /// Ends every app in front but a launcher.
    pub fn end_games(&mut self) {
        self.retire_each(|app| !app.is_launcher());
    }

    /// Suspends or resumes a live app. Events still queue for the app meanwhile.
    pub fn set_stopped(&mut self, index: usize, is_stopped: bool) -> Result<(), ErrorCode> {
        self.apps().get(index).filter(|app| app.is_alive()).ok_or(ErrorCode::Off)?;
        let now = self.now();
        self.record(index).excuse_silence(now);
        self.processes.set_stopped(index, is_stopped);
        self.summarise();
        Ok(())
    }

    /// Takes a game off the launcher's menu, or puts the game back.
    pub fn set_hidden(&mut self, index: usize, is_hidden: bool) {
        let record = self.exhibit.records.get_mut(index);
        if let Some(game) = record.filter(|it| !it.is_launcher() && !it.is_background()) {
            game.is_hidden = is_hidden;
        }
    }

    pub fn adjust(&mut self, adjustments: Adjustments) {
        self.exhibit.has_news |= self.exhibit.adjustments != adjustments;
        self.exhibit.adjustments = adjustments;
    }

    /// The oldest message for the console. Messages name apps, whose names are in app flash.
    pub fn take_notice(&mut self) -> Option<impl fmt::Display> {
        self.exhibit.notices.take().map(|notice| Text(notice, self.processes))
    }
}

/// The rules.
impl Supervisor<'_> {
    /// Wakes the exhibit, and starts the launcher or, if there is none, every app.
    pub fn boot_at_power_on(&mut self) {
        self.exhibit.end_sleep();
        let has_launcher = self.is_launcher_installed();
        for index in self.indices_in_front() {
            if self.app(index).is_launcher() == has_launcher
                && let Err(other) = self.make_way_and_start(index)
            {
                let (app, ram_is_used_by) = (self.record(index).name, self.record(other).name);
                self.exhibit.post(Notice::NotStarted { app, ram_is_used_by });
            }
        }
    }

    /// Fails with the index of an app that needs the same RAM and would not be ended.
    fn make_way_and_start(&mut self, index: usize) -> Result<(), usize> {
        let app = self.app(index);
        let ends_games = !app.is_launcher() && self.is_launcher_installed();
        let is_in_the_way = |other: App| {
            let stays = other.is_resident() && (other.is_launcher() || !ends_games);
            stays && other.id() != app.id() && other.ram().overlaps(app.ram())
        };
        if let Some(other) = self.apps().iter().position(is_in_the_way) {
            return Err(other);
        }
        if ends_games {
            self.end_games();
        }
        self.record(index).is_demo = false;
        self.record(index).recovery_data.clear();
        self.start(index);
        Ok(())
    }

    fn exit(&mut self, index: usize, Exit { code, wants_restart }: Exit) {
        if self.app(index).is_background() {
            return self.restart_after_exit(index, code);
        }
        let record = self.record(index);
        record.exit_code = Some(code);
        record.recovery_data.clear();
        // Demos end all day long, and their notices would bury the ones that matter.
        if !(record.is_demo && code == 0) {
            let notice = Notice::Exited { app: record.name, code, restart: wants_restart };
            self.exhibit.post(notice);
        }
        self.retire(index);
        if wants_restart {
            return self.restart(index);
        }
        self.return_to_menu(index);
        if self.exhibit.needs_next_game {
            self.fall_back_on_a_game();
        }
    }

    /// Starts a launcher that was terminated behind a game, now that the game has `ended` too.
    /// Otherwise the game's last frame would stay on the panel for good.
    fn return_to_menu(&mut self, ended: usize) {
        let is_ended_launcher =
            |app: App| app.is_launcher() && app.status().state == State::Terminated;
        let launcher = self.apps().iter().position(is_ended_launcher);
        if let Some(launcher) = launcher
            && !self.app(ended).is_launcher()
            && !self.app(ended).is_background()
            && !self.exhibit.is_in_service()
            && self.is_idle()
        {
            self.boot(launcher).ok();
        }
    }

    fn is_launcher_installed(&self) -> bool {
        self.exhibit.records.iter().any(Record::is_launcher)
    }

    /// Whether no app in front is running or about to be restarted.
    fn is_idle(&self) -> bool {
        !self.apps().in_front().any(App::is_resident)
    }
}

/// Every start and end of a process goes through these, which keep the [`Summary`] true.
impl Supervisor<'_> {
    fn start(&mut self, index: usize) {
        let now = self.now();
        let record = self.record(index);
        (record.started_at, record.pause, record.exit_code) = (now, None, None);
        // The callers have made way. If one had not, the kernel would leave the app ended.
        self.processes.start(index).ok();
        self.summarise();
    }

    /// Starts an app again, in the RAM that the app has kept.
    fn restart(&mut self, index: usize) {
        self.processes.count_restart(index);
        self.start(index);
    }

    fn end(&mut self, index: usize, state: State) {
        self.record(index).heartbeat = None;
        self.processes.end(index, state);
        self.summarise();
    }

    /// Ends a run that has not faulted, or the pause after one that has.
    fn retire(&mut self, index: usize) {
        let (now, is_alive) = (self.now(), self.app(index).is_alive());
        let record = self.record(index);
        if is_alive {
            record.back_off.note_clean_end(now - record.started_at);
        }
        record.pause = None;
        self.end(index, State::Terminated);
    }

    fn retire_each(&mut self, is_to_end: fn(App) -> bool) {
        for index in self.indices_in_front() {
            if self.app(index).is_resident() && is_to_end(self.app(index)) {
                self.retire(index);
            }
        }
    }

    fn summarise(&mut self) {
        let apps = self.apps();
        let rank =
            |app: &App| (app.is_launcher(), Some(app.id().index()) != self.exhibit.first_game);
        let owner = apps.in_front().filter(|app| app.is_resident()).min_by_key(rank);
        let foreground = owner.filter(|app| app.is_alive() && !self.exhibit.is_loading());
        let summary = Summary {
            foreground: foreground.map(|app| app.id()),
            is_foreground_stopped: foreground.is_some_and(App::is_stopped),
            has_launcher: apps.iter().any(|app| app.is_launcher() && !app.is_withheld()),
            is_in_service: self
                .exhibit
                .records
                .last()
                .is_some_and(|last| last.role == Role::Service),
            is_out_of_order: owner.is_none()
                && (self.indices_in_front().is_empty() || apps.in_front().any(App::has_failed)),
        };
        self.exhibit.summary = summary;
    }

    fn indices_in_front(&self) -> Range<usize> {
        self.processes.first_installed()..self.apps().count()
    }

    fn now(&self) -> Instant {
        self.exhibit.clock.now()
    }

    fn app(&self, index: usize) -> App<'_> {
        self.apps().get(index).expect("the caller has checked the index")
    }

    fn record(&mut self, index: usize) -> &mut Record {
        &mut self.exhibit.records[index]
    }
}
