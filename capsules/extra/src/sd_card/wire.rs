//! An SD card's commands, responses and data in SPI mode, from section 7 of the SD Physical Layer
//! Simplified Specification.

use core::task::Poll;

use crc::{CRC_7_MMC, CRC_16_XMODEM, Crc, NoTable};
use heapless::Vec;
use tockade_abi::driver::card::BLOCK_BYTES;

/// What either end sends when it has nothing to say.
pub const IDLE: u8 = 0xFF;
pub const COMMAND_BYTES: usize = 6;
pub const CSD_BYTES: usize = 16;

const START_TOKEN: u8 = 0xFE;
const CRC_BYTES: usize = 2;
/// A block with its token and its check.
pub const LONGEST_PACKET: usize = 1 + BLOCK_BYTES + CRC_BYTES;

const COMMAND_CRC: Crc<u8, NoTable> = Crc::<u8, NoTable>::new(&CRC_7_MMC);
static DATA_CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_XMODEM);

pub fn command(index: u8, argument: u32) -> [u8; COMMAND_BYTES] {
    let [a, b, c, d] = argument.to_be_bytes();
    let first = 0x40 | index;
    [first, a, b, c, d, COMMAND_CRC.checksum(&[first, a, b, c, d]) << 1 | 1]
}

/// Finds the status byte among those that followed a command, and gives what came after it too.
pub fn response(heard: &[u8]) -> Option<(u8, &[u8])> {
    let at = heard.iter().position(|byte| byte & 0x80 == 0)?;
    Some((heard[at], &heard[at + 1..]))
}

/// The number of blocks that a CSD register gives. `None` for a layout that SPI mode lacks.
pub fn blocks(csd: &[u8]) -> Option<u32> {
    let csd = u128::from_be_bytes(csd.try_into().ok()?);
    let field = |lowest: u32, bits: u32| (csd >> lowest) as u32 & ((1 << bits) - 1);
    match field(126, 2) {
        0 => {
            let (size, multiplier, block_log2) = (field(62, 12), field(47, 3), field(80, 4));
            let extra_log2 = block_log2.checked_sub(BLOCK_BYTES.ilog2())?;
            Some((size + 1) << (multiplier + 2 + extra_log2))
        }
        1 => Some((field(48, 22) + 1).saturating_mul(1024)),
        _ => None,
    }
}

/// The card sent an error in place of the data, or the data fails its check.
#[derive(Debug, PartialEq, Eq)]
pub struct Damaged;

/// Reassembles a data packet that is spread over several SPI exchanges.
#[derive(Default)]
pub struct Packet {
    data_len: usize,
    /// The packet so far, starting with its token.
    bytes: Vec<u8, LONGEST_PACKET>,
}

impl Packet {
    /// Makes ready for `data_len` bytes, which are at most a block.
    pub fn expect(&mut self, data_len: usize) {
        self.data_len = data_len.min(BLOCK_BYTES);
        self.bytes.clear();
    }

    /// The fewest bytes that could complete the packet.
    pub fn missing(&self) -> usize {
        1 + self.data_len + CRC_BYTES - self.bytes.len()
    }

    pub fn feed(&mut self, mut heard: &[u8]) -> Poll<Result<(), Damaged>> {
        while self.bytes.is_empty()
            && let [IDLE, rest @ ..] = heard
        {
            heard = rest;
        }
        self.bytes.extend_from_slice(&heard[..heard.len().min(self.missing())]).ok();
        match self.bytes[..] {
            [token, ..] if token != START_TOKEN => Poll::Ready(Err(Damaged)),
            [_, ref data @ .., high, low] if self.missing() == 0 => {
                let is_sound = DATA_CRC.checksum(data) == u16::from_be_bytes([high, low]);
                Poll::Ready(is_sound.then_some(()).ok_or(Damaged))
            }
            _ => Poll::Pending,
        }
    }

    /// The packet's data. This is valid once [`feed`](Self::feed) has accepted the packet.
    pub fn data(&self) -> &[u8] {
        self.bytes.get(1..=self.data_len).unwrap_or_default()
    }
}
