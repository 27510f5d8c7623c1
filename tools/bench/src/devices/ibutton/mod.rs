//! An iButton probe, and the DS1990A that is held to it.

#[cfg(test)]
mod tests;
mod verbs;

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use crc::{CRC_8_MAXIM_DOW, Crc};
use serde_json::{Value as Json, json};
use tockade_config::Pin;

pub use self::verbs::{VERBS, touch};
use crate::emulator::OneWire;
use crate::model::{Control, Description, Model, NO_FAULT, OneWireTarget, Wires};
use crate::trace::spaced_hex;

/// How long the chip holds the wire low for each thing that it can say.
const ONE_US: RangeInclusive<f64> = 1.0..=15.0;
const ZERO_US: RangeInclusive<f64> = 60.0..=120.0;
const RESET_US: f64 = 480.0;
/// A slot and the recovery after it.
const SLOT_US: f64 = 61.0;
/// When a key holds the wire low: after a reset ends, and after a slot begins.
const PRESENCE_US: Range<f64> = 35.0..155.0;
const ANSWER_US: Range<f64> = 0.0..30.0;

const FAMILY: u8 = 0x01;
const READ_ROM: [u8; 2] = [0x33, 0x0F];
/// The chance that a bouncing key is off the probe for any one slot.
const BOUNCE_CHANCE: f64 = 0.03;
/// Apps take a key after 30 reads, 10 ms apart.
const DWELL: Duration = Duration::from_millis(600);
const FAULTS: [&str; 3] = [NO_FAULT, "shorted", "bad-crc"];

/// The ROM of a good key whose serial begins with these two bytes.
pub fn key_rom(serial: u16) -> [u8; 8] {
    let [low, high] = serial.to_le_bytes();
    let mut rom = [FAMILY, low, high, 0, 0, 0, 0, 0];
    rom[7] = Crc::<u8>::new(&CRC_8_MAXIM_DOW).checksum(&rom[..7]);
    rom
}

#[derive(Clone, Copy)]
enum Key {
    AwaitingReset,
    Listening { command: u8, bits: u8 },
    Sending { bit: u8 },
}

pub struct Probe {
    pin: Pin,
    rom: Option<[u8; 8]>,
    key: Key,
    bouncing_until: Duration,
    /// The earliest that the chip may next pull the wire low.
    free_at: Duration,
    fault: &'static str,
    noise: fastrand::Rng,
}

impl Probe {
    pub fn new(pin: Pin) -> Self {
        Self {
            pin,
            rom: None,
            key: Key::AwaitingReset,
            bouncing_until: Duration::ZERO,
            free_at: Duration::ZERO,
            fault: NO_FAULT,
            noise: fastrand::Rng::with_seed(1990),
        }
    }

    /// The ROM of the key that is on the probe.
    pub fn rom(&self) -> Option<[u8; 8]> {
        self.rom
    }

    fn touch(&mut self, at: Duration, rom: Option<[u8; 8]>, bounce: Duration, wires: &mut Wires) {
        if std::mem::replace(&mut self.rom, rom) != rom {
            wires.trace(at, json!({ "rom": rom.map(|rom| spaced_hex(&rom)) }));
            (self.key, self.bouncing_until) = (Key::AwaitingReset, at + bounce);
        }
    }

    /// Takes the chip's bit, and gives the key's.
    fn slot(&mut self, at: Duration, rom: [u8; 8], one: bool, wires: &mut Wires) -> bool {
        let (next, answer) = match self.key {
            Key::AwaitingReset | Key::Sending { bit: 64.. } => (Key::AwaitingReset, true),
            Key::Listening { command, bits } => match (command | u8::from(one) << bits, bits + 1) {
                (command, bits @ ..8) => (Key::Listening { command, bits }, true),
                (command, _) if READ_ROM.contains(&command) => (Key::Sending { bit: 0 }, true),
                (command, _) => {
                    wires.complain(at, format!("it has no command {command:02X}"));
                    (Key::AwaitingReset, true)
                }
            },
            Key::Sending { bit } => {
                let rom = u64::from_le_bytes(rom) ^ u64::from(self.fault == "bad-crc") << 63;
                (Key::Sending { bit: bit + 1 }, rom >> bit & 1 != 0)
            }
        };
        self.key = next;
        answer
    }
}

impl OneWireTarget for Probe {
    fn pin(&self) -> Pin {
        self.pin
    }

    fn carry(&mut self, frame: OneWire, wires: &mut Wires) -> Option<u8> {
        let OneWire { at, byte, baud, .. } = frame;
        if self.fault == "shorted" {
            self.key = Key::AwaitingReset;
            return None;
        }
        let bit_us = 1e6 / f64::from(baud);
        let low_us = bit_us * f64::from(1 + byte.trailing_zeros());
        let is_reset = low_us >= RESET_US;
        let is_one_pulse = byte.trailing_zeros() + byte.leading_ones() == u8::BITS;
        if !(is_one_pulse && (is_reset || ONE_US.contains(&low_us) || ZERO_US.contains(&low_us))) {
            wires.complain(at, format!("{byte:02X} at {baud} baud is no reset, and no slot"));
        }
        if at < self.free_at {
            wires.complain(at, "a slot or a reset follows the last too soon");
        }
        let busy_us = if is_reset { low_us + RESET_US } else { SLOT_US.max(low_us + 1.0) };
        self.free_at = at + Duration::from_secs_f64(busy_us / 1e6);

        // A key lives on the wire, so it forgets everything when it loses touch.
        let slipped = at < self.bouncing_until && self.noise.f64() < BOUNCE_CHANCE;
        let Some(rom) = self.rom.filter(|_| !slipped) else {
            self.key = Key::AwaitingReset;
            return Some(byte);
        };
        let held_us = if is_reset {
            self.key = Key::Listening { command: 0, bits: 0 };
            low_us + PRESENCE_US.start..low_us + PRESENCE_US.end
        } else if self.slot(at, rom, ONE_US.contains(&low_us), wires) {
            return Some(byte);
        } else {
            ANSWER_US
        };
        let held = |bit: &u8| held_us.contains(&((f64::from(*bit) + 1.5) * bit_us));
        Some((0..8).filter(held).fold(byte, |byte, bit| byte & !(1 << bit)))
    }
}

impl Description for Probe {
    fn control(&self) -> Option<Control> {
        // The page moves a probe to the serial of a key, or to 0 for no key.
        let serial = self.rom.map_or(0, |[_, low, high, ..]| u16::from_le_bytes([low, high]));
        let operation = |device: &str, serial| {
            touch(device, (serial > 0).then(|| key_rom(serial as u16)), Duration::ZERO)
        };
        let control = Control::new(serial.into(), 0..=u16::MAX.into());
        Some(Control { dwell: DWELL, operation: Some(operation), ..control })
    }

    fn readings(&self) -> Json {
        json!({ "rom": self.rom.map(|rom| spaced_hex(&rom)) })
    }
}

impl Model for Probe {
    fn one_wire(&mut self) -> Option<&mut dyn OneWireTarget> {
        Some(self)
    }

    fn power(&mut self, at: Duration, _on: bool, _wires: &mut Wires) {
        (self.key, self.free_at) = (Key::AwaitingReset, at);
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.into()
    }

    fn fail(&mut self, _at: Duration, fault: usize, _wires: &mut Wires) {
        self.fault = FAULTS[fault];
    }
}
