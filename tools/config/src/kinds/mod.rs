//! The kinds of device. A new kind is a module that implements `Part`, and a line in the table.

use tockade_abi::{Driver, device_ram, manifest::Manifest};

use crate::{
    Device,
    claims::Claims,
    code::Code,
    document::{Table, Value},
    names,
    sheet::Sheet,
};

mod analog;
mod beam;
mod button;
mod buzzer;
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
mod pwm;
mod radio_pad;
mod sd_card;
mod sensors;
mod serial;
mod servo;
mod vs1053;
mod ws2812;
mod xbee;

pub use self::{
    analog::Analog,
    beam::Beam,
    button::Button,
    buzzer::Buzzer,
    gamepad::Gamepad,
    hub75::Hub75,
    i2c::{Ht16k33, I2c, Mma8452q},
    ibutton::IButton,
    max7219::Max7219,
    mp3::Mp3,
    nes_pad::NesPad,
    nt35510::Nt35510,
    output::Output,
    pwm::Pwm,
    radio_pad::{Protocol, RadioPad},
    sd_card::SdCard,
    sensors::{LightSensor, Slider},
    serial::Serial,
    servo::Servo,
    vs1053::Vs1053,
    ws2812::Ws2812,
    xbee::Xbee,
};

macro_rules! kinds {
    ($($name:literal => $kind:ident, $ram:ident;)*) => {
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
                match self { $(Self::$kind(_) => device_ram::$ram),* }
            }

            pub(crate) fn part(&self) -> &dyn Part {
                match self { $(Self::$kind(part) => part),* }
            }
        }
    };
}

kinds! {
    "analog" => Analog, PIN;
    "beam" => Beam, BUTTON;
    "button" => Button, BUTTON;
    "buzzer" => Buzzer, SMALL_CAPSULE;
    "gamepad" => Gamepad, PLAYER;
    "ht16k33" => Ht16k33, SMALL_CAPSULE;
    "hub75" => Hub75, HUB75;
    "i2c" => I2c, PIN;
    "ibutton" => IButton, SMALL_CAPSULE;
    "light-sensor" => LightSensor, SENSOR;
    "max7219" => Max7219, MAX7219;
    "mma8452q" => Mma8452q, SMALL_CAPSULE;
    "mp3" => Mp3, SMALL_CAPSULE;
    "nes-pad" => NesPad, NES_PAD;
    "nt35510" => Nt35510, NT35510;
    "output" => Output, PIN;
    "pwm" => Pwm, PWM;
    "radio-pad" => RadioPad, PLAYER;
    "sd-card" => SdCard, SD_CARD;
    "serial" => Serial, SMALL_CAPSULE;
    "servo" => Servo, SERVO;
    "slider" => Slider, SENSOR;
    "vs1053" => Vs1053, SMALL_CAPSULE;
    "ws2812" => Ws2812, WS2812;
    "xbee" => Xbee, XBEE;
}

/// All that the tools know of one kind of device. `index` is the device's place in its node.
pub(crate) trait Part {
    /// Reads the device's keys, and claims the pins, timers and DMA that it needs.
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self>
    where
        Self: Sized;

    /// Whether its driver serves one device only, so that a node cannot have a second.
    fn is_sole(&self) -> bool {
        false
    }

    /// Whether it serves the screen driver, which a node has only one of.
    fn is_screen(&self) -> bool {
        false
    }

    /// What is wrong with its keys taken together, or with its being among `devices`.
    fn objection(&self, _index: usize, _devices: &[Device]) -> Option<Objection> {
        None
    }

    /// The driver under which apps can find it by name.
    fn role(&self) -> Option<Driver> {
        None
    }

    /// Stores what can change with no new kernel.
    fn store_settings(&self, _index: usize, _manifest: &mut Manifest) {}

    /// Connects its driver in the kernel.
    fn code(&self, index: usize, code: &mut Code);

    /// Adds its wires and parts to the wiring sheet.
    fn sheet(&self, _name: &str, _sheet: &mut Sheet) {}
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

    /// The name of every kind.
    pub fn names() -> impl Iterator<Item = &'static str> {
        READERS.iter().map(|&(name, _)| name)
    }
}
