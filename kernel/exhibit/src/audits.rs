//! How the console and the gallery read the audits, which storage keeps.

use core::task::Poll;

use tockade_abi::driver::service::Entry;

use crate::Context;

pub trait Audits {
    /// The first entry at or after position `place`, with its position. Positions never change.
    /// Asking from 0 brings every count up to date.
    ///
    /// The last entries, such as the high-score tables, are read from flash, so they are pending
    /// during an erase.
    fn entry_from(&self, place: usize, context: &mut Context) -> Poll<Option<(usize, Entry)>>;

    /// How many times the board has booted, this time included.
    fn boots(&self) -> u32;

    /// Takes one step of saving every count, and is ready once that has ended, well or badly.
    fn save_now(&self, context: &mut Context) -> Poll<()>;
}
