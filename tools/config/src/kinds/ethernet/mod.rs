//! The Nucleo's own Ethernet socket.

mod network;

use tockade_abi::{
    Span,
    driver::gallery,
    map::{ETHERNET_RAM, GALLERY_RAM, NETWORK_SLOT},
};

use super::prelude::*;
use crate::nucleo;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ethernet {
    /// Only for a node that names a broker, and so has the network app.
    pub network: Option<Box<gallery::Settings>>,
}

impl Ethernet {
    /// Of the devices' capsules, only a screen's has state for each process.
    pub(crate) const SCREEN_GRANT_BYTES: usize = 128;
    /// The network app's entries in the kernel's tables, and the deeper calls of the gallery's
    /// capsule, less the loader, which leaves the stack. A soak test checks that some is to spare.
    const NETWORKED_BYTES: usize = 1280 + Self::SCREEN_GRANT_BYTES;
}

impl Part for Ethernet {
    /// No other device can have its pins, so it claims none.
    fn read(keys: &mut Table, _: &mut Claims) -> Option<Self> {
        Some(Self { network: network::read(keys).map(Box::new) })
    }

    fn is_sole(&self) -> bool {
        true
    }

    fn ram(&self) -> Ram {
        let for_gallery = self.network.as_ref().map_or(0, |_| Self::NETWORKED_BYTES);
        Ram::borrowed(128 + for_gallery, "capsules::ethernet::Ethernet<chip::ethernet::Mac>")
    }

    fn app_ram(&self) -> Vec<Span> {
        let with_gallery = Span::new(GALLERY_RAM.start, GALLERY_RAM.len + ETHERNET_RAM.len);
        self.network.as_ref().map_or(vec![ETHERNET_RAM], |_| vec![NETWORK_SLOT.ram, with_gallery])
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
