//! Any bytes in app flash: the kernel boots, and every process it makes is within its bounds and intact.

#![no_main]

use libfuzzer_sys::fuzz_target;
use sha2::{Digest, Sha256};
use tockade_abi::Span;
use tockade_abi::map::{APP_FLASH, APP_RAM};
use tockade_abi::tbf::{self, Header};
use tockade_cortex_m::mpu;
use tockade_harness::{Clock, Setup};
use tockade_kernel::ProcessTable;

/// Raw flash, then records for the header, then raw footers, then whether to add a true hash.
type Piece<'a> = (&'a [u8], Vec<(u8, &'a [u8])>, &'a [u8], bool);

const BODY_BYTES: u32 = 256;
const ENTRY_BYTES: u32 = 512;
const SHA256_FOOTER: [u8; 8] = [128, 0, 36, 0, 3, 0, 0, 0];

fuzz_target!(|pieces: Vec<Piece>| {
    let mut chain = Vec::new();
    for (raw, records, footers, is_hashed) in pieces {
        check_entry(raw);
        chain.extend(raw);
        let entry = entry(&records, footers, is_hashed);
        check_entry(&entry);
        chain.extend(entry);
    }
    boot(&chain);
});

/// A sound app, but for what the fuzzer's records add or override. Left to itself the fuzzer would
/// seldom get past the checksum, and never past the hash.
fn entry(records: &[(u8, &[u8])], footers: &[u8], is_hashed: bool) -> Vec<u8> {
    let (base, program, version) =
        ([2, ENTRY_BYTES, 1, 0], [20 << 16 | 9, 1, 0, 1024, BODY_BYTES, 0], [4 << 16 | 8, 2]);
    let words = [&base[..], &program, &version].concat();
    let mut entry: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    for &(tag, value) in records {
        entry.extend([tag, 0, value.len() as u8, 0].iter().chain(value));
        entry.resize(entry.len().next_multiple_of(4), 0);
    }
    entry.truncate(BODY_BYTES as usize - 4);
    entry[2] = entry.len() as u8;
    let sum = entry.as_chunks().0.iter().fold(0, |sum, &word| sum ^ u32::from_le_bytes(word));
    entry[12..16].copy_from_slice(&sum.to_le_bytes());

    entry.resize(BODY_BYTES as usize, 0);
    if is_hashed {
        let hash = Sha256::digest(&entry);
        entry.extend(SHA256_FOOTER.iter().chain(&hash));
    }
    entry.extend(footers);
    entry.resize(ENTRY_BYTES as usize, 0);

    if is_hashed && Header::parse(&entry).is_ok_and(|it| it.unwrap().binary_end == BODY_BYTES) {
        assert_eq!(tbf::sha256_holds(&entry), Some(true));
        let mut damaged = entry.clone();
        damaged[BODY_BYTES as usize - 1] ^= 1;
        assert_eq!(tbf::sha256_holds(&damaged), Some(false));
    }
    entry
}

fn check_entry(chain: &[u8]) {
    let has_hash = tbf::sha256_holds(chain).is_some();
    let Ok(Some(header)) = Header::parse(chain) else { return assert!(!has_hash) };
    let (entry, _) = tbf::split_first(chain).unwrap();
    assert_eq!(Header::parse(entry), Ok(Some(header)), "it reads nothing of the next entry");
    assert_eq!(header.total_bytes as usize, entry.len());
    let offsets = [
        header.protected_bytes,
        header.entry_offset,
        header.binary_end - 1,
        header.total_bytes - 1,
    ];
    assert!(offsets.is_sorted());
    assert!(header.writeable_regions().all(|it| Span::new(0, header.total_bytes).contains(it)));
}

fn boot(chain: &[u8]) {
    // A harness's memory is never freed, so one serves for every input.
    thread_local!(static HARNESS: tockade_harness::Harness = Setup::new(&Clock::default()).boot());
    HARNESS.with(|harness| {
        harness.supervisor(|supervisor| {
            let flash = supervisor.unload_apps(tockade_harness::APP_FLASH_WRITE);
            flash.fill(0xFF);
            flash.iter_mut().zip(chain).for_each(|(to, from)| *to = *from);
            supervisor.load_apps();
            check_processes(supervisor.apps().processes());
        });
        assert!(harness.take_notices().iter().all(|notice| !notice.is_empty()));
    });
}

fn check_processes(table: &ProcessTable) {
    for (index, process) in table.all().iter().enumerate() {
        let (flash, ram) = (process.flash(), process.ram());
        assert!(APP_FLASH.contains(flash) && APP_RAM.contains(ram));
        assert!(mpu::regions(flash, ram).is_some());
        let entry = &table.app_flash()[(flash.start - APP_FLASH.start) as usize..];
        let header = Header::parse(entry).unwrap().unwrap();
        assert!(header.enabled && ram.len >= header.minimum_ram_bytes);
        assert_ne!(tbf::sha256_holds(entry), Some(false));
        for other in &table.all()[..index] {
            assert!(!other.flash().overlaps(flash));
            assert!(!(other.ram().overlaps(ram) && other.is_alive() && process.is_alive()));
        }
    }
}
