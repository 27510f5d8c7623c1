//! Where an app goes, among those that a board has.

use proptest::{collection::vec, prelude::*};
use tockade_abi::map::{APP_FLASH, ETHERNET_RAM, SLOTS};
use tockade_harness::{Tbf, seeded};
use tockade_loader::{App, Layout};

use crate::{app, binaries, game, hashed};

fn with(names: &[&str]) -> Layout {
    let mut layout = Layout::default();
    names.iter().for_each(|name| drop(layout.place(&game(name)).unwrap()));
    layout
}

fn slot(layout: &mut Layout, app: &App) -> Result<usize, String> {
    let placed = binaries(&layout.place(app).map_err(|error| error.to_string())?);
    let [placed] = placed.as_slice() else { panic!("tockloader is left a choice") };
    Ok(SLOTS.iter().position(|slot| placed.flash_start == Some(slot.flash.start)).unwrap())
}

#[test]
fn slot_0_is_kept_for_a_launcher_which_is_made_sticky() {
    let mut layout = Layout::default();
    assert_eq!(slot(&mut layout, &game("a")), Ok(1));
    assert_eq!(slot(&mut layout, &game("launcher")), Ok(0));
    assert_eq!(layout.apps.iter().map(|app| app.sticky).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_new_version_keeps_its_slot_and_stays_sticky() {
    let mut layout = with(&["launcher", "a"]);
    layout.place(&game("b").sticky()).unwrap();
    layout.apps.retain(|app| app.name != "a");
    assert_eq!(slot(&mut layout, &game("b")), Ok(2));
    assert!(layout.find("b").unwrap().sticky);
    assert_eq!(slot(&mut layout, &game("c")), Ok(1));
}

#[test]
fn games_share_ram_only_under_a_launcher() {
    assert_eq!(slot(&mut with(&["launcher", "a", "b", "c"]), &game("d")), Ok(4));
    let mut alone = with(&["a", "b", "c"]);
    assert_eq!(slot(&mut alone, &game("d")), Ok(0));
    assert_eq!(
        slot(&mut alone, &game("e")).unwrap_err(),
        "cannot install e: there is no free slot for it (2 KiB of flash, 32 KiB of RAM) \
         beside d, a, b, c; uninstall one"
    );
}

#[test]
fn an_overlap_is_named_and_changes_nothing() {
    let mut layout = with(&["launcher", "a"]);
    let mut refusal = |tbf| slot(&mut layout, &app([tbf]).unwrap()).unwrap_err();
    assert!(refusal(Tbf::new("b").in_slot(1)).contains("0x08048800 overlaps that of a."));
    let in_its_ram = Tbf::new("b").fixed_at(SLOTS[2].flash.start, SLOTS[0].ram.start);
    assert!(refusal(in_its_ram).contains("0x2001c000 overlaps that of launcher."));
    assert!(refusal(Tbf::new("launcher").in_slot(3)).contains("must fit slot 0"));
    assert_eq!(layout, with(&["launcher", "a"]));

    let mut full = with(&["launcher", "a", "b", "c", "d", "e", "f", "g"]);
    assert!(slot(&mut full, &game("h")).unwrap_err().contains("8 apps already"));
    assert_eq!(slot(&mut full, &game("g")), Ok(7));
}

#[test]
fn a_stock_libtock_rs_app_is_given_addresses_with_which_it_is_taken() {
    let linked = |kib: u32, (flash, ram)| {
        app([Tbf { total_bytes: kib * 1024, ..Tbf::new("stock").fixed_at(flash, ram) }]).unwrap()
    };
    let stock = (0x0804_0000, 0x2000_4000);
    for (others, kib, free) in [
        (&["launcher", "a", "b", "c"][..], 8, (0x0806_0000, 0x2000_0000)),
        (&["launcher", "a", "b"], 64, (0x0806_0000, 0x2000_0000)),
        (&["a"], 8, (0x0805_0000, 0x2000_8000)),
    ] {
        let mut layout = with(others);
        let refusal = slot(&mut layout, &linked(kib, stock)).unwrap_err();
        let settings =
            format!(": LIBTOCK_LINKER_FLASH={:#010x} LIBTOCK_LINKER_RAM={:#010x}", free.0, free.1);
        assert!(refusal.ends_with(&settings), "{refusal}");
        slot(&mut layout, &linked(kib, free)).unwrap();
    }
    // With no launcher, these three have all of the RAM.
    let refusal = slot(&mut with(&["a", "b", "c"]), &linked(8, stock)).unwrap_err();
    assert!(refusal.ends_with("overlaps that of a"), "{refusal}");
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_flash_is_read_as_apps_that_lie_apart(flips in vec((0..3_usize, 0..96_usize, any::<u8>()), 0..4)) {
        let mut entries = ["a", "b", "c"].map(|name| hashed(Tbf::new(name)));
        flips.iter().for_each(|&(entry, at, bits)| entries[entry][at] ^= bits);
        let apps = Layout::of(&entries.concat()).apps;
        prop_assert!(!flips.is_empty() || apps.len() == 3);
        prop_assert!(apps.iter().all(|app| APP_FLASH.contains(app.flash)));
        prop_assert!(apps.is_sorted_by(|a, b| a.flash.end() <= b.flash.start));
    }
}

#[test]
fn a_game_goes_past_a_slot_whose_ram_a_device_has() {
    let mut layout = with(&["launcher", "a", "b"]);
    layout.reserved_ram = vec![ETHERNET_RAM];
    assert_eq!(slot(&mut layout, &game("c")), Ok(4));
    let in_slot_3 = |ram_bytes| app([Tbf::new("d").in_slot(3).with_ram(ram_bytes)]).unwrap();
    assert!(slot(&mut layout, &in_slot_3(16 * 1024)).unwrap_err().contains("that of a device"));
    assert_eq!(slot(&mut layout, &in_slot_3(16 * 1024 - 1)), Ok(3));
}
