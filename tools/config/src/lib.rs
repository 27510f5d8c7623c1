//! Exhibit files: reading and checking them, and all that is derived from them.

mod app;
mod chip;
mod claims;
mod code;
mod console;
pub mod document;
mod exhibit;
pub mod fmc;
mod join;
pub mod kinds;
mod language;
mod launcher;
pub mod metadata;
pub mod names;
mod node;
pub mod nucleo;
mod pan;
mod scene;
mod schedule;
pub mod sheet;
mod sources;

use std::{io, path::PathBuf};

pub use app::{App, Grant, NETWORK_APP, RESTART_POLICIES};
pub use chip::{AdcUnit, Pacer, Pin, Port};
pub use console::Console;
pub use exhibit::Exhibit;
pub use kinds::Kind;
pub use language::Vocabulary;
pub use node::{Device, Node};
pub use scene::Scene;
pub use schedule::Schedule;
pub use sources::{AppSource, Sources};

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("there is no exhibit named `{name}`")]
    UnknownExhibit {
        name: String,
        #[help]
        help: String,
    },
    #[error(transparent)]
    #[diagnostic(transparent)]
    Mistakes(#[from] document::Mistakes),
}
