//! A VS1053 decoder on an SPI bus of its own, which plays the sound files that an app streams.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vs1053 {
    pub spi: u8,
    pub sck: Pin,
    pub miso: Pin,
    pub mosi: Pin,
    /// Low while a register is read or written.
    pub xcs: Pin,
    /// Low while sound is sent.
    pub xdcs: Pin,
    /// High while the decoder has room.
    pub dreq: Pin,
    pub reset: Pin,
    pub settings: settings::Vs1053,
}

impl Part for Vs1053 {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Vs1053 { volume: 80 };
        keys.set("volume", &mut settings.volume, |volume| volume.integer(0..=100));
        let bus = ports::spi(keys, claims);
        let [xcs, xdcs, reset] =
            ["xcs", "xdcs", "reset"].map(|key| claims.output_pin(&keys.required(key)?));
        let dreq = claims.pin(&keys.required("dreq")?)?;
        let (spi, [sck, miso, mosi]) = bus?;
        Some(Self { spi, sck, miso, mosi, xcs: xcs?, xdcs: xdcs?, dreq, reset: reset?, settings })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn objection(&self, _index: usize, devices: &[Device]) -> Option<Objection> {
        let panel = devices.iter().find(|device| matches!(device.kind, Kind::Hub75(_)))?;
        Some(Objection {
            message: format!(
                "`{}` leaves no RAM for the sound that a VS1053 is to play",
                panel.name
            ),
            help: "put one of them on another node",
        })
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, _: &str, _: u32) -> Option<Item> {
        Some(Item::new("decoder", Driver::Stream, 0, Method::Unlisted).obeying_volume())
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(
            224,
            "capsules::vs1053::Vs1053<chip::spi::DuplexSpi, chip::gpio::Input, chip::gpio::Output>",
        )
    }

    fn code(&self, index: usize, code: &mut Code) {
        code.drivers.extend([
            format!("let mut vs1053_{index} = board.vs1053("),
            format!("    {},", ports::spi_variant(self.spi)),
            format!("    [{}],", [self.sck, self.miso, self.mosi].map(take).join(", ")),
            format!("    [{}],", [self.xcs, self.xdcs, self.dreq, self.reset].map(take).join(", ")),
            format!("    board.settings({index}),\n);"),
        ]);
        code.capsule(format!("vs1053_{index}"));
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "SCK", self.sck, "the VS1053's SCK");
        sheet.wire(name, "MISO", self.miso, "the VS1053's MISO");
        sheet.wire(name, "MOSI", self.mosi, "the VS1053's MOSI");
        sheet.wire(name, "XCS", self.xcs, "the VS1053's XCS");
        sheet.wire(name, "XDCS", self.xdcs, "the VS1053's XDCS");
        sheet.wire(name, "DREQ", self.dreq, "the VS1053's DREQ");
        sheet.wire(name, "reset", self.reset, "the VS1053's XRST; 10 kOhm to ground");
        sheet.part(1, "VS1053b module");
        sheet.part(1, "powered speaker with a 3.5 mm plug");
        sheet.part(1, "audio isolating transformer, for a 3.5 mm lead");
        sheet.resting_resistor();
        sheet.draws(100);
        sheet.note(
            "Run the VS1053 module from the 5 V supply. Its signals are 3.3 V. On most modules the \
             jack's sleeve is at 1.2 V, not ground, so the speaker goes through the transformer. A \
             card slot on the module shares its bus, and cannot be used.",
        );
    }
}
