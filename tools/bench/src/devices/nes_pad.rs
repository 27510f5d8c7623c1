//! An NES joypad: eight buttons on a 4021 shift register.

use std::time::Duration;

use tockade_config::{Pin, kinds};

use crate::Change;
use crate::emulator::{Input, Level, PortState, Promise};
use crate::model::{Channel, Control, Description, Edge, Line, Model, NO_FAULT, Peer, Wires};

/// From bit 0, which is the order on the wire.
const BUTTONS: [&str; 8] = ["a", "b", "select", "start", "up", "down", "left", "right"];

const SHORTEST_PULSE: Duration = Duration::from_micros(1);
/// From an edge until DATA follows it.
const DELAY: Duration = Duration::from_nanos(500);
/// With `extra-clock`, one read in so many is spoilt.
const READS_PER_GLITCH: u32 = 7;
const FAULTS: [&str; 5] = [NO_FAULT, "unplugged", "shorted", "clone", "extra-clock"];

pub struct NesPad {
    latch: Line,
    clock: Line,
    data: Pin,
    held: u8,
    /// A set bit pulls DATA low, and bit 0 is the one that does so now.
    register: u8,
    /// What DATA shows until the last edge has got through.
    earlier: (bool, Duration),
    reads: u32,
    fault: &'static str,
}

impl NesPad {
    pub fn new(&kinds::NesPad { latch, clock, data }: &kinds::NesPad) -> Self {
        Self {
            latch: Line::new(latch),
            clock: Line::new(clock),
            data,
            held: 0,
            register: 0,
            earlier: (false, Duration::ZERO),
            reads: 0,
            fault: NO_FAULT,
        }
    }

    fn pulls_low(&self) -> bool {
        let loaded = if self.latch.is_high() { self.held } else { self.register };
        loaded & 1 == 1
    }

    /// An original pad reads as pressed after its eighth bit.
    fn shift_once(&mut self) {
        self.register = self.register >> 1 | u8::from(self.fault != "clone") << 7;
    }
}

/// A pin that is being set up or let go makes no pulse.
fn is_too_brief(edge: Option<Edge>) -> bool {
    edge.is_some_and(|it| ![it.from, it.to].contains(&Level::Open) && it.after < SHORTEST_PULSE)
}

impl Peer for NesPad {
    fn pins(&mut self, at: Duration, pins: &PortState, wires: &mut Wires) {
        let was_low = self.pulls_low();
        let (latch, clock) = (self.latch.follow(at, pins), self.clock.follow(at, pins));
        if latch.or(clock).is_some() {
            self.earlier = (was_low, at + DELAY);
        }
        for (name, edge) in [("LATCH", latch), ("CLK", clock)] {
            if is_too_brief(edge) {
                wires.complain(at, format!("{name} changed twice within 1 us"));
            }
        }
        if latch.is_some_and(|edge| edge.from == Level::High) {
            (self.register, self.reads) = (self.held, self.reads.wrapping_add(1));
            if self.fault == "extra-clock" && self.reads.is_multiple_of(READS_PER_GLITCH) {
                self.shift_once();
            }
        } else if clock.is_some_and(|edge| edge.to == Level::High) {
            self.shift_once();
        }
    }

    fn drives(&mut self, at: Duration, pin: Pin, _: &mut Wires) -> Option<Promise> {
        let level = |low| if low { Level::Low } else { Level::High };
        let (was_low, settles_at) = self.earlier;
        (pin == self.data).then(|| match self.fault {
            "unplugged" => Promise::steady(Level::Open),
            "shorted" => Promise::steady(Level::Low),
            _ if at < settles_at => Promise::for_now(level(was_low)),
            _ => Promise::steady(level(self.pulls_low())),
        })
    }
}

impl Description for NesPad {
    fn channels(&self) -> Vec<Channel> {
        Channel::named([("latch", self.latch.pin), ("clock", self.clock.pin)])
    }

    fn control(&self) -> Option<Control> {
        Some(Control { buttons: &BUTTONS, ..Control::new(self.held.into(), 0..=u8::MAX.into()) })
    }
}

impl Model for NesPad {
    fn peer(&mut self) -> Option<&mut dyn Peer> {
        Some(self)
    }

    fn power(&mut self, at: Duration, _on: bool, wires: &mut Wires) {
        wires.inputs.push_back((at, Input::Consult(self.data)));
    }

    fn set(&mut self, at: Duration, to: i32, _bounce: Duration, wires: &mut Wires) {
        if std::mem::replace(&mut self.held, to as u8) != to as u8 {
            wires.changes.push((at, Change::Input { value: to }));
        }
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.into()
    }

    fn fail(&mut self, _at: Duration, fault: usize, _: &mut Wires) {
        self.fault = FAULTS[fault];
    }
}

#[cfg(test)]
mod tests {
    use tockade_config::Port;

    use super::*;
    use crate::devices::testing::{Rig, us};

    const DATA: Pin = Port::F.pin(2);
    const LATCH: u16 = 1;
    const CLOCK: u16 = 2;

    fn holding(held: u8) -> Rig<NesPad> {
        let wiring = kinds::NesPad { latch: Port::F.pin(0), clock: Port::F.pin(1), data: DATA };
        let mut rig = Rig::new(NesPad::new(&wiring));
        rig.part.set(rig.now, held.into(), Duration::ZERO, &mut rig.wires);
        rig.drive(Port::F, LATCH | CLOCK, CLOCK).pass(us(100));
        rig
    }

    /// Nine bits, with 1 for a low wire.
    fn read(rig: &mut Rig<NesPad>, half: Duration) -> u16 {
        let step = |rig: &mut Rig<NesPad>, high| {
            rig.drive(Port::F, LATCH | CLOCK, high).pass(half).level(DATA) == Level::Low
        };
        step(rig, LATCH | CLOCK);
        let bit = |bit| {
            let low = step(rig, CLOCK);
            step(rig, 0);
            u16::from(low) << bit
        };
        let bits = (0..9).map(bit).sum();
        step(rig, CLOCK);
        bits
    }

    #[test]
    fn every_mix_of_buttons_comes_out_in_order_and_then_the_wire_stays_low() {
        for held in 0..=u8::MAX {
            let mut rig = holding(held);
            assert_eq!(read(&mut rig, us(1)), 0x100 | u16::from(held));
            assert_eq!(rig.complaints(), [""; 0]);
        }
    }

    #[test]
    fn a_hasty_read_gets_stale_bits_and_a_complaint() {
        let mut rig = holding(0b0101_0010);
        assert_ne!(read(&mut rig, Duration::from_nanos(100)) as u8, 0b0101_0010);
        assert_eq!(rig.complaints()[0], "LATCH changed twice within 1 us");
    }

    #[test]
    fn each_fault_spoils_a_read_in_its_own_way() {
        for (fault, bits) in [("unplugged", 0), ("shorted", 0x1FF), ("clone", 0x008)] {
            assert_eq!(read(holding(0x08).fail(fault), us(3)), bits, "{fault}");
        }
        let mut rig = holding(0x08);
        let reads = [(); 7].map(|()| read(rig.fail("extra-clock"), us(3)) as u8);
        assert_eq!(reads, [8, 8, 8, 8, 8, 8, 0x84], "Start becomes Select and a false Right");
    }
}
