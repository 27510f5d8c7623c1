//! Which entries in flash become processes, where their RAM goes, and why the rest do not.

use proptest::prelude::*;
use tockade_abi::map::{APP_FLASH, APP_RAM, ETHERNET_RAM, SLOTS};
use tockade_abi::{Span, tbf};
use tockade_harness::{Harness, Tbf, seeded};
use tockade_kernel::Process;

use crate::probe::setup;

fn names(harness: &Harness) -> Vec<String> {
    harness.apps(|apps| apps.iter().map(|it| it.name().to_owned()).collect())
}

fn ram(harness: &Harness, app: &str) -> Span {
    harness.app(app).process(Process::ram)
}

/// Why `entry` is skipped. The app behind it must still load.
#[track_caller]
fn reason_for_skipping(entry: &[u8]) -> String {
    let harness = setup().flash(entry).apps(&["next"]).boot();
    assert_eq!(names(&harness), ["next"]);
    harness.take_notices().concat()
}

/// An app with one word of its header replaced, and the checksum right.
fn patched(offset: usize, word: u32) -> Vec<u8> {
    let mut bytes = Tbf::new("bad").bytes();
    bytes[offset..][..4].copy_from_slice(&word.to_le_bytes());
    Tbf::seal(&mut bytes);
    bytes
}

#[test]
fn the_chain_ends_quietly_at_anything_that_is_not_a_header() {
    for end in [[0xFF; 2048], [0; 2048], [3; 2048]] {
        let harness = setup().apps(&["one", "two"]).flash(&end).apps(&["stale"]).boot();
        assert_eq!((names(&harness).join(" "), harness.take_notices()), ("one two".into(), vec![]));
    }
}

#[test]
fn an_entry_whose_total_size_is_impossible_ends_the_chain_with_a_notice() {
    for total in [0, 15, APP_FLASH.len, u32::MAX] {
        let harness = setup().apps(&["one"]).flash(&patched(4, total)).apps(&["lost"]).boot();
        assert_eq!(names(&harness), ["one"]);
        assert!(harness.take_notices().concat().starts_with("skipped the entry at 0x08040800: it"));
    }
}

#[test]
fn the_chain_may_run_to_the_last_bytes_of_app_flash() {
    for spare in [0, 4] {
        let gap = APP_FLASH.len - 2048 - spare;
        let mut flash = [Tbf::new("app").bytes(), tbf::padding(gap).into()].concat();
        flash.resize((APP_FLASH.len - spare) as usize, 0xFF);
        flash.extend(&[2, 0, 16, 0][..spare as usize]);
        assert_eq!(names(&setup().flash(&flash).boot()), ["app"]);
    }
}

#[test]
fn no_app_gets_ram_that_a_device_has() {
    let in_slot_3 = |name, address, ram_bytes| {
        Tbf::new(name).fixed_at(APP_FLASH.start + address, SLOTS[3].ram.start).with_ram(ram_bytes)
    };
    let harness = setup()
        .reserve_ram(ETHERNET_RAM)
        .app(in_slot_3("big", 0, 16 * 1024))
        .app(in_slot_3("small", 2048, 16 * 1024 - 1))
        .boot();
    assert_eq!(names(&harness), ["small"]);
    assert!(harness.take_notices().concat().contains("a device has some of its RAM"));

    let first = Span::new(APP_RAM.start, 2048);
    let harness = setup().reserve_ram(first).apps(&["anywhere"]).boot();
    assert_eq!(ram(&harness, "anywhere").start, first.end());
}

#[test]
fn a_malformed_header_is_skipped_with_its_reason() {
    let mut flipped = Tbf::new("bad").bytes();
    flipped[60] ^= 1;
    let cases = [
        (flipped, "its header's checksum is wrong"),
        (patched(0, 12 << 16 | 2), "its header has an impossible size"),
        (patched(0, 4096 << 16 | 2), "its header has an impossible size"),
        (patched(16, 8 << 16 | 1), "its header's record of type 1 is malformed"),
        (patched(56, 200 << 16 | 3), "its header's record of type 3 is malformed"),
        (patched(60, 0xFF_FFFF), "its header's record of type 3 is malformed"),
        (
            Tbf::new("bad").with_record(5, &[0]).bytes(),
            "its header's record of type 5 is malformed",
        ),
        (
            Tbf::new("bad").with_record(6, &[1]).bytes(),
            "its header's record of type 6 is malformed",
        ),
        (patched(36, 2048), "its header points outside its binary"),
        (patched(40, u32::MAX), "its header points outside its binary"),
        (patched(48, 2049), "its header points outside its binary"),
        (
            Tbf::new("bad").with_record(2, &[2044, 8]).bytes(),
            "its header points outside its binary",
        ),
    ];
    for (entry, reason) in cases {
        assert_eq!(
            reason_for_skipping(&entry),
            format!("skipped the entry at 0x08040000: {reason}")
        );
    }
}

