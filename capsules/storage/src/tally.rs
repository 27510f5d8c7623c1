//! The tally: every app's and device's counts in one short record, for a brief save.
//!
//! An entry's own record includes its name, so writing every record every five minutes could wear
//! the flash out. The tally holds only the counts. A second record, the *roster*, lists the entries
//! that the counts belong to, and changes only when the apps or the devices change.

use heapless::Vec;
use tockade_abi::MAX_PROCESSES;
use tockade_abi::driver::service::{game, kind};
use tockade_abi::manifest::{MAX_DEVICES, Name};
use tockade_store::{Store, checksum};
use zerocopy::IntoBytes;

use crate::keys::{self, ROSTER, TALLY};
use crate::ledger::Ledger;

/// Plays, abandoned games, crashes and the time of last use.
const APP_WORDS: usize = game::LAST_USED_S + 1;
const MAX_WORDS: usize = value_bytes(MAX_DEVICES) / 4;

const _: () = assert!(4 * MAX_WORDS <= tockade_store::MAX_VALUE_BYTES);

/// The longest tally of an exhibit with this many buttons and servos.
pub const fn value_bytes(counted_devices: usize) -> usize {
    4 * (1 + MAX_PROCESSES * APP_WORDS + counted_devices)
}

/// A hash that identifies an entry in the roster. The lowest bit is set for an app.
pub fn tag(kind: u16, name: &Name) -> u32 {
    let key = keys::join(&[&[kind as u8], name.as_str().as_bytes()]);
    checksum(&key) & !1 | u32::from(kind == kind::GAME)
}

fn counts_of(tag: u32) -> usize {
    if tag & 1 == 1 { APP_WORDS } else { 1 }
}

pub fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}

/// The tags of the entries in the tally, in its order.
#[derive(Default)]
pub struct Roster(Vec<u32, { MAX_PROCESSES + MAX_DEVICES }>);

impl Roster {
    pub fn new(tags: impl Iterator<Item = u32>) -> Self {
        let mut roster = Self::default();
        for tag in tags {
            if !roster.contains(tag) {
                roster.0.push(tag).ok();
            }
        }
        roster
    }

    /// Reads the stored roster, and raises the ledger's counts to those in the stored tally.
    pub fn load(store: &mut Store, ledger: &mut Ledger) -> Self {
        let roster = Self::new(words(store.get(&[ROSTER]).unwrap_or_default()));
        let mut tally = words(store.get(&[TALLY]).unwrap_or_default());
        // A tally made for an earlier roster can be ignored: the entries' own records are newer.
        if tally.next() == Some(checksum(roster.as_bytes())) {
            for &tag in &roster.0 {
                let mut line = ledger.tagged(tag);
                for (word, count) in tally.by_ref().take(counts_of(tag)).enumerate() {
                    if let Some(line) = &mut line {
                        line.set(word, count.max(line.entry.words[word]));
                    }
                }
            }
        }
        roster
    }

    pub fn contains(&self, tag: u32) -> bool {
        self.0.contains(&tag)
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// The roster's checksum, and then the counts of each entry in it.
    pub fn tally(&self, ledger: &mut Ledger) -> Vec<u32, MAX_WORDS> {
        let mut tally = Vec::from_array([checksum(self.as_bytes())]);
        for &tag in &self.0 {
            let words = ledger.tagged(tag).map(|line| line.entry.words).unwrap_or_default();
            tally.extend_from_slice(&words[..counts_of(tag)]).ok();
        }
        tally
    }
}
