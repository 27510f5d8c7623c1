//! The PAN that an exhibit's radios share by default, which keeps other exhibits from hearing them.

use std::ops::RangeInclusive;

use crc::{CRC_32_ISO_HDLC, Crc};

/// Above every XBee's factory default (0, 0x3332 or 0x7FFF), and below the broadcast PAN.
const PANS: RangeInclusive<u16> = 0x8000..=0xFFFD;
pub(crate) const COPIES: RangeInclusive<u16> = 1..=1000;

/// Boards that were flashed by different releases must agree, so the result may never change.
/// Copies take consecutive PANs, so no two copies of one exhibit can collide.
pub(crate) fn default_for(title: &str, copy: u16) -> u16 {
    let words: Vec<_> = title.split_whitespace().map(str::to_lowercase).collect();
    let hash = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(words.join(" ").as_bytes());
    let offset = (u64::from(hash) + u64::from(copy - COPIES.start())) % PANS.len() as u64;
    PANS.start() + offset as u16
}
