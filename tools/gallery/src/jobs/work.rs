//! Does a job's work on one board, and puts the verdict into words.

use std::time::Duration;
use std::{fmt, io};

use jiff::Timestamp;
use tockade_gallery_wire::command::Action;
use tockade_gallery_wire::message::State;
use tockade_loader::{App, Backup, Change};
use tockade_remote::Error;

use super::backups::Backups;
use super::boards::{Absence, Boards, FOR_BROKER, FOR_LOADER, FOR_SERVICE, FOR_VISITOR};
use super::games::Games;
use super::view::Stage;
use crate::view::Id;

/// Time to boot, to get an address and to find the broker.
pub const LONGEST_RESTART: Duration = Duration::from_secs(90);

pub enum Work {
    Sleep,
    Wake,
    Restart,
    Volume(u8),
    Brightness(u8),
    Hide(String),
    Show(String),
    Remove(String),
    Backup,
    Install(App),
    SetClock,
}

impl Work {
    pub fn disturbs_visitors(&self) -> bool {
        matches!(self, Self::Restart | Self::Remove(_) | Self::Install(_))
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sleep => f.write_str("Sleep"),
            Self::Wake => f.write_str("Wake"),
            Self::Restart => f.write_str("Restart"),
            Self::Volume(percent) => write!(f, "Set the volume to {percent}%"),
            Self::Brightness(percent) => write!(f, "Set the brightness to {percent}%"),
            Self::Hide(game) => write!(f, "Hide {game}"),
            Self::Show(game) => write!(f, "Show {game}"),
            Self::Remove(game) => write!(f, "Remove {game}"),
            Self::Backup => f.write_str("Back up"),
            Self::Install(game) => write!(f, "Install {}", game.name()),
            Self::SetClock => f.write_str("Set the clock"),
        }
    }
}

/// How a worker's turn has ended. A task that is left waiting gets another turn.
pub struct Ending {
    pub stage: Stage,
    pub text: String,
    pub backup: Option<String>,
    pub rollout: Rollout,
}

/// What a turn means for the other boards of an install.
#[derive(Clone, Copy)]
pub enum Rollout {
    Undecided,
    GoOn,
    Stop,
}

impl Ending {
    pub fn new(stage: Stage, text: impl Into<String>) -> Self {
        Self { stage, text: text.into(), backup: None, rollout: Rollout::Undecided }
    }

    pub fn done(text: impl Into<String>) -> Self {
        Self::new(Stage::Done, text)
    }
}

/// Where a worker says how it is getting on.
pub trait Progress {
    fn report(&self, stage: Stage, text: &str, percent: Option<u8>);
    fn is_cancelled(&self) -> bool;
}

pub struct Worker<'a> {
    pub board: Id,
    pub boards: &'a dyn Boards,
    pub backups: &'a Backups,
    pub games: &'a Games,
    pub progress: &'a dyn Progress,
}

impl Worker<'_> {
    pub fn take_turn(&self, work: &Work, is_trial: bool) -> Ending {
        let command = |action, done: &str| self.command(action).map(|()| Ending::done(done));
        let outcome = match work {
            Work::Sleep if self.is_in(State::Asleep) => command(Action::Sleep, "Asleep"),
            Work::Sleep => command(Action::Sleep, "Will sleep once its controls are left alone"),
            Work::Wake => command(Action::Wake, "Awake"),
            Work::Restart => self.restart(),
            &Work::Volume(percent) => command(Action::Volume(percent), "Set"),
            &Work::Brightness(percent) => command(Action::Brightness(percent), "Set"),
            Work::Hide(game) => command(Action::Hide(game), "Hidden from the menu"),
            Work::Show(game) => command(Action::Show(game), "On the menu"),
            Work::Remove(game) => self
                .change(Change::Uninstall(game.clone()), "Removing")
                .map(|()| Ending::done("Removed")),
            Work::SetClock => {
                let now = Timestamp::now().as_second().try_into().unwrap_or_default();
                command(Action::SetTime(now), "Set")
            }
            Work::Backup => self.back_up(),
            Work::Install(game) if is_trial => self.install_on_trial(game),
            Work::Install(game) => self
                .change(Change::Install(game.clone()), "Installing")
                .map(|()| Ending::done("Installed")),
        };
        outcome.unwrap_or_else(|error| match self.reason_to_wait(&error) {
            Some(reason) => Ending::new(Stage::Waiting, reason),
            None => Ending::new(Stage::Failed, in_words(&error)),
        })
    }

    /// `None` unless the board will take the same request later.
    pub fn reason_to_wait(&self, error: &Error) -> Option<&'static str> {
        match error {
            Error::VisitorPlaying => Some(FOR_VISITOR),
            Error::Busy if self.is_in(State::InService) => Some(FOR_SERVICE),
            Error::Busy => Some(FOR_LOADER),
            Error::Lost if self.boards.status(self.board) == Err(Absence::Unknown) => {
                Some(FOR_BROKER)
            }
            _ => None,
        }
    }

    pub fn command(&self, action: Action) -> Result<(), Error> {
        self.boards.command(self.board, action)
    }

    pub fn change(&self, change: Change, doing: &str) -> Result<(), Error> {
        self.boards.change(self.board, change, &self.meter(doing))
    }

    pub fn meter<'a>(&'a self, doing: &'a str) -> impl Fn(u8) + 'a {
        move |percent| self.progress.report(Stage::Working, doing, Some(percent))
    }

    /// Returns the first thing that `look` finds, or `None` after `limit`.
    pub fn wait_for<T>(&self, limit: Duration, look: impl Fn() -> Option<T>) -> Option<T> {
        let mut waited = Duration::ZERO;
        loop {
            match look() {
                None if waited < limit => waited += self.boards.pause(self.board),
                found => return found,
            }
        }
    }

    /// Returns the file's name.
    pub fn save(&self, backup: &Backup) -> io::Result<String> {
        let name = self.boards.name(self.board).unwrap_or_default();
        self.backups.save(&name, self.board, &backup.encode())
    }

    fn is_in(&self, state: State) -> bool {
        self.boards.status(self.board).is_ok_and(|status| status.state == state)
    }

    fn restart(&self) -> Result<Ending, Error> {
        let boots = || self.boards.records(self.board).boots;
        let before = boots();
        self.command(Action::Restart)?;
        self.progress.report(Stage::Working, "Restarting", None);
        let is_back = || self.boards.status(self.board).ok().filter(|_| boots() != before);
        Ok(match self.wait_for(LONGEST_RESTART, is_back) {
            Some(_) => Ending::done("Restarted"),
            None => Ending::new(Stage::Failed, "The board began to restart, and has not come back"),
        })
    }

    fn back_up(&self) -> Result<Ending, Error> {
        let (backup, left_out) = self.boards.back_up(self.board, &self.meter("Backing up"))?;
        Ok(match self.save(&backup) {
            Ok(file) => {
                let left_out: String =
                    left_out.iter().map(|it| format!(". The app {it}")).collect();
                let ending = Ending::done(format!("Saved as {file}{left_out}"));
                Ending { backup: Some(file), ..ending }
            }
            Err(error) => Ending::new(Stage::Failed, format!("Cannot save the backup: {error}")),
        })
    }
}

/// As a sentence, with no full stop.
pub fn in_words(error: &Error) -> String {
    let mut text = error.to_string();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
