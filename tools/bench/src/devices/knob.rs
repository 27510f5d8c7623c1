//! A control of a scene, which has no wire to the chip.

use std::time::Duration;

use super::{Model, State, Wires};
use crate::Change;

#[derive(Clone, Copy)]
pub struct Knob {
    pub value: u16,
    pub max: u16,
}

impl Model for Knob {
    fn state(&self) -> State<'_> {
        State::Input { value: self.value, max: self.max }
    }

    fn set(&mut self, at: Duration, to: u16, _bounce: Duration, wires: &mut Wires) {
        if std::mem::replace(&mut self.value, to) != to {
            wires.changes.push((at, Change::Input { value: to }));
        }
    }
}
