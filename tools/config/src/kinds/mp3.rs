//! An MP3 player module on a serial port.

use tockade_abi::{
    Driver,
    manifest::Manifest,
    menu::{Item, Method},
    settings::{self, Mp3Module},
};

use super::{Part, ports};
use crate::{
    Pin,
    claims::Claims,
    code::{Code, Ram, stored, take},
    document::Table,
    sheet::Sheet,
};

const MODULES: [(&str, Mp3Module); 2] =
    [("yx5300", Mp3Module::Yx5300), ("dfplayer", Mp3Module::DfPlayer)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mp3 {
    pub uart: u8,
    pub tx: Pin,
    pub rx: Pin,
    pub settings: settings::Mp3,
}

impl Part for Mp3 {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Mp3 { volume: 20, module: Mp3Module::Yx5300 };
        keys.set("module", &mut settings.module, |module| module.choice("module", &MODULES));
        keys.set("volume", &mut settings.volume, |volume| volume.integer(0..=30));
        let (uart, tx, rx) = ports::serial(keys, claims)?;
        Some(Self { uart, tx, rx, settings })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, _: &str, _: u32) -> Option<Item> {
        Some(Item::new("sound", Driver::Sound, 0, Method::Jingle).obeying_volume())
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(224, "capsules::mp3::Mp3<chip::usart::Usart>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        let uart = ports::uart_variant(self.uart);
        code.board_device("mp3", index, &[uart, take(self.tx), take(self.rx), stored(index)]);
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "TX", self.tx, "1 kOhm, then the MP3 module's RX");
        sheet.wire(name, "RX", self.rx, "the MP3 module's TX");
        let (module, speaker, milliamps) = match self.settings.module {
            Mp3Module::Yx5300 => ("YX5300 MP3 module", "powered speaker with a 3.5 mm plug", 200),
            Mp3Module::DfPlayer => ("DFPlayer Mini", "speaker, 4 to 8 Ohm and 3 W", 800),
        };
        sheet.part(1, module);
        sheet.part(1, speaker);
        sheet.part(1, "microSD card, FAT32, 32 GB or less");
        sheet.part(1, "1 kOhm resistor, against hum");
        sheet.draws(milliamps);
        sheet.note(
            "Run the MP3 module from the 5 V supply. Its signals are 3.3 V. `tockade card` writes \
             the folders that go on its card.",
        );
    }
}
