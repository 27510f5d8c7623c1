//! Takes each of a chip's questions to the part that it is for.

use std::time::Duration;

use tockade_config::Pin;

use crate::Node;
use crate::emulator::{
    Burst, BusRoute, Event, Halt, I2c, Level, OneWire, Promise, Responder, Resume, Signal,
};
use crate::model::{I2cPlace, I2cTarget, Peer, Wires};

/// What the pull-ups give.
const NO_ANSWER: u8 = 0xFF;

/// The nodes, and the debugger.
pub struct Buses<'a>(pub &'a mut [Node], pub &'a mut dyn FnMut(&mut Halt) -> Resume);

impl Buses<'_> {
    fn target(&mut self, bus: I2c) -> Option<(&mut dyn I2cTarget, &mut Wires)> {
        let node = &mut self.0[bus.node];
        let place = *node.addressed.iter().find(|place| place.scl == bus.scl)?;
        node.parts().find_map(|(model, wires)| {
            Some((model.i2c().filter(|target| target.place() == place)?, wires))
        })
    }

    fn peers(&mut self, node: usize) -> impl Iterator<Item = (&mut dyn Peer, &mut Wires)> {
        self.0[node].parts().filter_map(|(model, wires)| Some((model.peer()?, wires)))
    }
}

impl Responder for Buses<'_> {
    fn halted(&mut self, halt: &mut Halt) -> Resume {
        self.1(halt)
    }

    fn overhear(&mut self, &Event { at, node, ref signal }: &Event) {
        for (peer, wires) in self.peers(node) {
            match signal {
                Signal::Port(pins) => peer.pins(at, pins, wires),
                Signal::Spi(burst) => drop(peer.shift(at, burst, wires)),
                Signal::Bus(writes) => peer.bus_write(at, writes, wires),
                _ => {}
            }
        }
    }

    fn level(&mut self, node: usize, at: Duration, pin: Pin) -> Promise {
        let driven = self.peers(node).find_map(|(peer, wires)| peer.drives(at, pin, wires));
        driven.unwrap_or(Promise::steady(Level::Open))
    }

    fn spi(&mut self, node: usize, at: Duration, burst: &Burst, miso: Pin) -> Option<Vec<u8>> {
        let answers = self.peers(node).filter_map(|(peer, wires)| peer.shift(at, burst, wires));
        answers.fold(None, |found, (pin, bytes)| if pin == miso { Some(bytes) } else { found })
    }

    fn bus_read(
        &mut self,
        node: usize,
        at: Duration,
        route: &BusRoute,
        address: u32,
    ) -> Option<u16> {
        self.peers(node).find_map(|(peer, wires)| peer.bus_read(at, route, address, wires))
    }

    fn one_wire(&mut self, frame: OneWire) -> Option<u8> {
        let probe = self.0[frame.node].parts().find_map(|(model, wires)| {
            Some((model.one_wire().filter(|probe| probe.pin() == frame.pin)?, wires))
        });
        probe.map_or(Some(frame.byte), |(probe, wires)| probe.carry(frame, wires))
    }

    fn i2c_address(&mut self, bus: I2c, address: u8, to_read: bool) -> bool {
        let addressed = &mut self.0[bus.node].addressed;
        addressed.retain(|place| place.scl != bus.scl);
        addressed.push(I2cPlace { scl: bus.scl, sda: bus.sda, address });
        self.target(bus).is_some_and(|(target, wires)| target.start(bus.at, to_read, wires))
    }

    fn i2c_write(&mut self, bus: I2c, byte: u8) -> bool {
        self.target(bus).is_some_and(|(target, wires)| target.write(bus.at, byte, wires))
    }

    fn i2c_read(&mut self, bus: I2c) -> u8 {
        self.target(bus).map_or(NO_ANSWER, |(target, wires)| target.read(bus.at, wires))
    }

    fn i2c_stop(&mut self, bus: I2c) {
        if let Some((target, wires)) = self.target(bus) {
            target.stop(bus.at, wires);
        }
    }
}
