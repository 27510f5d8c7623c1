//! The layout of the store's keys. Boards in the field hold these, so the layout must never change.
//!
//! | Record | Key | Value |
//! |---|---|---|
//! | An entry | Its kind, its name | Its words, less any zeros at the end |
//! | A crash | Its kind, its place in the ring | All its words, its app's name |
//! | The roster | 7 | A [tag](crate::tally::tag) for each entry in the tally |
//! | The tally | 8 | The roster's CRC, the counts of each entry in the roster |
//! | The finished days | 10 | A word for each day that had a play, the oldest first |
//! | An app's value | 0x80, the length of the app's name, the name, the app's key | The app's value |

use heapless::Vec;
use tockade_abi::driver::service::kind;
use tockade_abi::manifest::Name;
use tockade_store::MAX_KEY_BYTES;

pub const ROSTER: u8 = 7;
pub const TALLY: u8 = 8;
pub const DAYS: u8 = kind::DAYS as u8;
pub const APP_VALUE: u8 = 0x80;

pub type Key = Vec<u8, MAX_KEY_BYTES>;

/// Concatenates `parts`. The longest possible parts fit in a key, which a test checks.
pub fn join(parts: &[&[u8]]) -> Key {
    let mut key = Key::new();
    for part in parts {
        key.extend_from_slice(part).ok();
    }
    key
}

/// The store's key for an app's `key`. An empty `key` gives the prefix unique to that app's keys.
pub fn of_app(app: &Name, key: &[u8]) -> Key {
    let app = app.as_str().as_bytes();
    join(&[&[APP_VALUE, app.len() as u8], app, key])
}
