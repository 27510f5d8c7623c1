//! An MMA8452Q accelerometer, lying flat but for a tilt about its X axis.

use std::time::Duration;

use crate::Change;
use crate::model::{Control, Description, I2cPlace, I2cTarget, Model, NO_FAULT, Wires};

const STATUS: u8 = 0x00;
const OUT_X: u8 = 0x01;
const OUT_LAST: u8 = 0x06;
const SYSMOD: u8 = 0x0B;
const WHO_AM_I: u8 = 0x0D;
const XYZ_DATA_CFG: u8 = 0x0E;
const CTRL_REG1: u8 = 0x2A;
const CTRL_REG2: u8 = 0x2B;
const OFF_X: u8 = 0x2F;
const REGISTERS: usize = 0x32;

const ACTIVE: u8 = 1 << 0;
const FAST_READ: u8 = 1 << 1;
const SOFT_RESET: u8 = 1 << 6;
/// In STATUS, for each axis and for any. The high four bits say the same of overruns.
const NEW_DATA: u8 = 0x0F;

/// For each setting of the rate, from 800 Hz down.
const PERIODS_US: [u64; 8] = [1250, 2500, 5000, 10_000, 20_000, 80_000, 160_000, 640_000];
const START_UP: Duration = Duration::from_millis(1);
const ONE_G: f64 = 1024.0;
const FULL_SCALE: i16 = 2047;

/// Long enough for a round of polls, and a step of a paddle.
const DWELL: Duration = Duration::from_millis(80);

const FAULTS: [(&str, Fault); 5] = [
    (NO_FAULT, Fault::None),
    ("unplugged", Fault::Unplugged),
    ("browned-out", Fault::BrownedOut),
    ("wrong-part", Fault::WrongPart),
    ("holds-sda", Fault::HoldsSda),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    None,
    Unplugged,
    BrownedOut,
    HoldsSda,
    WrongPart,
}

/// Where it is in a transfer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Idle,
    AwaitingRegister,
    /// A register has been named, and nothing more.
    Pointed,
    /// As `Pointed`, and then a STOP made it forget.
    Forgotten,
}

pub struct Mma8452q {
    place: I2cPlace,
    tilt: i16,
    fault: Fault,
    /// It restarted unasked, and has not been made active since.
    surprised: bool,
    answers_from: Duration,
    registers: [u8; REGISTERS],
    pointer: u8,
    phase: Phase,
    /// None in standby.
    next_sample: Option<Duration>,
}

impl Mma8452q {
    pub fn new(place: I2cPlace) -> Self {
        Self {
            place,
            tilt: 0,
            fault: Fault::None,
            surprised: false,
            answers_from: Duration::ZERO,
            registers: [0; REGISTERS],
            pointer: 0,
            phase: Phase::Idle,
            next_sample: None,
        }
    }

    fn restart(&mut self, at: Duration) {
        (self.registers, self.pointer, self.phase) = ([0; REGISTERS], 0, Phase::Idle);
        (self.answers_from, self.next_sample) = (at + START_UP, None);
    }

    fn get(&self, register: u8) -> u8 {
        match register {
            // That of an MMA8451Q.
            WHO_AM_I if self.fault == Fault::WrongPart => 0x1A,
            WHO_AM_I => 0x2A,
            SYSMOD => self.next_sample.is_some().into(),
            _ => self.registers.get(usize::from(register)).copied().unwrap_or(0),
        }
    }

    fn period(&self) -> Duration {
        Duration::from_micros(PERIODS_US[usize::from(self.get(CTRL_REG1) >> 3 & 7)])
    }

    /// Takes every sample that is due by `now`. The tilt has not changed since the last call.
    fn sample(&mut self, now: Duration) {
        let Some(due) = self.next_sample.filter(|&due| due <= now) else { return };
        let missed = ((now - due).as_nanos() / self.period().as_nanos()) as u32;
        self.next_sample = Some(due + self.period() * (missed + 1));
        let unread = if missed > 0 { NEW_DATA } else { self.get(STATUS) & NEW_DATA };
        self.registers[usize::from(STATUS)] |= unread << 4 | NEW_DATA;

        let z = (ONE_G.powi(2) - f64::from(self.tilt).powi(2)).max(0.0).sqrt() as i16;
        for (axis, at_2g) in (0..).zip([0, self.tilt, z]) {
            let offset = 2 * i16::from(self.get(OFF_X + axis) as i8);
            let counts = (at_2g + offset) >> (self.get(XYZ_DATA_CFG) & 3);
            let bytes = (counts.clamp(-FULL_SCALE - 1, FULL_SCALE) << 4).to_be_bytes();
            self.registers[usize::from(OUT_X + 2 * axis)..][..2].copy_from_slice(&bytes);
        }
    }

