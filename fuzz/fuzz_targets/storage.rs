//! Any bytes in the store's flash: it mounts, the capsule reads it, and it goes on working as a map.

#![no_main]

use std::collections::BTreeMap;

use libfuzzer_sys::fuzz_target;
use tockade_abi::boot::{Boot, Cause};
use tockade_abi::manifest::{Manifest, Policy};
use tockade_capsules_core::Switch;
use tockade_capsules_storage::{Ledger, Parts, Storage};
use tockade_hil::{Flash, FlashError, InputPin};
use tockade_store::{Error, State, Store, checksum};

const HALF: usize = 4096;

struct Chip;

impl Flash for Chip {
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError> {
        assert!(target.len() == bytes.len() && bytes.len().is_multiple_of(4));
        target.iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        if target == bytes { Ok(()) } else { Err(FlashError) }
    }

    fn erase(&self, sector: &mut [u8]) {
        sector.fill(0xFF);
    }

    fn is_busy(&self) -> bool {
        false
    }
}

impl InputPin for Chip {
    fn is_high(&self) -> bool {
        false
    }
}

fuzz_target!(|input: (u8, &[u8], &[u8])| {
    let (choices, first, second) = input;
    let mut flash = [half(choices, first), half(choices >> 4, second)].concat();
    read_as_the_kernel_does(&mut flash);

    let mut store = Store::mount(&Chip, &mut flash);
    let (mut map, state) = (contents(&store), store.state());
    if matches!(state, State::Newer | State::Failed) {
        return assert_eq!(store.put(b"key", Some(b"value")), Err(Error::NotReady));
    }
    // Enough to need a move.
    for count in 0..8 {
        while store.state() == State::Full {
            store.make_room();
        }
        match store.put(b"key", Some(&[count; 500])) {
            Ok(()) => drop(map.insert(b"key".into(), vec![count; 500])),
            // It came with more than any release would have put in it.
            Err(_) => assert!(store.live_bytes(&[]) + 512 > HALF / 2),
        }
        assert_eq!(contents(&store), map);
        store = Store::mount(&Chip, &mut flash);
        assert_eq!(contents(&store), map);
    }
});

/// A fuzzer cannot guess checksums, so `choices` has some of them made right.
fn half(choices: u8, bytes: &[u8]) -> Vec<u8> {
    let mut half = Vec::new();
    if choices & 3 != 0 {
        half = [*b"TKDS", [1, 0, 0, 0], [choices & 3, 0, 0, 0]].concat();
        half.extend(checksum(&half).to_le_bytes());
        half = half.repeat(2);
    }
    half.extend(bytes);
    half.resize(HALF, 0xFF);
    let mut offset = 32;
    while choices & 4 != 0
        && let Some(&[low, high, action, _]) = half.get(offset..offset + 4)
        && action != 0xFF
    {
        let (key, value) = (usize::from(low & 127), usize::from(high) << 1 | usize::from(low >> 7));
        let end = offset + 4 + (key + value % 511).next_multiple_of(4);
        if action % 8 == 0 || end + 4 > HALF {
            offset += 4;
            continue;
        }
        half[offset + 2..offset + 4].copy_from_slice(&[!low, !high]);
        let check = checksum(&half[offset..end]) ^ offset as u32 ^ u32::from(action % 8 == 1);
        half[end..end + 4].copy_from_slice(&check.to_le_bytes());
        offset = end + 4;
    }
    half
}

fn read_as_the_kernel_does(region: &mut [u8]) {
    let (ledger, manifest) = (&mut Ledger::default(), &Manifest::new(Policy::default()));
    let button = &Switch::new(Chip, Default::default());
    let parts = Parts {
        flash: &Chip,
        region,
        ledger,
        manifest,
        button,
        control: tockade_harness::PROCESS_CONTROL,
    };
    Storage::new(parts, Boot { cause: Cause::Watchdog, pc: 0 }, &[]);
}

fn contents(store: &Store) -> BTreeMap<Vec<u8>, Vec<u8>> {
    store.starting_with(&[]).map(|(key, value)| (key.into(), value.into())).collect()
}
