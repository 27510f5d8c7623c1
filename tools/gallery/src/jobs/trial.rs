//! An install on its first board: the game is tried there, and taken back if it fails.
//!
//! Silence is never a pass. The board must say, again and again, that the game has neither crashed
//! nor exited, while its own uptime moves on.

use std::mem;
use std::time::Duration;

use tockade_gallery_wire::command::{Action, Verdict};
use tockade_image::package::Tbf;
use tockade_loader::{App, Backup, Change};
use tockade_remote::Error;

use super::boards::{Crash, Records, Status};
use super::queue::LONGEST_WAIT;
use super::view::Stage;
use super::work::{Ending, LONGEST_RESTART, Rollout, Worker, in_words};

/// Of the board's uptime. A game that hangs as it starts is caught within 5 s.
pub const TRIAL_S: u32 = 7;
/// Of this computer's time. An emulated board's can run many times more slowly.
const LONGEST_TRIAL: Duration = Duration::from_secs(5 * 60);
/// A crash reaches the board's log, and then the broker, a little after it happens.
const LONGEST_CRASH_REPORT: Duration = Duration::from_secs(20);
const LONGEST_LOOK_UP: Duration = Duration::from_secs(10);

const TRYING: &str = "Trying the game";
const INSTALLED_BEHIND: &str = "Installed, but not tried, since another game keeps the display";

/// Where a game has run without a fault.
enum Run {
    OnDisplay,
    /// With no launcher, another game may keep the display. Such a run proves little.
    Behind,
}

/// Why a trial has not passed.
enum Setback {
    /// The board says that the game crashed or exited, or has logged a crash.
    Failed,
    LacksDevice,
    Reset,
    NoEvidence,
    Error(Error),
    /// The job was cancelled, or the board was never free.
    NotTried,
}

/// What the board had under the game's name before the install.
enum Before {
    Nothing,
    /// A version of which this computer has its own copy.
    Game(App),
    /// A version that came from elsewhere, and is in this backup.
    Foreign(Backup),
    Unreadable,
}

