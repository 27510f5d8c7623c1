//! Which task runs when. A task is one job's work on one board.
//!
//! Each board takes its tasks in the order of their jobs. A task that waits takes no worker, so a
//! few busy exhibits never hold up the rest.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::boards::{Absence, Boards, FOR_BROKER, hindrance};
use super::view::{self, Stage};
use super::work::{Ending, Rollout, Work};
use crate::view::Id;

/// How many boards are worked on at once.
pub const WORKERS: usize = 16;
/// How long a task waits for a visitor, a technician or the broker.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60 * 60);
/// A board's status may not show yet why the board has refused.
const BEFORE_RETRY: Duration = Duration::from_secs(1);
const FINISHED_JOBS_KEPT: usize = 20;

const QUEUED: &str = "Waiting for its turn";
const CANCELLED: &str = "Left alone, since the job was cancelled";

#[derive(Default)]
pub struct Queue {
    /// The oldest first.
    jobs: Vec<Job>,
    latest_id: u64,
}

struct Job {
    id: u64,
    work: Arc<Work>,
    started: Timestamp,
    /// An install whose game has not passed a trial yet goes to one board at a time.
    needs_trial: bool,
    is_cancelled: bool,
    tasks: Vec<Task>,
}

struct Task {
    view: view::Task,
    has_worker: bool,
    waiting_since: Option<Instant>,
    not_before: Instant,
}

#[derive(Clone, Copy)]
pub struct TaskId {
    job: u64,
    index: usize,
}

/// A task for a worker to do now.
pub struct Turn {
    pub task: TaskId,
    pub board: Id,
    pub work: Arc<Work>,
    pub is_trial: bool,
}

impl Queue {
    /// Takes at least one board, each with its name.
    pub fn add(&mut self, work: Work, boards: Vec<(Id, String)>) -> view::Job {
        // Starting from the time keeps a page that outlives the server from mixing up its jobs.
        self.latest_id = (self.latest_id + 1).max(Timestamp::now().as_millisecond().unsigned_abs());
        let tasks = boards.into_iter().map(|(board, name)| Task::new(board, name)).collect();
        let job = Job {
            id: self.latest_id,
            needs_trial: matches!(work, Work::Install(_)),
            work: Arc::new(work),
            started: Timestamp::now(),
            is_cancelled: false,
            tasks,
        };
        let view = job.view();
        self.jobs.retain(|job| job.is_the_keepers() || !job.is_over());
        let mut surplus =
            self.jobs.iter().filter(|job| job.is_over()).count().saturating_sub(FINISHED_JOBS_KEPT);
        self.jobs.retain(|job| {
            let is_dropped = surplus > 0 && job.is_over();
            surplus -= usize::from(is_dropped);
            !is_dropped
        });
        self.jobs.push(job);
        view
    }

    pub fn unfinished(&self) -> usize {
        self.jobs.iter().filter(|job| job.is_the_keepers() && !job.is_over()).count()
    }

    /// The newest first.
    pub fn summaries(&self) -> Vec<view::Job> {
        self.jobs.iter().rev().filter(|job| job.is_the_keepers()).map(Job::summary).collect()
    }

    pub fn view(&self, id: u64) -> Option<view::Job> {
        self.jobs.iter().find(|job| job.id == id).map(Job::view)
    }

    pub fn clocks_being_set(&self) -> usize {
        let tasks = self.jobs.iter().filter(|job| !job.is_the_keepers()).flat_map(|job| &job.tasks);
        tasks.filter(|task| !task.view.stage.is_over()).count()
    }

    /// The boards that have a task which is not over.
    pub fn busy_boards(&self) -> HashSet<Id> {
        let tasks = self.jobs.iter().flat_map(|job| &job.tasks).map(|task| &task.view);
        tasks.filter(|task| !task.stage.is_over()).map(|task| task.board).collect()
    }

    /// Tasks that are under way finish, since a board is better left whole.
    pub fn cancel(&mut self, id: u64) {
        if let Some(job) = self.jobs.iter_mut().find(|job| job.id == id && !job.is_over()) {
            job.is_cancelled = true;
            job.skip_the_rest(CANCELLED);
        }
    }

    pub fn is_cancelled(&self, task: TaskId) -> bool {
        self.jobs.iter().any(|job| job.id == task.job && job.is_cancelled)
    }

    /// Looks at every task that has no worker, and returns those that are to have one now.
    pub fn review(&mut self, boards: &dyn Boards, now: Instant) -> Vec<Turn> {
        let working =
            self.jobs.iter().flat_map(|job| &job.tasks).filter(|it| it.has_worker).count();
        let (mut turns, mut claimed) = (Vec::new(), HashSet::new());
        for job in &mut self.jobs {
            let mut is_trying = job.needs_trial && job.tasks.iter().any(|task| task.has_worker);
            for (index, task) in job.tasks.iter_mut().enumerate() {
                if task.view.stage.is_over() {
                    continue;
                }
                let is_first_in_line = claimed.insert(task.view.board);
                if task.has_worker {
                    continue;
                }
                if !is_first_in_line {
                    task.show(Stage::Queued, "Waiting for an earlier job");
                } else if let Err(verdict) = task.look(boards, &job.work, now) {
                    task.show(Stage::Failed, verdict);
                    task.record(&job.work, boards);
                } else if task.view.stage == Stage::Waiting {
                    continue;
                } else if is_trying {
                    task.show(Stage::Queued, "Waiting for the trial on the first board");
                } else if working + turns.len() < WORKERS {
                    task.show(Stage::Working, "Starting");
                    (task.has_worker, is_trying) = (true, job.needs_trial);
                    turns.push(Turn {
                        task: TaskId { job: job.id, index },
                        board: task.view.board,
                        work: job.work.clone(),
                        is_trial: job.needs_trial,
                    });
                }
            }
        }
        turns
    }

