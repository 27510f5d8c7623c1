//! Boards that do as a test has told them, and a desk from which to give them jobs.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tockade_abi::map::{APP_FLASH, STORAGE_FLASH};
use tockade_gallery_wire::command::{Action, Verdict};
use tockade_harness::Tbf;
use tockade_image::package;
use tockade_loader::{App, Backup, Change};
use tockade_remote::Error;

use crate::jobs::Jobs;
use crate::jobs::boards::{Absence, Boards, Crash, Records, Status};
use crate::jobs::view::{Job, Order, Request, Stage};
use crate::tests::site::until;
use crate::view::Id;
use crate::{DataFolder, simulated};

/// How a board takes the next game that it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Runs,
    HasNoRoom,
    LacksDevice,
    StaysBehind,
    /// Each of these is so many seconds after the install.
    Crashes(u32),
    Exits(u32),
    Resets(u32),
    Vanishes(u32),
    IsVisited(u32),
    LosesBroker(u32),
    /// It answers commands, and sends no new status.
    Sulks,
    InDoubt,
    /// Each of these is before the install is over.
    LosesPower,
    Panics,
}

pub struct Board {
    pub name: String,
    pub is_down: bool,
    /// How much longer the gallery will be without its broker.
    pub unheard_s: u32,
    pub status: Status,
    pub records: Records,
    /// The TBF of `pong`, which is the only game.
    pub pong: Option<Vec<u8>>,
    pub fate: Fate,
    pub can_back_up: bool,
    /// How many requests it will refuse because of a visitor, whatever its status says.
    pub refusals: u32,
    pub obeyed: Vec<String>,
    pub history: Vec<String>,
    /// How long ago a game was installed.
    pub age_s: u32,
}

#[derive(Default)]
pub struct Fakes {
    boards: Mutex<BTreeMap<Id, Board>>,
    /// Requests wait while a test holds this.
    pub hold: RwLock<()>,
}

pub fn id(number: usize) -> Id {
    simulated::Board::new(number as u32, "", None).id
}

/// Versions differ in their size.
pub fn pong(version: u32) -> Vec<u8> {
    Tbf { total_bytes: 2048 << version, ..Tbf::new("pong").in_slot(1) }.bytes()
}

impl Fakes {
    pub fn with<T>(&self, board: Id, act: impl FnOnce(&mut Board) -> T) -> T {
        act(self.boards.lock().unwrap().get_mut(&board).unwrap())
    }

    fn ask<T>(
        &self,
        board: Id,
        act: impl FnOnce(&mut Board) -> Result<T, Error>,
    ) -> Result<T, Error> {
        drop(self.hold.read());
        self.with(board, |board| {
            if board.is_down || board.unheard_s > 0 {
                return Err(Error::Lost);
            } else if board.refusals > 0 {
                board.refusals -= 1;
                return Err(Error::VisitorPlaying);
            }
            act(board)
        })
    }
}

impl Boards for Fakes {
    fn name(&self, board: Id) -> Option<String> {
        Some(self.boards.lock().unwrap().get(&board)?.name.clone())
    }

    fn status(&self, board: Id) -> Result<Status, Absence> {
        self.with(board, |board| match board {
            Board { is_down: true, .. } => Err(Absence::Down),
            Board { unheard_s: 1.., .. } => Err(Absence::Unknown),
            _ => Ok(board.status.clone()),
        })
    }

    fn records(&self, board: Id) -> Records {
        self.with(board, |board| {
            let is_game = board.pong.is_some() && board.records.other_apps.is_empty();
            let games = ["snake"].into_iter().chain(is_game.then_some("pong"));
            Records { installed_games: games.map(String::from).collect(), ..board.records.clone() }
        })
    }

    fn pause(&self, board: Id) -> Duration {
        self.with(board, |board| {
            board.age_s += 1;
            board.unheard_s = board.unheard_s.saturating_sub(1);
            board.status.uptime_s += u32::from(board.fate != Fate::Sulks);
            match board.fate {
                // The log lags behind the crash.
                Fate::Crashes(at) if at + 3 == board.age_s => board.records.crashes.push(Crash {
                    entry: (1, 1),
                    app: Some("pong".into()),
                    cause: "panic".into(),
                    pc: Some(0x0804_8100),
                    source: Some("src/main.rs:9".into()),
                }),
                Fate::Resets(at) if at == board.age_s => board.status.uptime_s = 1,
                Fate::Vanishes(at) if at == board.age_s => board.is_down = true,
                Fate::LosesBroker(at) if at == board.age_s => board.unheard_s = 5,
                Fate::IsVisited(at) if at == board.age_s => board.refusals = 30,
                _ => {}
            }
        });
        Duration::from_secs(1)
    }

    fn add_to_history(&self, board: Id, text: &str) {
        self.with(board, |board| board.history.push(text.into()));
    }

