//! Writes a command's output files without harming the user's.
//!
//! A command may replace only its own earlier output, and only if nobody has edited that since.
//! It claims each [`Output`] before its long work, so that a refusal costs nothing, and the file
//! is then replaced atomically.
//!
//! There are two ways to recognise an earlier output. A file that may be anywhere ends with a
//! [`Seal`], which travels with it into a clone of the user's repository. Files with no room for
//! one, such as flash images, are listed in a [`Ledger`] in their folder.

mod ledger;
mod output;
mod place;
mod seal;
mod text;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use ledger::{Ledger, OnEdit};
pub use output::Output;
pub use place::{is_draft, lock_folder};
pub use seal::{Seal, SealWriter};
pub use text::{csv_row, printable};

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("{} is not {what} as `tockade` wrote it, so it will not be replaced", path.display())]
    #[diagnostic(help(
        "it is yours, or has been edited; move it away, delete it or write somewhere else"
    ))]
    NotOurs { path: PathBuf, what: &'static str },
    #[error("{} is named for both {first} and {second}", path.display())]
    #[diagnostic(help("give each a file of its own"))]
    NamedTwice { path: PathBuf, first: &'static str, second: &'static str },
    /// Nothing is lost: the output is in `spare`, and so is anything more that is written to it.
    #[error("{} was changed while this command ran, so it has not been replaced", path.display())]
    #[diagnostic(help("the command's output is in {}", spare.display()))]
    Diverted { path: PathBuf, spare: PathBuf },
    #[error("cannot write {}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

/// For `map_err`.
fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
    let path = path.to_owned();
    move |source| Error::Io { path, source }
}
