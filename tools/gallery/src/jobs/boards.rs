//! All that jobs need of the gallery's boards.

use std::thread;
use std::time::Duration;

use tockade_gallery_wire::command::Action;
use tockade_gallery_wire::message::{self, Boots, State};
use tockade_loader::{Backup, Change};
use tockade_remote::{Error, Key, Remote};

use crate::Fleet;
use crate::view::{Health, Id};

pub type Status = message::Status<String>;

/// Setting a clock can wait for another day, and must not keep the keeper's jobs waiting.
const CLOCK_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    Down,
    /// The gallery has no broker, or has only just got it back.
    Unknown,
}

/// What a board has reported besides its status.
#[derive(Clone, Debug, Default)]
pub struct Records {
    pub installed_games: Vec<String>,
    /// Such as the launcher.
    pub other_apps: Vec<String>,
    pub boots: u64,
    /// Those of `boots` that followed a power cut.
    pub power_ons: u64,
    pub crashes: Vec<Crash>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crash {
    /// Its number in the board's log, and how often it has happened.
    pub entry: (u32, u64),
    /// `None` is the kernel.
    pub app: Option<String>,
    pub cause: String,
    pub pc: Option<u32>,
    /// It is looked up a moment after the crash is heard of.
    pub source: Option<String>,
}

pub trait Boards: Send + Sync {
    /// What the keeper calls the board. `None` if there is no such board.
    fn name(&self, board: Id) -> Option<String>;
    /// The latest that was heard.
    fn status(&self, board: Id) -> Result<Status, Absence>;
    fn records(&self, board: Id) -> Records;
    /// Lets a short time pass on the board, and returns how long that was.
    fn pause(&self, board: Id) -> Duration;
    fn add_to_history(&self, board: Id, text: &str);

    fn command(&self, board: Id, action: Action) -> Result<(), Error>;
    fn change(&self, board: Id, change: Change, progress: &dyn Fn(u8)) -> Result<(), Error>;
    fn back_up(&self, board: Id, progress: &dyn Fn(u8)) -> Result<(Backup, Vec<String>), Error>;
}

pub const FOR_VISITOR: &str = "Waiting until no visitor is playing";
pub const FOR_SERVICE: &str = "Waiting until the service menu is closed";
pub const FOR_BROKER: &str = "Waiting until the gallery hears from the board again";
pub const FOR_LOADER: &str = "Waiting until the board is no longer busy";

/// Why the board cannot be disturbed now, if it cannot.
pub fn hindrance(status: &Status) -> Option<&'static str> {
    match status.state {
        State::InService => Some(FOR_SERVICE),
        State::Loading => Some(FOR_LOADER),
        _ => status.visitor_playing.then_some(FOR_VISITOR),
    }
}

/// The boards that are on the broker.
pub struct OnBroker {
    pub fleet: Fleet,
    pub key: Key,
}

impl OnBroker {
    fn remote(&self, board: Id) -> Remote<'_> {
        Remote::new(board.0, &self.key, self.fleet.channel(board))
    }
}

impl Boards for OnBroker {
    fn name(&self, board: Id) -> Option<String> {
        let board = self.fleet.summary(board)?;
        Some(format!("{} ({})", board.exhibit, board.node))
    }

    fn status(&self, board: Id) -> Result<Status, Absence> {
        match self.fleet.summary(board).map(|board| board.health) {
            Some(Health::Down) | None => Err(Absence::Down),
            Some(Health::Unknown) => Err(Absence::Unknown),
            Some(_) => self.fleet.status(board).ok_or(Absence::Unknown),
        }
    }

    fn records(&self, board: Id) -> Records {
        let Some(board) = self.fleet.board(board) else { return Records::default() };
        let Boots { power_on, brown_out, reset_pin, watchdog, panic, requested } = board.boots;
        let boots = [power_on, brown_out, reset_pin, watchdog, panic, requested];
        let crashes = board.crashes.into_iter().map(|crash| Crash {
            entry: (crash.number, crash.times),
            app: crash.app,
            cause: crash.cause,
            pc: crash.pc,
            source: crash.source,
        });
        let others = board.apps.into_iter().filter(|app| app.installed && !app.game);
        Records {
            installed_games: board.summary.games,
            other_apps: others.map(|app| app.name).collect(),
            boots: boots.into_iter().map(u64::from).sum(),
            power_ons: power_on.into(),
            crashes: crashes.collect(),
        }
    }

    fn pause(&self, _: Id) -> Duration {
        const PAUSE: Duration = Duration::from_millis(500);
        thread::sleep(PAUSE);
        PAUSE
    }

    fn add_to_history(&self, board: Id, text: &str) {
        self.fleet.note(board, text);
    }

    fn command(&self, board: Id, action: Action) -> Result<(), Error> {
        match action {
            Action::SetTime(_) => self.remote(board).with_patience(CLOCK_PATIENCE).command(action),
            _ => self.remote(board).command(action),
        }
    }

    fn change(&self, board: Id, change: Change, progress: &dyn Fn(u8)) -> Result<(), Error> {
        self.remote(board).change(change, progress)
    }

    fn back_up(&self, board: Id, progress: &dyn Fn(u8)) -> Result<(Backup, Vec<String>), Error> {
        self.remote(board).back_up(progress)
    }
}
