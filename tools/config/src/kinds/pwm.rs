//! An output whose duty sets the power of a motor, a pump or a lamp.

use tockade_abi::{
    Driver,
    driver::pwm,
    manifest::Manifest,
    menu::{Call, Item},
    settings,
};

use super::{Part, ports};
use crate::{
    Pin,
    claims::Claims,
    code::{Code, Ram, stored, take},
    document::Table,
    sheet::Sheet,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pwm {
    pub pin: Pin,
    pub timer: u8,
    /// From 1.
    pub channel: u8,
    pub hz: u32,
    pub settings: settings::Pwm,
}

impl Part for Pwm {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        // Too high for a motor to be heard whining.
        let mut hz = 20_000;
        // A slower output could not be stopped within 20 ms.
        keys.set("hz", &mut hz, |hz| hz.integer(50..=100_000));
        let mut settings = settings::Pwm { max_duty_percent: 100, timeout_s: 3 };
        keys.set("timeout_s", &mut settings.timeout_s, |it| it.integer(0..=250));
        keys.set("max_duty_percent", &mut settings.max_duty_percent, |it| it.integer(1..=100));
        let (pin, (timer, channel)) = claims.pulse_pin(&keys.required("pin")?, hz)?;
        Some(Self { pin, timer, channel, hz, settings })
    }

    fn role(&self) -> Option<Driver> {
        Some(Driver::Pwm)
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, name: &str, number: u32) -> Option<Item> {
        let gently = Call(pwm::START, (pwm::FULL_DUTY * 3 / 10) << 16 | number, 0);
        Some(Item::commands(name, Driver::Pwm, 1000, [gently], Call(pwm::STOP, number, 0)))
    }

    fn ram(&self) -> Ram {
        Ram::moved(160, "capsules::pwm::PwmOutput<chip::pwm::PwmPin>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        let Self { pin, timer, channel, hz, .. } = *self;
        let (pin, timer, settings) = (take(pin), ports::timer_variant(timer), stored(index));
        code.drivers.push(format!(
            "let pwm_{index} = board.pwm({pin}, {timer}, {channel}, {hz}, {settings});"
        ));
        code.give("capsules::pwm::PwmOutputs::new", format!("pwm_{index}"));
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "PWM", self.pin, "a driver's speed input; 10 kOhm to ground");
        sheet.part(1, "motor driver with speed and direction inputs, such as a DRV8838");
        sheet.resting_resistor();
        sheet.note(
            "Motors and pumps need a supply of their own, with its ground joined to the Nucleo's. \
             If the driver is a bare MOSFET, put a flyback diode across the motor.",
        );
    }
}
