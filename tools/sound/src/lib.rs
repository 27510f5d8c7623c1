//! A game's tunes and audio files, and the SD card that an MP3 module or a music node plays them from.
//!
//! [`Card::for_game`] gives every [`Track`] that a game can play, each of which renders as PCM or as
//! a WAV file. A [`Tune`] is a sound that is written as text:
//!
//! ```
//! let tune = tockade_sound::Tune::parse("ding.tune", "voice bell sine decay 400\nbell e6:4")?;
//! assert_eq!(tune.duration().as_millis(), 500);
//! # Ok::<(), tockade_sound::Error>(())
//! ```

mod card;
mod clip;
mod decode;
mod folder;
mod gather;
mod image;
mod loudness;
mod notation;
mod signature;
mod synth;
mod track;
mod tune;
mod wav;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use card::Card;
pub use decode::Flaw;
pub use gather::{own_files, own_tracks};
pub use image::{Image, ImageFile};
pub use synth::SAMPLE_RATE;
use tockade_config::document::Mistakes;
pub use track::Track;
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
        "name it like sounds/10/001-title.wav, with a folder from 02 to 99 and a number from 001 to 255"
    ))]
    Misnamed(PathBuf),
    #[error("nothing would play {}", list(.0))]
    #[diagnostic(help(
        "sounds/ holds only numbered folders of .tune, .wav, .mp3, .flac and .ogg files; \
         export other sounds as one of those, and keep anything else in another folder"
    ))]
    Unused(Vec<PathBuf>),
    #[error("{} {flaw}", path.display())]
    #[diagnostic(help("open it in an audio editor, and export it afresh as WAV, MP3 or FLAC"))]
    Audio { path: PathBuf, flaw: Flaw },
    #[error("the sounds last more than the {} minutes that a card holds", card::MAX_MINUTES)]
    TooMuch,
    #[error("{} is in the folder of the stock sounds", .0.display())]
    #[diagnostic(help("an app's own sounds go in a folder from 02 to 99"))]
    StockFolder(PathBuf),
    #[error("{} and {} are both track {folder:02}/{file:03}", first.display(), second.display())]
    #[diagnostic(help("give each app a folder of its own, and each sound a number of its own"))]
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

fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

fn cannot(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { action, path: path.to_owned(), source }
}
