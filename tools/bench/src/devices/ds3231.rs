//! A DS3231 clock with a battery. It is new at the start of a run, so it has not been set.

use std::time::Duration;

use jiff::civil::DateTime;
use serde_json::{Value as Json, json};

use crate::model::{Description, I2cPlace, I2cTarget, Model, NO_FAULT, Wires};

pub const ADDRESS: u8 = 0x68;

const SECONDS: usize = 0x00;
const MINUTES: usize = 0x01;
const HOURS: usize = 0x02;
const WEEKDAY: usize = 0x03;
const DATE: usize = 0x04;
const MONTH: usize = 0x05;
const YEAR: usize = 0x06;
const CONTROL: usize = 0x0E;
const STATUS: usize = 0x0F;
const REGISTERS: usize = 0x13;

/// In CONTROL: EOSC, which stops the oscillator while the battery supplies the chip.
const STOP_ON_BATTERY: u8 = 1 << 7;
/// In STATUS: OSF.
const HAS_STOPPED: u8 = 1 << 7;
const OUTPUT_32_KHZ: u8 = 1 << 3;
const RECOVERY: Duration = Duration::from_millis(250);

const FAULTS: [(&str, Fault); 3] = [
    (NO_FAULT, Fault::None),
    ("unplugged", Fault::Unplugged),
    ("flat-battery", Fault::FlatBattery),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    None,
    Unplugged,
    FlatBattery,
}

pub struct Ds3231 {
    place: I2cPlace,
    fault: Fault,
    answers_from: Duration,
    registers: [u8; REGISTERS],
    /// When the second in the registers began.
    ticked_at: Duration,
    pointer: usize,
    /// The next byte written names a register.
    awaits_pointer: bool,
    /// A transfer is under way, during which the registers hold still.
    is_addressed: bool,
}

impl Ds3231 {
    pub fn new(place: I2cPlace) -> Self {
        Self {
            place,
            fault: Fault::None,
            answers_from: Duration::ZERO,
            registers: first_registers(),
            ticked_at: Duration::ZERO,
            pointer: 0,
            awaits_pointer: false,
            is_addressed: false,
        }
    }

    /// `None` if the registers hold no time on the 24-hour clock, in this century.
    fn time(&self) -> Option<DateTime> {
        let digits = [YEAR, MONTH, DATE, HOURS, MINUTES, SECONDS].map(|it| self.registers[it]);
        DateTime::strptime("%Y%m%d%H%M%S", format!("20{}", hex::encode(digits))).ok()
    }

    fn count_to(&mut self, now: Duration) {
        let elapsed = Duration::from_secs(now.saturating_sub(self.ticked_at).as_secs());
        let Some(before) = self.time().filter(|_| !elapsed.is_zero()) else { return };
        let after = before + elapsed;
        let digits =
            hex::decode(after.strftime("%S%M%H00%d%m%y").to_string()).expect("it is digits");
        let days = (after.date() - before.date()).get_days();
        let weekday = (i32::from(self.registers[WEEKDAY]) + days - 1).rem_euclid(7) + 1;
        self.registers[..=YEAR].copy_from_slice(&digits);
        (self.registers[WEEKDAY], self.ticked_at) = (weekday as u8, self.ticked_at + elapsed);
    }

    fn next_register(&mut self) -> usize {
        let register = self.pointer % REGISTERS;
        self.pointer = register + 1;
        register
    }
}

/// As when the chip first has power: the start of 2000, with the stop flag set.
fn first_registers() -> [u8; REGISTERS] {
    let mut registers = [0; REGISTERS];
    registers[WEEKDAY..=MONTH].fill(1);
    (registers[CONTROL], registers[STATUS]) = (0x1C, HAS_STOPPED | OUTPUT_32_KHZ);
    registers
}

impl I2cTarget for Ds3231 {
    fn place(&self) -> I2cPlace {
        self.place
    }

    fn start(&mut self, at: Duration, reading: bool, _wires: &mut Wires) -> bool {
        self.count_to(at);
        self.awaits_pointer = !reading;
        self.is_addressed = self.fault != Fault::Unplugged && at >= self.answers_from;
        self.is_addressed
    }

