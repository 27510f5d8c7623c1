//! The side of the module that faces the air.

use std::time::Duration;

use super::{BUFFER_BYTES, Fault, Mode, REACTION, Wires, Xbee, frame};
use crate::air::{Address, BROADCAST, Delivery, Packet};
use crate::{Change, Link};

const SIGNAL_MINUS_DBM: u8 = 40;

const RECEIVED_LONG: u8 = 0x80;
const RECEIVED_SHORT: u8 = 0x81;
const SEND_STATUS: u8 = 0x89;

impl Xbee {
    pub fn is_in_range(&self) -> bool {
        self.fault != Fault::OutOfRange
    }

    pub fn hears_acks(&self) -> bool {
        self.fault != Fault::LostAcks
    }

    pub fn listens_for(&self, packet: &Packet) -> bool {
        let pans = [packet.pan, self.live.pan()];
        matches!(self.mode, Mode::Data | Mode::Guarded { .. })
            && packet.channel == self.live.channel()
            && (pans[0] == pans[1] || pans.contains(&BROADCAST))
            && (packet.to.is_broadcast()
                || [self.live.address(), self.live.serial_number()].contains(&packet.to))
    }

    /// The bytes that would hand a packet to the chip, unless there is no room for them.
    pub fn present(&self, at: Duration, packet: &Packet) -> Option<Vec<u8>> {
        let head = match packet.from {
            Address::Short(from) => [&[RECEIVED_SHORT][..], &from.to_be_bytes()].concat(),
            Address::Long(from) => [&[RECEIVED_LONG][..], &from.to_be_bytes()].concat(),
        };
        let options =
            u8::from(packet.to.is_broadcast()) << 1 | u8::from(packet.pan == BROADCAST) << 2;
        let body = [&head[..], &[SIGNAL_MINUS_DBM, options], &packet.payload].concat();
        let bytes = match self.live.is_transparent() {
            true => packet.payload.clone(),
            false => frame::encode(&body, self.live.is_escaped()),
        };
        (self.port.backlog(at) + packet.payload.len() <= BUFFER_BYTES).then_some(bytes)
    }

    pub fn hand_over(&mut self, at: Duration, bytes: &[u8], wires: &mut Wires) {
        self.port.send(at, REACTION, bytes, wires);
    }

    /// A transmission has ended.
    pub fn conclude(
        &mut self,
        at: Duration,
        packet: &Packet,
        delivery: Delivery,
        wires: &mut Wires,
    ) {
        self.now = at;
        if packet.id != 0 {
            self.say_frame(&[SEND_STATUS, packet.id, delivery as u8], wires);
        }
        self.count(at, wires, |link| {
            link.sent += 1;
            link.failed += u64::from(delivery != Delivery::Done);
        });
    }

    pub fn count(&mut self, at: Duration, wires: &mut Wires, change: impl FnOnce(&mut Link)) {
        change(&mut self.link);
        wires.changes.push((at, Change::Link(self.link)));
    }
}
