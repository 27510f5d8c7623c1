//! A lamp, horn or relay, with a resistor that holds it off while its pin is not driven.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tockade_abi::settings;
use tockade_config::Pin;
use tockade_config::document::{Table, Value};

use crate::emulator::{Level, Signal};
use crate::model::{Channel, Description, DeviceVerb, Model, Scope, VerbReader, Wires, level};
use crate::values::switch;

pub struct Output {
    pin: Pin,
    active: Level,
    on: bool,
}

impl Output {
    pub fn new(pin: Pin, settings: settings::Output) -> Self {
        Self { pin, active: if settings.active_high { Level::High } else { Level::Low }, on: false }
    }

    pub fn is_on(&self) -> bool {
        self.on
    }

    fn switch(&mut self, at: Duration, on: bool, wires: &mut Wires) {
        if std::mem::replace(&mut self.on, on) != on {
            wires.trace(at, json!({ "on": on }));
        }
    }
}

impl Description for Output {
    fn channels(&self) -> Vec<Channel> {
        Channel::only(self.pin)
    }

    fn readings(&self) -> Json {
        json!({ "on": self.on })
    }

    fn level(&self) -> Option<i32> {
        Some(self.on.into())
    }
}

impl Model for Output {
    fn power(&mut self, at: Duration, _on: bool, wires: &mut Wires) {
        self.switch(at, false, wires);
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        if let Signal::Port(pins) = signal
            && let Some(level) = level(pins, self.pin)
        {
            self.switch(at, level == self.active, wires);
        }
    }
}

pub const VERBS: &[VerbReader] = &[("expect_output", expect_output)];

fn expect_output(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let on = keys.required("on").and_then(|on| switch(&on));
    let (output, on) = (scope.named::<Output>(value, "an output")?, on?);
    let message = format!("expected `{}` to be {}", output.name, if on { "on" } else { "off" });
    output.expect(move |output| (output.on != on).then(|| message.clone()))
}

#[cfg(test)]
mod tests {
    use tockade_config::Port;

    use super::*;
    use crate::devices::testing::Rig;
    use crate::emulator::PortState;

    #[test]
    fn it_is_on_only_while_driven_to_its_active_level() {
        for active_high in [false, true] {
            let mut rig =
                Rig::new(Output::new(Port::F.pin(0), settings::Output::unlimited(active_high)));
            for (driven, high, on) in [(1, 1, active_high), (1, 0, !active_high), (0, 0, false)] {
                rig.sense(Signal::Port(PortState { port: Port::F, driven, high }));
                rig.sense(Signal::Port(PortState { port: Port::G, driven: 1, high: high ^ 1 }));
                assert_eq!(rig.part.is_on(), on);
            }
        }
    }
}
