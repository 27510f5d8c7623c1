//! Where in a half each key's latest record is.

use core::ops::Range;

use heapless::Vec;

use crate::MAX_KEYS;
use crate::format::{BLANK, FIRST_RECORD, Record, WORD, used_bytes, word};

#[derive(Default)]
pub struct Index {
    /// The records' offsets, sorted by key.
    offsets: Vec<u16, MAX_KEYS>,
}

/// The part at the end of a half that a power cut may have left half written.
pub struct Tail {
    /// Where the last record is, if it was not finished.
    pub unfinished: Option<usize>,
    /// The words after the last record, up to and including the first that looks blank.
    pub loose: Range<usize>,
}

impl Index {
    pub fn clear(&mut self) {
        self.offsets.clear();
    }

    /// Indexes every intact record, or returns `None` if there are too many keys.
    pub fn replay(&mut self, half: &[u8]) -> Option<Tail> {
        let used = used_bytes(half);
        let (mut offset, mut end, mut unfinished) = (FIRST_RECORD, FIRST_RECORD, None);
        // Past a damaged word, anything that looks like lengths may be part of a value.
        let mut is_lost = false;
        while offset < used {
            let record = Record::at(half, offset);
            let is_whole = record.is_some_and(|record| record.is_whole(half, offset));
            if let Some(record) = record.filter(|_| is_whole || !is_lost) {
                if is_whole {
                    self.note(half, record, offset)?;
                }
                (is_lost, unfinished) = (false, (!is_whole).then_some(offset));
                offset += record.bytes();
                end = offset;
            } else {
                is_lost |= !matches!(word(half, offset), 0 | BLANK);
                offset += WORD;
            }
        }
        Some(Tail { unfinished, loose: end..used.max(end) + WORD })
    }

    /// `None` if there are too many keys.
    pub fn note(&mut self, half: &[u8], record: Record, offset: usize) -> Option<()> {
        match (self.search(half, record.key), record.value) {
            (Ok(place), Some(_)) => *self.offsets.get_mut(place)? = offset as u16,
            (Err(place), Some(_)) => self.offsets.insert(place, offset as u16).ok()?,
            (Ok(place), None) => drop(self.offsets.remove(place)),
            (Err(_), None) => {}
        }
        Some(())
    }

    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    pub fn offset(&self, place: usize) -> Option<usize> {
        self.offsets.get(place).copied().map(usize::from)
    }

    /// The position of `key` in the index, or else the position at which to insert it.
    pub fn search(&self, half: &[u8], key: &[u8]) -> Result<usize, usize> {
        let key_at = |offset: u16| Record::at(half, offset.into()).unwrap_or_default().key;
        self.offsets.binary_search_by(|&offset| key_at(offset).cmp(key))
    }
}
