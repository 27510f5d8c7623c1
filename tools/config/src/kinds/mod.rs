//! The kinds of device. A new kind is a module that implements `Part`, and a line in the table.

use tockade_abi::manifest::Manifest;

use crate::{
    claims::Claims,
    code::Code,
    document::{Table, Value},
    names,
    sheet::Sheet,
};

mod analog;
mod button;
mod gamepad;
mod hub75;

pub use self::{analog::Analog, button::Button, gamepad::Gamepad, hub75::Hub75};

macro_rules! kinds {
    ($($name:literal => $kind:ident,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum Kind { $($kind($kind)),* }

        const READERS: &[(&str, Reader)] =
            &[$(($name, |keys, claims| $kind::read(keys, claims).map(Kind::$kind))),*];

        impl Kind {
            /// The kind's name in an exhibit's file.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$kind(_) => $name),* }
            }

            pub(crate) fn part(&self) -> &dyn Part {
                match self { $(Self::$kind(part) => part),* }
            }
        }
    };
}

kinds! {
    "analog" => Analog,
    "button" => Button,
    "gamepad" => Gamepad,
    "hub75" => Hub75,
}

/// All that the tools know of one kind of device. `index` is the device's place in its node.
pub(crate) trait Part {
    /// Reads the device's keys, and claims the pins, timers and DMA that it needs.
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self>
    where
        Self: Sized;

    /// Stores what can change with no new kernel.
    fn store_settings(&self, _index: usize, _manifest: &mut Manifest) {}

    /// Connects its driver in the kernel.
    fn code(&self, index: usize, code: &mut Code);

    /// Adds its wires and parts to the wiring sheet.
    fn sheet(&self, _name: &str, _sheet: &mut Sheet) {}
}

type Reader = fn(&mut Table, &mut Claims) -> Option<Kind>;

/// Another device of the same node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub name: String,
    /// Its place in [`Node::devices`](crate::Node::devices).
    pub index: usize,
}

impl Kind {
    pub(crate) fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let kind = keys.required("kind");
        let Some(read) = kind.and_then(|kind| kind.choice("kind of device", READERS)) else {
            keys.ignore_rest();
            return None;
        };
        read(keys, claims)
    }

    /// The name of a device's kind, ahead of reading the device.
    pub(crate) fn peek(device: &Value) -> Option<&'static str> {
        let wanted = names::normal(device.peek("kind")?.as_str()?);
        READERS.iter().map(|&(name, _)| name).find(|&name| name == wanted)
    }
}
