//! A model's outputs: signals for the chip, lines for the trace, and complaints.

use std::collections::VecDeque;
use std::time::Duration;

use crate::emulator::Input;
use crate::trace::Change;

#[derive(Default)]
pub(crate) struct Wires {
    /// Signals for the chip, in order of time. A model may take back any that are still here.
    pub inputs: VecDeque<(Duration, Input)>,
    pub changes: Vec<(Duration, Change)>,
    pub complaints: Vec<(Duration, String)>,
    /// Text for the node's console window.
    pub printed: Vec<u8>,
    /// Bytes for a program at the console's port: the same text, and the loader's replies.
    pub received: Vec<u8>,
}

impl Wires {
    pub fn complain(&mut self, at: Duration, message: impl Into<String>) {
        self.complaints.push((at, message.into()));
    }

    /// Adds a line to the trace, with the keys of the JSON object `readings`.
    pub fn trace(&mut self, at: Duration, readings: serde_json::Value) {
        self.changes.push((at, Change::Readings(readings)));
    }
}
