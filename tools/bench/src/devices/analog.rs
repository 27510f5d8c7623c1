//! A voltage: a slider, one axis of a stick, or a light sensor.

use std::time::Duration;

use tockade_config::Pin;

use crate::Change;
use crate::emulator::Input;
use crate::model::{Control, Description, Model, Wires};

const FULL_SCALE: u16 = 4095;
const AT_REST: u16 = 2048;
pub const USUAL_LIGHT: u16 = 800;

pub struct Analog {
    pin: Pin,
    counts: u16,
    /// From a scene's lights.
    extra: i32,
}

impl Analog {
    pub fn new(pin: Pin) -> Self {
        Self { pin, counts: AT_REST, extra: 0 }
    }

    pub fn light_sensor(pin: Pin) -> Self {
        Self { counts: USUAL_LIGHT, ..Self::new(pin) }
    }

    fn drive(&self, at: Duration, wires: &mut Wires) {
        let counts = (i32::from(self.counts) + self.extra).clamp(0, FULL_SCALE.into()) as u16;
        wires.inputs.push_back((at, Input::Analog { pin: self.pin, counts }));
    }
}

impl Description for Analog {
    fn control(&self) -> Option<Control> {
        Some(Control::new(self.counts.into(), 0..=FULL_SCALE.into()))
    }
}

impl Model for Analog {
    fn power(&mut self, at: Duration, _on: bool, wires: &mut Wires) {
        self.drive(at, wires);
    }

    fn shine(&mut self, at: Duration, extra: i32, wires: &mut Wires) {
        if std::mem::replace(&mut self.extra, extra) != extra {
            self.drive(at, wires);
        }
    }

    fn set(&mut self, at: Duration, to: i32, _bounce: Duration, wires: &mut Wires) {
        if std::mem::replace(&mut self.counts, to as u16) != to as u16 {
            wires.changes.push((at, Change::Input { value: to }));
            self.drive(at, wires);
        }
    }
}

#[cfg(test)]
mod tests {
    use tockade_config::Port;

    use super::*;

    #[test]
    fn rests_in_the_middle_and_traces_only_real_moves() {
        let (pin, mut wires) = (Port::A.pin(3), Wires::default());
        let ms = Duration::from_millis;
        let mut stick = Analog::new(pin);
        stick.power(ms(0), true, &mut wires);
        stick.set(ms(1), 2048, Duration::ZERO, &mut wires);
        stick.set(ms(2), 7, Duration::ZERO, &mut wires);

        let input = |counts| Input::Analog { pin, counts };
        assert_eq!(wires.inputs, [(ms(0), input(2048)), (ms(2), input(7))]);
        assert_eq!(wires.changes, [(ms(2), Change::Input { value: 7 })]);
    }
}
