//! An HT16K33 behind four seven-segment digits and a colon.

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value as Json, json};
use tockade_config::document::{Table, Value};

use crate::model::{
    Description, DeviceVerb, I2cPlace, I2cTarget, Model, NO_FAULT, Scope, VerbReader, Wires,
};

/// Where in RAM the digits are, from the left, and the colon.
const DIGITS: [usize; 4] = [0, 2, 6, 8];
const COLON: usize = 4;
const COLON_BIT: u8 = 0x02;

const BLINK_PERIODS_MS: [u16; 4] = [0, 500, 1000, 2000];
const START_UP: Duration = Duration::from_millis(1);

const FAULTS: [(&str, Fault); 4] = [
    (NO_FAULT, Fault::None),
    ("unplugged", Fault::Unplugged),
    ("browned-out", Fault::BrownedOut),
    ("holds-sda", Fault::HoldsSda),
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fault {
    #[default]
    None,
    Unplugged,
    BrownedOut,
    HoldsSda,
}

/// What the next byte written will be.
#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Command,
    Ram,
    OneTooMany,
}

/// All that a loss of power forgets.
#[derive(Default)]
struct Chip {
    answers_from: Duration,
    ram: [u8; 16],
    written: [bool; 16],
    pointer: usize,
    phase: Phase,
    running: bool,
    showing: bool,
    blink: usize,
    brightness: u8,
}

/// The segments that are lit, which in standby is none. It prints as it reads, such as "12:34".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
struct Digits {
    /// From the left. Bits 0 to 6 are segments a to g, and bit 7 is the point.
    segments: [u8; 4],
    colon: bool,
    /// From 0, which is still lit, to 15.
    brightness: u8,
    /// 0 for steady.
    blink_period_ms: u16,
}

impl fmt::Display for Digits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHAPES: &[u8] =
            b"\x3F\x06\x5B\x4F\x66\x6D\x7D\x07\x7F\x6F\x77\x7C\x39\x5E\x79\x71\x40\0";
        const READ_AS: &str = "0123456789AbCdEF- ";
        for (place, segments) in self.segments.into_iter().enumerate() {
            let shape = SHAPES.iter().zip(READ_AS.chars()).find(|(it, _)| **it == segments & 0x7F);
            let colon = if place == 2 && self.colon { ":" } else { "" };
            let point = if segments & 0x80 != 0 { "." } else { "" };
            write!(f, "{colon}{}{point}", shape.map_or('?', |(_, read)| read))?;
        }
        Ok(())
    }
}

pub struct Ht16k33 {
    place: I2cPlace,
    fault: Fault,
    /// It restarted unasked, and has not been woken since.
    surprised: bool,
    noise: fastrand::Rng,
    chip: Chip,
    shown: Digits,
}

impl Ht16k33 {
    pub fn new(place: I2cPlace) -> Self {
        let noise = fastrand::Rng::with_seed(place.address.into());
        let (fault, chip, shown) = Default::default();
        Self { place, fault, surprised: false, noise, chip, shown }
    }

    fn restart(&mut self, at: Duration, wires: &mut Wires) {
        self.chip = Chip { answers_from: at + START_UP, brightness: 15, ..Chip::default() };
        self.noise.fill(&mut self.chip.ram);
        self.show(at, wires);
    }

    fn answers(&self, at: Duration) -> bool {
        self.fault != Fault::Unplugged && at >= self.chip.answers_from
    }

    fn take(&mut self, byte: u8) -> Result<(), String> {
        let chip = &mut self.chip;
        match (std::mem::replace(&mut chip.phase, Phase::OneTooMany), byte) {
            (Phase::Command, 0x00..=0x0F) => (chip.pointer, chip.phase) = (byte.into(), Phase::Ram),
            (Phase::Command, 0x20..=0x2F) => chip.running = byte & 1 != 0,
            (Phase::Command, 0x80..=0x8F) => {
                (chip.showing, chip.blink) = (byte & 1 != 0, usize::from(byte >> 1 & 3));
                let is_cleared = DIGITS.iter().chain([&COLON]).all(|&place| chip.written[place]);
                if chip.showing && chip.running && !is_cleared {
                    return Err("the display was switched on while its RAM held junk".into());
                }
            }
            // The keyboard's interrupt pin, which is not wired.
            (Phase::Command, 0xA0..=0xAF) => {}
            (Phase::Command, 0xE0..=0xEF) => chip.brightness = byte & 0x0F,
            (Phase::Command, _) => return Err(format!("it knows no command {byte:02X}")),
            (Phase::Ram, _) => {
                chip.phase = Phase::Ram;
                if !chip.running {
                    return Err("its RAM was written in standby".into());
                }
                (chip.ram[chip.pointer], chip.written[chip.pointer]) = (byte, true);
                chip.pointer = (chip.pointer + 1) % chip.ram.len();
            }
            (Phase::OneTooMany, _) => return Err("each command needs a transfer of its own".into()),
        }
        Ok(())
    }

    fn show(&mut self, at: Duration, wires: &mut Wires) {
        let chip = &self.chip;
        let lit = Digits {
            segments: DIGITS.map(|place| chip.ram[place]),
            colon: chip.ram[COLON] & COLON_BIT != 0,
            brightness: chip.brightness,
            blink_period_ms: BLINK_PERIODS_MS[chip.blink],
        };
        let digits = if chip.running && chip.showing { lit } else { Digits::default() };
        let old = std::mem::replace(&mut self.shown, digits);
        if (old.segments, old.colon) != (digits.segments, digits.colon) {
            wires.trace(at, json!({ "digits": digits.to_string() }));
        }
    }
}