    fn write(&mut self, at: Duration, byte: u8, _wires: &mut Wires) -> bool {
        if std::mem::take(&mut self.awaits_pointer) {
            self.pointer = byte.into();
            return true;
        }
        match self.next_register() {
            // Writing the seconds starts a new second.
            SECONDS => (self.registers[SECONDS], self.ticked_at) = (byte, at),
            // The flags can only be cleared.
            STATUS => self.registers[STATUS] = byte & (self.registers[STATUS] | OUTPUT_32_KHZ),
            register => self.registers[register] = byte,
        }
        true
    }

    fn read(&mut self, _at: Duration, _wires: &mut Wires) -> u8 {
        self.registers[self.next_register()]
    }

    fn stop(&mut self, at: Duration, wires: &mut Wires) {
        if std::mem::take(&mut self.is_addressed) && self.time().is_none() {
            wires.complain(
                at,
                "it holds no time on the 24-hour clock, so its counting is undefined",
            );
        }
    }
}

impl Description for Ds3231 {
    fn readings(&self) -> Json {
        let time = self.time().map(|time| time.strftime("%F %T").to_string());
        json!({ "utc": time, "is_set": self.registers[STATUS] & HAS_STOPPED == 0 })
    }
}

impl Model for Ds3231 {
    fn i2c(&mut self) -> Option<&mut dyn I2cTarget> {
        Some(self)
    }

    fn power(&mut self, at: Duration, on: bool, _wires: &mut Wires) {
        (self.answers_from, self.is_addressed) = (at + RECOVERY, false);
        if !on && self.fault == Fault::FlatBattery {
            (self.registers, self.ticked_at) = (first_registers(), at);
        } else if !on && self.registers[CONTROL] & STOP_ON_BATTERY != 0 {
            self.registers[STATUS] |= HAS_STOPPED;
        }
    }

    fn wait(&mut self, now: Duration, _wires: &mut Wires) {
        if !self.is_addressed {
            self.count_to(now);
        }
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.map(|(name, _)| name).into()
    }

    fn fail(&mut self, _at: Duration, fault: usize, _wires: &mut Wires) {
        self.fault = FAULTS[fault].1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::devices::testing::{I2C_PLACE, I2cRig, bytes};

    /// Two seconds before the end of Monday 28 February 2028.
    fn set() -> I2cRig<Ds3231> {
        let mut rig = I2cRig::new(Ds3231::new(I2C_PLACE));
        assert_eq!(rig.after(300).read(0x0F, 1), Some(vec![0x88]));
        assert!(rig.write(&bytes("00 58 59 23 01 28 02 28")) && rig.write(&bytes("0F 00")));
        rig
    }

    fn cut_power(rig: &mut I2cRig<Ds3231>) {
        rig.part.power(rig.now, false, &mut rig.wires);
        rig.after(60_000);
        rig.part.power(rig.now, true, &mut rig.wires);
        rig.after(300);
    }

    #[test]
    fn it_counts_from_the_write_of_its_seconds_into_a_leap_day() {
        let mut rig = set();
        assert_eq!(rig.after(1999).read(0, 7), Some(bytes("59 59 23 01 28 02 28")));
        assert_eq!(rig.after(1).read(0, 7), Some(bytes("00 00 00 02 29 02 28")));
        assert_eq!(rig.part.readings(), json!({ "utc": "2028-02-29 00:00:00", "is_set": true }));
        assert_eq!(rig.complaints(), [""; 0]);
    }

    #[test]
    fn only_a_good_battery_and_a_clear_eosc_keep_the_time_through_a_power_cut() {
        let mut rig = set();
        cut_power(&mut rig);
        assert_eq!((rig.read(0, 2), rig.read(0x0F, 1)), (Some(bytes("58 00")), Some(vec![0])));
        rig.write(&bytes("0E 9C"));
        cut_power(&mut rig);
        assert_eq!(rig.read(0x0F, 1), Some(vec![0x80]));

        let mut rig = set();
        rig.fail("flat-battery");
        cut_power(&mut rig);
        assert_eq!((rig.read(0x06, 1), rig.read(0x0F, 1)), (Some(vec![0]), Some(vec![0x88])));
    }

    #[test]
    fn a_time_that_does_not_exist_draws_a_complaint() {
        let mut rig = set();
        rig.write(&bytes("04 30"));
        assert!(rig.complaints()[0].contains("undefined"));
    }
}
