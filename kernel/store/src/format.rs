//! The bytes in flash. Boards in the field hold these, so nothing here may ever change.
//!
//! ```text
//! half     header, the same header again, records, blank flash
//! header   "TKDS", version, generation, CRC-32 of those three        (little-endian words)
//! record   lengths, key, value, 0xFF up to a whole word, check
//! lengths  bits 0-6 the key's, 7-15 the value's (511 deletes the key), 16-31 those inverted
//! check    CRC-32 of all before it in the record, XOR the record's offset in its half
//! ```
//!
//! Words of all ones or all zeros are never lengths, and may lie between records.

use crc::{CRC_32_ISO_HDLC, Crc};
use zerocopy::IntoBytes;

/// The newest version that this release understands.
pub const VERSION: u32 = 1;
const MAGIC: u32 = u32::from_le_bytes(*b"TKDS");

pub const WORD: usize = 4;
pub const BLANK: u32 = u32::MAX;
pub const HEADER_BYTES: usize = 4 * WORD;
pub const FIRST_RECORD: usize = 2 * HEADER_BYTES;

const KEY_BITS: usize = 7;
const DELETED: usize = 511;
pub const MAX_KEY_BYTES: usize = (1 << KEY_BITS) - 1;
pub const MAX_VALUE_BYTES: usize = DELETED - 1;
pub const MAX_RECORD_BYTES: usize = record_bytes(MAX_KEY_BYTES, MAX_VALUE_BYTES);

/// The bytes of flash taken by a record with a key and a value of these lengths.
pub const fn record_bytes(key: usize, value: usize) -> usize {
    WORD + (key + value).next_multiple_of(WORD) + WORD
}

/// The usual CRC-32.
pub fn checksum(bytes: &[u8]) -> u32 {
    static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    CRC.checksum(bytes)
}

/// Reads one word. Beyond the end, every word reads as blank.
pub fn word(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(BLANK, |word| u32::from_le_bytes(*word))
}

/// The length of a half without the blank words at its end.
pub fn used_bytes(bytes: &[u8]) -> usize {
    let (words, _) = bytes.as_chunks::<WORD>();
    let last = words.iter().rposition(|word| u32::from_le_bytes(*word) != BLANK);
    last.map_or(0, |last| (last + 1) * WORD)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Header {
    pub version: u32,
    /// If both halves have a header, the half with the greater generation is active.
    pub generation: u32,
}

impl Header {
    pub fn encode(self) -> [u8; HEADER_BYTES] {
        let mut words = [MAGIC.to_le(), self.version.to_le(), self.generation.to_le(), 0];
        words[3] = checksum(words[..3].as_bytes()).to_le();
        zerocopy::transmute!(words)
    }

    /// Reads whichever copy of the header is valid.
    pub fn find(half: &[u8]) -> Option<Self> {
        half.get(..FIRST_RECORD)?.as_chunks::<HEADER_BYTES>().0.iter().find_map(|copy| {
            let header = Self { version: word(copy, WORD), generation: word(copy, 2 * WORD) };
            (header.encode() == *copy).then_some(header)
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    pub key: &'a [u8],
    /// `None` deletes the key.
    pub value: Option<&'a [u8]>,
}

impl<'a> Record<'a> {
    /// Parses a record from its lengths alone. [`Self::is_whole`] checks that the rest was written.
    pub fn at(half: &'a [u8], offset: usize) -> Option<Self> {
        let first = word(half, offset);
        let lengths = usize::from(first as u16);
        if first as u16 != !(first >> 16) as u16 {
            return None;
        }
        let (key, rest) = half.get(offset + WORD..)?.split_at_checked(lengths & MAX_KEY_BYTES)?;
        let value = match lengths >> KEY_BITS {
            DELETED => None,
            len => Some(rest.get(..len)?),
        };
        Some(Self { key, value })
    }

    pub fn bytes(self) -> usize {
        record_bytes(self.key.len(), self.value.map_or(0, <[u8]>::len))
    }

    /// Whether the record that was found at `offset` has the right check word.
    pub fn is_whole(self, half: &[u8], offset: usize) -> bool {
        let found = half.get(offset..offset + self.bytes()).and_then(<[u8]>::split_last_chunk);
        found.is_some_and(|(body, found)| *found == check(body, offset))
    }

    /// `None` if the key or the value is too long.
    pub fn encode(self, offset: usize, buffer: &mut [u8; MAX_RECORD_BYTES]) -> Option<&[u8]> {
        let (key, value) = (self.key, self.value.unwrap_or_default());
        if key.len() > MAX_KEY_BYTES || value.len() > MAX_VALUE_BYTES {
            return None;
        }
        let lengths = (key.len() | self.value.map_or(DELETED, <[u8]>::len) << KEY_BITS) as u32;
        let lengths = (lengths | !lengths << 16).to_le_bytes();
        let record = buffer.get_mut(..self.bytes())?;
        let (body, last) = record.split_last_chunk_mut()?;
        body.fill(0xFF);
        let mut rest = &mut *body;
        for part in &[&lengths, key, value] {
            rest.split_off_mut(..part.len())?.copy_from_slice(part);
        }
        *last = check(body, offset);
        Some(record)
    }
}

/// The check includes the offset, so a copy of a record inside a value is never taken for a record.
fn check(body: &[u8], offset: usize) -> [u8; WORD] {
    (checksum(body) ^ offset as u32).to_le_bytes()
}