    fn command(&self, board: Id, action: Action) -> Result<(), Error> {
        self.ask(board, |board| {
            match (action, board.fate) {
                (Action::Try(_), Fate::LacksDevice) => return Err(Verdict::LacksDevice.into()),
                (Action::Try(_), Fate::Crashes(at) | Fate::Exits(at)) if board.age_s >= at => {
                    return Err(Verdict::GameFailed.into());
                }
                (Action::Try(_), Fate::StaysBehind) => board.status.app = Some("snake".into()),
                (Action::Try(game), _) => board.status.app = Some(game.into()),
                (Action::Restart, Fate::Vanishes(_)) => board.is_down = true,
                (Action::Restart, _) => board.records.boots += 1,
                _ => {}
            }
            board.obeyed.push(format!("{action:?}"));
            board.obeyed.dedup();
            Ok(())
        })
    }

    fn change(&self, board: Id, change: Change, progress: &dyn Fn(u8)) -> Result<(), Error> {
        progress(50);
        self.ask(board, |board| {
            board.pong = match (change, board.fate) {
                (_, Fate::InDoubt) => return Err(Error::InDoubt),
                (_, Fate::HasNoRoom) => {
                    let (app, reason) = ("pong".into(), "there is no room".into());
                    return Err(tockade_loader::Error::App { app, reason }.into());
                }
                (Change::Install(app), _) => {
                    Some(package::unpack(&app.to_tab()).unwrap().remove(0).bytes)
                }
                (Change::Uninstall(_), _) => None,
            };
            board.age_s = 0;
            board.records.boots += u64::from(matches!(board.fate, Fate::LosesPower | Fate::Panics));
            board.records.power_ons += u64::from(board.fate == Fate::LosesPower);
            Ok(())
        })
    }

    fn back_up(&self, board: Id, _: &dyn Fn(u8)) -> Result<(Backup, Vec<String>), Error> {
        self.ask(board, |board| {
            if !board.can_back_up {
                return Err(tockade_loader::Error::NewerStore.into());
            }
            let mut flash = tockade_abi::tbf::padding(32 << 10).to_vec();
            flash.resize(32 << 10, 0xFF);
            flash.extend(board.pong.iter().flatten());
            flash.resize(APP_FLASH.len as usize, 0xFF);
            Ok(Backup::of_flash("Arcade".into(), &flash, &vec![0xFF; STORAGE_FLASH.len as usize])?)
        })
    }
}

pub struct Desk {
    pub jobs: Jobs,
    pub boards: Arc<Fakes>,
    _folder: TempDir,
    count: usize,
    /// How far the queue's clock is ahead.
    skipped: Mutex<Duration>,
}

impl Deref for Desk {
    type Target = Jobs;

    fn deref(&self) -> &Jobs {
        &self.jobs
    }
}

impl Desk {
    /// Each board has version 0 of `pong`, which the gallery has kept.
    pub fn new(count: usize) -> Self {
        let board = |number| Board {
            name: format!("Board {number}"),
            is_down: false,
            unheard_s: 0,
            status: Status { uptime_s: 1000, ..simulated::Board::new(0, "", None).status },
            records: Records::default(),
            pong: Some(pong(0)),
            fate: Fate::Runs,
            can_back_up: true,
            refusals: 0,
            obeyed: Vec::new(),
            history: Vec::new(),
            age_s: 0,
        };
        let boards = Mutex::new((0..count).map(|number| (id(number), board(number))).collect());
        let (boards, folder) =
            (Arc::new(Fakes { boards, ..Fakes::default() }), TempDir::new().unwrap());
        let jobs = Jobs::new(boards.clone(), &DataFolder::at(folder.path()));
        jobs.0.games.keep(&App::from_tbf(&pong(0)).unwrap()).unwrap();
        Self { jobs, boards, _folder: folder, count, skipped: Mutex::default() }
    }

    pub fn board<T>(&self, number: usize, act: impl FnOnce(&mut Board) -> T) -> T {
        self.boards.with(id(number), act)
    }

    /// Gives every board the order.
    pub fn order(&self, order: Order) -> u64 {
        self.start(Request { boards: (0..self.count).map(id).collect(), order }).unwrap().id
    }

    /// Of version 1.
    pub fn install(&self) -> u64 {
        let upload = self.upload(&App::from_tbf(&pong(1)).unwrap().to_tab()).unwrap().upload;
        self.order(Order::Install { upload })
    }

    pub fn skip(&self, time: Duration) {
        *self.skipped.lock().unwrap() += time;
    }

    #[track_caller]
    pub fn run_until(&self, job: u64, holds: impl Fn(&Job) -> bool) -> Job {
        until(|| {
            self.review(Instant::now() + *self.skipped.lock().unwrap());
            holds(&self.job(job).unwrap())
        });
        self.job(job).unwrap()
    }

    #[track_caller]
    pub fn verdicts(&self, job: u64) -> Vec<(Stage, String)> {
        self.run_until(job, |job| job.is_over)
            .tasks
            .into_iter()
            .map(|it| (it.stage, it.text))
            .collect()
    }

    /// Which version of `pong` each board has.
    pub fn versions(&self) -> Vec<Option<u32>> {
        let version = |board: &mut Board| (0..3).find(|&it| board.pong == Some(pong(it)));
        (0..self.count).map(|number| self.board(number, version)).collect()
    }
}

pub fn said(stage: Stage, text: &str) -> (Stage, String) {
    (stage, text.into())
}
