//! What another thread can ask of a running panel.

use std::sync::mpsc;
use std::time::Duration;

use tockade_loader::{App, Change};
use tokio::sync::oneshot;

use crate::protocol::Request;

/// A change to the apps of the node at this place in the exhibit.
pub struct Order {
    pub node: usize,
    pub change: Change,
    pub origin: Origin,
}

pub enum Origin {
    /// A tab, which may be waiting to hear why the change failed.
    Page(Option<oneshot::Sender<Result<(), String>>>),
    /// `--watch`. The game is started too, where a launcher would only offer it.
    Save { build_time: Duration },
}

impl Order {
    pub fn is_swap(&self) -> bool {
        matches!(self.origin, Origin::Save { .. })
    }
}

/// Requests wait until the panel runs, and come to nothing once it has stopped.
#[derive(Clone)]
pub struct Remote(pub mpsc::Sender<Request>);

impl Remote {
    pub fn install(&self, node: usize, app: App) -> oneshot::Receiver<Result<(), String>> {
        let (sender, receiver) = oneshot::channel();
        let (change, origin) = (Change::Install(app), Origin::Page(Some(sender)));
        self.send(Request::Order(Order { node, change, origin }));
        receiver
    }

    /// Where in flash a node has an app now. Blocks until the panel answers.
    pub fn locate(&self, node: usize, app: &str) -> Option<u32> {
        let (reply, receiver) = oneshot::channel();
        self.send(Request::Locate { node, app: app.into(), reply });
        receiver.blocking_recv().ok()?
    }

    pub fn send(&self, request: Request) {
        _ = self.0.send(request);
    }
}
