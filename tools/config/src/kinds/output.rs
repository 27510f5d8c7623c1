//! A pin that switches something on and off.

use tockade_abi::{
    Driver,
    driver::gpio,
    manifest::Manifest,
    menu::{Call, Item},
    settings,
};

use super::{Part, ports};
use crate::{
    Pin,
    claims::Claims,
    code::{Code, Ram, take},
    document::Table,
    sheet::Sheet,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    pub pin: Pin,
    pub settings: settings::Output,
}

impl Part for Output {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Output { active_high: true };
        keys.set("active", &mut settings.active_high, ports::level);
        Some(Self { pin: claims.output_pin(&keys.required("pin")?)?, settings })
    }

    fn role(&self) -> Option<Driver> {
        Some(Driver::Gpio)
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, name: &str, number: u32) -> Option<Item> {
        let [on, off] = [gpio::SET, gpio::CLEAR].map(|command| Call(command, number, 0));
        Some(Item::commands(name, Driver::Gpio, 1000, [on], off))
    }

    fn ram(&self) -> Ram {
        Ram::moved(16, "capsules::output::Output<chip::gpio::Output>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        code.drivers.push(format!(
            "let output_{index} = board.output({}, board.settings({index}));",
            take(self.pin)
        ));
        code.give("capsules::output::Outputs::new", format!("output_{index}"));
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        let (on, off) =
            if self.settings.active_high { ("high", "ground") } else { ("low", "3.3 V") };
        let to = format!("an LED or a driver's input; 10 kOhm to {off}");
        sheet.wire(name, &format!("on is {on}"), self.pin, &to);
        sheet.resting_resistor();
        sheet.note(
            "An output can give 8 mA: enough for one LED through 330 Ohm. Anything more needs a \
             transistor, and anything with a coil a flyback diode too.",
        );
    }
}
