//! Each player's stick and buttons, whatever hardware is behind them.

use tockade_abi::driver::EXISTS;
use tockade_abi::driver::gamepad::{self, Reading};
use tockade_abi::{Driver, ErrorCode, Reply, settings};
use tockade_capsules_core::{Contact, Switch};
use tockade_kernel::hil::{AnalogInput, InputPin};
use tockade_kernel::{Capsule, Command, Interface, ProcessId, System};

const BUTTON_BITS: [u8; 3] = [gamepad::A, gamepad::B, gamepad::START];
const MID_SCALE: i16 = 2048;

/// One player's controls. Any that are missing or dead read as being at rest.
pub trait Pad {
    /// `x` and `y`, as in a [`Reading`].
    fn stick(&self) -> [i16; 2];

    /// A, B and Start.
    fn buttons(&self) -> [Contact; 3];
}

/// Controls on the board's own pins.
pub struct WiredPad<'a> {
    pub x: Option<&'a dyn AnalogInput>,
    pub y: Option<&'a dyn AnalogInput>,
    pub a: Option<&'a Switch<dyn InputPin + 'a>>,
    pub b: Option<&'a Switch<dyn InputPin + 'a>>,
    pub start: Option<&'a Switch<dyn InputPin + 'a>>,
    pub settings: settings::Gamepad,
}

impl Pad for WiredPad<'_> {
    fn stick(&self) -> [i16; 2] {
        [axis(self.x, self.settings.invert_x), axis(self.y, self.settings.invert_y)]
    }

    fn buttons(&self) -> [Contact; 3] {
        [self.a, self.b, self.start].map(|switch| switch.map(Switch::contact).unwrap_or_default())
    }
}

fn axis(input: Option<&dyn AnalogInput>, invert: bool) -> i16 {
    let Some(counts) = input.and_then(AnalogInput::sample) else { return 0 };
    let offset = counts.cast_signed() - MID_SCALE;
    if invert { (-offset).min(MID_SCALE - 1) } else { offset }
}

pub struct Gamepads<'a, const PLAYERS: usize> {
    pads: &'a [&'a dyn Pad; PLAYERS],
    /// Only the foreground may read, so one record of what it has seen is enough.
    reader: Option<ProcessId>,
    seen: [[Contact; 3]; PLAYERS],
}

impl<'a, const PLAYERS: usize> Gamepads<'a, PLAYERS> {
    pub fn new(pads: &'a [&'a dyn Pad; PLAYERS]) -> Self {
        Self { pads, reader: None, seen: [Default::default(); PLAYERS] }
    }

    fn read(&mut self, player: usize) -> Reading {
        let pad = self.pads[player];
        let ([x, y], contacts) = (pad.stick(), pad.buttons());
        let mut reading = Reading { x, y, ..Reading::default() };
        for ((bit, now), before) in BUTTON_BITS.into_iter().zip(contacts).zip(self.seen[player]) {
            reading.held |= if now.is_down { bit } else { 0 };
            reading.pressed |= if now.presses != before.presses { bit } else { 0 };
        }
        self.seen[player] = contacts;
        reading
    }
}

impl<const PLAYERS: usize> Capsule for Gamepads<'_, PLAYERS> {
    fn interfaces(&self) -> &'static [Interface] {
        const { &[Interface::new(Driver::Gamepad)] }
    }

    fn command(&mut self, command: Command, system: &mut System) -> Result<Reply, ErrorCode> {
        let player = command.arguments[0] as usize;
        match command.number {
            EXISTS => Ok(Reply::Done),
            gamepad::COUNT_PLAYERS => Ok(Reply::One(PLAYERS as u32)),
            gamepad::READ if player >= PLAYERS => Err(ErrorCode::Invalid),
            gamepad::READ => {
                system.require_foreground(command.caller)?;
                let [first, second] = self.read(player).to_words();
                Ok(Reply::Two(first, second))
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    /// Presses that were meant for one process never reach the next.
    fn service(&mut self, system: &mut System) {
        let foreground = system.foreground();
        if self.reader != foreground {
            self.reader = foreground;
            self.seen = self.pads.map(Pad::buttons);
        }
    }
}
