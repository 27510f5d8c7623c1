//! A probe for iButton keys, whose one wire a UART drives.

use tockade_abi::{
    Driver,
    menu::{Item, Method},
};

use super::{Part, ports};
use crate::{
    Pin,
    claims::Claims,
    code::{Code, Ram, take},
    document::Table,
    sheet::Sheet,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IButton {
    pub uart: u8,
    pub pin: Pin,
}

impl Part for IButton {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let (pin, uart) = ports::uart_tx(&keys.required("pin")?, claims)?;
        Some(Self { uart, pin })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn menu_item(&self, _: &str, _: u32) -> Option<Item> {
        Some(Item::new("key", Driver::IButton, 0, Method::Key))
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(224, "capsules::ibutton::IButton<chip::usart::Usart>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        code.board_device("ibutton", index, &[ports::uart_variant(self.uart), take(self.pin)]);
    }

    fn sheet(&self, name: &str, sheet: &mut Sheet) {
        sheet.wire(name, "1-Wire", self.pin, "the probe's centre; 4.7 kOhm to 3.3 V");
        sheet.part(1, "iButton probe, with its rim to ground, and DS1990A keys");
        sheet.part(1, "4.7 kOhm resistor, to pull the probe up");
        sheet.part(1, "ESD diode, such as a DS9503, at the probe, which people touch");
    }
}
