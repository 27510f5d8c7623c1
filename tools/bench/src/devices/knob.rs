//! A control of a scene, which has no wire to the chip.

use std::time::Duration;

use crate::Change;
use crate::model::{Control, Description, Model, Wires};

#[derive(Clone, Copy)]
pub struct Knob {
    pub value: i32,
    pub max: i32,
}

impl Knob {
    pub fn value(&self) -> i32 {
        self.value
    }
}

impl Description for Knob {
    fn control(&self) -> Option<Control> {
        Some(Control::new(self.value, 0..=self.max))
    }
}

impl Model for Knob {
    fn set(&mut self, at: Duration, to: i32, _bounce: Duration, wires: &mut Wires) {
        if std::mem::replace(&mut self.value, to) != to {
            wires.changes.push((at, Change::Input { value: to }));
        }
    }
}
