//! An I2C bus, and the parts that go on one.

use std::ops::RangeInclusive;

use tockade_abi::driver::digits;

use super::prelude::*;
use crate::{
    claims::Resource,
    sheet::{GROUND, Load, NUCLEO_3V3, SHIFTERS_5V},
};

// A node has one of each part, and a DS3231 is always at 0x68. So while these ranges are apart,
// no two can answer at once.
const MMA8452Q_ADDRESSES: RangeInclusive<u8> = 0x1C..=0x1D;
const HT16K33_ADDRESSES: RangeInclusive<u8> = 0x70..=0x77;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct I2c {
    pub unit: u8,
    pub scl: Pin,
    pub sda: Pin,
}

impl Part for I2c {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let scl = keys.required("scl").and_then(|scl| {
            claims.pin_and_unit(&scl, "clock an I2C bus", Pin::i2c_clock, Resource::I2c)
        });
        let sda = claims.partner(&keys.required("sda")?, "carry I2C data", Pin::i2c_data, scl);
        let (scl, unit) = scl?;
        Some(Self { unit, scl, sda: sda? })
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(16, "chip::i2c::I2cBus")
    }

    fn code(&self, index: usize, code: &mut Code) {
        let (unit, scl, sda) = (self.unit, take(self.scl), take(self.sda));
        code.drivers.push(format!(
            "let i2c_{index} = chip::i2c::I2cBus::new(chip::i2c::I2cUnit::I2c{unit}, {scl}, {sda});"
        ));
    }

    fn sheet(&self, sheet: &mut Sheet) {
        for (signal, pin) in [("SCL", self.scl), ("SDA", self.sda)] {
            sheet.signal(signal, pin).resistor(4700).to(NUCLEO_3V3);
        }
    }
}

/// An accelerometer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mma8452q {
    pub bus: Link,
    pub settings: settings::Mma8452q,
}

impl Part for Mma8452q {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Mma8452q { address: 0x1D };
        keys.set("address", &mut settings.address, |address| address.hex(MMA8452Q_ADDRESSES));
        Some(Self { bus: claims.link(&keys.required("bus")?, "i2c")?, settings })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, _: &str, _: u32) -> Option<Item> {
        Some(Item::new("tilt", Driver::Ninedof, 0, Method::Tilt))
    }

    fn player_input(&self) -> Option<PlayerInput> {
        Some(PlayerInput::Tilt)
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(224, "capsules::mma8452q::Mma8452q<chip::i2c::I2cAddress>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        connect("mma8452q", index, &self.bus, code);
    }

    fn sheet(&self, sheet: &mut Sheet) {
        let module = Component::device("MMA8452Q module", "SCL SDA SA0 3.3V GND");
        let module = sheet.add(module.with("accelerometer"));
        for (signal, pin) in lines(&self.bus, sheet) {
            sheet.signal(signal, pin).to(module.pin(signal));
        }
        let address_bit = if self.settings.address & 1 == 1 { NUCLEO_3V3 } else { GROUND };
        sheet.wire(address_bit).to(module.pin("SA0"));
        sheet.power_3v3(module, ["3.3V", "GND"]);
        sheet.note("If the accelerometer's SA0 is a solder jumper, set that in place of the wire.");
    }
}

/// Four seven-segment digits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ht16k33 {
    pub bus: Link,
    pub settings: settings::Ht16k33,
}

impl Part for Ht16k33 {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Ht16k33 { address: 0x70, brightness: 7 };
        keys.set("address", &mut settings.address, |address| address.hex(HT16K33_ADDRESSES));
        keys.set("brightness", &mut settings.brightness, |level| level.integer(0..=15));
        Some(Self { bus: claims.link(&keys.required("bus")?, "i2c")?, settings })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, _: &str, _: u32) -> Option<Item> {
        // These are the segments of 8888, and then of 1234.
        let steps = [0x7F7F_7F7F, 0x664F_5B06].map(|segments| Call(digits::SHOW, segments, 1));
        Some(Item::commands("digits", Driver::Digits, 1500, steps, Call(digits::SHOW, 0, 0)))
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(224, "capsules::ht16k33::Ht16k33<chip::i2c::I2cAddress>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        connect("ht16k33", index, &self.bus, code);
    }

    fn sheet(&self, sheet: &mut Sheet) {
        // The display pulls its lines up to 5 V, which would harm a 3.3 V part on the same side.
        let shifter = Component::device("I2C level shifter", "LV1 LV2 LV GND HV HV2 HV1");
        let shifter = sheet.add(shifter.with("with BSS138s").made_by("SparkFun", "BOB-12009"));
        let digits = Component::device("HT16K33 backpack", "SCL SDA + -");
        let digits = sheet.add(digits.with("with four digits").made_by("Adafruit", "878"));
        let channels = [["LV1", "HV1"], ["LV2", "HV2"]];
        for ((signal, pin), [low, high]) in lines(&self.bus, sheet).into_iter().zip(channels) {
            sheet.signal(signal, pin).through(shifter, low, high).to(digits.pin(signal));
        }
        sheet.power_3v3(shifter, ["LV", "GND"]);
        sheet.wire(SHIFTERS_5V).to(shifter.pin("HV"));
        sheet.power(digits, ["+", "-"], Load::at_5_v(200), None);
        let (name, address) = (sheet.name, self.settings.address);
        sheet.note(&format!("Set the jumpers of `{name}` for address {address:#04X}."));
    }
}

/// A clock with a battery.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ds3231 {
    pub bus: Link,
}

impl Part for Ds3231 {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        Some(Self { bus: claims.link(&keys.required("bus")?, "i2c")? })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(224, "capsules::ds3231::Ds3231<chip::i2c::I2cAddress>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        let bus = self.bus.index;
        code.roles.push(format!("let mut ds3231_{index} = board.ds3231(&i2c_{bus});"));
        code.capsule(format!("ds3231_{index}"));
    }

    fn sheet(&self, sheet: &mut Sheet) {
        let module = Component::device("DS3231 module", "SCL SDA Vin GND");
        let module = sheet.add(module.with("real-time clock").made_by("Adafruit", "3013"));
        sheet.buy(1, Component::extra("CR1220 coin cell").with("for the clock"));
        for (signal, pin) in lines(&self.bus, sheet) {
            sheet.signal(signal, pin).to(module.pin(signal));
        }
        sheet.power_3v3(module, ["Vin", "GND"]);
        sheet.note(
            "Keep the clock on 3.3 V. On 5 V, some DS3231 modules charge their coin cell, which \
             harms one that is not rechargeable.",
        );
    }
}

fn lines(bus: &Link, sheet: &Sheet) -> [(&'static str, Pin); 2] {
    let Kind::I2c(bus) = sheet.devices[bus.index].kind else {
        unreachable!("the link was checked")
    };
    [("SCL", bus.scl), ("SDA", bus.sda)]
}

fn connect(kind: &str, index: usize, bus: &Link, code: &mut Code) {
    code.roles.push(format!(
        "let mut {kind}_{index} = board.{kind}(&i2c_{}, board.settings({index}));",
        bus.index
    ));
    code.capsule(format!("{kind}_{index}"));
}
