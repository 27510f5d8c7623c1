//! What a board remembers: its audits as it tells them, and its store as flash has it.

use std::collections::BTreeMap;

use tockade_abi::driver::service::{Entry, board, game, kind};
use tockade_abi::map::STORAGE_FLASH;
use tockade_bench::Bench;
use tockade_harness::{Clock, flash::FakeFlash};
use tockade_store::Store;

use crate::proofs::drive::Drive;

const ROSTER: u16 = 7;
const TALLY: u16 = 8;
const APP_VALUE: u16 = 128;

pub fn audit(bench: &mut Bench, node: &str) -> Vec<Entry> {
    let answer = bench.ask(node, "audit all");
    let entry = |line: &str| {
        let words = line.strip_prefix("audit all:")?.split_whitespace().skip(2);
        let words: Vec<_> = words.map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        Some(Entry::from_line(words.try_into().ok()?).expect("its check word is right"))
    };
    answer.lines().filter_map(entry).collect()
}

#[track_caller]
pub fn counts_of(entries: &[Entry], name: &str) -> [u32; 10] {
    entries.iter().find(|it| it.kind != kind::CRASH && it.name.as_str() == name).unwrap().words
}

/// Each number in flash that may only grow, by its key and its place.
#[derive(Debug, Default)]
pub struct Stored(BTreeMap<(Vec<u8>, usize), u32>);

impl Stored {
    /// Reads flash again, and checks that nothing has gone or fallen.
    pub fn follow(&mut self, bench: &mut Bench, node: &str) {
        let mut region = bench.read_memory(node, STORAGE_FLASH).unwrap();
        let flash = FakeFlash::new(&Clock::default());
        let mut now = BTreeMap::new();
        for (key, value) in Store::mount(&flash, &mut region).starting_with(&[]) {
            let word = |bytes: &[u8]| u32::from_le_bytes(*bytes.last_chunk().unwrap());
            let numbers: Vec<_> = match u16::from(key[0]) {
                // A version, and then initials and a score for each place.
                APP_VALUE => value[1..].chunks(7).map(word).collect(),
                // Each app's and device's own record has these counts sooner or later.
                ROSTER | TALLY => continue,
                kind::CRASH => vec![word(&value[..4])],
                _ => value.chunks(4).map(word).collect(),
            };
            let may_fall = |place| match u16::from(key[0]) {
                kind::BOARD => place == board::WRITE_DEBT,
                kind::GAME => matches!(place, game::LAST_USED_S | game::WRITE_DEBT),
                _ => false,
            };
            let growing = numbers.into_iter().enumerate().filter(|&(place, _)| !may_fall(place));
            now.extend(growing.map(|(place, number)| ((key.to_vec(), place), number)));
        }
        for (place, before) in &self.0 {
            let after = now.get(place);
            assert!(after >= Some(before), "{node}: {place:?} fell from {before} to {after:?}");
        }
        self.0 = now;
    }

    pub fn scores(&self) -> Vec<u32> {
        let scores = self.0.iter().filter(|((key, _), _)| u16::from(key[0]) == APP_VALUE);
        scores.map(|(_, &score)| score).filter(|&score| score > 0).collect()
    }
}
