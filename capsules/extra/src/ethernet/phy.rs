//! The registers of the LAN8742A, the transceiver (PHY) between the controller and the cable.

use tockade_hil::{EthernetMac, LinkMode};

const CONTROL: u8 = 0;
const STATUS: u8 = 1;
const ID_LOW: u8 = 3;
const ADVERTISEMENT: u8 = 4;
/// The maker's own register, which has the outcome of a negotiation.
const SPECIAL_STATUS: u8 = 31;

const RESET: u16 = 1 << 15;
const NEGOTIATE: u16 = 1 << 12;
const RESTART_NEGOTIATION: u16 = 1 << 9;

const NEGOTIATED: u16 = 1 << 5;
/// Once the link has dropped, this stays clear until it has been read.
const LINK_UP: u16 = 1 << 2;

/// Without the revision, which is the low four bits.
const LAN8742A: u16 = 0xC13;
/// 10 and 100 Mbit/s, each at half and full duplex, by IEEE 802.3.
const EVERY_MODE: u16 = 0x01E1;

const IS_100_MBIT: u16 = 1 << 3;
const IS_FULL_DUPLEX: u16 = 1 << 4;

pub fn is_present(mac: &mut impl EthernetMac) -> bool {
    mac.read_phy(ID_LOW).is_some_and(|id| id >> 4 == LAN8742A)
}

pub fn reset(mac: &mut impl EthernetMac) {
    mac.write_phy(CONTROL, RESET);
}

pub fn has_reset(mac: &mut impl EthernetMac) -> bool {
    mac.read_phy(CONTROL).is_some_and(|control| control & RESET == 0)
}

/// The PHY's defaults come from the levels of some pins at power-up, so they are not relied on.
pub fn negotiate(mac: &mut impl EthernetMac) {
    mac.write_phy(ADVERTISEMENT, EVERY_MODE);
    mac.write_phy(CONTROL, NEGOTIATE | RESTART_NEGOTIATION);
}

/// Whether the link has been up ever since the last call. `None` if the PHY does not answer.
pub fn has_link(mac: &mut impl EthernetMac) -> Option<bool> {
    mac.read_phy(STATUS).map(|status| status & (LINK_UP | NEGOTIATED) == LINK_UP | NEGOTIATED)
}

pub fn mode(mac: &mut impl EthernetMac) -> Option<LinkMode> {
    mac.read_phy(SPECIAL_STATUS).map(|status| LinkMode {
        is_100_mbit: status & IS_100_MBIT != 0,
        is_full_duplex: status & IS_FULL_DUPLEX != 0,
    })
}
