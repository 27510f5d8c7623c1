//! Music and effects as text, and the SD card that an MP3 module or a music node plays them from.
//!
//! ```
//! let tune = tockade_sound::Tune::parse("ding.tune", "voice bell sine decay 400\nbell e6:4")?;
//! assert_eq!(tune.duration().as_millis(), 500);
//! # Ok::<(), tockade_sound::Error>(())
//! ```

mod card;
mod folder;
mod image;
mod notation;
mod signature;
mod synth;
mod tune;
mod wav;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use card::{Card, Track};
pub use image::{Image, ImageFile};
pub use synth::SAMPLE_RATE;
use tockade_config::document::Mistakes;
pub use tune::Tune;

/// What [`Track::render`] gives.
pub const MEDIA_TYPE: &str = "audio/wav";

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("cannot {action} {}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error(transparent)]
    #[diagnostic(transparent)]
    Mistakes(#[from] Mistakes),
    #[error("{} is not named as a track", .0.display())]
    #[diagnostic(help(
        "name it like sounds/04/001-title.tune, with a folder from 02 to 99, a number from 001 to \
         255, and a title of letters, digits, spaces, `-` and `_`"
    ))]
    Misnamed(PathBuf),
    #[error("{} is in the folder of the stock sounds", .0.display())]
    #[diagnostic(help("an app's own sounds go in a folder from 02 to 99"))]
    StockFolder(PathBuf),
    #[error("{} and {} are both track {folder:02}/{file:03}", first.display(), second.display())]
    #[diagnostic(help("give each app a folder of its own, and each tune a number of its own"))]
    ClaimedTwice { folder: u8, file: u8, first: PathBuf, second: PathBuf },
    #[error("{} has the number of the track {track}, and is yours or has been edited", found.display())]
    #[diagnostic(help("nothing was written; move that file away, or choose another folder"))]
    InTheWay { found: PathBuf, track: String },
    #[error(transparent)]
    #[diagnostic(transparent)]
    Output(#[from] tockade_output::Error),
    #[error("cannot put the sounds in a card's image")]
    Image(#[source] io::Error),
}

fn cannot(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { action, path: path.to_owned(), source }
}