#[test]
fn an_app_that_cannot_run_here_is_skipped_with_its_name_and_reason() {
    let app = || Tbf::new("bad");
    let needing = |kernel_version| Tbf { kernel_version, ..app() };
    let here = APP_FLASH.start;
    let cases = [
        (Tbf { enabled: false, ..app() }, "it is disabled"),
        (needing(None), "it names no kernel version"),
        (needing(Some((2, 3))), "it needs Tock 2.3, and this is 2.2"),
        (needing(Some((1, 0))), "it needs Tock 1.0, and this is 2.2"),
        (app().in_slot(1), "its code was linked for 0x08048100"),
        (app().fixed_at(here, 0x1000_0000), "its RAM, 0x10000000..0x10003c00, is not in app RAM"),
        (app().fixed_at(here, 0x2001_9000), "its RAM, 0x20019000..0x2001cc00, is not in app RAM"),
        (app().fixed_at(here, 0x2000_0004), "the MPU cannot fence"),
        (app().with_ram(65 * 1024), "it needs 131072 bytes of RAM, which are not free"),
        (app().with_ram(u32::MAX), "it needs 4294967295 bytes of RAM"),
    ];
    for (app, reason) in cases {
        let notice = reason_for_skipping(&app.bytes());
        assert!(notice.starts_with(&format!("skipped bad at 0x08040000: {reason}")), "{notice}");
    }
}

#[test]
fn an_app_that_is_skipped_keeps_no_ram_from_the_others() {
    let greedy = Tbf::new("greedy").fixed_at(APP_FLASH.start, APP_RAM.start).with_ram(1 << 20);
    assert!(reason_for_skipping(&greedy.bytes()).ends_with("is not in app RAM"));
}

#[test]
fn flash_that_the_mpu_cannot_fence_exactly_is_refused() {
    let harness = setup().flash(&tbf::padding(16)).apps(&["app"]).boot();
    assert!(names(&harness).is_empty());
    assert!(harness.take_notices()[0].starts_with("skipped app at 0x08040010: the MPU cannot"));
}

#[test]
fn older_minor_versions_unknown_records_and_nameless_apps_load() {
    let app = Tbf { kernel_version: Some((2, 0)), ..Tbf::new("") }.with_record(0x8001, &[1, 2]);
    assert_eq!(names(&setup().app(app).boot()), ["unnamed"]);
}

#[test]
fn the_ninth_app_finds_the_table_full() {
    let apps = (1..=9).map(|number| Tbf::new(&format!("app{number}")).with_ram(1024));
    let harness = apps.fold(setup(), |setup, app| setup.app(app)).boot();
    assert_eq!(names(&harness).len(), 8);
    assert_eq!(harness.take_notices(), ["skipped app9 at 0x08044000: the process table is full"]);
}

#[test]
fn every_slot_loads_whatever_the_order_of_its_ram() {
    let apps = (0..8).map(|slot| Tbf::new(&slot.to_string()).in_slot(slot));
    let harness = apps.fold(setup(), |setup, app| setup.app(app)).boot();
    for (number, slot) in SLOTS.iter().enumerate() {
        assert_eq!(ram(&harness, &number.to_string()), slot.ram);
        assert_eq!(harness.app(&number.to_string()).process(Process::is_alive), number < 4);
    }
}

#[test]
fn the_addresses_of_a_stock_rust_app_load() {
    let harness =
        setup().app(Tbf::new("rs").fixed_at(0x0804_0000, 0x2000_4000).with_ram(3072)).boot();
    assert_eq!(ram(&harness, "rs"), Span::new(0x2000_4000, 4096));
}

#[test]
fn a_position_independent_app_keeps_clear_of_fixed_ones_even_further_on() {
    let harness = setup()
        .app(Tbf::new("small").with_ram(1))
        .app(Tbf::new("large").with_ram(5000))
        .app(Tbf::new("fixed").in_slot(1))
        .boot();
    assert_eq!(ram(&harness, "small"), Span::new(0x2000_8000, 512));
    assert_eq!(ram(&harness, "large"), Span::new(0x2000_8400, 8192));
    assert!(harness.take_notices().is_empty());
}

/// An app that may be fixed anywhere near app RAM, with a few words of its header spoilt.
fn dubious_entry() -> impl Strategy<Value = (u32, Option<u32>, Vec<(usize, u32)>)> {
    let ram_start = (0..130_u32).prop_map(|kib| APP_RAM.start - 4096 + kib * 1024);
    let spoilt = (0..22_usize, prop_oneof![0..4096_u32, any::<u32>()]);
    let damage = prop_oneof![Just(vec![]), prop::collection::vec(spoilt, 1..3)];
    (0..40_000_u32, prop::option::of(ram_start), damage)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_is_in_flash_live_processes_are_in_bounds_and_apart(
        entries in prop::collection::vec(dubious_entry(), 1..12),
    ) {
        let mut flash = Vec::new();
        for (ram_bytes, ram_start, damage) in entries {
            let fixed_addresses = ram_start.map(|ram| (ram, APP_FLASH.start + flash.len() as u32));
            let mut bytes = Tbf { fixed_addresses, ..Tbf::new("app").with_ram(ram_bytes) }.bytes();
            for (word, value) in damage {
                bytes[word * 4..][..4].copy_from_slice(&value.to_le_bytes());
            }
            Tbf::seal(&mut bytes);
            flash.extend(bytes);
        }

        let harness = setup().flash(&flash).boot();
        harness.advance(100);
        let live: Vec<_> = harness.apps(|apps| {
            let live = apps.iter().filter(|process| process.is_alive());
            live.map(|process| (process.flash(), process.ram())).collect()
        });
        for (index, &(flash, ram)) in live.iter().enumerate() {
            prop_assert!(APP_FLASH.contains(flash) && APP_RAM.contains(ram));
            for other in &live[..index] {
                prop_assert!(!other.0.overlaps(flash) && !other.1.overlaps(ram));
            }
        }
    }
}
