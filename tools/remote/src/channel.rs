//! The way to one board, through a broker or in a test.

use std::time::Duration;

use tockade_gallery_wire::message::{Outcome, Status};

/// Messages may be lost, doubled, late or forged.
pub trait Channel {
    /// Publishes to the board's `command` topic.
    fn publish(&mut self, command: &[u8]);

    /// The next message, if one comes within `wait`. A new channel begins with the board's latest
    /// status, or with [`Heard::Offline`].
    fn receive(&mut self, wait: Duration) -> Option<Heard>;

    /// The time from any fixed start.
    fn now(&self) -> Duration;
}

impl<C: Channel + ?Sized> Channel for &mut C {
    fn publish(&mut self, command: &[u8]) {
        C::publish(self, command);
    }

    fn receive(&mut self, wait: Duration) -> Option<Heard> {
        C::receive(self, wait)
    }

    fn now(&self) -> Duration {
        C::now(self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Heard {
    Status(Status<String>),
    Outcome(Outcome<String>),
    /// A message on the `loader` topic.
    Loader(Vec<u8>),
    /// The board has left the broker, or the broker cannot be reached.
    Offline,
}
