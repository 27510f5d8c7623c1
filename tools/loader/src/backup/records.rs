//! The store's keys and values. The kernel's own store, run on a copy in memory, reads and writes
//! the bytes that they have in flash.

use std::collections::BTreeMap;

use tockade_abi::driver::service::{coin, kind};
use tockade_abi::map::STORAGE_FLASH;
use tockade_hil::{Flash, FlashError};
use tockade_store::{FIRST_RECORD, State, Store};

use crate::wire::ERASED;

/// These always fit in a store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Records(BTreeMap<Vec<u8>, Vec<u8>>);

impl Records {
    /// `None` if a store could not hold them. A coin acceptor keeps only its audit count, since
    /// what it owed will have been played by the time of a restore.
    pub fn new(mut pairs: BTreeMap<Vec<u8>, Vec<u8>>) -> Option<Self> {
        let acceptors = pairs.iter_mut().filter(|(key, _)| key.starts_with(&[kind::COIN as u8]));
        acceptors.for_each(|(_, value)| value.truncate(4 * coin::OWED_PULSES));
        encode(&pairs).map(|_| Self(pairs))
    }

    /// Reads the store's flash, or just its active half. `None` if this release cannot read it.
    pub fn read(flash: &[u8]) -> Option<Self> {
        let mut region = flash.to_vec();
        region.resize(STORAGE_FLASH.len as usize, ERASED);
        let store = Store::mount(&Memory, &mut region);
        let pairs = store.starting_with(&[]).map(|(key, value)| (key.into(), value.into()));
        Self::new(pairs.collect()).filter(|_| matches!(store.state(), State::Ready | State::Full))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter().map(|(key, value)| (key.as_slice(), value.as_slice()))
    }

    /// What follows the header in a half that holds just these records.
    pub fn encode(&self) -> Vec<u8> {
        encode(&self.0).expect("`new` has checked that they fit")
    }
}

fn encode(pairs: &BTreeMap<Vec<u8>, Vec<u8>>) -> Option<Vec<u8>> {
    let mut region = vec![ERASED; STORAGE_FLASH.len as usize];
    let mut store = Store::mount(&Memory, &mut region);
    for (key, value) in pairs {
        store.put(key, Some(value)).ok()?;
    }
    let records = &store.active_half()[FIRST_RECORD..];
    let used = records.iter().rposition(|&byte| byte != ERASED).map_or(0, |last| last + 1);
    Some(records[..used].into())
}

struct Memory;

impl Flash for Memory {
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError> {
        target.copy_from_slice(bytes);
        Ok(())
    }

    fn erase(&self, sector: &mut [u8]) {
        sector.fill(ERASED);
    }

    fn is_busy(&self) -> bool {
        false
    }
}
