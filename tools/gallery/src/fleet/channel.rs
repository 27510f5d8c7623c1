//! A job's way to one board.

use std::sync::mpsc::{self, Receiver, TrySendError};
use std::time::{Duration, Instant};
use std::{mem, thread};

use rumqttc::QoS;
use tockade_gallery_wire::topic;
use tockade_remote::{Channel, Heard};

use super::{Entry, Fleet};
use crate::intake::{self, Message};
use crate::view::Id;

/// Past this, messages are lost, as the network could have lost them.
const MAX_UNREAD: usize = 256;

/// Hears one board from the moment that it is made, beginning with that board's latest status.
pub struct BoardChannel {
    fleet: Fleet,
    id: Id,
    heard: Receiver<Heard>,
    opened: Instant,
    is_closed: bool,
}

impl Fleet {
    pub fn channel(&self, id: Id) -> BoardChannel {
        let (sender, heard) = mpsc::sync_channel(MAX_UNREAD);
        let mut state = self.state();
        let entry = state.boards.get_mut(&id);
        let board = entry.as_ref().map(|entry| &entry.board).filter(|board| board.is_online());
        let status = board.and_then(|board| board.status().cloned());
        _ = sender.send(status.map_or(Heard::Offline, Heard::Status));
        entry.into_iter().for_each(|entry| entry.channels.push(sender.clone()));
        BoardChannel { fleet: self.clone(), id, heard, opened: Instant::now(), is_closed: false }
    }
}

impl Channel for BoardChannel {
    /// With no broker the command is dropped, so that it cannot be obeyed long after.
    fn publish(&mut self, command: &[u8]) {
        if let Some(client) = &self.fleet.state().client {
            let path = intake::path(self.id, topic::COMMAND);
            _ = client.try_publish(path, QoS::AtMostOnce, false, command);
        }
    }

    fn receive(&mut self, wait: Duration) -> Option<Heard> {
        match self.heard.recv_timeout(wait) {
            Ok(heard) => Some(heard),
            Err(mpsc::RecvTimeoutError::Timeout) => None,
            // The board has been forgotten, so nothing more will come.
            Err(_) if !mem::replace(&mut self.is_closed, true) => Some(Heard::Offline),
            Err(_) => {
                thread::sleep(wait);
                None
            }
        }
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }
}

impl Entry {
    pub(super) fn tell(&mut self, heard: &Heard) {
        let is_closed = |sent| matches!(sent, Err(TrySendError::Disconnected(_)));
        self.channels.retain(|channel| !is_closed(channel.try_send(heard.clone())));
    }
}

pub(super) fn heard(message: &Message) -> Option<Heard> {
    match message {
        Message::Status(status) => Some(Heard::Status(status.known.clone())),
        Message::Outcome(outcome) => Some(Heard::Outcome(outcome.clone())),
        Message::Loader(bytes) => Some(Heard::Loader(bytes.clone())),
        _ => None,
    }
}
