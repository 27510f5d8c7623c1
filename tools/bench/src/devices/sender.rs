//! A USB serial adapter that only sends.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tockade_config::kinds;

use super::serial::SerialPort;
use crate::model::{Channel, Description, Model, NO_FAULT, Wires};

const FAULTS: [&str; 2] = [NO_FAULT, "wrong-baud"];
/// What terminals start at. The wrong rate is the first of these that is not the right one.
const USUAL_BAUDS: [u32; 2] = [9600, 115_200];

pub struct Sender {
    port: SerialPort,
    right_baud: u32,
}

impl Sender {
    pub fn new(&kinds::Serial { rx, settings, .. }: &kinds::Serial) -> Self {
        // It never listens, so the port's other pin goes unused.
        Self { port: SerialPort::new(rx, rx, settings.baud), right_baud: settings.baud }
    }
}

impl Description for Sender {
    fn channels(&self) -> Vec<Channel> {
        vec![Channel::uart("rx", self.port.rx)]
    }

    fn can_send(&self) -> bool {
        true
    }

    fn details(&self) -> Json {
        json!({ "baud": self.right_baud })
    }
}

impl Model for Sender {
    fn inject(&mut self, at: Duration, bytes: &[u8], wires: &mut Wires) {
        self.port.send(at, Duration::ZERO, bytes, wires);
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.into()
    }

    fn fail(&mut self, _at: Duration, fault: usize, _: &mut Wires) {
        let wrong = USUAL_BAUDS[usize::from(self.right_baud == USUAL_BAUDS[0])];
        self.port.baud = if FAULTS[fault] == NO_FAULT { self.right_baud } else { wrong };
    }
}

#[cfg(test)]
mod tests {
    use tockade_abi::settings;
    use tockade_config::Port;

    use super::*;
    use crate::devices::testing::Rig;
    use crate::emulator::Input;

    #[test]
    fn a_byte_takes_its_time_at_the_rate_that_is_set() {
        let pin = Port::G.pin(9);
        let wiring =
            kinds::Serial { uart: 6, rx: pin, settings: settings::Serial { baud: 14_400 } };
        for (fault, baud, us) in [(NO_FAULT, 14_400, 694), ("wrong-baud", 9600, 1041)] {
            let mut rig = Rig::new(Sender::new(&wiring));
            let Rig { part, wires, now } = rig.fail(fault);
            part.inject(*now, &[3], wires);
            let (at, input) = wires.inputs[0];
            assert_eq!((at.as_micros(), input), (us, Input::Uart { pin, byte: 3, baud }));
        }
    }
}
