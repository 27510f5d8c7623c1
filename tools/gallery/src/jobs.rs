//! Runs the keeper's actions on many boards at once, and keeps the boards' clocks right.
//!
//! A job is one order for some boards. `queue` decides which board is worked on when, and `work`
//! does the work, each board's on a thread of its own.

mod backups;
mod boards;
mod clocks;
mod games;
mod http;
mod queue;
#[cfg(test)]
mod tests;
mod trial;
pub mod view;
mod work;

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use axum::Router;
use jiff::Timestamp;
use tockade_abi::driver::service::LEAST_BRIGHTNESS;
use tockade_abi::manifest::Name;
use tockade_loader::App;
use tockade_remote::Key;

use self::backups::Backups;
use self::boards::{Boards, OnBroker};
use self::clocks::Clocks;
use self::games::Games;
use self::queue::{Queue, TaskId, Turn, WORKERS};
use self::view::{Job, Order, Request, Stage, Upload};
use self::work::{Ending, Progress, Work, Worker};
use crate::chore::Chore;
use crate::view::Id;
use crate::{DataFolder, Fleet};

/// Twice what an app that fills the flash would need, if it were linked for every slot.
pub const MAX_TAB_BYTES: usize = 4 << 20;
const MAX_UNFINISHED_JOBS: usize = 32;
const UPLOADS_KEPT: usize = 8;
const REVIEW_EVERY: Duration = Duration::from_millis(100);
const CHECK_CLOCKS_EVERY: Duration = Duration::from_secs(1);

/// Why a request has touched no board.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("Choose at least one board.")]
    NoBoards,
    #[error("There is no board {0}.")]
    NoSuchBoard(Id),
    #[error("That level is from {least} to 100%.")]
    OutOfRange { least: u8 },
    #[error("A game's name has from 1 to {} bytes.", Name::MAX_BYTES)]
    BadName,
    #[error("This file cannot be installed: {0}.")]
    BadTab(String),
    #[error("A TAB is at most {} MiB.", MAX_TAB_BYTES >> 20)]
    TooLarge,
    #[error("The gallery no longer has that TAB. Send it again.")]
    NoSuchUpload,
    #[error("The TAB cannot be kept in the gallery's folder: {0}.")]
    CannotKeep(String),
    #[error("There are {MAX_UNFINISHED_JOBS} unfinished jobs already. Wait, or cancel one.")]
    TooManyJobs,
    #[error("There is no such job.")]
    NoSuchJob,
    #[error("There is no such backup.")]
    NoSuchBackup,
}

#[derive(Clone)]
pub struct Jobs(Arc<Shared>);

struct Shared {
    boards: Arc<dyn Boards>,
    backups: Backups,
    games: Games,
    queue: Mutex<Queue>,
    /// The oldest first.
    uploads: Mutex<VecDeque<(u64, App)>>,
}

/// The folder in which a gallery keeps its backups.
pub fn backup_folder(data: &DataFolder) -> PathBuf {
    data.path().join("backups")
}

impl Jobs {
    /// No new work begins once the chores have been dropped.
    pub(crate) fn run(fleet: Fleet, key: Key, data: &DataFolder) -> (Self, [Chore; 2]) {
        let jobs = Self::new(Arc::new(OnBroker { fleet: fleet.clone(), key }), data);
        let (reviewing, timing, mut clocks) = (jobs.clone(), jobs.clone(), Clocks::default());
        let chores = [
            Chore::every(REVIEW_EVERY, move |_| reviewing.review(Instant::now())),
            Chore::every(CHECK_CLOCKS_EVERY, move |_| timing.set_clocks(&fleet, &mut clocks)),
        ];
        (jobs, chores)
    }

    fn new(boards: Arc<dyn Boards>, data: &DataFolder) -> Self {
        let backups = Backups { folder: backup_folder(data) };
        let games = Games { folder: data.path().join("games") };
        Self(Arc::new(Shared {
            boards,
            backups,
            games,
            queue: Mutex::default(),
            uploads: Mutex::default(),
        }))
    }

    pub(crate) fn router(&self) -> Router {
        http::router(self.clone())
    }

    /// Checks a TAB, and keeps it for an order to install it.
    pub fn upload(&self, tab: &[u8]) -> Result<Upload, Refusal> {
        let app = App::from_tab(tab).map_err(|error| Refusal::BadTab(error.reason()))?;
        // Random, so that a number from before a restart names no other game. JavaScript keeps 53 bits.
        let upload =
            Upload { upload: RandomState::new().hash_one(()) >> 11, game: app.name().into() };
        let mut uploads = lock(&self.0.uploads);
        if uploads.len() == UPLOADS_KEPT {
            uploads.pop_front();
        }
        uploads.push_back((upload.upload, app));
        Ok(upload)
    }

