//! A strip of WS2812B LEDs, whose bits an SPI unit shapes.

use tockade_abi::{
    Driver,
    driver::strip,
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

const MAX_LIMIT_MA: u16 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ws2812 {
    pub spi: u8,
    pub pin: Pin,
    pub settings: settings::Ws2812,
}

impl Part for Ws2812 {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let leds =
            keys.required("leds").and_then(|leds| leds.integer(1..=settings::Ws2812::MAX_LEDS));
        // What any USB port can give. A dark LED takes 1 mA, so the limit must be above their count.
        let (mut limit_ma, dark_ma) = (500, leds.unwrap_or_default());
        keys.set("limit_ma", &mut limit_ma, |ma| ma.integer(dark_ma + 1..=MAX_LIMIT_MA));
        let (pin, spi) = ports::spi_data(&keys.required("pin")?, claims)?;
        Some(Self { spi, pin, settings: settings::Ws2812 { leds: leds?, limit_ma } })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, _: &str, _: u32) -> Option<Item> {
        let dim_colours = [0x20_0000, 0x00_2000, 0x00_0020].map(|rgb| Call(strip::FILL, rgb, 0));
        Some(Item::commands("strip", Driver::Strip, 1000, dim_colours, Call(strip::FILL, 0, 0)))
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(1088, "capsules::ws2812::Ws2812<chip::spi::Spi>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        code.board_device(
            "ws2812",
            index,
            &[ports::spi_variant(self.spi), take(self.pin), stored(index)],
        );
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "data", self.pin, "level shifter, 330 Ohm, DIN; 10 kOhm to ground");
        sheet.part(1, &format!("strip of {} WS2812B LEDs", self.settings.leds));
        sheet.part(1, "330 Ohm resistor, close to the strip's DIN");
        sheet.part(1, "1000 uF capacitor, 10 V or more, across the strip's power input");
        sheet.buffer();
        sheet.resting_resistor();
        sheet.draws(self.settings.limit_ma.into());
        sheet.note("Run the strip from the 5 V supply. Connect its ground before its other leads.");
    }
}
