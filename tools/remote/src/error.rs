//! Why a board did not do as it was asked.

use tockade_gallery_wire::command::Verdict;
use tockade_gallery_wire::tunnel::{IN_SERVICE, VISITOR_PLAYING};

/// After any of these but [`InDoubt`](Self::InDoubt), nothing on the board has changed.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("a visitor is playing")]
    VisitorPlaying,
    #[error("the board is busy: its service menu is open, or another program is loading it")]
    Busy,
    #[error("the board has no key, so it obeys no command")]
    #[diagnostic(help("put the gallery's key in the exhibit's file, and flash the board"))]
    NoKey,
    #[error("the board has another gallery's key")]
    #[diagnostic(help("put this gallery's key in the exhibit's file, and flash the board"))]
    OtherKey,
    #[error("the board refused: {}", explain(*.0))]
    Refused(Verdict),
    /// The app does not suit the board, or the board's loader refused it.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Loader(tockade_loader::Error),
    #[error("the board is offline, or does not answer")]
    Lost,
    #[error("the transfer was cut short, or its replies were forged; nothing changed")]
    Interrupted,
    #[error("the board did not say whether it has done this")]
    #[diagnostic(help("look at the board's status once it is back"))]
    InDoubt,
}

impl From<Verdict> for Error {
    fn from(refusal: Verdict) -> Self {
        match refusal {
            Verdict::VisitorPlaying => Self::VisitorPlaying,
            Verdict::Busy => Self::Busy,
            Verdict::NoKey => Self::NoKey,
            Verdict::BadSignature => Self::OtherKey,
            Verdict::OutOfStep => Self::Interrupted,
            other => Self::Refused(other),
        }
    }
}

impl From<tockade_loader::Error> for Error {
    fn from(error: tockade_loader::Error) -> Self {
        match error {
            tockade_loader::Error::Refused(why) if why == VISITOR_PLAYING => Self::VisitorPlaying,
            tockade_loader::Error::Refused(why) if why == IN_SERVICE => Self::Busy,
            tockade_loader::Error::Interrupted => Self::Interrupted,
            other => Self::Loader(other),
        }
    }
}

fn explain(refusal: Verdict) -> String {
    match refusal {
        Verdict::Malformed => "it does not know this command".into(),
        Verdict::OtherBoard => "the command is for another board".into(),
        Verdict::NoSuchGame => "it has no game of that name".into(),
        Verdict::OutOfRange => "the value is out of range".into(),
        Verdict::GameFailed => "the game crashed, or did not start".into(),
        Verdict::LacksDevice => "it lacks a device that the game needs".into(),
        other => format!("{other:?}"),
    }
}
