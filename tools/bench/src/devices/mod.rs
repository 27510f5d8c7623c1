//! Models of everything outside the chip. A new kind of device is a [`Model`] and an arm in
//! [`model_of`].

mod analog;
mod button;
mod console;
mod hub75;
mod led;

use std::collections::VecDeque;
use std::time::Duration;

use tockade_config::{Kind, nucleo};

use crate::emulator::{Input, Signal};
use crate::{Change, Picture};

pub use hub75::ScanFigures;

fn model_of(kind: &Kind) -> Option<Box<dyn Model>> {
    Some(match kind {
        Kind::Analog(analog) => Box::new(analog::Analog::new(analog.pin)),
        Kind::Button(button) => Box::new(button::Button::new(button.pin, button.settings)),
        Kind::Hub75(panel) => Box::new(hub75::Hub75::new(panel.port, panel.clock, panel.settings)),
        // A role, with no wires of its own.
        Kind::Gamepad(_) => return None,
    })
}

/// A part that knows nothing of the chip but its wires.
pub(crate) trait Model: Send {
    fn state(&self) -> State<'_>;

    /// The node's supply was switched. It is first switched on at time zero.
    fn power(&mut self, _at: Duration, _on: bool, _wires: &mut Wires) {}

    /// The chip did something, on this part's wires or any others.
    fn sense(&mut self, _at: Duration, _signal: &Signal, _wires: &mut Wires) {}

    /// Every signal up to `now` has been sensed. How often this is called must make no difference.
    fn wait(&mut self, _now: Duration, _wires: &mut Wires) {}

    /// Someone moved a [`State::Input`], to a value within its range.
    fn set(&mut self, _at: Duration, _to: u16, _bounce: Duration, _wires: &mut Wires) {}

    /// A [`State::Serial`] part is to send bytes to the chip.
    fn inject(&mut self, _at: Duration, _bytes: &[u8], _wires: &mut Wires) {}

    /// The run is over: trace what was being held back.
    fn finish(&mut self, _now: Duration, _wires: &mut Wires) {}
}

/// What can be seen of a device, and so what can be done to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State<'a> {
    /// A control that can be set from 0 to `max`. A button's `max` is 1, for pressed.
    Input {
        value: u16,
        max: u16,
    },
    Led {
        lit: bool,
    },
    Display {
        picture: &'a Picture,
        scan: ScanFigures,
    },
    /// A part that sends bytes to the chip.
    Serial,
}

impl State<'_> {
    pub(crate) fn max(self) -> Option<u16> {
        if let Self::Input { max, .. } = self { Some(max) } else { None }
    }

    pub(crate) fn lit(self) -> Option<bool> {
        if let Self::Led { lit } = self { Some(lit) } else { None }
    }

    pub(crate) fn serial(self) -> Option<()> {
        (self == Self::Serial).then_some(())
    }
}

/// Where a model puts what it does.
#[derive(Default)]
pub(crate) struct Wires {
    /// For the chip, in order of time. A model may take back what is still here.
    pub inputs: VecDeque<(Duration, Input)>,
    pub changes: Vec<(Duration, Change)>,
    pub complaints: Vec<(Duration, String)>,
    /// For the node's console window.
    pub printed: Vec<u8>,
}

pub(crate) struct Device {
    pub name: String,
    pub model: Box<dyn Model>,
    pub wires: Wires,
}

/// A node's devices in the order of its file, then the Nucleo's own parts.
pub(crate) fn of(node: &tockade_config::Node) -> Vec<Device> {
    let device = |name: &str, model| Device { name: name.into(), model, wires: Wires::default() };
    let wired = node.devices.iter().filter_map(|it| Some(device(&it.name, model_of(&it.kind)?)));
    let mut devices: Vec<_> = wired.collect();

    let (name, pin) = nucleo::USER_BUTTON;
    devices.push(device(name, Box::new(button::Button::with_pull_down(pin))));
    devices.extend(nucleo::LEDS.map(|(name, pin)| device(name, Box::new(led::Led::new(pin)))));
    devices.push(device(nucleo::CONSOLE, Box::<console::Console>::default()));
    devices
}
