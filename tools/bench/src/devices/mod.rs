//! The models of everything outside the chip, and the one registry of their kinds.
//!
//! A new kind is a module, an arm in [`model_of`] and, if it has verbs, a line in [`verbs`].

mod analog;
mod button;
mod buzzer;
mod cards;
mod chip;
mod coin;
mod console;
mod ds3231;
mod encoder;
mod ethernet;
mod ht16k33;
mod hub75;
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
mod pwm;
mod sd_card;
mod sender;
mod serial;
mod servo;
#[cfg(test)]
pub(crate) mod testing;
mod vs1053;
mod ws2812;
mod xbee;

use tockade_config::{Kind, Pin, nucleo};
use tockade_sound::Card;

pub(crate) use self::analog::USUAL_LIGHT;
pub use self::cards::Cards;
pub(crate) use self::chip::Chip;
pub(crate) use self::ibutton::{Probe, key_rom, touch as touch_key};
pub(crate) use self::inrush::Inrush;
pub(crate) use self::knob::Knob;
pub(crate) use self::output::Output;
pub(crate) use self::pwm::Pwm;
pub(crate) use self::servo::Servo;
pub use self::xbee::Station;
use crate::model::{Device, Devices, I2cPlace, Model, VerbReader};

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
        Kind::Coin(it) => Box::new(coin::Coin::new(it)),
        Kind::Encoder(it) => Box::new(encoder::Encoder::new(it)),
        Kind::Ethernet(_) => Box::new(ethernet::Ethernet::new()),
        Kind::Hub75(panel) => Box::new(hub75::Hub75::new(panel.port, panel.clock, panel.settings)),
        Kind::Xbee(it) => Box::new(xbee::Xbee::new(it.tx, it.rx, &node.name)),
        Kind::Mp3(it) => Box::new(mp3::Mp3::new(it.tx, it.rx, it.settings, mp3::Deck::new(card))),
        Kind::Mma8452q(it) => Box::new(mma8452q::Mma8452q::new(on(&it.bus, it.settings.address))),
        Kind::Ht16k33(it) => Box::new(ht16k33::Ht16k33::new(on(&it.bus, it.settings.address))),
        Kind::Ds3231(it) => Box::new(ds3231::Ds3231::new(on(&it.bus, ds3231::ADDRESS))),
        Kind::Servo(it) => Box::new(Servo::new(it.pin, it.settings)),
        Kind::Pwm(it) => Box::new(Pwm::new(it)),
        Kind::Output(it) => Box::new(Output::new(it.pin, it.settings)),
        Kind::Max7219(it) => Box::new(max7219::Max7219::new(it)),
        Kind::Ws2812(it) => Box::new(ws2812::Ws2812::new(it.pin, it.settings)),
        Kind::IButton(it) => Box::new(Probe::new(it.pin)),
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

/// The scenario verbs that kinds of device define for themselves.
pub(crate) fn verbs() -> impl Iterator<Item = VerbReader> {
    let kinds = [
        buzzer::VERBS,
        ht16k33::VERBS,
        hub75::VERBS,
        ibutton::VERBS,
        led::VERBS,
        mp3::VERBS,
        nt35510::VERBS,
        output::VERBS,
        pwm::VERBS,
        sd_card::VERBS,
        servo::VERBS,
        vs1053::VERBS,
        ws2812::VERBS,
    ];
    kinds.into_iter().flatten().copied()
}

/// The pins that a bus's resistors pull high.
pub(crate) fn pull_ups(node: &tockade_config::Node) -> impl Iterator<Item = Pin> {
    let buses = node.devices.iter().filter_map(|device| match &device.kind {
        Kind::I2c(bus) => Some([bus.scl, bus.sda]),
        _ => None,
    });
    buses.flatten()
}

/// A node's devices in the order of its file, then the Nucleo's own parts.
pub(crate) fn of(node: &tockade_config::Node, card: &Card) -> Devices {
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
    Devices { node: node.name.clone(), all: devices }
}