    fn store(&mut self, at: Duration, register: u8, value: u8) -> Result<(), &'static str> {
        let is_active = self.next_sample.is_some();
        match register {
            CTRL_REG2 if value & SOFT_RESET != 0 => self.restart(at),
            CTRL_REG1 if is_active && value & ACTIVE == 0 => {
                self.registers[usize::from(CTRL_REG1)] &= !ACTIVE;
                self.next_sample = None;
            }
            0x0E | 0x0F | 0x11..=0x15 | 0x17 | 0x18 | 0x1D | 0x1F..=0x21 | 0x23..=0x31 => {
                if is_active && value != self.get(register) {
                    return Err("can be changed only in standby");
                }
                self.registers[usize::from(register)] = value;
                if !is_active && self.get(CTRL_REG1) & ACTIVE != 0 {
                    self.next_sample = Some(at + 2 * self.period() + START_UP);
                    self.surprised = false;
                }
            }
            _ => return Err("cannot be written"),
        }
        Ok(())
    }
}

impl I2cTarget for Mma8452q {
    fn place(&self) -> I2cPlace {
        self.place
    }

    fn start(&mut self, at: Duration, reading: bool, wires: &mut Wires) -> bool {
        if self.fault == Fault::Unplugged || at < self.answers_from {
            return false;
        }
        self.sample(at);
        if reading && self.phase == Phase::Forgotten {
            let message = "a read began with STOP and START, not a repeated START, so it is of the wrong register";
            wires.complaints.push((at, message.into()));
        }
        self.phase = if reading { Phase::Idle } else { Phase::AwaitingRegister };
        true
    }

    fn write(&mut self, at: Duration, byte: u8, wires: &mut Wires) -> bool {
        if self.fault == Fault::Unplugged || at < self.answers_from {
            return false;
        }
        if std::mem::replace(&mut self.phase, Phase::Idle) == Phase::AwaitingRegister {
            (self.pointer, self.phase) = (byte, Phase::Pointed);
            return true;
        }
        let register = self.pointer;
        self.pointer = register.wrapping_add(1);
        if let Err(reason) = self.store(at, register, byte) {
            wires.complaints.push((at, format!("register {register:02X} {reason}")));
        }
        true
    }

    fn read(&mut self, at: Duration, wires: &mut Wires) -> u8 {
        let (register, value) = (self.pointer, self.get(self.pointer));
        let is_data = (OUT_X..=OUT_LAST).contains(&register);
        if is_data && self.next_sample.is_none() && !self.surprised {
            wires
                .complaints
                .push((at, "its data was read in standby, when it takes no samples".into()));
        }
        if is_data && register % 2 == 1 {
            // Reading an axis's high byte clears its flags, and the last clears those for any.
            let status = &mut self.registers[usize::from(STATUS)];
            *status &= !(0x11 << (register / 2));
            if *status & 0x77 == 0 {
                *status = 0;
            }
        }
        let stride = if is_data && self.get(CTRL_REG1) & FAST_READ != 0 { 2 } else { 1 };
        let next = register.wrapping_add(stride);
        self.pointer = if is_data && next > OUT_LAST { STATUS } else { next };
        value
    }

    fn stop(&mut self, _at: Duration, _wires: &mut Wires) {
        let was_pointed = self.phase == Phase::Pointed && self.pointer != STATUS;
        (self.pointer, self.phase) =
            (STATUS, if was_pointed { Phase::Forgotten } else { Phase::Idle });
    }
}

impl Description for Mma8452q {
    fn control(&self) -> Option<Control> {
        // The Y axis, at 1024 for 1 g.
        let max = i32::from(FULL_SCALE);
        Some(Control { dwell: DWELL, ..Control::new(self.tilt.into(), -max..=max) })
    }
}

