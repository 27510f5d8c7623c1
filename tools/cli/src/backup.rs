//! `tockade backup` and `tockade restore`: carry a board's games and stored data in a file.

use std::{
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use miette::{Context, IntoDiagnostic, ensure, miette};
use tockade_image::{Builder, Toolchain};
use tockade_loader::{Backup, Port, Summary, find_port};
use tockade_output::Output;

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write, which must not exist yet
    file: PathBuf,
    #[command(flatten)]
    board: Board,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file from `tockade backup`
    file: PathBuf,
    #[command(flatten)]
    board: Board,
    /// Replace the board's data without asking
    #[arg(long, short)]
    yes: bool,
    /// Restore only the scores, settings and audits, and leave the board's games as they are
    #[arg(long)]
    keep_games: bool,
    /// Accept a backup of an exhibit with another title, or of another node
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
struct Board {
    /// A board's serial port, such as /dev/ttyACM0 [default: the running emulator]
    #[arg(long)]
    port: Option<PathBuf>,
    /// Which of the running emulator's nodes [default: its main one]
    #[arg(long, conflicts_with = "port")]
    node: Option<String>,
}

impl Board {
    /// Opens the board's port, and reads all that the board holds. Counts the apps that a backup cannot hold.
    fn read(&self) -> miette::Result<(Port, Backup, usize)> {
        let mut port = Port::open(&find_port(self.port.as_deref(), self.node.as_deref())?)?;
        eprintln!("Reading the board on {}", port.path().display());
        let (backup, left_out) = Backup::take(&mut port)?;
        left_out.iter().for_each(|sentence| eprintln!("The board's app {sentence}"));
        Ok((port, backup, left_out.len()))
    }
}

pub fn backup(args: BackupArgs) -> miette::Result<ExitCode> {
    let mut output = claim(&args.file)?;
    let (_, backup, _) = args.board.read()?;
    output.write(&backup.encode())?;
    eprint!("{}", describe(&format!("Wrote {}", args.file.display()), &backup.summary()));
    Ok(ExitCode::SUCCESS)
}

/// Not even an earlier backup is replaced: it may be all that is left of a board that has died.
fn claim(path: &Path) -> miette::Result<Output> {
    Output::claim(path, "a backup", |_| Ok(false)).map_err(|error| match error {
        tockade_output::Error::NotOurs { .. } => miette!(
            help = "choose another name. To put a backup on a board, use `tockade restore`",
            "{} exists, and a backup never replaces a file",
            path.display()
        ),
        other => other.into(),
    })
}

pub fn restore(args: RestoreArgs) -> miette::Result<ExitCode> {
    let mut backup = Backup::read(&args.file)?;
    let (mut port, present, left_out) = args.board.read()?;
    if !args.force {
        backup.check_suits(&present)?;
    }
    if args.keep_games {
        ensure!(
            left_out == 0,
            help = "uninstall it first, and install it again after the restore",
            "--keep-games cannot keep an app that is left out, so nothing changed"
        );
        backup.replace_apps_with(&present);
    }
    let relink = |app: &_| {
        Toolchain::installed().map_or(Vec::new(), |it| Builder::new(&it).for_other_slots(app))
    };
    let displaced = backup.make_way_for(port.survey()?.reserved_ram, &present, relink);
    eprint!("{}", describe("The board has now", &present.summary()));
    eprint!("{}", describe(&format!("To restore from {}", args.file.display()), &backup.summary()));
    displaced.iter().for_each(|sentence| eprintln!("{sentence}"));
    if left_out > 0 {
        eprintln!("The restore also removes each app that is left out.");
    }
    if !args.yes {
        confirm(if args.keep_games { "scores" } else { "games, scores" })?;
    }
    backup.readdress_to(&present);
    eprintln!("Restoring");
    backup.restore(&mut port)?;
    crate::print("Restored\n")
}

fn confirm(what: &str) -> miette::Result<()> {
    eprint!("Replace the board's {what}, settings and audits? Type yes to go on: ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).into_diagnostic().context("cannot read the answer")?;
    ensure!(
        answer.trim().eq_ignore_ascii_case("yes"),
        help = "a script can give --yes",
        "the answer was not yes, so nothing changed"
    );
    Ok(())
}

fn describe(heading: &str, summary: &Summary) -> String {
    let Summary { board, apps, apps_with_values, plays, powered_s } = summary;
    let rows = [
        ("exhibit", board.clone()),
        ("apps", list(apps)),
        ("scores of", list(apps_with_values)),
        ("plays", plays.to_string()),
        ("powered for", format!("{} h {} min", powered_s / 3600, powered_s / 60 % 60)),
    ];
    let rows = rows.map(|(label, text)| format!("  {label:13}{}\n", crate::printable(&text)));
    format!("{heading}:\n{}", rows.concat())
}

fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.into_iter().map(String::as_str).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
