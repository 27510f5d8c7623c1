//! A beam of light that a hand can break. To the kernel it is a button to ground.

use super::{Button, prelude::*};
use crate::sheet::NUCLEO_3V3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam {
    pub pin: Pin,
}

impl Beam {
    fn button(self) -> Button {
        let settings = settings::Button { stuck_s: 0, ..Default::default() };
        Button { pin: self.pin, arrow: None, lamp: None, settings }
    }
}

impl Part for Beam {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        Some(Self { pin: claims.pin(&keys.required("pin")?)? })
    }

    fn role(&self) -> Option<Driver> {
        self.button().role()
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        self.button().store_settings(index, manifest);
    }

    fn menu_item(&self, name: &str, number: u32) -> Option<Item> {
        self.button().menu_item(name, number)
    }

    fn ram(&self) -> Ram {
        self.button().ram()
    }

    fn code(&self, index: usize, code: &mut Code) {
        self.button().code(index, code);
    }

    fn sheet(&self, sheet: &mut Sheet) {
        let receiver = Component::device("beam's receiver", "white red black");
        let receiver =
            sheet.add(receiver.with("sold with its emitter").made_by("Adafruit", "2168"));
        let emitter = Component::device("beam's emitter", "red black");
        let emitter = sheet.add(emitter.with("comes with the receiver"));
        let signal = sheet.signal("low if broken", self.pin).filtered();
        signal.resting_at(NUCLEO_3V3).to(receiver.pin("white"));
        sheet.power_3v3(receiver, ["red", "black"]);
        sheet.power_3v3(emitter, ["red", "black"]);
    }
}
