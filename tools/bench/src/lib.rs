//! The bench: real images in an emulator, models of the devices round them, and scenarios.

mod action;
mod air;
mod bench;
mod complaint;
mod crashes;
mod devices;
pub mod emulator;
mod model;
mod network;
mod node;
mod picture;
mod scenario;
mod scene;
mod scores;
mod trace;
mod transcript;
mod values;
mod waves;
mod wires;

use std::io;

pub use action::Action;
pub use air::Air;
pub use bench::{Bench, Firmware, Process};
pub use complaint::Complaint;
pub use devices::{Cards, Station};
pub use model::{
    Audio, Channel, Control, Description, NO_FAULT, Operation, Playback, Playing, ScanFigures,
};
pub use network::Network;
pub use node::Node;
pub use picture::Picture;
pub use scenario::{Failure, NodeReport, Recorder, Report, Scenario, Snapshot};
pub use scene::{Balloons, Boat, Need, Player, Pond, Team};
pub use scores::{HighScore, ScoreTables};
pub use trace::{Change, TraceLine};
pub use waves::Waves;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    /// An action or a name that makes no sense for this exhibit. Nothing was done.
    #[error("{message}")]
    Refused {
        message: String,
        #[help]
        help: String,
    },
    /// A scenario, or its exhibit's file, is unreadable or has mistakes.
    #[error(transparent)]
    #[diagnostic(transparent)]
    File(#[from] tockade_config::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Build(#[from] tockade_image::Error),
    /// A tune for a card has mistakes.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Card(#[from] tockade_sound::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Install(#[from] tockade_loader::Error),
    #[error(transparent)]
    Emulator(#[from] emulator::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Output(#[from] tockade_output::Error),
    #[error("cannot write the trace")]
    Trace(#[source] io::Error),
}
