//! Someone who can publish on the broker, and has commands that the gallery once signed.

use std::time::{Duration, Instant};

use hex::FromHex;
use tockade_gallery_wire::command::{self, Action, Command, Verdict};
use tockade_remote::{Channel, Heard};

use super::hall::Hall;

const RESEND: Duration = Duration::from_secs(2);

impl Hall<'_> {
    /// With the ticket that the board last published.
    pub fn command_for<'a>(&self, board: &str, action: Action<'a>) -> Command<'a> {
        let id = self.id(board);
        let ticket = FromHex::from_hex(self.fleet().status(id).unwrap().ticket).unwrap();
        Command { board: id.0, ticket, action }
    }

    /// Publishes these bytes on a board's topic until it answers.
    pub fn verdict_on(&mut self, board: &str, bytes: &[u8]) -> Verdict {
        let (mut channel, mut due) = (self.fleet().channel(self.id(board)), Instant::now());
        let id = hex::encode(command::id(bytes));
        self.until("outcome", |_| {
            if Instant::now() >= due {
                channel.publish(bytes);
                due = Instant::now() + RESEND;
            }
            match channel.receive(Duration::ZERO)? {
                Heard::Outcome(outcome) if outcome.command == id => Some(outcome.verdict),
                _ => None,
            }
        })
    }
}
