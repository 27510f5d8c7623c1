//! A pin that switches something on and off.

use tockade_abi::driver::gpio;

use super::{drivers, prelude::*};
use crate::sheet::Load;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    pub pin: Pin,
    pub settings: settings::Output,
    pub load: Load,
}

impl Part for Output {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Output::unlimited(true);
        keys.set("active", &mut settings.active_high, ports::level);
        keys.set("max_on_ms", &mut settings.max_on_ticks, |ms| {
            Some((ms.integer::<u32>(20..=5000)? / settings::Output::TICK_MS) as u8)
        });
        let load = drivers::read_load(keys, 500);
        Some(Self { pin: claims.output_pin(&keys.required("pin")?)?, settings, load })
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

    fn sheet(&self, sheet: &mut Sheet) {
        let name = sheet.name;
        let steers = |device: &&Device| match &device.kind {
            Kind::Pwm(motor) => motor.direction.as_ref().is_some_and(|link| link.name == name),
            _ => false,
        };
        let motors: Vec<_> = sheet.devices.iter().filter(steers).collect();
        if motors.is_empty() {
            drivers::switch(sheet, self.pin, self.settings.active_high, self.load);
        }
        for motor in motors {
            sheet.draw_in(&motor.name);
            drivers::bridge_direction(sheet, self.pin);
        }
    }
}
