//! The TBF parser and the address arithmetic under it, on their own.

use proptest::prelude::*;
use tockade_abi::Span;
use tockade_abi::tbf::{self, Header};
use tockade_harness::{Tbf, seeded};

#[test]
fn a_header_from_elf2tab_is_understood() {
    #[rustfmt::skip]
    let words: [u32; 21] = [
        0x0054_0002, 0x1000, 1, 0x2846_7DA2,
        0x000C_0001, 0x2D, 0x2C, 0xC00,
        0x0014_0009, 0x2D, 0x2C, 0xC00, 0xC44, 0,
        0x0002_0003, 0x6161,
        0x0008_0005, 0x2001_0000, 0x0804_0080,
        0x0004_0008, 0x0001_0002,
    ];
    let mut bytes = words.map(u32::to_le_bytes).concat();
    bytes.resize(0x1000, 0);
    let header = Header::parse(&bytes).expect("it is sound").expect("it is an app");
    assert_eq!((header.name, header.enabled, header.kernel_version), ("aa", true, Some((2, 1))));
    assert_eq!((header.protected_bytes, header.entry_offset), (0x80, 0x81));
    assert_eq!((header.fixed_ram, header.fixed_flash), (Some(0x2001_0000), Some(0x0804_0080)));
    assert_eq!((header.total_bytes, header.minimum_ram_bytes), (0x1000, 0xC00));
}

#[test]
fn the_program_record_wins_over_main_and_main_alone_will_do() {
    let ram_after = |patches: &[(usize, u8)]| {
        let mut bytes = Tbf::new("app").with_ram(0x1000).bytes();
        patches.iter().for_each(|&(offset, byte)| bytes[offset] = byte);
        Tbf::seal(&mut bytes);
        Header::parse(&bytes).map(|header| header.map(|header| header.minimum_ram_bytes))
    };
    let (other_main_ram, no_main, no_program) = ((29, 0x20), (16, 99), (32, 99));
    assert_eq!(ram_after(&[other_main_ram]), Ok(Some(0x1000)));
    assert_eq!(ram_after(&[other_main_ram, no_program]), Ok(Some(0x2000)));
    assert_eq!(ram_after(&[no_main, no_program]), Err(tbf::Error::NoProgram));
}

#[test]
fn all_ones_in_the_fixed_addresses_means_anywhere() {
    let bytes = Tbf::new("app").with_record(5, &[u32::MAX; 2]).bytes();
    let header = Header::parse(&bytes).expect("it is sound").expect("it is an app");
    assert_eq!((header.fixed_ram, header.fixed_flash), (None, None));
}

fn word() -> impl Strategy<Value = u32> {
    prop_oneof![0..16_u32, u32::MAX - 16..=u32::MAX, any::<u32>()]
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_header_that_parses_points_only_inside_its_entry(
        damage in prop::collection::vec((0..120_usize, any::<u8>()), 0..4),
        len in prop_oneof![Just(2048_usize), 0..2048_usize],
    ) {
        let app = Tbf::new("app").with_record(2, &[1024, 64]).with_permissions(&[(1, 0, 1)]);
        let mut bytes = app.bytes();
        damage.into_iter().for_each(|(offset, byte)| bytes[offset] = byte);
        Tbf::seal(&mut bytes);
        if let Ok(Some(header)) = Header::parse(&bytes[..len]) {
            prop_assert!(header.total_bytes as usize <= len);
            prop_assert!((header.protected_bytes..header.total_bytes).contains(&header.entry_offset));
            prop_assert!(header.ram_block_bytes() >= header.minimum_ram_bytes);
            prop_assert!(header.writeable_regions().all(|it| it.end() <= header.total_bytes));
        }
    }

    #[test]
    fn no_flipped_bit_in_a_header_goes_unnoticed(bit in 0..72_usize * 8) {
        let mut bytes = Tbf::new("app").bytes();
        bytes[bit / 8] ^= 1 << (bit % 8);
        prop_assert!(Header::parse(&bytes).is_err());
    }

    #[test]
    fn containment_agrees_with_arithmetic_that_cannot_wrap(
        start in word(), len in word(), inner_start in word(), inner_len in word(),
    ) {
        // The outer span is always the kernel's own, which ends inside the address space.
        let outer = Span::new(start, len.min(u32::MAX - start));
        let inner_end = u64::from(inner_start) + u64::from(inner_len);
        let expected = start <= inner_start && inner_end <= u64::from(start + outer.len);
        prop_assert_eq!(outer.contains(Span::new(inner_start, inner_len)), expected);
    }

    #[test]
    fn spans_overlap_when_they_share_an_address(
        one in (0..20_u32, 1..8_u32), two in (0..20_u32, 1..8_u32),
    ) {
        let shared = (one.0..one.0 + one.1).any(|address| (two.0..two.0 + two.1).contains(&address));
        prop_assert_eq!(Span::new(one.0, one.1).overlaps(Span::new(two.0, two.1)), shared);
    }
}
