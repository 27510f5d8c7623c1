//! Voltages that the kernel watches in the background: light sensors and sliders.

use tockade_abi::{
    Driver,
    manifest::Manifest,
    menu::{Item, Method},
    settings,
};

use super::{Objection, Part, analog::FEED_FROM_3V3, ports};
use crate::{
    AdcUnit, Device, Pin,
    claims::Claims,
    code::{Code, Ram, stored},
    document::Table,
    sheet::Sheet,
};

const FULL_SCALE: u16 = 4095;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LightSensor {
    pub pin: Pin,
    pub unit: AdcUnit,
    pub channel: u8,
    pub settings: settings::LightSensor,
}

impl Part for LightSensor {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut lit_above = 320;
        keys.set("lit_above", &mut lit_above, |counts| counts.integer(2..=FULL_SCALE - 1));
        let mut dark_below = lit_above / 2;
        keys.set("dark_below", &mut dark_below, |counts| counts.integer(1..=FULL_SCALE - 1));
        let (pin, (unit, channel)) = ports::adc(keys, claims)?;
        Some(Self { pin, unit, channel, settings: settings::LightSensor { lit_above, dark_below } })
    }

    fn objection(&self, _index: usize, _devices: &[Device]) -> Option<Objection> {
        let settings::LightSensor { lit_above, dark_below } = self.settings;
        (dark_below >= lit_above).then(|| Objection {
            message: format!(
                "a sensor cannot be lit above {lit_above} and dark below {dark_below}"
            ),
            help: "`dark_below` must be less than `lit_above`",
        })
    }

    fn role(&self) -> Option<Driver> {
        Some(Driver::Sensors)
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, name: &str, number: u32) -> Option<Item> {
        Some(Item::new(name, Driver::Sensors, number, Method::Level))
    }

    fn ram(&self) -> Ram {
        ram()
    }

    fn code(&self, index: usize, code: &mut Code) {
        connect("light", index, (self.pin, self.unit, self.channel), code);
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "level", self.pin, "phototransistor's emitter; 10 kOhm to ground");
        sheet.part(1, "phototransistor for visible light, such as a TEPT5700");
        sheet.part(1, "10 kOhm resistor, as a phototransistor's load");
        sheet.note(
            "A phototransistor's collector goes to 3.3 V, never 5 V. Shade it with a short tube, \
             so that room light leaves the reading in the lower half of the range.",
        );
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slider {
    pub pin: Pin,
    pub unit: AdcUnit,
    pub channel: u8,
    pub settings: settings::Slider,
}

impl Part for Slider {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Slider { dead_band: 124 };
        keys.set("dead_band", &mut settings.dead_band, |it| it.integer(1..=FULL_SCALE / 2));
        let (pin, (unit, channel)) = ports::adc(keys, claims)?;
        Some(Self { pin, unit, channel, settings })
    }

    fn role(&self) -> Option<Driver> {
        Some(Driver::Sensors)
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, name: &str, number: u32) -> Option<Item> {
        Some(Item::new(name, Driver::Sensors, number, Method::Level))
    }

    fn ram(&self) -> Ram {
        ram()
    }

    fn code(&self, index: usize, code: &mut Code) {
        connect("slider", index, (self.pin, self.unit, self.channel), code);
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "wiper", self.pin, "potentiometer; its ends to 3.3 V and ground");
        sheet.part(1, "10 kOhm linear slide potentiometer");
        sheet.note(FEED_FROM_3V3);
    }
}

fn ram() -> Ram {
    Ram::moved(192, "capsules::sensors::Sensor<chip::adc::AnalogPin>")
}

fn connect(
    constructor: &str,
    index: usize,
    (pin, unit, channel): (Pin, AdcUnit, u8),
    code: &mut Code,
) {
    let (pin, settings) = (ports::analog_pin(pin, unit, channel), stored(index));
    code.drivers.push(format!(
        "let sensor_{index} = capsules::sensors::Sensor::{constructor}(\n    {pin},\n    {settings},\n);"
    ));
    code.give("capsules::sensors::Sensors::new", format!("sensor_{index}"));
}
