//! An I2C bus, and the parts that go on one.

use std::ops::RangeInclusive;

use tockade_abi::{
    Driver,
    driver::digits,
    manifest::Manifest,
    menu::{Call, Item, Method},
    settings,
};

use super::{Link, Part};
use crate::{
    Pin,
    claims::{Claims, Resource},
    code::{Code, Ram, take},
    document::Table,
    sheet::Sheet,
};

// A node has one of each part, so while these ranges are apart no two can answer at once.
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

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "SCL", self.scl, "SCL of each part on the bus; 4.7 kOhm to 3.3 V");
        sheet.wire(name, "SDA", self.sda, "SDA of each part on the bus; 4.7 kOhm to 3.3 V");
        sheet.part(2, "4.7 kOhm resistor, to pull the bus up, unless a module has its own");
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

    fn ram(&self) -> Ram {
        Ram::borrowed(224, "capsules::mma8452q::Mma8452q<chip::i2c::I2cAddress>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        connect("mma8452q", index, &self.bus, code);
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        let (bus, address) = (&self.bus.name, self.settings.address);
        let level = if address & 1 == 1 { "3.3 V" } else { "ground" };
        sheet.part(1, "MMA8452Q accelerometer module");
        sheet.note(&format!(
            "`{name}` goes on `{bus}`. Feed it 3.3 V, never 5 V, and tie its SA0 to {level} for \
             address {address:#04X}."
        ));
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

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        let (bus, address) = (&self.bus.name, self.settings.address);
        sheet.part(1, "HT16K33 backpack with four seven-segment digits");
        sheet.part(1, "two-way I2C level shifter, such as a BSS138 module");
        sheet.draws(200);
        sheet.note(&format!(
            "`{name}` goes on `{bus}` through the I2C level shifter, with its jumpers set for \
             address {address:#04X}. It runs from the 5 V supply and pulls its lines up to that, \
             which would harm a 3.3 V part on the same side."
        ));
    }
}

fn connect(kind: &str, index: usize, bus: &Link, code: &mut Code) {
    code.roles.push(format!(
        "let mut {kind}_{index} = board.{kind}(&i2c_{}, board.settings({index}));",
        bus.index
    ));
    code.capsule(format!("{kind}_{index}"));
}
