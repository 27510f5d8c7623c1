//! Models of everything outside the chip. A new kind of device is a [`Model`] and an arm in
//! [`model_of`].

mod analog;
mod buses;
mod button;
mod buzzer;
mod chip;
mod console;
mod ht16k33;
mod hub75;
mod i2c;
mod ibutton;
mod inrush;
mod knob;
mod led;
mod max7219;
mod mma8452q;
mod mp3;
mod nes_pad;
mod nt35510;
mod output;
mod peer;
mod pwm;
mod sd_card;
mod sender;
mod serial;
mod servo;
mod state;
#[cfg(test)]
pub(crate) mod testing;
mod vs1053;
mod ws2812;
mod xbee;

use std::collections::VecDeque;
use std::time::Duration;

use tockade_config::{Kind, Pin, nucleo};
use tockade_sound::Card;

use crate::Change;
use crate::emulator::{Input, Level, PortState, Signal};

pub(crate) use analog::USUAL_LIGHT;
pub(crate) use buses::Buses;
pub use buzzer::Tone;
pub(crate) use chip::Chip;
pub use hub75::ScanFigures;
pub(crate) use i2c::{I2cPlace, I2cTarget};
pub use ibutton::key_rom;
pub(crate) use inrush::Inrush;
pub(crate) use knob::Knob;
pub use nes_pad::PAD_BUTTONS;
pub use nt35510::ScreenFigures;
pub(crate) use serial::byte_time;
pub(crate) use state::track_number;
pub use state::{Digits, Link, Playing, State};
pub use vs1053::{Audio, Decoding, Format, Stream};
pub(crate) use xbee::Xbee;

/// The fault of a part that has none.
pub const NO_FAULT: &str = "none";
/// These strike a part once, and leave it sound.
const MOMENTARY_FAULTS: [&str; 4] = ["browned-out", "holds-sda", "scrambled", "test-mode"];

fn model_of(kind: &Kind, node: &tockade_config::Node, card: &Card) -> Option<Box<dyn Model>> {
    let on = |bus: &tockade_config::kinds::Link, address| match &node.devices[bus.index].kind {
        Kind::I2c(bus) => I2cPlace { scl: bus.scl, sda: bus.sda, address },
        _ => unreachable!("the exhibit's file has been checked"),
    };
    Some(match kind {
        Kind::Analog(analog) => Box::new(analog::Analog::new(analog.pin)),
        Kind::Slider(it) => Box::new(analog::Analog::new(it.pin)),
        Kind::LightSensor(it) => Box::new(analog::Analog::light_sensor(it.pin)),
        Kind::Beam(it) => Box::new(button::Button::beam(it.pin)),
        Kind::Button(button) => Box::new(button::Button::new(button.pin, button.settings)),
        Kind::Hub75(panel) => Box::new(hub75::Hub75::new(panel.port, panel.clock, panel.settings)),
        Kind::Xbee(it) => Box::new(Xbee::new(it.tx, it.rx, &node.name)),
        Kind::Mp3(it) => Box::new(mp3::Mp3::new(it.tx, it.rx, it.settings, mp3::Deck::new(card))),
        Kind::Mma8452q(it) => Box::new(mma8452q::Mma8452q::new(on(&it.bus, it.settings.address))),
        Kind::Ht16k33(it) => Box::new(ht16k33::Ht16k33::new(on(&it.bus, it.settings.address))),
        Kind::Servo(it) => Box::new(servo::Servo::new(it.pin, it.settings)),
        Kind::Pwm(it) => Box::new(pwm::Pwm::new(it)),
        Kind::Output(it) => Box::new(output::Output::new(it.pin, it.settings)),
        Kind::Max7219(it) => Box::new(max7219::Max7219::new(it)),
        Kind::Ws2812(it) => Box::new(ws2812::Ws2812::new(it.pin, it.settings)),
        Kind::IButton(it) => Box::new(ibutton::Probe::new(it.pin)),
        Kind::Nt35510(it) => Box::new(nt35510::Nt35510::new(it)),
        Kind::NesPad(it) => Box::new(nes_pad::NesPad::new(it)),
        Kind::Buzzer(it) => Box::new(buzzer::Buzzer::new(it.pin)),
        Kind::Serial(it) => Box::new(sender::Sender::new(it)),
        Kind::SdCard(it) => Box::new(sd_card::SdCard::new(it)),
        Kind::Vs1053(it) => Box::new(vs1053::Vs1053::new(it)),
        // A role or a bus, with no part of its own.
        Kind::Gamepad(_) | Kind::RadioPad(_) | Kind::I2c(_) => return None,
    })
}

