//! An NES joypad, which is one player's controls.

use super::Part;
use crate::{
    Pin,
    claims::Claims,
    code::{Code, Ram, take},
    document::Table,
    sheet::Sheet,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NesPad {
    pub latch: Pin,
    pub clock: Pin,
    pub data: Pin,
}

impl Part for NesPad {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let [latch, clock] = ["latch", "clock"].map(|key| claims.output_pin(&keys.required(key)?));
        let data = claims.pin(&keys.required("data")?)?;
        Some(Self { latch: latch?, clock: clock?, data })
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(
            576,
            "(capsules::gamepad::Gamepads<1>, capsules::nes_pad::NesPad, &dyn Send, \
             capsules::nes_pad::NesReader<chip::shift::ShiftRegister>)",
        )
    }

    fn code(&self, index: usize, code: &mut Code) {
        code.drivers.push(format!("let pad_{index} = capsules::nes_pad::NesPad::default();"));
        let pins = [self.latch, self.clock, self.data].map(take).join(", ");
        let register = format!("chip::shift::ShiftRegister::new({pins})");
        let reader = format!("capsules::nes_pad::NesReader::new(&pad_{index}, {register})");
        code.device("nes_pad", index, &reader);
        code.lend("capsules::gamepad::Gamepads::new", format!("pad_{index}"));
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "clock", self.clock, "joypad socket pin 2");
        sheet.wire(name, "latch", self.latch, "joypad socket pin 3");
        sheet.wire(name, "data", self.data, "joypad socket pin 4");
        sheet.part(1, "NES joypad, and a socket for its plug");
        sheet.note(
            "Feed the joypad 3.3 V on pin 7, with ground on pin 1. Some copies work only at 5 V, \
             and need level shifters.",
        );
    }
}
