//! The high-score tables that games keep in a board's store. docs/storage.md gives the formats.

use std::collections::BTreeMap;

use serde::Serialize;
use tockade_abi::driver::service::scores;
use tockade_hil::{Flash, FlashError};
use tockade_store::Store;

/// The first byte of the store's key for an app's value.
const APP_VALUE: u8 = 0x80;
const TABLE_VERSION: u8 = 1;
const PLACES: usize = 5;
/// Three initials, then the score.
const PLACE_BYTES: usize = 7;

/// Each game's table, the best score first.
pub type ScoreTables = BTreeMap<String, Vec<HighScore>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HighScore {
    /// `---` until the player has entered any.
    pub initials: String,
    pub score: u32,
}

impl HighScore {
    /// The places of a table that have been taken. `None` if `value` is not a table of version 1.
    pub fn decode_table(value: &[u8]) -> Option<Vec<Self>> {
        let places = value.strip_prefix(&[TABLE_VERSION])?;
        let decode = |&[first, second, third, score @ ..]: &[u8; PLACE_BYTES]| Self {
            initials: String::from_utf8_lossy(&[first, second, third]).into(),
            score: u32::from_le_bytes(score),
        };
        (places.len() == PLACES * PLACE_BYTES)
            .then(|| places.as_chunks().0.iter().map(decode).filter(|it| it.score > 0).collect())
    }
}

/// The tables that a board would find at boot, in a copy of its storage flash.
pub(crate) fn stored_tables(mut storage: Vec<u8>) -> ScoreTables {
    let table = |(key, value): (&[u8], &[u8])| {
        let [_, name_len, rest @ ..] = key else { return None };
        let name =
            rest.strip_suffix(scores::KEY).filter(|it| it.len() == usize::from(*name_len))?;
        Some((String::from_utf8_lossy(name).into(), HighScore::decode_table(value)?))
    };
    Store::mount(&ReadOnly, &mut storage).starting_with(&[APP_VALUE]).filter_map(table).collect()
}

struct ReadOnly;

impl Flash for ReadOnly {
    fn program(&self, _: &mut [u8], _: &[u8]) -> Result<(), FlashError> {
        Err(FlashError)
    }

    fn erase(&self, _: &mut [u8]) {}

    fn is_busy(&self) -> bool {
        false
    }
}