/// Nothing if the pin is on another port.
fn level(pins: &PortState, pin: Pin) -> Option<Level> {
    (pins.port == pin.port).then(|| pins.level(pin.number))
}

/// A part that knows nothing of the chip but its wires.
pub(crate) trait Model: Send {
    fn state(&self) -> State<'_>;

    /// For a part that talks back: the least time from `now` to any input that it has yet to cause,
    /// whatever the chip does. It is at least 1 ms, and the emulator runs no further in one slice.
    fn reaction(&self, _now: Duration) -> Option<Duration> {
        None
    }

    /// See [`Node::lit_clocks`](crate::Node::lit_clocks).
    fn lit_clocks(&self) -> Option<Vec<[u32; 3]>> {
        None
    }

    /// The last few whole lines that a terminal has shown since the node was switched on.
    fn latest_lines(&self) -> &[String] {
        &[]
    }

    fn i2c(&mut self) -> Option<&mut dyn I2cTarget> {
        None
    }

    fn peer(&mut self) -> Option<&mut dyn peer::Peer> {
        None
    }

    /// See [`Bench::take_audio`](crate::Bench::take_audio).
    fn take_audio(&mut self) -> Vec<Audio> {
        Vec::new()
    }

    fn radio(&mut self) -> Option<&mut Xbee> {
        None
    }

    fn probe(&mut self) -> Option<&mut ibutton::Probe> {
        None
    }

    /// The node's supply was switched. It is first switched on at time zero.
    fn power(&mut self, _at: Duration, _on: bool, _wires: &mut Wires) {}

    /// The chip did something, on this part's wires or any others.
    fn sense(&mut self, _at: Duration, _signal: &Signal, _wires: &mut Wires) {}

    /// Every signal up to `now` has been sensed. How often this is called must make no difference.
    fn wait(&mut self, _now: Duration, _wires: &mut Wires) {}

    /// Someone moved a [`State::Input`] or a [`State::Pad`], to a value within its range.
    fn set(&mut self, _at: Duration, _to: u16, _bounce: Duration, _wires: &mut Wires) {}

    /// Someone moved a [`State::Tilt`], to a value within its range.
    fn tilt(&mut self, _at: Duration, _to: i16, _wires: &mut Wires) {}

    /// A light sensor now gets this many counts more than it was set to.
    fn shine(&mut self, _at: Duration, _extra: i32, _wires: &mut Wires) {}

    /// The names of the ways in which this part can fail, [`NO_FAULT`] first.
    fn faults(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The part now has the fault at this place in [`faults`](Self::faults), and no other.
    fn fail(&mut self, _at: Duration, _fault: usize, _wires: &mut Wires) {}

    /// The chip has been given a fault, so the firmware is not to blame for what it leaves undone.
    fn excuse_chip(&mut self) {}

    /// Whether the fault that the part was last given has ended, with nobody taking it away.
    fn is_over(&self, fault: &str) -> bool {
        MOMENTARY_FAULTS.contains(&fault)
    }

    /// A part with a serial port is to send bytes to the chip.
    fn inject(&mut self, _at: Duration, _bytes: &[u8], _wires: &mut Wires) {}

    /// A [`State::Card`] is replaced by one that holds these bytes.
    fn insert(&mut self, _at: Duration, _image: Vec<u8>) {}

    /// The run is over: trace what was being held back.
    fn finish(&mut self, _now: Duration, _wires: &mut Wires) {}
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
    /// For a program at the console's port: the same, and the loader's replies.
    pub received: Vec<u8>,
}

impl Wires {
    fn complain(&mut self, at: Duration, message: impl Into<String>) {
        self.complaints.push((at, message.into()));
    }
}

pub(crate) struct Device {
    pub name: String,
    pub model: Box<dyn Model>,
    pub wires: Wires,
    pub fault: &'static str,
}

impl Device {
    pub fn new(name: &str, model: Box<dyn Model>) -> Self {
        Self { name: name.into(), model, wires: Wires::default(), fault: NO_FAULT }
    }
}

/// A node's devices in the order of its file, then the Nucleo's own parts.
pub(crate) fn of(node: &tockade_config::Node, card: &Card) -> Vec<Device> {
    let device = Device::new;
    let wired = node
        .devices
        .iter()
        .filter_map(|it| Some(device(&it.name, model_of(&it.kind, node, card)?)));
    let mut devices: Vec<_> = wired.collect();

    let (name, pin) = nucleo::USER_BUTTON;
    devices.push(device(name, Box::new(button::Button::with_pull_down(pin))));
    devices.extend(nucleo::LEDS.map(|(name, pin)| device(name, Box::new(led::Led::new(pin)))));
    devices.push(device(nucleo::CONSOLE, Box::new(console::Console::new(node.console))));
    devices
}
