//! Decodes the MPU words as the ARMv7-M manual says, and checks what they let a process reach.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tockade_abi::Span;
use tockade_abi::map::{APP_FLASH, APP_RAM, SLOTS};
use tockade_cortex_m::mpu::{self, Region};

/// What unprivileged code may do at `address`. The highest-numbered match wins.
fn access(regions: &[Region], address: u32) -> &'static str {
    let matching = regions.iter().rev().find(|region| {
        let size = 2_u32 << (region.rasr >> 1 & 0x1F);
        let offset = address.wrapping_sub(region.rbar & !0x1F & !(size - 1));
        region.rasr & 1 != 0 && offset < size && region.rasr >> 8 >> (offset * 8 / size) & 1 == 0
    });
    match matching.map(|region| (region.rasr >> 24 & 0b111, region.rasr >> 28 & 1)) {
        None => "---",
        Some((0b010, 0)) => "r-x",
        Some((0b011, 1)) => "rw-",
        Some(other) => panic!("unexpected access bits {other:?}"),
    }
}

fn assert_exact(regions: &[Region], flash: Span, ram: Span) {
    for (number, region) in (0..).zip(regions) {
        let size = 2_u32 << (region.rasr >> 1 & 0x1F);
        assert_eq!(region.rbar & 0x1F, 0x10 | number, "every region is rewritten");
        assert!(region.rasr == 0 || (size >= 32 && (region.rbar & !0x1F) % size == 0));
        assert!(size >= 256 || region.rasr & 0xFF00 == 0, "small regions have no subregions");
    }
    for (span, inside) in [(flash, "r-x"), (ram, "rw-")] {
        for address in (span.start - span.len - 64..span.end() + span.len + 64).step_by(32) {
            let expected = if span.contains(Span::new(address, 1)) { inside } else { "---" };
            assert_eq!(access(regions, address), expected, "{address:#x} with {span}");
        }
    }
}

#[test]
fn every_power_of_two_fits_at_every_eighth_of_its_size() {
    for len in (9..=16).map(|log2| 1 << log2) {
        for offset in (0..2 * len).step_by(len as usize / 8) {
            let flash = Span::new(APP_FLASH.start + offset, len);
            let ram = Span::new(APP_RAM.start + offset, len);
            assert_exact(&mpu::regions(flash, ram).unwrap(), flash, ram);
        }
    }
}

#[test]
fn a_slot_takes_two_regions() {
    for slot in SLOTS {
        let regions = mpu::regions(slot.flash, slot.ram).unwrap();
        assert_exact(&regions, slot.flash, slot.ram);
        assert_eq!(regions.iter().filter(|region| region.rasr != 0).count(), 2);
    }
}

#[test]
fn memory_that_cannot_be_covered_exactly_is_refused_not_rounded() {
    for ram in [Span::new(APP_RAM.start + 8, 1024), Span::new(APP_RAM.start, 1000)] {
        assert!(mpu::regions(SLOTS[0].flash, ram).is_none());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_ram_on_32_byte_bounds_is_covered_exactly(start in 0..1500_u32, len in 1..2000_u32) {
        let ram = Span::new(APP_RAM.start + start * 32, len * 32);
        assert_exact(&mpu::regions(SLOTS[0].flash, ram).unwrap(), SLOTS[0].flash, ram);
    }
}
