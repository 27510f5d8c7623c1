//! The microcontroller, as a part that complains, resets and can be made to fail.

use std::time::Duration;

use crate::Change;
use crate::emulator::{Hit, Input, ResetCause, Signal};
use crate::model::{NO_FAULT, Wires};

/// Each happens once.
const FAULTS: [(&str, Option<Input>); 5] = [
    (NO_FAULT, None),
    ("hung", Some(Input::Hang)),
    ("panic", Some(Input::Panic)),
    ("reset", Some(Input::Reset(ResetCause::Pin))),
    ("browned-out", Some(Input::Reset(ResetCause::BrownOut))),
];

#[derive(Default)]
pub struct Chip {
    pub wires: Wires,
    pub resets: u32,
    pub watchdog_resets: u32,
    pub hits: Vec<Hit>,
}

impl Chip {
    /// What scenarios, the trace and complaints call it.
    pub const NAME: &str = "chip";

    pub fn faults() -> Vec<&'static str> {
        FAULTS.map(|(name, _)| name).into()
    }

    pub fn fail(&mut self, at: Duration, fault: usize) {
        let (fault, input) = FAULTS[fault];
        self.wires.changes.push((at, Change::Fault { fault }));
        self.wires.inputs.extend(input.map(|input| (at, input)));
    }

    pub fn sense(&mut self, at: Duration, signal: &Signal) {
        match *signal {
            Signal::Complaint(ref message) => self.wires.complain(at, message),
            Signal::Reached(hit) => self.hits.push(hit),
            Signal::Reset(cause) => {
                self.resets += 1;
                self.watchdog_resets += u32::from(cause == ResetCause::Watchdog);
                self.wires.changes.push((at, Change::Reset { resets: self.resets, cause }));
            }
            _ => {}
        }
    }
}
