//! The best five scores, and how they are stored. Boards in the field hold this layout, so a change
//! needs a new version and a way from the old one.

use tockade_platform::{ErrorCode, stored};
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

pub const PLACES: usize = 5;
const KEY: &[u8] = b"scores";
const VERSION: u8 = 1;
/// The initials of a score that nobody has signed.
pub const UNSIGNED: [u8; 3] = *b"---";

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Record {
    pub initials: [u8; 3],
    /// 0 in a place that nobody has taken.
    pub score: U32,
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Table {
    version: u8,
    /// The best first.
    pub records: [Record; PLACES],
}

impl Default for Table {
    fn default() -> Self {
        Self { version: VERSION, ..Self::new_zeroed() }
    }
}

impl Table {
    /// Fails for a later version's table, which must not be written over.
    pub fn load() -> Result<Self, ErrorCode> {
        let mut table = Self::default();
        match stored::get(KEY, table.as_mut_bytes()) {
            Ok(_) if table.version > VERSION => Err(ErrorCode::Invalid),
            Ok(len) if len == size_of::<Self>() && table.version == VERSION => Ok(table),
            Ok(_) | Err(ErrorCode::NoSupport) => Ok(Self::default()),
            Err(error) => Err(error),
        }
    }

    pub fn save(&self) -> Result<(), ErrorCode> {
        stored::set(KEY, self.as_bytes())
    }

    pub fn is_empty(&self) -> bool {
        self.records[0].score == 0
    }

    /// Adds an unsigned score if it earns a place, and returns the place. Of equal scores, the
    /// older keeps the better place.
    pub fn insert(&mut self, score: u32) -> Option<usize> {
        let place = self.records.iter().position(|record| record.score < score)?;
        let mut record = Record { initials: UNSIGNED, score: score.into() };
        for lower in self.records.iter_mut().skip(place) {
            record = core::mem::replace(lower, record);
        }
        Some(place)
    }
}
