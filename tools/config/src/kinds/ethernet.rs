//! The Nucleo's own Ethernet socket.

use tockade_abi::{Span, map::ETHERNET_RAM};

use super::prelude::*;
use crate::nucleo;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ethernet;

impl Part for Ethernet {
    /// No other device can have its pins, so it claims none.
    fn read(_: &mut Table, _: &mut Claims) -> Option<Self> {
        Some(Self)
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(128, "capsules::ethernet::Ethernet<chip::ethernet::Mac>")
    }

    fn app_ram(&self) -> Option<Span> {
        Some(ETHERNET_RAM)
    }

    fn code(&self, index: usize, code: &mut Code) {
        let pins = format!("[{}]", nucleo::ETHERNET.map(take).join(", "));
        code.board_device("ethernet", index, &[pins]);
    }

    fn sheet(&self, sheet: &mut Sheet) {
        sheet.buy(1, Component::extra("Ethernet cable").with("Cat 5e or better"));
        sheet.note(
            "Plug the network into the Nucleo's own socket, CN14. Leave jumpers JP6 and JP7 fitted: \
             without them the link comes up, but no frame passes.",
        );
    }
}
