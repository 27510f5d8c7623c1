//! The gallery's side of a command.

use ed25519_dalek::{Signer, SigningKey};
use tockade_abi::Driver;
use tockade_abi::driver::ethernet::UPCALL_NEWS;
use tockade_abi::driver::gallery::{self, Outcome, Settings};
use tockade_gallery_wire::command::{self, Action, Command, Verdict};

use crate::rig::{BOARD_ID, Board, Cabinet, settings};

pub fn key() -> SigningKey {
    SigningKey::from_bytes(&[1; 32])
}

/// One that obeys [`key`].
pub fn cabinet() -> Cabinet {
    Cabinet::new(Settings { key: key().verifying_key().to_bytes(), ..settings() })
}

pub fn sign(command: Command, key: &SigningKey) -> Vec<u8> {
    let mut bytes = Vec::new();
    command.encode(&mut bytes);
    bytes.extend(key.sign(&bytes).to_bytes());
    bytes
}

impl Board {
    pub fn addressed<'a>(&self, action: Action<'a>) -> Command<'a> {
        Command { board: BOARD_ID, ticket: self.status().ticket, action }
    }

    pub fn signed(&self, action: Action) -> Vec<u8> {
        sign(self.addressed(action), &key())
    }

    /// It passes every check but the last.
    pub fn forged(&self, action: Action) -> Vec<u8> {
        sign(self.addressed(action), &SigningKey::from_bytes(&[2; 32]))
    }

    pub fn submit(&self, bytes: &[u8]) {
        self.awake("network").write(self.buffer.start, bytes);
        self.call(gallery::SUBMIT, bytes.len() as u32).unwrap();
    }

    pub fn outcome(&self, which: u32) -> Outcome {
        self.call(gallery::OUTCOME, which).unwrap();
        self.answer()
    }

    pub fn await_verdict(&self) -> Verdict {
        self.network.wait_for(Driver::Ethernet, UPCALL_NEWS);
        Verdict::ALL[self.outcome(gallery::LATEST).verdict as usize]
    }

    pub fn judge(&self, bytes: &[u8]) -> Verdict {
        self.submit(bytes);
        let verdict = self.await_verdict();
        assert_eq!(self.answer::<Outcome>().command, command::id(bytes));
        verdict
    }

    pub fn order(&self, action: Action) -> Verdict {
        self.judge(&self.signed(action))
    }
}
