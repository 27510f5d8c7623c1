//! An XBee on the host's own serial port, as on a USB adapter.

use std::time::Duration;

use tockade_config::{Pin, Port};

use super::Xbee;
use crate::Change;
use crate::air::WiredRadio;
use crate::devices::serial::byte_time;
use crate::emulator::Signal;
use crate::model::{Model, Wires};

/// There is no chip, so any pin will do.
const PIN: Pin = Port::A.pin(0);

pub struct Station {
    pub(crate) xbee: Xbee,
    pub(crate) wires: Wires,
    now: Duration,
    busy_until: Duration,
}

impl Station {
    pub(crate) fn new(now: Duration, name: &str) -> Self {
        let (mut xbee, mut wires) = (Xbee::new(PIN, PIN, name), Wires::default());
        xbee.power(now, true, &mut wires);
        Self { xbee, wires, now, busy_until: now }
    }

    /// Sends bytes to the module at its own rate, behind any others.
    pub fn write(&mut self, bytes: &[u8]) {
        self.write_at(self.xbee.baud(), bytes);
    }

    pub fn write_at(&mut self, baud: u32, bytes: &[u8]) {
        for &byte in bytes {
            self.busy_until = self.busy_until.max(self.now) + byte_time(baud);
            let signal = Signal::Uart { pin: PIN, byte, baud };
            self.xbee.sense(self.busy_until, &signal, &mut self.wires);
        }
    }

    /// What the module has said since the last call. No reply or packet is given in part.
    pub fn read(&mut self) -> Vec<u8> {
        self.wires.inputs.clear();
        let said = self.wires.changes.drain(..).filter_map(|(_, change)| match change {
            Change::ToChip { rx } => Some(rx),
            _ => None,
        });
        said.flatten().collect()
    }

    /// For the ether to take it up to `now`.
    pub(crate) fn radio(&mut self, now: Duration) -> WiredRadio<'_> {
        self.now = now;
        (&mut self.xbee, &mut self.wires)
    }
}
