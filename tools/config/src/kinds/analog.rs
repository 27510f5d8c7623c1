//! A voltage measured by the ADC, such as one axis of a stick.

use tockade_abi::{
    Driver,
    menu::{Item, Method},
};

use super::{Part, ports};
use crate::{
    AdcUnit, Pin,
    claims::Claims,
    code::{Code, Ram},
    document::Table,
    sheet::Sheet,
};

pub const FEED_FROM_3V3: &str = "Feed potentiometers from 3.3 V, even on a module marked 5 V: an \
                                 analog pin does not tolerate 5 V.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Analog {
    pub pin: Pin,
    pub unit: AdcUnit,
    pub channel: u8,
}

impl Part for Analog {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let (pin, (unit, channel)) = ports::adc(keys, claims)?;
        Some(Self { pin, unit, channel })
    }

    fn role(&self) -> Option<Driver> {
        Some(Driver::Adc)
    }

    fn menu_item(&self, name: &str, number: u32) -> Option<Item> {
        Some(Item::new(name, Driver::Adc, number, Method::Voltage))
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(16, "chip::adc::AnalogPin")
    }

    fn code(&self, index: usize, code: &mut Code) {
        let pin = ports::analog_pin(self.pin, self.unit, self.channel);
        code.drivers.push(format!("let analog_{index} = {pin};"));
        code.analog_inputs.push(format!("analog_{index}"));
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "wiper", self.pin, "potentiometer; its ends to 3.3 V and ground");
        sheet.part(1, "10 kOhm potentiometer, or one axis of an analog stick");
        sheet.note(FEED_FROM_3V3);
    }
}
