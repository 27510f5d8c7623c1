//! Walks the list of installed apps, in which each TBF header gives the offset of the next.

use tockade_abi::tbf::{self, BASE_HEADER_BYTES};

/// The offset of the first entry that starts at or after `least`. The list's end counts as an
/// entry.
pub fn first_from(apps: &[u8], least: usize) -> Option<usize> {
    let mut offset = 0;
    while offset < least {
        offset += entry_at(apps, offset)?.len();
    }
    Some(offset)
}

pub fn entry_at(apps: &[u8], offset: usize) -> Option<&[u8]> {
    Some(tbf::split_first(apps.get(offset..)?).ok()?.0)
}

/// Whether `bytes` begin with a TBF header whose checksum is right. No other field is checked.
pub fn begins_with_header(bytes: &[u8]) -> bool {
    let [2, 0, low, high, ..] = *bytes else { return false };
    let len = usize::from(u16::from_le_bytes([low, high]));
    let sum = |header: &[u8]| words(header).fold(0, |sum, word| sum ^ word);
    len >= BASE_HEADER_BYTES && bytes.get(..len).is_some_and(|header| sum(header) == 0)
}

pub fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word))
}
