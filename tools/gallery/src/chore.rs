//! Work that a thread of its own does again and again.

use std::sync::mpsc::{self, RecvTimeoutError, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Dropping it waits for the round in progress, and then drops the work.
pub struct Chore(Option<(Sender<()>, JoinHandle<()>)>);

impl Chore {
    /// Long work can ask its argument whether the chore is still wanted.
    pub fn every(
        pause: Duration,
        mut work: impl FnMut(&dyn Fn() -> bool) + Send + 'static,
    ) -> Self {
        let (wanted, dropped) = mpsc::channel();
        let thread = thread::spawn(move || {
            while dropped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                work(&|| dropped.try_recv() == Err(TryRecvError::Empty));
            }
        });
        Self(Some((wanted, thread)))
    }
}

impl Drop for Chore {
    fn drop(&mut self) {
        if let Some((wanted, thread)) = self.0.take() {
            drop(wanted);
            _ = thread.join();
        }
    }
}
