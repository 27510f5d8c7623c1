//! The kinds of device. A new kind is a module that implements `Part`, and a line in the table.

use tockade_abi::{Driver, Span, manifest::Manifest, menu::Item};

use crate::{
    Device,
    claims::Claims,
    code::{Code, Ram},
    document::{Table, Value},
    names,
    sheet::Sheet,
};

mod analog;
mod beam;
mod button;
mod buzzer;
mod coin;
mod drivers;
mod encoder;
mod ethernet;
mod gamepad;
mod hub75;
mod i2c;
mod ibutton;
mod max7219;
mod mp3;
mod nes_pad;
mod nt35510;
mod output;
mod ports;
mod prelude;
mod pwm;
mod radio_pad;
mod sd_card;
mod sensors;
mod serial;
mod servo;
mod vs1053;
mod ws2812;
mod xbee;

pub use gamepad::Axis;
pub use radio_pad::Protocol;

macro_rules! kinds {
    ($($name:literal => $module:ident::$kind:ident;)*) => {
        $(pub use $module::$kind;)*

        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum Kind { $($kind($kind)),* }

        const READERS: &[(&str, Reader)] =
            &[$(($name, |keys, claims| $kind::read(keys, claims).map(Kind::$kind))),*];

        impl Kind {
            /// The kind's name in an exhibit's file.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$kind(_) => $name),* }
            }

            /// How much of the kernel's RAM one device of this kind takes.
            pub fn ram_bytes(&self) -> usize {
                self.part().ram().bytes
            }

            pub(crate) fn part(&self) -> &dyn Part {
                match self { $(Self::$kind(part) => part),* }
            }
        }
    };
}

kinds! {
    "analog" => analog::Analog;
    "beam" => beam::Beam;
    "button" => button::Button;
    "buzzer" => buzzer::Buzzer;
    "coin" => coin::Coin;
    "ds3231" => i2c::Ds3231;
    "encoder" => encoder::Encoder;
    "ethernet" => ethernet::Ethernet;
    "gamepad" => gamepad::Gamepad;
    "ht16k33" => i2c::Ht16k33;
    "hub75" => hub75::Hub75;
    "i2c" => i2c::I2c;
    "ibutton" => ibutton::IButton;
    "light-sensor" => sensors::LightSensor;
    "max7219" => max7219::Max7219;
    "mma8452q" => i2c::Mma8452q;
    "mp3" => mp3::Mp3;
    "nes-pad" => nes_pad::NesPad;
    "nt35510" => nt35510::Nt35510;
    "output" => output::Output;
    "pwm" => pwm::Pwm;
    "radio-pad" => radio_pad::RadioPad;
    "sd-card" => sd_card::SdCard;
    "serial" => serial::Serial;
    "servo" => servo::Servo;
    "slider" => sensors::Slider;
    "vs1053" => vs1053::Vs1053;
    "ws2812" => ws2812::Ws2812;
    "xbee" => xbee::Xbee;
}

/// All that the tools know of one kind of device. `index` is the device's place in its node.
pub(crate) trait Part {
    /// Reads the device's keys, and claims the pins, timers and DMA that it needs.
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self>
    where
        Self: Sized;

    /// Whether the kind's driver serves one device only, so that a node cannot have a second.
    fn is_sole(&self) -> bool {
        false
    }

    /// The width and height of a device that serves the screen driver. A node has only one such.
    fn resolution(&self) -> Option<[u32; 2]> {
        None
    }

    /// What is wrong with the device's keys taken together, or with the device beside `devices`.
    fn objection(&self, _index: usize, _devices: &[Device]) -> Option<Objection> {
        None
    }

    /// What the device is to a player, for the front panel.
    fn player_input(&self) -> Option<PlayerInput> {
        None
    }

    /// Where the device takes an SD card of the exhibit's sounds.
    fn card_slot(&self) -> Option<CardSlot> {
        None
    }

    /// The driver under which apps can find the device by name.
    fn role(&self) -> Option<Driver> {
        None
    }

    /// The device's row in the service menu. A kind with a [`role`](Self::role) labels the row with
    /// the device's `name`, and uses `number`, which is the device's number under that driver.
    fn menu_item(&self, _name: &str, _number: u32) -> Option<Item> {
        None
    }

    /// Stores the settings that can change without a new build of the kernel.
    fn store_settings(&self, _index: usize, _manifest: &mut Manifest) {}

    /// The kernel's RAM that the device takes.
    fn ram(&self) -> Ram;

    /// The RAM that the device takes from apps.
    fn app_ram(&self) -> Vec<Span> {
        Vec::new()
    }

    /// Writes the lines of the kernel's wiring that make the device's capsule.
    fn code(&self, index: usize, code: &mut Code);

    /// Adds the device's circuit to the wiring sheet.
    fn sheet(&self, _sheet: &mut Sheet) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerInput {
    /// One player's controls, on this node.
    Pad,
    /// One player's controls, on another node.
    Radio(Protocol),
    /// A sensor that a hand-held pad has in place of a stick.
    Tilt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardSlot {
    /// In a module that plays tracks by itself.
    Module,
    /// In a socket that the chip reads.
    Socket,
}

pub(crate) struct Objection {
    pub message: String,
    pub help: &'static str,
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
        let wanted = names::normal(device.peek("kind")?.toml().as_str()?);
        Self::names().find(|&name| name == wanted)
    }

    pub fn player_input(&self) -> Option<PlayerInput> {
        self.part().player_input()
    }

    /// The name of every kind.
    pub fn names() -> impl Iterator<Item = &'static str> {
        READERS.iter().map(|&(name, _)| name)
    }
}