    /// Shows how a worker is getting on.
    pub fn report(&mut self, id: TaskId, stage: Stage, text: &str, percent: Option<u8>) {
        if let Some(job) = self.jobs.iter_mut().find(|job| job.id == id.job) {
            job.tasks[id.index].show(stage, text);
            job.tasks[id.index].view.percent = percent;
        }
    }

    pub fn end_turn(&mut self, id: TaskId, ending: Ending, boards: &dyn Boards, now: Instant) {
        let Some(job) = self.jobs.iter_mut().find(|job| job.id == id.job) else { return };
        let task = &mut job.tasks[id.index];
        task.show(ending.stage, &ending.text);
        (task.has_worker, task.not_before) = (false, now + BEFORE_RETRY);
        task.view.backup = ending.backup;
        if ending.stage.is_over() {
            task.record(&job.work, boards);
        }
        match ending.rollout {
            Rollout::Undecided => {}
            Rollout::GoOn => job.needs_trial = false,
            Rollout::Stop => {
                let text = format!("Left alone, since the trial on {} failed", task.view.name);
                job.skip_the_rest(&text);
            }
        }
        if job.is_cancelled {
            job.skip_the_rest(CANCELLED);
        }
    }
}

impl Job {
    /// The others are the gallery's own, and show only in the boards' histories.
    fn is_the_keepers(&self) -> bool {
        !matches!(*self.work, Work::SetClock)
    }

    fn is_over(&self) -> bool {
        self.tasks.iter().all(|task| task.view.stage.is_over())
    }

    fn skip_the_rest(&mut self, text: &str) {
        let rest = self.tasks.iter_mut().filter(|it| !it.has_worker && !it.view.stage.is_over());
        rest.for_each(|task| task.show(Stage::Skipped, text));
    }

    fn summary(&self) -> view::Job {
        let tasks = || self.tasks.iter().map(|task| &task.view);
        let count = |stage| tasks().filter(|task| task.stage == stage).count();
        let percent =
            |it: &view::Task| if it.stage.is_over() { 100 } else { it.percent.unwrap_or(0) };
        view::Job {
            id: self.id,
            title: self.work.to_string(),
            started: self.started.as_second(),
            is_over: self.is_over(),
            is_cancelled: self.is_cancelled,
            percent: (tasks().map(percent).map(usize::from).sum::<usize>() / self.tasks.len())
                as u8,
            boards: self.tasks.len(),
            done: count(Stage::Done),
            failed: count(Stage::Failed),
            skipped: count(Stage::Skipped),
            waiting: count(Stage::Waiting),
            tasks: Vec::new(),
        }
    }

    fn view(&self) -> view::Job {
        view::Job {
            tasks: self.tasks.iter().map(|task| task.view.clone()).collect(),
            ..self.summary()
        }
    }
}

impl Task {
    fn new(board: Id, name: String) -> Self {
        let (stage, text) = (Stage::Queued, QUEUED.into());
        let view = view::Task { board, name, stage, text, percent: None, backup: None };
        Self { view, has_worker: false, waiting_since: None, not_before: Instant::now() }
    }

    fn show(&mut self, stage: Stage, text: &str) {
        (self.view.stage, self.view.percent) = (stage, None);
        text.clone_into(&mut self.view.text);
    }

    /// Leaves the task queued if its board is ready, and waiting if not. The error is a verdict.
    fn look(&mut self, boards: &dyn Boards, work: &Work, now: Instant) -> Result<(), &'static str> {
        let hindrance = match boards.status(self.view.board) {
            Ok(status) => hindrance(&status).filter(|_| work.disturbs_visitors()),
            Err(Absence::Unknown) => Some(FOR_BROKER),
            Err(Absence::Down) => return Err("The board is down"),
        };
        if let Some(hindrance) = hindrance {
            self.show(Stage::Waiting, hindrance);
        } else if self.view.stage != Stage::Waiting || now >= self.not_before {
            self.show(Stage::Queued, QUEUED);
            return Ok(());
        }
        if now - *self.waiting_since.get_or_insert(now) >= LONGEST_WAIT {
            return Err("The board was not free within an hour, and nothing changed");
        }
        Ok(())
    }

    fn record(&self, work: &Work, boards: &dyn Boards) {
        boards.add_to_history(self.view.board, &format!("{work}: {}", self.view.text));
    }
}
