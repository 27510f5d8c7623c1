//! A pad: a bus at 100 kHz, and stand-ins for its two chips.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use tockade_abi::driver::{digits, ninedof};
use tockade_abi::manifest::Policy;
use tockade_abi::{Driver, ErrorCode, Reply, settings};
use tockade_capsules_extra::{ht16k33::Ht16k33, mma8452q::Mma8452q};
use tockade_harness::{App, Clock, Harness, InterruptLine, Setup};
use tockade_hil::{I2cDevice, I2cError};
use tockade_kernel::{Instant, Micros};

pub const BRIGHTNESS: u8 = 9;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Wire {
    #[default]
    Sound,
    Unplugged,
    /// No transfer ever ends.
    Stuck,
    /// One transfer fails.
    Glitch,
}

#[derive(Default)]
pub struct Sensor {
    pub wire: Wire,
    pub tilt: [i16; 3],
    pub identity: u8,
    pub range: u8,
    /// While it is active.
    pub next_sample: Option<Instant>,
    pub sample: [i16; 3],
    pub transfers: usize,
}

impl Sensor {
    fn transfer(&mut self, write: &[u8], now: Instant) -> Vec<u8> {
        self.transfers += 1;
        match *write {
            [0x0D] => return vec![self.identity],
            [0x2A, 0x00] => self.next_sample = None,
            [0x2A, 0x19] => self.next_sample = Some(now + Micros::from_millis(21)),
            [0x0E, range] if self.next_sample.is_none() => self.range = range,
            [0x00] => {
                let is_new = self.next_sample.is_some_and(|due| due <= now);
                if is_new {
                    self.sample = self.tilt.map(|axis| axis >> self.range);
                    self.next_sample = Some(now + Micros::from_millis(10));
                }
                let axes = self.sample.iter().flat_map(|axis| (axis << 4).to_be_bytes());
                return [0x0F * u8::from(is_new)].into_iter().chain(axes).collect();
            }
            _ => panic!("the sensor cannot take {write:02X?}"),
        }
        Vec::new()
    }
}

#[derive(Default)]
pub struct Backpack {
    pub wire: Wire,
    pub brightness: u8,
    pub transfers: usize,
    is_awake: bool,
    is_on: bool,
    /// `None` while it is random.
    ram: Option<[u8; 16]>,
}

impl Backpack {
    pub fn lit(&self) -> Option<[u8; 16]> {
        self.ram.filter(|_| self.is_on)
    }

    fn transfer(&mut self, write: &[u8]) {
        self.transfers += 1;
        match *write {
            [0x21] => self.is_awake = true,
            [0x81] if self.ram.is_some() => self.is_on = true,
            [level @ 0xE0..=0xEF] => self.brightness = level & 15,
            [0x00, ref ram @ ..] if self.is_awake => self.ram = ram.try_into().ok(),
            _ => panic!("the backpack cannot take {write:02X?} now"),
        }
    }
}

#[derive(Default)]
pub struct Bus {
    pub sensor: Sensor,
    pub backpack: Backpack,
    is_taken: bool,
}

struct Device {
    is_sensor: bool,
    bus: Rc<RefCell<Bus>>,
    clock: Clock,
    interrupt: InterruptLine,
    transfer: Option<(Instant, Result<Vec<u8>, I2cError>)>,
}

impl I2cDevice for Device {
    fn start(&mut self, bytes: &[u8], read_len: usize) -> bool {
        let Bus { sensor, backpack, is_taken } = &mut *self.bus.borrow_mut();
        if std::mem::replace(is_taken, true) {
            return false;
        }
        let now = self.clock.now();
        assert!(now >= Instant(1000), "the chips are not up yet");
        let wire = if self.is_sensor { &mut sensor.wire } else { &mut backpack.wire };
        let end = now + Micros(90 * (bytes.len() + read_len + 2) as u64);
        self.transfer = Some(match *wire {
            Wire::Stuck => (Instant::NEVER, Err(I2cError::Bus)),
            Wire::Unplugged => (end, Err(I2cError::NotAcknowledged)),
            Wire::Glitch => {
                *wire = Wire::Sound;
                (end, Err(I2cError::Bus))
            }
            Wire::Sound if self.is_sensor => (end, Ok(sensor.transfer(bytes, now))),
            Wire::Sound => {
                backpack.transfer(bytes);
                (end, Ok(Vec::new()))
            }
        });
        self.transfer.iter().for_each(|&(end, _)| self.interrupt.raise_at(end));
        true
    }

    fn finish(&mut self, read: &mut [u8]) -> Option<Result<(), I2cError>> {
        let (_, outcome) = self.transfer.take_if(|(end, _)| *end <= self.clock.now())?;
        self.bus.borrow_mut().is_taken = false;
        Some(outcome.map(|bytes| read.copy_from_slice(&bytes)))
    }

    fn abort(&mut self) {
        self.bus.borrow_mut().is_taken &= self.transfer.take().is_none();
    }
}

pub struct Pad {
    pub harness: Harness,
    pub app: App,
    bus: Rc<RefCell<Bus>>,
}

impl Pad {
    pub fn new() -> Self {
        Self::with_apps(&["pad"])
    }

    pub fn with_apps(apps: &[&str]) -> Self {
        let clock = Clock::default();
        // As an earlier program might have left it.
        let (identity, range, next_sample) = (0x2A, 2, Some(Instant(0)));
        let sensor = Sensor { identity, range, next_sample, ..Sensor::default() };
        let bus = Rc::new(RefCell::new(Bus { sensor, ..Bus::default() }));
        let device = |is_sensor| Device {
            is_sensor,
            bus: bus.clone(),
            clock: clock.clone(),
            interrupt: clock.interrupt_line(),
            transfer: None,
        };
        let settings = settings::Ht16k33 { address: 0x70, brightness: BRIGHTNESS };
        let drivers = Driver::Ninedof | Driver::Digits;
        let policy = Policy { drivers, ..Policy::default() };
        let setup = apps.iter().fold(Setup::new(&clock), |setup, app| setup.policy(app, policy));
        let setup = setup.capsule(Mma8452q::new(device(true)));
        let harness = setup.capsule(Ht16k33::new(device(false), settings)).apps(apps).boot();
        Self { app: harness.app("pad"), harness, bus }
    }

    pub fn bus(&self) -> RefMut<'_, Bus> {
        self.bus.borrow_mut()
    }

    pub fn read(&self) -> Result<[i32; 3], ErrorCode> {
        self.app.command(Driver::Ninedof, ninedof::READ_ACCELEROMETER, 0, 0)?;
        Ok(self.app.wait_for(Driver::Ninedof, ninedof::UPCALL_READING).map(u32::cast_signed))
    }

    pub fn show(&self, segments: [u8; 4], has_colon: bool) {
        let (segments, colon) = (u32::from_le_bytes(segments), has_colon.into());
        let reply = self.app.command(Driver::Digits, digits::SHOW, segments, colon);
        assert_eq!(reply, Ok(Reply::Done));
    }
}