impl Model for Mma8452q {
    fn i2c(&mut self) -> Option<&mut dyn I2cTarget> {
        Some(self)
    }

    fn power(&mut self, at: Duration, _on: bool, _wires: &mut Wires) {
        self.surprised = false;
        self.restart(at);
    }

    fn set(&mut self, at: Duration, to: i32, _bounce: Duration, wires: &mut Wires) {
        self.sample(at);
        if std::mem::replace(&mut self.tilt, to as i16) != to as i16 {
            wires.changes.push((at, Change::Input { value: to }));
        }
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
            self.restart(at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::devices::testing::{I2C_PLACE, I2cRig};

    const AT_50_HZ: u8 = 4 << 3 | ACTIVE;

    fn active() -> I2cRig<Mma8452q> {
        let mut rig = I2cRig::new(Mma8452q::new(I2C_PLACE));
        assert!(rig.write(&[CTRL_REG1, AT_50_HZ]));
        rig
    }

    fn tilt(rig: &mut I2cRig<Mma8452q>, to: i16) {
        rig.part.set(rig.now, to.into(), Duration::ZERO, &mut rig.wires);
    }

    #[test]
    fn samples_come_at_the_data_rate_signed_and_left_aligned() {
        let mut rig = active();
        tilt(&mut rig, -1024);
        assert_eq!(rig.after(40).read(STATUS, 7), Some(vec![0; 7]));
        assert_eq!(rig.after(1).read(STATUS, 8), Some(vec![0x0F, 0, 0, 0xC0, 0, 0, 0, 0]));
        tilt(&mut rig, 0);
        assert_eq!(rig.after(19).read(STATUS, 4), Some(vec![0, 0, 0, 0xC0]));
        assert_eq!(rig.after(21).read(STATUS, 7), Some(vec![0xFF, 0, 0, 0, 0, 0x40, 0]));
        assert_eq!(rig.complaints(), [""; 0]);
    }

    #[test]
    fn settings_change_only_in_standby() {
        let mut rig = active();
        rig.write(&[XYZ_DATA_CFG, 1]);
        assert_eq!(rig.complaints(), ["register 0E can be changed only in standby"]);
        assert_eq!(rig.after(50).read(0x05, 1), Some(vec![0x40]));

        for write in [[CTRL_REG1, 0], [XYZ_DATA_CFG, 1], [CTRL_REG1, AT_50_HZ | FAST_READ]] {
            rig.write(&write);
        }
        assert_eq!(rig.after(50).read(OUT_X, 3), Some(vec![0, 0, 0x20]));
        assert_eq!(rig.complaints(), [""; 0]);
    }

    #[test]
    fn a_stop_in_place_of_a_repeated_start_reads_the_wrong_register() {
        let mut rig = active();
        assert_eq!(rig.read(WHO_AM_I, 1), Some(vec![0x2A]));
        rig.write(&[WHO_AM_I]);
        assert!(rig.part.start(rig.now, true, &mut rig.wires));
        assert_eq!(rig.part.read(rig.now, &mut rig.wires), 0);
        assert!(rig.complaints()[0].contains("not a repeated START"));
    }

    #[test]
    fn reading_in_standby_is_a_mistake_unless_a_brown_out_put_it_there() {
        let mut rig = active();
        rig.write(&[CTRL_REG2, SOFT_RESET]);
        assert_eq!(rig.read(OUT_X, 1), None);
        rig.after(1).read(OUT_X, 1);
        assert!(rig.complaints()[0].contains("in standby"));

        let mut rig = active();
        rig.after(50).fail("browned-out");
        assert_eq!(rig.after(50).read(STATUS, 7), Some(vec![0; 7]));
        assert_eq!(rig.complaints(), [""; 0]);
    }

    #[test]
    fn unplugged_it_is_silent_and_comes_back_in_standby() {
        let mut rig = active();
        rig.fail("unplugged");
        assert_eq!(rig.after(5).read(WHO_AM_I, 1), None);
        rig.fail("none");
        assert_eq!(rig.read(SYSMOD, 1), Some(vec![0]));
        rig.fail("wrong-part");
        assert_eq!(rig.after(5).read(WHO_AM_I, 1), Some(vec![0x1A]));
    }
}