impl Worker<'_> {
    pub fn install_on_trial(&self, game: &App) -> Result<Ending, Error> {
        let name = game.name();
        let before = self.copy_old_version(name)?;
        let mut records = self.boards.records(self.board);
        let failed = |text, rollout| Ending { rollout, ..Ending::new(Stage::Failed, text) };
        match self.change(Change::Install(game.clone()), "Installing") {
            // The game may be what has silenced the board.
            Err(error @ Error::InDoubt) => {
                return Ok(failed(in_words(&error), Rollout::Stop));
            }
            outcome => outcome?,
        }
        // An install outlasts a power cut, which is no fault of the game's. Any other boot may be.
        records.boots +=
            self.boards.records(self.board).power_ons.saturating_sub(records.power_ons);
        let (why, rollout) = match self.try_out(name, &records) {
            Ok(Run::Behind) => return Ok(Ending::done(INSTALLED_BEHIND)),
            Ok(Run::OnDisplay) => {
                let text = format!("Installed, and ran for {TRIAL_S} s without a fault");
                return Ok(Ending { rollout: Rollout::GoOn, ..Ending::done(text) });
            }
            Err(Setback::NotTried) => {
                (format!("The board was not free to try {name}"), Rollout::Undecided)
            }
            Err(Setback::LacksDevice) => {
                (format!("{name} needs a device that this board lacks"), Rollout::Undecided)
            }
            Err(Setback::Failed) => (self.describe_failure(name, &records), Rollout::Stop),
            Err(Setback::Reset) => ("The board was reset during the trial".into(), Rollout::Stop),
            Err(Setback::NoEvidence) => {
                (format!("The board did not show that {name} ran"), Rollout::Stop)
            }
            Err(Setback::Error(error)) => {
                (format!("The trial was cut short: {error}"), Rollout::Stop)
            }
        };
        let backup = match &before {
            Before::Foreign(backup) => self.save(backup).ok(),
            _ => None,
        };
        let hint = backup.as_ref().map(|file| format!(". The old version is in {file}"));
        let text = format!("{why}. {}{}", self.take_back(name, before), hint.unwrap_or_default());
        Ok(Ending { backup, ..failed(text, rollout) })
    }

    fn copy_old_version(&self, name: &str) -> Result<Before, Error> {
        // A board that has only just connected may not have listed its games yet.
        let Records { installed_games: games, other_apps, .. } = self.boards.records(self.board);
        if !games.is_empty() && games.iter().chain(&other_apps).all(|app| app != name) {
            return Ok(Before::Nothing);
        }
        let (backup, left_out) =
            match self.boards.back_up(self.board, &self.meter("Copying the old version")) {
                Err(Error::Loader(_)) => return Ok(Before::Unreadable),
                outcome => outcome?,
            };
        let old =
            backup.apps().filter_map(|(_, tbf)| Tbf::parse(tbf).ok()).find(|it| it.name == name);
        Ok(match old {
            Some(old) => self.games.find(&old).map_or(Before::Foreign(backup), Before::Game),
            None if games.is_empty() && left_out.is_empty() => Before::Nothing,
            None => Before::Unreadable,
        })
    }

    fn try_out(&self, name: &str, before: &Records) -> Result<Run, Setback> {
        let mut waited = Duration::ZERO;
        loop {
            match self.watch_run(name, before) {
                Err(Setback::Error(error)) if let Some(reason) = self.reason_to_wait(&error) => {
                    self.progress.report(Stage::Waiting, reason, None);
                }
                outcome => return outcome,
            }
            waited += self.boards.pause(self.board);
            if waited >= LONGEST_WAIT || self.progress.is_cancelled() {
                return Err(Setback::NotTried);
            }
        }
    }

    /// Starts the game, and follows it for as long as nobody disturbs it.
    fn watch_run(&self, name: &str, before: &Records) -> Result<Run, Setback> {
        let status = || self.boards.status(self.board).or(Err(Setback::Error(Error::Lost)));
        self.ask_after(name)?;
        self.meter(TRYING)(0);
        // This status may be a minute old, and of the old version.
        let mut latest_s = status()?.uptime_s;
        let (mut running_since_s, mut watched) = (None, Duration::ZERO);
        let mut run = Run::Behind;
        while watched < LONGEST_TRIAL {
            watched += self.boards.pause(self.board);
            // In this order, the board's answer covers all of the time up to the status.
            let Status { uptime_s, app, .. } = status()?;
            self.ask_after(name)?;
            let records = self.boards.records(self.board);
            if new_crash(name, before, &records).is_some() {
                return Err(Setback::Failed);
            }
            if uptime_s < latest_s || records.boots > before.boots {
                return Err(Setback::Reset);
            }
            let is_shown = app.as_deref() == Some(name);
            let shows_game =
                is_shown || app.is_some_and(|it| records.installed_games.contains(&it));
            if uptime_s > mem::replace(&mut latest_s, uptime_s) && shows_game {
                if is_shown {
                    run = Run::OnDisplay;
                }
                match uptime_s - *running_since_s.get_or_insert(uptime_s) {
                    TRIAL_S.. => return Ok(run),
                    run_s => self.meter(TRYING)((100 * run_s / TRIAL_S) as u8),
                }
            }
        }
        Err(Setback::NoEvidence)
    }

    /// Each command changes the board's ticket, so a fresh status follows it.
    fn ask_after(&self, name: &str) -> Result<(), Setback> {
        self.command(Action::Try(name)).map_err(|error| match error {
            Error::Refused(Verdict::GameFailed) => Setback::Failed,
            Error::Refused(Verdict::LacksDevice) => Setback::LacksDevice,
            // Asking again does no harm.
            Error::InDoubt => Setback::Error(Error::Lost),
            other => Setback::Error(other),
        })
    }

    fn describe_failure(&self, name: &str, before: &Records) -> String {
        self.progress.report(Stage::Working, "The game has failed. Asking why", None);
        let crash = || new_crash(name, before, &self.boards.records(self.board));
        let Some(Crash { app, cause, pc, .. }) = self.wait_for(LONGEST_CRASH_REPORT, crash) else {
            return format!("{name} exited, or could not start");
        };
        let place = pc.map(|pc| {
            let source = self.wait_for(LONGEST_LOOK_UP, || crash()?.source);
            format!(" at {}", source.unwrap_or(format!("{pc:#010x}")))
        });
        format!(
            "{} crashed{}: {cause}",
            app.as_deref().unwrap_or("The kernel"),
            place.unwrap_or_default()
        )
    }

    /// Returns a sentence on what the board is left with.
    fn take_back(&self, name: &str, before: Before) -> String {
        let undo = match before {
            Before::Nothing => Some((Change::Uninstall(name.into()), "It has been removed again")),
            Before::Game(old) => Some((Change::Install(old), "The old version is back")),
            Before::Foreign(_) | Before::Unreadable => None,
        };
        // A board that was reset needs time to come back.
        self.wait_for(LONGEST_RESTART, || self.boards.status(self.board).ok());
        if let Some((change, done)) = undo
            && self.once_free(|| self.change(change.clone(), "Taking the game back")).is_ok()
        {
            return done.into();
        }
        match self.once_free(|| self.command(Action::Hide(name))) {
            Ok(()) => "It could not be taken back, so it is hidden from the menu".into(),
            Err(error) => format!("It is still installed, since {error}"),
        }
    }

    /// Not even a cancel stops this, or a bad game would stay on offer.
    fn once_free(&self, request: impl Fn() -> Result<(), Error>) -> Result<(), Error> {
        let answer = || match request() {
            Err(error) if let Some(reason) = self.reason_to_wait(&error) => {
                let text = format!("{reason}, to take the game back");
                self.progress.report(Stage::Waiting, &text, None);
                None
            }
            outcome => Some(outcome),
        };
        self.wait_for(LONGEST_WAIT, answer).unwrap_or(Err(Error::Busy))
    }
}

/// The first crash of the game or of the kernel that the board has logged since `before`.
fn new_crash(name: &str, before: &Records, now: &Records) -> Option<Crash> {
    let is_new = |crash: &&Crash| before.crashes.iter().all(|old| old.entry != crash.entry);
    let is_relevant = |crash: &&Crash| crash.app.as_ref().is_none_or(|app| app == name);
    now.crashes.iter().filter(is_new).filter(is_relevant).min_by_key(|crash| crash.entry).cloned()
}
