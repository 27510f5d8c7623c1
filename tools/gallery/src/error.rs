//! Why a gallery cannot start, or cannot be found.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("cannot use {} as the gallery's data folder", path.display())]
    #[diagnostic(help("choose another with `--data FOLDER`"))]
    Folder { path: PathBuf, source: io::Error },
    #[error("a gallery is already running with {}", folder.display())]
    #[diagnostic(help("open {page}, or give this one a folder of its own with `--data FOLDER`"))]
    Running { folder: PathBuf, page: String },
    #[error("no gallery is running with {}", .0.display())]
    #[diagnostic(help("start `tockade gallery`, or name its folder with `--data FOLDER`"))]
    NotRunning(PathBuf),
    #[error("cannot use the gallery's history, {}", path.display())]
    History { path: PathBuf, source: rusqlite::Error },
    #[error("a later release of tockade wrote {}", .0.display())]
    #[diagnostic(help("it has not been changed; use that release, or another `--data FOLDER`"))]
    NewerHistory(PathBuf),
    #[error("{} is damaged, or is not a gallery's history", .0.display())]
    #[diagnostic(help("it has not been changed; move it away to start a new history"))]
    NotAHistory(PathBuf),
    #[error("the gallery's password has fewer than {0} characters")]
    #[diagnostic(help("it guards every exhibit; three or four words make a good one"))]
    ShortPassword(usize),
    #[error("cannot serve the page on {address}")]
    #[diagnostic(help("choose another port with `--port N`, or address with `--listen ADDRESS`"))]
    Listen { address: SocketAddr, source: io::Error },
    #[error("cannot start a broker on {address}")]
    #[diagnostic(help(
        "if a broker is there already, use it with `--broker HOST:PORT`; or else choose another \
         `--broker-port N` or `--broker-listen ADDRESS`"
    ))]
    BrokerPort { address: SocketAddr, source: io::Error },
    #[error("cannot start Mosquitto")]
    Broker(#[source] io::Error),
    #[error("cannot start the gallery's server")]
    Server(#[source] io::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Key(#[from] tockade_remote::KeyError),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Toolchain(#[from] tockade_image::Error),
}
