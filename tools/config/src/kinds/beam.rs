//! A beam of light that a hand can break. To the kernel it is a button to ground.

use tockade_abi::{Driver, manifest::Manifest, menu::Item, settings};

use super::{Button, Part};
use crate::{
    Pin,
    claims::Claims,
    code::{Code, Ram},
    document::Table,
    sheet::Sheet,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam {
    pub pin: Pin,
}

impl Beam {
    fn button(self) -> Button {
        let settings = settings::Button { stuck_s: 0, ..Default::default() };
        Button { pin: self.pin, arrow: None, settings }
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

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "low if broken", self.pin, "the receiver's open-collector output");
        sheet.part(1, "infrared break-beam pair that runs from 3.3 V");
        sheet.note("A beam's receiver needs no resistor: the chip pulls it up.");
    }
}
