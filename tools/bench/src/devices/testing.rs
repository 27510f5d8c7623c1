//! What the models' tests share.

use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use tockade_config::{Pin, Port};

use crate::emulator::{Burst, Level, PortState, Signal};
use crate::model::{I2cPlace, I2cTarget, Model, Wires};

pub const I2C_PLACE: I2cPlace =
    I2cPlace { scl: Port::B.pin(8), sda: Port::B.pin(9), address: 0x70 };

pub fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

pub fn us(us: u64) -> Duration {
    Duration::from_micros(us)
}

/// From "7E 00".
pub fn bytes(text: &str) -> Vec<u8> {
    hex::decode(text.replace(' ', "")).unwrap()
}

pub fn seeded() -> Config {
    Config {
        cases: 256,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn fail(model: &mut impl Model, at: Duration, fault: &str, wires: &mut Wires) {
    let place = model.faults().iter().position(|name| *name == fault).unwrap();
    model.fail(at, place, wires);
}

/// Those since the last call.
pub fn complaints(wires: &mut Wires) -> Vec<String> {
    wires.complaints.drain(..).map(|(_, message)| message).collect()
}

/// A part that has had time to start, on a bus that takes no time.
pub struct I2cRig<T> {
    pub part: T,
    pub wires: Wires,
    pub now: Duration,
}

impl<T: Model + I2cTarget> I2cRig<T> {
    pub fn new(mut part: T) -> Self {
        let mut wires = Wires::default();
        part.power(Duration::ZERO, true, &mut wires);
        assert!(!part.start(Duration::ZERO, false, &mut wires), "it answers too soon");
        Self { part, wires, now: ms(1) }
    }

    pub fn after(&mut self, pause_ms: u64) -> &mut Self {
        self.now += ms(pause_ms);
        self
    }

    /// Says whether all was acknowledged.
    pub fn write(&mut self, bytes: &[u8]) -> bool {
        let Self { part, wires, now } = self;
        let acked =
            part.start(*now, false, wires) && bytes.iter().all(|&it| part.write(*now, it, wires));
        part.stop(*now, wires);
        acked
    }

    pub fn read(&mut self, register: u8, count: usize) -> Option<Vec<u8>> {
        let Self { part, wires, now } = self;
        let acked = part.start(*now, false, wires)
            && part.write(*now, register, wires)
            && part.start(*now, true, wires);
        let read = acked.then(|| (0..count).map(|_| part.read(*now, wires)).collect());
        part.stop(*now, wires);
        read
    }

    pub fn fail(&mut self, fault: &str) {
        fail(&mut self.part, self.now, fault, &mut self.wires);
    }

    pub fn complaints(&mut self) -> Vec<String> {
        complaints(&mut self.wires)
    }
}

/// A part that was switched on at time zero.
pub struct Rig<T> {
    pub part: T,
    pub wires: Wires,
    pub now: Duration,
}

impl<T: Model> Rig<T> {
    pub fn new(part: T) -> Self {
        let mut rig = Self { part, wires: Wires::default(), now: Duration::ZERO };
        rig.power(true);
        rig
    }

    pub fn power(&mut self, on: bool) -> &mut Self {
        self.part.power(self.now, on, &mut self.wires);
        self
    }

    pub fn sense(&mut self, signal: Signal) -> &mut Self {
        self.part.sense(self.now, &signal, &mut self.wires);
        self
    }

    /// For a peer, as are the next two.
    pub fn drive(&mut self, port: Port, driven: u16, high: u16) -> &mut Self {
        let pins = PortState { port, driven, high };
        self.part.peer().unwrap().pins(self.now, &pins, &mut self.wires);
        self
    }

    pub fn level(&mut self, pin: Pin) -> Level {
        let promise = self.part.peer().unwrap().drives(self.now, pin, &mut self.wires);
        promise.map_or(Level::Open, |promise| promise.level)
    }

    /// Sends in mode 0, taking its time, and gives what came back.
    pub fn shift(&mut self, [sck, mosi]: [Pin; 2], khz: u32, bytes: &[u8]) -> Option<Vec<u8>> {
        let (start, bit_ns, bytes) = (self.now, 1e6 / f64::from(khz), bytes.into());
        let burst = Burst { clock: Some(sck), data: mosi, mode: 0, start, bit_ns, bytes };
        self.now = burst.end();
        let answer = self.part.peer().unwrap().shift(self.now, &burst, &mut self.wires);
        answer.map(|(_, bytes)| bytes)
    }

    pub fn pass(&mut self, time: Duration) -> &mut Self {
        self.now += time;
        self.part.wait(self.now, &mut self.wires);
        self
    }

    pub fn fail(&mut self, fault: &str) -> &mut Self {
        fail(&mut self.part, self.now, fault, &mut self.wires);
        self
    }

    pub fn complaints(&mut self) -> Vec<String> {
        complaints(&mut self.wires)
    }
}
