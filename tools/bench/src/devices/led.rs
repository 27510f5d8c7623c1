//! An LED from a pin to ground.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tockade_config::Pin;
use tockade_config::document::{Table, Value};

use crate::emulator::{Level, Signal};
use crate::model::{Description, DeviceVerb, Model, Scope, VerbReader, Wires};
use crate::values::switch;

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
            wires.trace(at, json!({ "lit": lit }));
        }
    }
}

impl Description for Led {
    fn readings(&self) -> Json {
        json!({ "lit": self.lit })
    }

    fn level(&self) -> Option<i32> {
        Some(self.lit.into())
    }
}

impl Model for Led {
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

pub const VERBS: &[VerbReader] = &[("expect_led", expect_led)];

fn expect_led(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let lit = keys.required("lit").and_then(|lit| switch(&lit));
    let (led, lit) = (scope.named::<Led>(value, "an LED")?, lit?);
    let message = format!("expected `{}` to be {}", led.name, if lit { "lit" } else { "dark" });
    led.expect(move |led| (led.lit != lit).then(|| message.clone()))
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
        let lit = |lit| crate::Change::Readings(json!({ "lit": lit }));
        assert_eq!(wires.changes, [(ms(3), lit(true)), (ms(5), lit(false))]);
    }
}
