//! The questions that a chip cannot run on without an answer to.

use std::time::Duration;

use tockade_config::Pin;

use super::{Burst, BusRoute, Event, Halt, Level, Resume};

/// The parts that answer within a byte. A node stands still while it asks.
///
/// Each node asks in order of time, but before [`run_until`](super::Emulator::run_until) has
/// returned the events that came earlier. The defaults are wires with only their pull-ups.
pub trait Responder {
    /// An event, as soon as it is known, and so in order with its node's questions. A burst that
    /// is put to [`spi`](Self::spi) does not come here too.
    fn overhear(&mut self, _event: &Event) {}

    /// The level of a pin that was named in an [`Input::Consult`](super::Input::Consult).
    fn level(&mut self, _node: usize, _at: Duration, _pin: Pin) -> Promise {
        Promise::steady(Level::Open)
    }

    /// A byte for each of the burst's. None says that nothing drives `miso`, and that nothing will
    /// before the chip changes a port.
    fn spi(&mut self, _node: usize, _at: Duration, _burst: &Burst, _miso: Pin) -> Option<Vec<u8>> {
        None
    }

    /// None if no part drives the bus.
    fn bus_read(
        &mut self,
        _node: usize,
        _at: Duration,
        _: &BusRoute,
        _address: u32,
    ) -> Option<u16> {
        None
    }

    /// A start, or a repeated one, and then a 7-bit address. True acknowledges it.
    fn i2c_address(&mut self, _bus: I2c, _address: u8, _to_read: bool) -> bool {
        false
    }

    /// True acknowledges the byte.
    fn i2c_write(&mut self, _bus: I2c, _byte: u8) -> bool {
        false
    }

    /// The byte that the addressed part sends next.
    fn i2c_read(&mut self, _bus: I2c) -> u8 {
        0xFF
    }

    /// A transfer that a reset cuts short has no stop.
    fn i2c_stop(&mut self, _bus: I2c) {}

    /// The byte as the wire carries it: a part can only clear bits. None if the wire is low
    /// throughout, so that the chip sees no start bit and receives nothing.
    fn one_wire(&mut self, frame: OneWire) -> Option<u8> {
        Some(frame.byte)
    }

    /// This may take as long as it likes.
    fn halted(&mut self, _halt: &mut Halt) -> Resume {
        Resume::default()
    }
}

/// Nothing is wired.
impl Responder for () {}

/// A pin's level, and how long the chip may go without asking again. It always asks again once it
/// has changed a port, and in each new run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Promise {
    pub level: Level,
    pub lasts: Duration,
    /// The most that its SPI masters may send meanwhile.
    pub spi_bytes: u32,
}

impl Promise {
    pub fn steady(level: Level) -> Self {
        Self { level, lasts: Duration::MAX, spi_bytes: u32::MAX }
    }

    pub fn for_now(level: Level) -> Self {
        Self { level, lasts: Duration::ZERO, spi_bytes: 0 }
    }
}

/// Which bus asks, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct I2c {
    pub at: Duration,
    pub node: usize,
    pub scl: Pin,
    pub sda: Pin,
}

/// A byte that a half-duplex serial port sends, lowest bit first, and listens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OneWire {
    /// When its start bit begins.
    pub at: Duration,
    pub node: usize,
    pub pin: Pin,
    pub byte: u8,
    pub baud: u32,
}