    pub fn start(&self, Request { mut boards, order }: Request) -> Result<Job, Refusal> {
        let mut seen = HashSet::new();
        boards.retain(|&board| seen.insert(board));
        let named =
            |id| self.0.boards.name(id).map(|name| (id, name)).ok_or(Refusal::NoSuchBoard(id));
        let boards: Vec<_> = boards.into_iter().map(named).collect::<Result<_, _>>()?;
        let (work, mut queue) = (self.work_for(order)?, self.queue());
        if boards.is_empty() {
            Err(Refusal::NoBoards)
        } else if queue.unfinished() >= MAX_UNFINISHED_JOBS {
            Err(Refusal::TooManyJobs)
        } else {
            Ok(queue.add(work, boards))
        }
    }

    pub fn job(&self, id: u64) -> Result<Job, Refusal> {
        self.queue().view(id).ok_or(Refusal::NoSuchJob)
    }

    pub fn cancel(&self, id: u64) -> Result<Job, Refusal> {
        self.queue().cancel(id);
        self.job(id)
    }

    fn work_for(&self, order: Order) -> Result<Work, Refusal> {
        const DIMMEST: u8 = LEAST_BRIGHTNESS as u8;
        Ok(match order {
            Order::Volume { percent: 101.. } => return Err(Refusal::OutOfRange { least: 0 }),
            Order::Brightness { percent: ..DIMMEST | 101.. } => {
                return Err(Refusal::OutOfRange { least: DIMMEST });
            }
            Order::Hide { game } | Order::Show { game } | Order::Remove { game }
                if !(1..=Name::MAX_BYTES).contains(&game.len()) =>
            {
                return Err(Refusal::BadName);
            }
            Order::Sleep => Work::Sleep,
            Order::Wake => Work::Wake,
            Order::Restart => Work::Restart,
            Order::Volume { percent } => Work::Volume(percent),
            Order::Brightness { percent } => Work::Brightness(percent),
            Order::Hide { game } => Work::Hide(game),
            Order::Show { game } => Work::Show(game),
            Order::Remove { game } => Work::Remove(game),
            Order::Backup => Work::Backup,
            Order::Install { upload } => {
                let found = lock(&self.0.uploads).iter().find(|it| it.0 == upload).cloned();
                let (_, game) = found.ok_or(Refusal::NoSuchUpload)?;
                self.0.games.keep(&game).map_err(|error| Refusal::CannotKeep(error.to_string()))?;
                Work::Install(game)
            }
        })
    }

    fn review(&self, now: Instant) {
        let turns = self.queue().review(&*self.0.boards, now);
        for turn in turns {
            let jobs = self.clone();
            thread::spawn(move || jobs.take(turn));
        }
    }

    fn take(&self, Turn { task, board, work, is_trial }: Turn) {
        let (boards, backups, games) = (&*self.0.boards, &self.0.backups, &self.0.games);
        let worker =
            Worker { board, boards, backups, games, progress: &Reporter { jobs: self, task } };
        // Otherwise the board would stay claimed for good.
        let ending = panic::catch_unwind(AssertUnwindSafe(|| worker.take_turn(&work, is_trial)));
        let ending = ending.unwrap_or_else(|_| {
            Ending::new(Stage::Failed, "The gallery has a fault: see its output")
        });
        self.queue().end_turn(task, ending, boards, Instant::now());
    }

    fn set_clocks(&self, fleet: &Fleet, clocks: &mut Clocks) {
        let (boards, now, busy) =
            (&self.0.boards, Timestamp::now().as_second(), self.queue().busy_boards());
        let mut due: Vec<_> =
            fleet.summaries().into_iter().filter(|it| it.obeys).map(|it| it.id).collect();
        due.retain(|&id| {
            boards.status(id).is_ok_and(|it| clocks.is_due(id, &it, now)) && !busy.contains(&id)
        });
        due.sort_by_key(|&id| clocks.last_try(id));
        let mut queue = self.queue();
        // The other workers stay free for the keeper.
        due.truncate((WORKERS / 2).saturating_sub(queue.clocks_being_set()));
        if !due.is_empty() {
            due.iter().for_each(|&id| clocks.note_try(id, now));
            queue.add(Work::SetClock, due.into_iter().map(|id| (id, String::new())).collect());
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.0.queue)
    }
}

struct Reporter<'a> {
    jobs: &'a Jobs,
    task: TaskId,
}

impl Progress for Reporter<'_> {
    fn report(&self, stage: Stage, text: &str, percent: Option<u8>) {
        self.jobs.queue().report(self.task, stage, text, percent);
    }

    fn is_cancelled(&self) -> bool {
        self.jobs.queue().is_cancelled(self.task)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