impl I2cTarget for Ht16k33 {
    fn place(&self) -> I2cPlace {
        self.place
    }

    fn start(&mut self, at: Duration, _reading: bool, _wires: &mut Wires) -> bool {
        self.chip.phase = Phase::Command;
        self.answers(at)
    }

    fn write(&mut self, at: Duration, byte: u8, wires: &mut Wires) -> bool {
        if !self.answers(at) {
            return false;
        }
        if let Err(message) = self.take(byte)
            && !self.surprised
        {
            wires.complaints.push((at, message));
        }
        self.surprised &= !self.chip.running;
        true
    }

    fn read(&mut self, _at: Duration, _wires: &mut Wires) -> u8 {
        let Chip { ram, pointer, .. } = &mut self.chip;
        ram[std::mem::replace(pointer, (*pointer + 1) % ram.len())]
    }

    fn stop(&mut self, at: Duration, wires: &mut Wires) {
        self.show(at, wires);
    }
}

impl Description for Ht16k33 {
    fn readings(&self) -> Json {
        json!(self.shown)
    }

    fn report(&self) -> Json {
        json!({ "digits": self.shown.to_string() })
    }
}

impl Model for Ht16k33 {
    fn i2c(&mut self) -> Option<&mut dyn I2cTarget> {
        Some(self)
    }

    fn power(&mut self, at: Duration, _on: bool, wires: &mut Wires) {
        self.surprised = false;
        self.restart(at, wires);
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.map(|(name, _)| name).into()
    }

    fn fail(&mut self, at: Duration, fault: usize, wires: &mut Wires) {
        let was_holding = std::mem::replace(&mut self.fault, FAULTS[fault].1) == Fault::HoldsSda;
        if was_holding || self.fault == Fault::HoldsSda {
            self.place.hold_sda(at, self.fault == Fault::HoldsSda, wires);
        }
        if !matches!(self.fault, Fault::None | Fault::HoldsSda) {
            self.surprised = true;
            self.restart(at, wires);
        }
    }
}

pub const VERBS: &[VerbReader] = &[("expect_digits", expect_digits)];

fn expect_digits(value: &Value, _: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    const LONGEST: &str = "8.8.:8.8.";
    let (digits, text) = (scope.only::<Ht16k33>(value, "digits")?, value.text()?.trim().to_owned());
    if text.len() > LONGEST.len() {
        return value.must_be(format!("at most as long as \"{LONGEST}\""));
    }
    digits.expect(move |digits| {
        let found = digits.shown.to_string();
        (!found.trim().eq_ignore_ascii_case(&text))
            .then(|| format!("expected the digits to read {text:?}, not {found:?}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::devices::testing::{I2C_PLACE, I2cRig};

    const SCORE: [u8; 10] = [0, 0x06, 0, 0x5B, 0, 0x02, 0, 0x4F, 0, 0x66];

    fn after(writes: &[&[u8]]) -> I2cRig<Ht16k33> {
        let mut rig = I2cRig::new(Ht16k33::new(I2C_PLACE));
        writes.iter().for_each(|bytes| assert!(rig.write(bytes)));
        rig
    }

    #[test]
    fn shows_its_ram_once_woken_and_switched_on() {
        let mut rig = after(&[&[0x21], &SCORE, &[0xE3]]);
        assert_eq!(rig.part.shown, Digits::default());
        rig.write(&[0x85]);
        let Digits { brightness, blink_period_ms, .. } = rig.part.shown;
        assert_eq!((brightness, blink_period_ms), (3, 1000));
        assert_eq!(
            rig.wires.changes,
            [(rig.now, crate::Change::Readings(json!({ "digits": "12:34" })))]
        );
        assert_eq!(rig.read(2, 3), Some(vec![0x5B, 0, 0x02]));
        assert_eq!(rig.complaints(), [""; 0]);
    }

    #[test]
    fn ram_is_junk_until_it_is_written_while_awake() {
        let mut rig = after(&[&SCORE[..2], &[0x21], &[0x81]]);
        assert!(rig.part.shown.to_string().contains('?'));
        assert_eq!(
            rig.complaints(),
            [
                "its RAM was written in standby",
                "the display was switched on while its RAM held junk"
            ]
        );
    }

    #[test]
    fn commands_cannot_share_a_transfer() {
        let mut rig = after(&[&[0x21, 0x81], &[0x55]]);
        assert_eq!(
            rig.complaints(),
            ["each command needs a transfer of its own", "it knows no command 55"]
        );
    }

    #[test]
    fn after_a_brown_out_it_answers_but_is_dark_until_it_is_set_up_again() {
        let mut rig = after(&[&[0x21], &SCORE, &[0x81]]);
        rig.fail("browned-out");
        assert!(rig.after(1).write(&SCORE));
        assert_eq!(rig.part.shown, Digits::default());
        for bytes in [&[0x21][..], &SCORE, &[0x81]] {
            rig.write(bytes);
        }
        assert_eq!(rig.part.shown.to_string(), "12:34");
        assert_eq!(rig.complaints(), [""; 0]);

        rig.fail("unplugged");
        assert!(!rig.after(5).write(&[0x21]));
        assert_eq!(rig.part.shown, Digits::default());
    }

    #[test]
    fn any_segments_can_be_read_out() {
        let digits = Digits { segments: [0, 0x40, 0xF7, 0x01], ..Digits::default() };
        assert_eq!(digits.to_string(), " -A.?");
    }
}
