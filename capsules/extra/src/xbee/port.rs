//! The serial port to the module, and how long it has been quiet: silence is part of the protocol.

use tockade_hil::Serial;
use tockade_kernel::{Instant, Micros};

const BITS_PER_BYTE: u32 = 10;

pub struct Port<S> {
    pub serial: S,
    baud: u32,
    quiet_from: Instant,
}

impl<S: Serial> Port<S> {
    pub fn new(mut serial: S, baud: u32) -> Self {
        serial.set_baud(baud);
        Self { serial, baud, quiet_from: Instant(0) }
    }

    pub fn baud(&self) -> u32 {
        self.baud
    }

    /// Leaves the hardware alone if it can, since a change spoils any byte that is arriving.
    pub fn set_baud(&mut self, baud: u32) {
        if self.baud != baud {
            self.baud = baud;
            self.serial.set_baud(baud);
        }
    }

    /// How long so many bytes take on the wire.
    pub fn time_for(&self, bytes: usize) -> Micros {
        Micros(bytes as u64 * u64::from((BITS_PER_BYTE * 1_000_000).div_ceil(self.baud)))
    }

    /// When the last byte written leaves the wire.
    pub fn quiet_from(&self) -> Instant {
        self.quiet_from
    }

    pub fn write(&mut self, bytes: &[u8], now: Instant) {
        let taken = self.serial.send(bytes);
        self.quiet_from = self.quiet_from.max(now) + self.time_for(taken);
    }
}
