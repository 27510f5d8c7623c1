//! An LED from a pin to ground.

use std::time::Duration;

use tockade_config::Pin;

use super::{Model, State, Wires};
use crate::Change;
use crate::emulator::{Level, Signal};

pub struct Led {
    pin: Pin,
    lit: bool,
}

impl Led {
    pub fn new(pin: Pin) -> Self {
        Self { pin, lit: false }
    }

    fn light(&mut self, at: Duration, lit: bool, wires: &mut Wires) {
        if std::mem::replace(&mut self.lit, lit) != lit {
            wires.changes.push((at, Change::Led { lit }));
        }
    }
}

impl Model for Led {
    fn state(&self) -> State<'_> {
        State::Led { lit: self.lit }
    }

    fn power(&mut self, at: Duration, _on: bool, wires: &mut Wires) {
        self.light(at, false, wires);
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        if let Signal::Port(pins) = signal
            && pins.port == self.pin.port
        {
            self.light(at, pins.level(self.pin.number) == Level::High, wires);
        }
    }
}

#[cfg(test)]
mod tests {
    use tockade_config::Port;

    use super::*;
    use crate::emulator::PortState;

    #[test]
    fn is_lit_only_while_its_own_pin_is_driven_high() {
        let (mut led, mut wires) = (Led::new(Port::B.pin(7)), Wires::default());
        let ms = Duration::from_millis;
        for (at, port, driven, high) in [
            (1, Port::A, 0x80, 0x80),
            (2, Port::B, 0x81, 0x01),
            (3, Port::B, 0x81, 0x80),
            (4, Port::B, 0x81, 0x81),
            (5, Port::B, 0x00, 0x00),
        ] {
            led.sense(ms(at), &Signal::Port(PortState { port, driven, high }), &mut wires);
        }
        let lit = |lit| Change::Led { lit };
        assert_eq!(wires.changes, [(ms(3), lit(true)), (ms(5), lit(false))]);
    }
}
