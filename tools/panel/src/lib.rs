//! The front panel: a bench run in real time, and shown on a page served on loopback.
//!
//! The bench has the caller's thread and never waits for a tab. It takes their requests from a
//! queue, and overwrites one feed that the server's thread passes on to each at its own pace.

mod control;
mod feed;
mod guard;
mod layout;
mod live;
mod pace;
mod players;
mod protocol;
mod readings;
mod scene;
mod server;
mod sounds;
mod tab;
mod typist;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tockade_bench::{Bench, Recorder};
use tockade_config::Exhibit;

use crate::layout::Layout;
use crate::live::Live;
use crate::server::Server;
use crate::sounds::Sounds;

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    #[error("cannot listen on port {port}")]
    #[diagnostic(help("choose another with `--port N`, or any free one with `--port 0`"))]
    Listen { port: u16, source: io::Error },
    #[error("cannot start the front panel's server")]
    Server(#[source] io::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Bench(#[from] tockade_bench::Error),
    #[error(transparent)]
    #[diagnostic(transparent)]
    Card(#[from] tockade_sound::Error),
}

/// A port on loopback, held for the page. Browsers that come before [`run`](Self::run) wait.
pub struct Panel {
    listener: TcpListener,
    address: SocketAddr,
}

impl Panel {
    /// Port 0 stands for any free one.
    pub fn bind(port: u16) -> Result<Self, Error> {
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .and_then(|listener| Ok(Self { address: listener.local_addr()?, listener }));
        bound.map_err(|source| Error::Listen { port, source })
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Runs the bench in real time and serves its page, until `stop` is set or the bench fails.
    pub fn run(
        self,
        exhibit: &Exhibit,
        bench: Bench,
        recorder: Option<Recorder>,
        stop: &AtomicBool,
    ) -> Result<(), Error> {
        let sounds = Sounds::of(exhibit)?;
        let layout = Arc::new(Layout::of(exhibit, bench.nodes(), &sounds));
        let server = Server::start(self.listener, layout.clone(), sounds).map_err(Error::Server)?;
        let outcome = Live::new(bench, recorder, &layout, &server).run(stop);
        server.close(match outcome {
            Ok(()) => "The exhibit was stopped.",
            Err(_) => "The run failed, and the terminal says why.",
        });
        Ok(outcome?)
    }
}
