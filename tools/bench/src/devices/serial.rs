//! A part's end of a serial line: it paces what the part sends, and traces both ways.

use std::time::Duration;

use tockade_config::Pin;

use crate::Change;
use crate::emulator::Input;
use crate::model::{Channel, Wires};

/// A receiver samples the stop bit wrongly at about 5 %. The chip may use up half of that.
const RATE_TOLERANCE: f64 = 0.025;

/// The trace takes what was heard after this much silence, or three bytes' worth if that is more.
const PAUSE: Duration = Duration::from_millis(1);
const LONGEST_TRACED: usize = 256;

/// A start bit, eight data bits and a stop bit.
pub fn byte_time(baud: u32) -> Duration {
    Duration::from_nanos(10_000_000_000u64.div_ceil(baud.into()))
}

pub struct SerialPort {
    /// The chip's pins.
    pub tx: Pin,
    pub rx: Pin,
    pub baud: u32,
    /// When the last byte for the chip will have been sent.
    busy_until: Duration,
    untraced: Vec<u8>,
    pause_at: Duration,
}

impl SerialPort {
    pub fn new(tx: Pin, rx: Pin, baud: u32) -> Self {
        let zero = Duration::ZERO;
        Self { tx, rx, baud, busy_until: zero, untraced: Vec::new(), pause_at: zero }
    }

    pub fn channels(&self) -> Vec<Channel> {
        vec![Channel::uart("tx", self.tx), Channel::uart("rx", self.rx)]
    }

    pub fn byte_time(&self) -> Duration {
        byte_time(self.baud)
    }

    pub fn understands(&self, baud: u32) -> bool {
        (f64::from(baud) / f64::from(self.baud) - 1.0).abs() <= RATE_TOLERANCE
    }

    pub fn wrong_rate(&self, baud: u32) -> String {
        format!("the chip sends at {baud} baud, not {}", self.baud)
    }

    /// What this port makes of a byte at another rate, by sampling each bit at its own.
    pub fn garble(&self, byte: u8, baud: u32) -> u8 {
        let line = u32::from(byte) << 1 | u32::MAX << 9;
        let sample = |bit: u32| {
            let sent_bit = (f64::from(bit) + 1.5) * f64::from(baud) / f64::from(self.baud);
            (line >> (sent_bit as u32).min(9) & 1) as u8
        };
        (0..8).map(|bit| sample(bit) << bit).sum()
    }

    /// Keeps a byte from the chip for the trace.
    pub fn note(&mut self, at: Duration, byte: u8, wires: &mut Wires) {
        self.wait(at, wires);
        self.pause_at = at + PAUSE.max(3 * self.byte_time());
        self.untraced.push(byte);
        if self.untraced.len() == LONGEST_TRACED {
            self.trace(at, wires);
        }
    }

    pub fn wait(&mut self, now: Duration, wires: &mut Wires) {
        if now >= self.pause_at {
            self.trace(self.pause_at, wires);
        }
    }

    /// Ends a line of the trace.
    pub fn trace(&mut self, at: Duration, wires: &mut Wires) {
        if !self.untraced.is_empty() {
            wires.changes.push((at, Change::FromChip { tx: std::mem::take(&mut self.untraced) }));
        }
    }

    /// Queues bytes behind any others. The first does not arrive until `delay` has passed.
    pub fn send(&mut self, at: Duration, delay: Duration, bytes: &[u8], wires: &mut Wires) {
        wires.changes.push((at, Change::ToChip { rx: bytes.to_vec() }));
        let (pin, baud, byte_time) = (self.rx, self.baud, self.byte_time());
        for &byte in bytes {
            self.busy_until = (self.busy_until.max(at) + byte_time).max(at + delay);
            wires.inputs.push_back((self.busy_until, Input::Uart { pin, byte, baud }));
        }
    }

    /// How many bytes are still to be sent.
    pub fn backlog(&self, now: Duration) -> usize {
        self.busy_until.saturating_sub(now).div_duration_f64(self.byte_time()) as usize
    }

    /// Drops all that is still to be sent.
    pub fn cut(&mut self, wires: &mut Wires) {
        wires.inputs.clear();
        self.busy_until = Duration::ZERO;
    }
}
