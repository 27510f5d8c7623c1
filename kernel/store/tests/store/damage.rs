//! Flash that holds what this release did not write, or that does not work.

use std::collections::BTreeMap;
use std::ops::Range;

use tockade_store::{Error, State, checksum};

use crate::chip::{Chip, SMALL};
use crate::trial::{contents, put};

fn header(version: u32, generation: u32) -> Vec<u8> {
    let fields = [*b"TKDS", version.to_le_bytes(), generation.to_le_bytes()].concat();
    [fields.clone(), checksum(&fields).to_le_bytes().into()].concat()
}

fn filled() -> Chip {
    let mut chip = Chip::blank(SMALL);
    chip.boot(|store| (0..8).for_each(|key| put(store, &[key], Some(&[key; 19])).unwrap()));
    chip
}

#[test]
fn any_one_damaged_bit_or_word_loses_one_record_at_most() {
    let whole = filled().boot(|store| contents(store));
    let flips = (0..32).map(|bit| (u32::MAX, 1 << bit));
    for (keep, flip) in flips.chain([(0, 0), (0, u32::MAX)]) {
        for offset in (0..300).step_by(4).chain([1500]) {
            let mut chip = filled();
            let word = chip.bytes[offset..].first_chunk_mut().unwrap();
            *word = (u32::from_le_bytes(*word) & keep ^ flip).to_le_bytes();

            chip.boot(|store| put(store, b"new", Some(b"one"))).unwrap();
            let mut found = chip.boot(|store| contents(store));
            assert_eq!(found.remove(&b"new"[..]), Some(b"one".into()));
            assert!(found.len() >= 7, "at {offset}: {found:?}");
            assert!(found.iter().all(|(key, value)| whole[key] == *value));
        }
    }
}

#[test]
fn a_damaged_record_gives_way_to_the_one_before() {
    let mut chip = filled();
    chip.boot(|store| put(store, &[3], Some(b"later"))).unwrap();
    let at = chip.bytes.windows(5).position(|bytes| bytes == b"later").unwrap();
    chip.bytes[at] ^= 1;
    chip.boot(|store| assert_eq!(store.get(&[3]), Some(&[3; 19][..])));
}

#[test]
fn a_record_inside_a_value_is_not_brought_to_life_by_a_cut() {
    // The record that sets "evil", made for just where this value will put it.
    let mut donor = Chip::blank(SMALL);
    donor.boot(|store| [b"", &b"evil"[..]].map(|key| put(store, key, Some(b"")).unwrap()));
    let value = [&donor.bytes[44..56], &[1; 8]].concat();

    for (cut_at, seed) in (0..17).flat_map(|cut_at| (0..9).map(move |seed| (cut_at, seed))) {
        let mut chip = Chip::blank(SMALL).seeded(seed);
        chip.boot_until(Some(cut_at), |store, _| store.put(b"host", Some(&value)).ok());
        chip.boot(|store| assert_eq!(store.get(b"evil"), None));
    }

    // It was a good forgery.
    let mut chip = Chip::blank(SMALL);
    chip.boot(|store| store.put(b"host", Some(&value))).unwrap();
    chip.bytes[36..40].fill(0x55);
    chip.boot(|store| assert!(store.get(b"evil").is_some()));
}

#[test]
fn a_store_of_a_later_version_is_left_exactly_as_it_is() {
    for half in [0, SMALL / 2] {
        let mut chip = filled();
        chip.bytes[half..half + 32].copy_from_slice(&header(2, 9).repeat(2));
        let before = chip.bytes.clone();
        chip.boot(|store| {
            store.retry_after_failure();
            store.make_room();
            assert_eq!((store.state(), contents(store)), (State::Newer, BTreeMap::new()));
            assert_eq!(store.put(b"key", Some(b"value")), Err(Error::NotReady));
        });
        assert_eq!((chip.state.get_mut().operations, chip.bytes == before), (0, true));
    }
}

#[test]
fn a_bit_that_will_not_clear_costs_one_failed_write() {
    for offset in (256..300).step_by(4) {
        let mut chip = filled();
        chip.state.get_mut().stuck_high = Some((offset, 0x0101_0101));
        let failures = chip.boot(|store| {
            let mut fails = |key| put(store, &[key], Some(&[0; 6])).is_err();
            (10..15).filter(|&key| fails(key) && { !fails(key) || panic!("twice") }).count()
        });
        assert!(failures <= 1);
        assert_eq!(chip.boot(|store| contents(store)).len(), 13);
    }
}

#[test]
fn flash_that_will_not_erase_is_given_up_on_and_can_still_be_read() {
    let mut chip = filled();
    chip.bytes[SMALL - 1] = 0;
    chip.state.get_mut().cannot_erase = true;
    chip.boot(|store| {
        while put(store, b"busy", Some(&[7; 100])).is_ok() {}
        assert_eq!((store.state(), contents(store).len()), (State::Failed, 9));
        store.retry_after_failure();
        assert_eq!(store.state(), State::Full);
    });
    assert_eq!(chip.state.get_mut().erases, [0, 0, 0, 0, 3]);
}

#[test]
fn a_dip_in_the_supply_fails_some_writes_and_loses_none_that_succeeded() {
    let run = |dip: Range<usize>| {
        let mut chip = Chip::blank(SMALL);
        chip.state.get_mut().dip = dip.clone();
        let (mut kept, mut failures) = (BTreeMap::new(), 0);
        chip.boot(|store| {
            for turn in 0..30 {
                let (key, value) = (vec![turn % 3], vec![turn; 120]);
                store.retry_after_failure();
                match put(store, &key, Some(&value)) {
                    Ok(()) => drop(kept.insert(key, value)),
                    Err(_) => failures += 1,
                }
                assert_eq!(contents(store), kept, "{dip:?}");
            }
            assert!(store.generation() >= 2, "{dip:?}");
        });
        let operations = chip.state.get_mut().operations;
        assert_eq!(chip.boot(|store| contents(store)), kept, "{dip:?}");
        (operations, failures)
    };
    let starts = (0..run(0..0).0).step_by(3);
    let failures: usize = starts.map(|at| run(at..at + 1 + at % 7).1).sum();
    assert!(failures > 0);
}
