//! `tockade gallery ACTION`: what the page's buttons do, through the gallery that is running.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use miette::{Context, IntoDiagnostic, bail, ensure};
use tockade_gallery::DataFolder;
use tockade_gallery::jobs::view::{Job, Order, Request, Stage, Task, Upload};
use tockade_gallery::jobs::{MAX_TAB_BYTES, Refusal, backup_folder};
use tockade_gallery::view::{Health, List, Summary};

use super::client::Client;
use super::names;
use crate::printable;
use crate::run::catch_signals;

const POLL: Duration = Duration::from_millis(200);
/// A board's progress is printed in steps of this.
const STEP_PERCENT: u8 = 25;

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the boards, the troubled first
    List,
    /// Put boards to sleep, once nobody is playing
    Sleep(Boards),
    /// Wake boards
    Wake(Boards),
    /// Restart boards, once nobody is playing
    Restart(Boards),
    /// Set boards' volume
    Volume(Level),
    /// Set boards' brightness
    Brightness(Level),
    /// Take a game off boards' menus
    Hide(Game),
    /// Put a hidden game back on boards' menus
    Show(Game),
    /// Back boards up into the gallery's folder
    Backup(Boards),
    /// Install a game on one board, try it there, and then install it on the rest
    Install {
        /// The game's .tab file
        tab: PathBuf,
        #[command(flatten)]
        boards: Boards,
    },
    /// Remove a game from boards, once nobody is playing
    Remove(Game),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Boards {
    /// An exhibit's title, a node, TITLE/NODE, or the first four or more digits of an id
    #[arg(value_name = "BOARD")]
    names: Vec<String>,
    /// Every board that the gallery knows
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
pub struct Level {
    /// Of the limit in the exhibit's file: up to 100, and for brightness at least 10
    #[arg(value_parser = percent)]
    percent: u8,
    #[command(flatten)]
    boards: Boards,
}

#[derive(clap::Args)]
pub struct Game {
    /// The game's name
    game: String,
    #[command(flatten)]
    boards: Boards,
}

pub fn run(
    action: &Action,
    folder: &DataFolder,
    password: Option<String>,
) -> miette::Result<ExitCode> {
    let client = Client::new(folder, password)?;
    let List { broker, boards: known, .. } = client.get("/api/boards")?;
    if !broker.connected {
        eprintln!("The gallery has no link to its broker at {}.", broker.address);
    }
    let (chosen, order) = match action {
        Action::List => return crate::print(&table(known)),
        Action::Sleep(boards) => (boards, Order::Sleep),
        Action::Wake(boards) => (boards, Order::Wake),
        Action::Restart(boards) => (boards, Order::Restart),
        Action::Volume(it) => (&it.boards, Order::Volume { percent: it.percent }),
        Action::Brightness(it) => (&it.boards, Order::Brightness { percent: it.percent }),
        Action::Hide(it) => (&it.boards, Order::Hide { game: it.game.clone() }),
        Action::Show(it) => (&it.boards, Order::Show { game: it.game.clone() }),
        Action::Remove(it) => (&it.boards, Order::Remove { game: it.game.clone() }),
        Action::Backup(boards) => (boards, Order::Backup),
        Action::Install { tab, boards } => {
            let Upload { upload, .. } = client.upload("/api/jobs/uploads", &read_tab(tab)?)?;
            (boards, Order::Install { upload })
        }
    };
    ensure!(!known.is_empty(), "no board has called this gallery yet");
    let boards = match chosen.all {
        true => known.iter().map(|board| board.id).collect(),
        false => names::find(&chosen.names, &known)?,
    };
    let job = follow(&client, &Request { boards, order })?;
    if job.tasks.iter().any(|task| task.backup.is_some()) {
        eprintln!("The backups are in {}", backup_folder(folder).display());
    }
    let Job { title, boards, done, failed, skipped, .. } = job;
    if done < boards {
        bail!("{}: {done} done, {failed} failed, {skipped} left alone", printable(&title));
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs a job to its end. Verdicts go to the output, and progress goes where errors do.
fn follow(client: &Client, request: &Request) -> miette::Result<Job> {
    let interrupted = catch_signals().into_diagnostic().context("cannot catch Ctrl-C")?;
    let mut job: Job = client.post("/api/jobs", request)?;
    let (path, mut told) = (format!("/api/jobs/{}", job.id), HashMap::new());
    loop {
        for task in job.tasks.iter().filter(|task| task.stage != Stage::Queued) {
            let line = describe(task);
            if told.insert(task.board, line.clone()).as_ref() == Some(&line) {
                continue;
            } else if task.stage.is_over() {
                crate::print(&format!("{line}\n"))?;
            } else {
                eprintln!("{line}");
            }
        }
        if job.is_over {
            return Ok(job);
        }
        thread::sleep(POLL);
        job = if interrupted.swap(false, Ordering::Relaxed) {
            ensure!(!job.is_cancelled, "interrupted; the last verdicts will be on the page");
            eprintln!("Cancelling. Boards that are being worked on will finish.");
            client.post(&format!("{path}/cancel"), &())?
        } else {
            client.get(&path)?
        };
    }
}

fn describe(Task { board, name, stage, text, percent, .. }: &Task) -> String {
    let word = match stage {
        Stage::Done => "done",
        Stage::Failed => "FAILED",
        Stage::Skipped => "skipped",
        Stage::Queued | Stage::Waiting | Stage::Working => "",
    };
    let progress = percent.map(|it| format!(", {}%", it - it % STEP_PERCENT)).unwrap_or_default();
    printable(&format!("{word:8}{board:.8}  {name}: {text}{progress}"))
}

fn table(mut boards: Vec<Summary>) -> String {
    let order = [Health::Down, Health::Attention, Health::Unknown, Health::Up, Health::Asleep];
    boards.sort_by_cached_key(|it| {
        (order.iter().position(|&health| health == it.health), names::title(it))
    });
    let width = boards.iter().map(|it| names::title(it).chars().count()).fold(0, usize::max);
    let line = |[id, title, health, since, why]: [&str; 5]| {
        format!("{id:24}  {title:width$}  {health:9}  {since:17}  {why}").trim_end().to_owned()
            + "\n"
    };
    let row = |board: &Summary| {
        let since = Timestamp::from_second(board.since).unwrap_or_default().strftime("%F %H:%MZ");
        let reasons: Vec<_> = board.reasons.iter().map(|reason| printable(&reason.text)).collect();
        line([
            &board.id.to_string(),
            &names::title(board),
            board.health.name(),
            &since.to_string(),
            &reasons.join("; "),
        ])
    };
    line(["ID", "BOARD", "HEALTH", "SINCE", "WHY"]) + &boards.iter().map(row).collect::<String>()
}

fn read_tab(path: &Path) -> miette::Result<Vec<u8>> {
    let mut tab = Vec::new();
    let read =
        File::open(path).and_then(|it| it.take(MAX_TAB_BYTES as u64 + 1).read_to_end(&mut tab));
    read.into_diagnostic().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(tab.len() <= MAX_TAB_BYTES, "{}", Refusal::TooLarge);
    Ok(tab)
}

fn percent(text: &str) -> Result<u8, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number.filter(|&it| it <= 100).ok_or("give a whole number from 0 to 100")
}
