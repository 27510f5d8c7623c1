//! The front panel: a bench run in real time, and shown on a page served on loopback.
//!
//! The bench has the caller's thread and never waits for a tab. It takes their requests from a
//! queue, and overwrites one feed that the server's thread passes on to each at its own pace.

mod canvas;
mod complaints;
mod control;
mod exchange;
mod feed;
mod files;
mod film;
mod gdb;
mod jobs;
mod layout;
mod live;
mod pace;
mod patch;
mod players;
mod port;
pub mod preview;
mod protocol;
mod pty;
mod publisher;
mod readings;
mod recording;
mod remote;
mod scene;
mod server;
mod sounds;
mod tab;
mod typist;
mod watch;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::{io, thread};

use tockade_bench::Bench;
use tockade_config::Exhibit;
use tockade_image::Builder;

pub use crate::gdb::Gdb;
pub use crate::recording::{Recording, RecordingFile};
pub use crate::watch::Saves;

use crate::layout::Layout;
use crate::live::Live;
use crate::port::Port;
use crate::protocol::Request;
use crate::remote::Remote;
use crate::server::Server;
use crate::sounds::Sounds;
use crate::watch::{Build, Swapper};

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("cannot listen on port {port}")]
    #[diagnostic(help("choose another with `--port N`, or any free one with `--port 0`"))]
    Listen { port: u16, source: io::Error },
    #[error("cannot listen for GDB on port {port}")]
    #[diagnostic(help("choose another with `--gdb-port N`, or any free one with `--gdb-port 0`"))]
    ListenForGdb { port: u16, source: io::Error },
    #[error("cannot start the front panel's server")]
    Server(#[source] io::Error),
    #[error("cannot open a pseudo-terminal for a console")]
    Pty(#[source] io::Error),
    #[error("cannot watch {}", folder.display())]
    Watch { folder: PathBuf, source: notify::Error },
    #[error(transparent)]
    #[diagnostic(transparent)]
    Bench(#[from] tockade_bench::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Card(#[from] tockade_sound::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Elf(#[from] tockade_image::Error),
}

/// Looks after the nodes' flash.
pub trait Keeper {
    /// Is called for each node several times a second, before what it prints is shown, and last of all.
    fn tend(&mut self, bench: &mut Bench, node: usize) -> Result<(), tockade_bench::Error>;

    /// The loader has finished, so the node's apps are whole. Reads them, and finds their source
    /// lines afresh, since an edit can move the lines and leave the code as it was.
    fn settle(&mut self, bench: &mut Bench, node: usize) -> Result<(), tockade_bench::Error>;

    /// The bytes of a node's `APP_FLASH`, as they were when last seen whole.
    fn app_flash(&self, node: usize) -> &[u8];
}

/// A port on loopback for the page, and a pty for each node's console. Whoever comes before
/// [`run`](Self::run) waits.
pub struct Panel {
    listener: TcpListener,
    address: SocketAddr,
    ports: Vec<Port>,
    remote: Remote,
    requests: mpsc::Receiver<Request>,
}

impl Panel {
    /// Port 0 stands for any free one.
    pub fn bind(port: u16, exhibit: &Exhibit) -> Result<Self, Error> {
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = bound.map_err(|source| Error::Listen { port, source })?;
        let ports = exhibit.nodes.iter().map(|_| Port::open()).collect::<io::Result<_>>();
        let (sender, requests) = mpsc::channel();
        let (ports, remote) = (ports.map_err(Error::Pty)?, Remote(sender));
        Ok(Self { listener, address, ports, remote, requests })
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// In the order of the exhibit's nodes.
    pub fn consoles(&self) -> impl Iterator<Item = &Path> {
        self.ports.iter().map(Port::path)
    }

    /// Builds a game at each save and swaps it into the nodes at these places. `errors` are those of
    /// its first build, if that failed.
    pub fn watch(&self, saves: Saves, builder: Builder, nodes: Vec<usize>, errors: Option<String>) {
        let swapper = Swapper { saves, builder, remote: self.remote.clone(), nodes };
        swapper.report(errors.map_or(Build::Done, Build::Failed));
        thread::spawn(|| swapper.run());
    }

    /// Runs the bench in real time and serves its page, until `stop` is set or the bench fails.
    pub fn run(
        self,
        exhibit: &Exhibit,
        bench: Bench,
        recording: Recording,
        keeper: &mut dyn Keeper,
        gdb: Option<Gdb>,
        stop: &AtomicBool,
    ) -> Result<(), Error> {
        let sounds = Sounds::of(exhibit)?;
        let layout = Arc::new(Layout::of(exhibit, bench.nodes(), &sounds));
        let server = Server::start(self.listener, layout.clone(), sounds, self.remote);
        let server = server.map_err(Error::Server)?;
        let live = Live::new(bench, recording, self.ports, keeper, gdb, &layout, &server.feed);
        let outcome = live.run(self.requests, stop);
        server.close(match outcome {
            Ok(()) => "The exhibit was stopped.",
            Err(_) => "The run failed, and the terminal says why.",
        });
        Ok(outcome?)
    }
}
