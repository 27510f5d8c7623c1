//! A debounced switch.

use tockade_abi::{
    Driver,
    manifest::Manifest,
    menu::{Item, Method},
    settings,
};

use super::{Kind, Objection, Part, ports};
use crate::{
    Device, Pin,
    claims::Claims,
    code::{Code, Ram, take},
    document::Table,
    sheet::Sheet,
};

const ARROWS: [&str; 4] = ["left", "right", "up", "down"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Button {
    pub pin: Pin,
    /// Its place in a cross of buttons on the front panel, and so the key that presses it.
    pub arrow: Option<&'static str>,
    pub settings: settings::Button,
}

impl Part for Button {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Button::default();
        keys.set("debounce_ms", &mut settings.debounce_ms, |ms| ms.integer(0..=250));
        keys.set("stuck_s", &mut settings.stuck_s, |seconds| seconds.integer(0..=250));
        keys.set("active", &mut settings.active_high, ports::level);
        let arrow = keys.optional("arrow");
        let arrow = arrow.and_then(|arrow| arrow.choice("arrow", &ARROWS.map(|it| (it, it))));
        Some(Self { pin: claims.pin(&keys.required("pin")?)?, arrow, settings })
    }

    fn objection(&self, index: usize, devices: &[Device]) -> Option<Objection> {
        let arrow = self.arrow?;
        let has_it = |it: &&Device| matches!(it.kind, Kind::Button(it) if it.arrow == Some(arrow));
        let first = devices[..index].iter().find(has_it)?;
        Some(Objection {
            message: format!("the {arrow} arrow already presses `{}`", first.name),
            help: "give each button an `arrow` of its own",
        })
    }

    fn role(&self) -> Option<Driver> {
        Some(Driver::Button)
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, name: &str, number: u32) -> Option<Item> {
        Some(Item::new(name, Driver::Button, number, Method::Switch))
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(80, "tockade_capsules_core::Switch<chip::gpio::Input>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        code.drivers.push(format!(
            "let button_{index} = board.button({}, board.settings({index}));",
            take(self.pin)
        ));
        code.buttons.push(format!("button_{index}"));
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        let (rail, pull) =
            if self.settings.active_high { ("3.3 V", "down") } else { ("ground", "up") };
        sheet.wire(name, "contact", self.pin, &format!("button; its other contact to {rail}"));
        sheet.part(1, "push button, normally open");
        sheet.note(&format!("A button to {rail} needs no resistor: the chip pulls it {pull}."));
    }
}
