//! Puts apps on a running board, and backs the board up, over its console.

mod app;
mod audit;
mod backup;
mod cable;
mod install;
mod layout;
mod link;
mod port;
mod rehearsal;
mod running;
mod session;
mod verdict;
mod wire;
mod wrap;

use std::{io, path::PathBuf};

pub use app::App;
pub use audit::AuditReader;
pub use backup::{Backup, Summary};
pub use cable::Cable;
pub use install::{Change, Install};
pub use layout::{Installed, Layout};
pub use port::Port;
pub use rehearsal::rehearse;
pub use running::{Announcement, Console, Running, find_port};
pub use verdict::{Verdict, VerdictReader};

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    /// The app is unsound, or the board has no place for it. Nothing was written.
    #[error("cannot install {app}: {reason}")]
    App { app: String, reason: String },
    /// Nothing was written.
    #[error("cannot uninstall {app}: {reason}")]
    Uninstall { app: String, reason: &'static str },
    #[error("the board refused: {0}")]
    Refused(String),
    #[error("the transfer timed out, and nothing changed")]
    TimedOut,
    #[error("the transfer was damaged on the way, and nothing changed")]
    Damaged,
    #[error("the board lost power or was reset, and nothing changed")]
    Interrupted,
    #[error("the board does not answer")]
    #[diagnostic(help("check its power and cable, and close any terminal on its port"))]
    NoAnswer,
    #[error("the board answered a request with the error code {0:#04x}")]
    Reply(u8),
    #[error("cannot restore {}: {reason}", path.display())]
    BadBackup { path: PathBuf, reason: String },
    #[error("the backup is of {backup:?}, and this board is {board:?}")]
    #[diagnostic(help(
        "program the board with `tockade flash` first. If the exhibit was renamed, add --force"
    ))]
    OtherBoard { backup: String, board: String },
    #[error("the board's kernel is too old for backups")]
    #[diagnostic(help("`tockade flash` updates it and keeps its scores, but replaces its games"))]
    NoBackups,
    #[error("a later release of Tockade wrote the board's stored data")]
    #[diagnostic(help("use that release"))]
    NewerStore,
    #[error("the board's flash read differently each time")]
    #[diagnostic(help("check the cable, and try again when no game is being played"))]
    Unsteady,
    #[error(
        "the board stopped answering; it has either all of its old data or all of the backup's"
    )]
    #[diagnostic(help("check its power and cable, and restore it again"))]
    InDoubt,
    #[error("no emulator is running")]
    #[diagnostic(help("start one with `tockade run`, or name a board's port with --port"))]
    NoEmulator,
    #[error("several emulators are running; choose one with --port:\n{0}")]
    SeveralEmulators(String),
    #[error("`{exhibit}` has no node named `{node}`; it has {nodes}")]
    UnknownNode { exhibit: String, node: String, nodes: String },
    #[error("{} is not a serial port", .0.display())]
    NotAPort(PathBuf),
    #[error("another `tockade` is using {}", .0.display())]
    Busy(PathBuf),
    #[error("the board is busy with its gallery, which is installing a game or taking a backup")]
    #[diagnostic(help("try again in a minute"))]
    BusyWithGallery,
    #[error("cannot {verb} {}", path.display())]
    Io { verb: &'static str, path: PathBuf, source: io::Error },
}

impl Error {
    /// The message without the app's name, for a caller that names the app itself.
    pub fn reason(&self) -> String {
        match self {
            Self::App { reason, .. } => reason.clone(),
            Self::Uninstall { reason, .. } => (*reason).into(),
            other => other.to_string(),
        }
    }
}

/// For `map_err`: says what could not be done to which file.
fn cannot<E: Into<io::Error>>(
    verb: &'static str,
    path: impl Into<PathBuf>,
) -> impl FnOnce(E) -> Error {
    move |source| Error::Io { verb, path: path.into(), source: source.into() }
}
