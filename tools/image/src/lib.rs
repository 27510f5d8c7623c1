//! Builds kernels, apps and flash images.

pub mod attributes;
mod builder;
mod cache;
mod compile;
mod flash;
mod game;
mod inputs;
pub mod inventory;
mod linked;
pub mod nameplate;
mod needs;
pub mod package;
mod place;
mod sdk;
mod sounds;
mod symbols;
mod toolchain;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use builder::{Builder, BuiltGame, NodeImage, Overrides, PlacedApp, Preview, exhibit_folder};
pub use compile::DebugBuild;
pub use game::Game;
pub use inputs::Inputs;
pub use inventory::Inventory;
pub use needs::Shortfall;
pub use place::{objection, place_round, reservation};
pub use symbols::{CoreDump, Symbols};
pub use tockade_config::Sources;
pub use toolchain::{Toolchain, cache_folder, graphviz, mosquitto, tockloader_python};

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("there is no toolchain in {}", .0.display())]
    #[diagnostic(help("`make tockade` installs it; TOCKADE_TOOLCHAIN can name another place"))]
    NoToolchain(PathBuf),
    #[error("could not install {0}, for the reason above")]
    Install(&'static str),
    #[error("the firmware's sources are not in {}", .0.display())]
    #[diagnostic(help("if the checkout has moved, run `make tockade` in it again"))]
    NoSources(PathBuf),
    #[error("{} has changed since this `tockade` was built", .0.display())]
    #[diagnostic(help(
        "run `make tockade` in that checkout and use its command, or the kernel would misread its settings"
    ))]
    Stale(PathBuf),
    #[error("there is no app named `{name}`")]
    UnknownApp {
        name: String,
        #[help]
        help: String,
    },
    #[error("{what} did not build\n\n{output}")]
    Build { what: String, output: String },
    #[error("there is no game in {}", .0.display())]
    #[diagnostic(help(
        "a game's Cargo.toml depends on `tockade-sdk`, and `tockade new NAME` makes one; \
         for an exhibit, give its name, such as `arcade`"
    ))]
    NoGame(PathBuf),
    #[error("{0} cannot be previewed in a browser, since it is not a panel game")]
    #[diagnostic(help(
        "a preview needs a `Game` that draws on a canvas and is named in `game!`; \
         `tockade run` plays any other app"
    ))]
    NoPreview(String),
    #[error("{} has a mistake: {reason}", path.display())]
    Manifest { path: PathBuf, reason: String },
    #[error("{name} is too big: {reason}")]
    #[diagnostic(help(
        "flash holds code, pictures and constants; RAM holds the canvas (2 bytes a pixel), \
         the game's state twice over, its STACK_BYTES and any statics"
    ))]
    TooBig { name: String, reason: String },
    #[error(transparent)]
    #[diagnostic(transparent)]
    Exhibit(#[from] tockade_config::Error),
    /// One of [`Overrides::apps`] is not a sound app for this chip, or there is no room for it.
    #[error("cannot load {}: {reason}", path.display())]
    Guest { path: PathBuf, reason: String },
    /// The exhibit's own apps do not fit, or lack something that they need.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Fit(#[from] tockade_config::document::Mistakes),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Output(#[from] tockade_output::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Sound(#[from] tockade_sound::Error),
    #[error("cannot {verb} {}", path.display())]
    Io { verb: &'static str, path: PathBuf, source: io::Error },
}

impl Error {
    /// Whether an edit to this game's sources could mend it.
    pub fn blames(&self, game: &Game) -> bool {
        matches!(self, Self::Build { what: name, .. } | Self::TooBig { name, .. } if *name == game.name)
    }
}

/// For `map_err`: says what could not be done to which file.
fn cannot(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
    let path = path.to_owned();
    move |source| Error::Io { verb, path, source }
}

/// A size for people, in KiB.
pub fn kib(bytes: u32) -> String {
    format!("{} KiB", (f64::from(bytes) / 102.4).ceil() / 10.0)
}
