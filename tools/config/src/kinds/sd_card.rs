//! An SD card on an SPI bus of its own, which apps can read.

use super::{Part, ports};
use crate::{
    Pin,
    claims::Claims,
    code::{Code, Ram, take},
    document::Table,
    sheet::Sheet,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SdCard {
    pub spi: u8,
    pub sck: Pin,
    pub miso: Pin,
    pub mosi: Pin,
    pub select: Pin,
}

impl Part for SdCard {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let bus = ports::spi(keys, claims);
        let select = claims.output_pin(&keys.required("select")?)?;
        let (spi, [sck, miso, mosi]) = bus?;
        Some(Self { spi, sck, miso, mosi, select })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(768, "capsules::sd_card::SdCard<chip::spi::DuplexSpi, chip::gpio::Output>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        let bus = format!("[{}]", [self.sck, self.miso, self.mosi].map(take).join(", "));
        code.board_device(
            "sd_card",
            index,
            &[ports::spi_variant(self.spi), bus, take(self.select)],
        );
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "SCK", self.sck, "the card's CLK");
        sheet.wire(name, "MISO", self.miso, "the card's DO");
        sheet.wire(name, "MOSI", self.mosi, "the card's DI");
        sheet.wire(name, "select", self.select, "the card's CS; 10 kOhm to 3.3 V");
        sheet.part(
            1,
            "microSD socket for 3.3 V, with no level shifter, and 10 uF across its supply",
        );
        sheet.part(1, "microSD card, FAT32, 32 GB or less");
        sheet.resting_resistor();
        sheet.note("Feed the SD card 3.3 V, never 5 V. `tockade card` writes an image for it.");
    }
}
