//! Parts that answer what the chip does within microseconds.

use std::time::Duration;

use tockade_config::Pin;

use super::{Wires, level};
use crate::emulator::{Burst, BusRoute, BusWrites, Level, OneWire, PortState, Promise};

/// Such a part is told of its wires while the chip runs, in order with the chip's questions. It
/// hears every port and bus of its node, and gives None for a wire that it does not drive.
pub trait Peer {
    fn pins(&mut self, at: Duration, pins: &PortState, wires: &mut Wires);

    /// For a pin that it has named in an [`Input::Consult`](crate::emulator::Input::Consult).
    /// Being asked must change nothing.
    fn drives(&mut self, _at: Duration, _pin: Pin, _wires: &mut Wires) -> Option<Promise> {
        None
    }

    /// Gives its output pin, and a byte for each of the burst's. Whether it answers at all may
    /// depend on its selects and its fault, and on nothing else.
    fn shift(&mut self, _at: Duration, _: &Burst, _wires: &mut Wires) -> Option<(Pin, Vec<u8>)> {
        None
    }

    fn bus_write(&mut self, _at: Duration, _writes: &BusWrites, _wires: &mut Wires) {}

    fn bus_read(
        &mut self,
        _at: Duration,
        _: &BusRoute,
        _address: u32,
        _: &mut Wires,
    ) -> Option<u16> {
        None
    }
}

/// A part on a 1-Wire bus, which the chip works with a UART.
pub trait OneWireTarget {
    fn pin(&self) -> Pin;

    /// What the chip hears of a byte that it sends.
    fn carry(&mut self, frame: OneWire, wires: &mut Wires) -> Option<u8>;
}

/// One of a part's inputs, and when it last changed.
#[derive(Clone, Copy)]
pub struct Line {
    pub pin: Pin,
    pub level: Level,
    pub since: Duration,
}

/// A change at a [`Line`].
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Level,
    pub to: Level,
    /// How long it had been as it was.
    pub after: Duration,
}

impl Line {
    pub fn new(pin: Pin) -> Self {
        Self { pin, level: Level::Open, since: Duration::ZERO }
    }

    pub fn is_low(self) -> bool {
        self.level == Level::Low
    }

    pub fn is_high(self) -> bool {
        self.level == Level::High
    }

    pub fn follow(&mut self, at: Duration, pins: &PortState) -> Option<Edge> {
        let to = level(pins, self.pin).filter(|&to| to != self.level)?;
        let edge = Edge { from: self.level, to, after: at.saturating_sub(self.since) };
        (self.level, self.since) = (to, at);
        Some(edge)
    }
}

/// What is wrong with a burst, for a part that samples on the clock's rise and has this select.
pub fn spi_objection(burst: &Burst, mosi: Pin, select: Line) -> Option<&'static str> {
    if burst.data != mosi {
        Some("its data is on another pin")
    } else if matches!(burst.mode, 1 | 2) {
        Some("its data changes as the clock rises")
    } else if burst.start < select.since {
        Some("its select changed while a byte was on its way")
    } else {
        None
    }
}
