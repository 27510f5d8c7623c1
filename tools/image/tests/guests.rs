//! Guests are placed where the real kernel's loader takes them, or refused with the reason.

use std::fs;

use proptest::prelude::*;
use tockade_abi::{
    Span,
    manifest::Manifest,
    map::{APP_FLASH, FLASH_BANK_1, MANIFEST_FLASH},
};
use tockade_config::Exhibit;
use tockade_harness::{Clock, Setup, Tbf, seeded};
use tockade_image::{Builder, Error, NodeImage, Overrides, Toolchain};

const KIB: u32 = 1024;

/// A file's name and contents.
type File = (String, Vec<u8>);

/// As libtock-c builds it.
fn movable(name: &str, flash_kib: u32, ram_kib: u32) -> Tbf {
    Tbf { total_bytes: flash_kib * KIB, ..Tbf::new(name).with_ram(ram_kib * KIB - 1) }
}

/// As libtock-rs builds it.
fn fixed(name: &str, flash: u32, ram: u32) -> Tbf {
    movable(name, 4, 3).fixed_at(flash, ram)
}

fn tbf(app: Tbf) -> File {
    (format!("{}.tbf", String::from_utf8_lossy(&app.name)), app.bytes())
}

fn tab(name: &str, members: impl IntoIterator<Item = (&'static str, Tbf)>) -> File {
    let mut tar = tar::Builder::new(Vec::new());
    for (label, app) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(app.total_bytes.into());
        tar.append_data(&mut header, format!("{label}.tbf"), &app.bytes()[..]).unwrap();
    }
    (format!("{name}.tab"), tar.into_inner().unwrap())
}

fn in_every_slot(name: &str) -> File {
    tab(name, (0..8).map(|slot| ("cortex-m4", Tbf::new(name).in_slot(slot))))
}

fn build(files: &[File]) -> Result<NodeImage, String> {
    let folder = tempfile::tempdir().unwrap();
    let paths = files.iter().map(|(name, contents)| {
        fs::write(folder.path().join(name), contents).unwrap();
        folder.path().join(name)
    });
    let overrides = Overrides { apps: Some(paths.collect()), restart: None };
    let builder = Builder::new(&Toolchain::find().unwrap());
    match builder.build(&Exhibit::load("arcade").unwrap(), &overrides) {
        Ok(mut images) => Ok(images.remove(0)),
        Err(Error::Guest { path, reason }) => {
            Err(format!("{}: {reason}", path.file_name().unwrap().display()))
        }
        Err(other) => panic!("{other}"),
    }
}

/// Each app's name and address, having checked that the kernel agrees and that none share RAM.
fn loaded(image: &NodeImage) -> Vec<(&str, u32)> {
    let flash = &image.flash[(APP_FLASH.start - FLASH_BANK_1.start) as usize..];
    let board = Setup::new(&Clock::default()).flash(&flash[..APP_FLASH.len as usize]).boot();
    assert_eq!(board.take_notices(), [""; 0]);
    let by_kernel: Vec<(Span, Span)> =
        board.apps(|apps| apps.iter().map(|it| (it.flash(), it.ram())).collect());
    assert_eq!(by_kernel, image.apps.iter().map(|app| (app.flash, app.ram)).collect::<Vec<_>>());
    for (index, (_, ram)) in by_kernel.iter().enumerate() {
        assert!(!by_kernel[..index].iter().any(|(_, other)| other.overlaps(*ram)));
    }
    image.apps.iter().map(|app| (app.name.as_str(), app.flash.start)).collect()
}

fn refusal(files: &[File]) -> String {
    build(files).map(|image| image.apps).unwrap_err()
}

#[test]
fn rust_and_c_apps_mix_in_the_order_given() {
    let files = [
        tbf(fixed("rust", 0x0804_0000, 0x2000_4000)),
        tbf(movable("c", 16, 8)),
        in_every_slot("own"),
    ];
    assert_eq!(
        loaded(&build(&files).unwrap()),
        [("rust", 0x0804_0000), ("c", 0x0804_4000), ("own", 0x0805_0000)]
    );
}

#[test]
fn slot_0_is_used_only_when_it_must_be() {
    let files = ["a", "b", "c", "d"].map(in_every_slot);
    assert_eq!(
        loaded(&build(&files[..3]).unwrap()),
        [("a", 0x0804_8000), ("b", 0x0805_0000), ("c", 0x0805_8000)]
    );
    assert_eq!(loaded(&build(&files).unwrap())[0], ("a", 0x0804_0000));
}

#[test]
fn the_first_app_stays_in_the_foreground_if_addresses_allow() {
    let (low, high) =
        (fixed("low", 0x0804_8000, 0x2000_0000), fixed("high", 0x0805_0000, 0x2000_8000));
    let image = build(&[tbf(movable("c", 8, 4)), tbf(high), tbf(low)]).unwrap();
    assert_eq!(loaded(&image), [("c", 0x0804_0000), ("low", 0x0804_8000), ("high", 0x0805_0000)]);

    let image = build(&[tbf(movable("c", 8, 4)), tbf(fixed("rust", 0x0804_0000, 0x2000_4000))]);
    assert_eq!(loaded(&image.unwrap()), [("rust", 0x0804_0000), ("c", 0x0804_2000)]);
}

#[test]
fn the_best_architecture_is_taken() {
    let all = ["cortex-m0", "cortex-m3", "cortex-m4", "cortex-m7", "rv32imc.0x20030080"];
    for (count, best) in [(5, "cortex-m4"), (2, "cortex-m3"), (1, "cortex-m0")] {
        let file = tab("c", all[..count].iter().map(|&label| (label, Tbf::new(label))));
        assert_eq!(build(&[file]).unwrap().apps[0].name, best);
    }
}

#[test]
fn variants_for_other_boards_are_passed_over() {
    let variants =
        [fixed("rust", 0x0004_0000, 0x2000_8000), fixed("rust", 0x0804_0000, 0x2000_4000)];
    let file = tab("rust", variants.clone().map(|variant| ("cortex-m4", variant)));
    assert_eq!(loaded(&build(&[file]).unwrap()), [("rust", 0x0804_0000)]);
    assert_eq!(
        refusal(&[tbf(variants[0].clone())]),
        "rust.tbf: it is linked for flash at 0x00040000..0x00041000, and apps have \
         0x08040000..0x08080000"
    );
}

#[test]
fn an_app_for_another_processor_is_refused() {
    let file = tab("risc", [("rv32imc.0x1", Tbf::new("a")), ("cortex-m7", Tbf::new("a"))]);
    assert_eq!(refusal(&[file]), "risc.tab: it is built for cortex-m7, rv32imc, not cortex-m4");

    let (name, mut bytes) = tbf(Tbf::new("risc"));
    const PROGRAM_ENTRY: usize = 36;
    bytes[PROGRAM_ENTRY] &= !1;
    Tbf::seal(&mut bytes);
    assert!(refusal(&[(name, bytes)]).starts_with("risc.tbf: it is not for a Cortex-M"));
}

#[test]
fn a_cut_or_foreign_file_is_refused() {
    let (name, whole) = tab("cut", [("cortex-m4", Tbf::new("cut"))]);
    for length in [0, 100, 512, 1536, 2560, whole.len() - 1] {
        let file = (name.clone(), whole[..length].to_vec());
        assert_eq!(refusal(&[file]), "cut.tab: it is cut short, or is not a TAB", "{length}");
    }
    let file = ("cut.TBF".to_owned(), Tbf::new("cut").bytes()[..1000].to_vec());
    assert_eq!(refusal(&[file]), "cut.TBF: it is shorter than its header says");
    let file = ("app.elf".to_owned(), b"\x7fELF".to_vec());
    assert_eq!(refusal(&[file]), "app.elf: an app is a .tab or .tbf file");
}

#[test]
fn an_oversized_app_is_refused_with_its_size() {
    assert_eq!(
        refusal(&[tbf(movable("big", 512, 4))]),
        "big.tbf: it needs 512 KiB of flash, and apps have 256 KiB"
    );
    assert_eq!(
        refusal(&[tbf(movable("big", 4, 65))]),
        "big.tbf: it needs 128 KiB of RAM, and apps have 112 KiB"
    );
}

#[test]
fn apps_that_overlap_are_refused_by_name() {
    let first = tbf(fixed("first", 0x0804_0000, 0x2000_4000));
    assert_eq!(
        refusal(&[first.clone(), tbf(fixed("second", 0x0804_0000, 0x2000_8000))]),
        "second.tbf: its flash at 0x08040000..0x08041000 overlaps that of first"
    );
    assert_eq!(
        refusal(&[first, tbf(fixed("second", 0x0804_8000, 0x2000_4800))]),
        "second.tbf: its RAM at 0x20004800..0x20005800 overlaps that of first"
    );
    assert_eq!(
        refusal(&[tbf(movable("first", 4, 64)), tbf(movable("second", 4, 64))]),
        "second.tbf: there is no room for it (4 KiB of flash, 64 KiB of RAM) beside first \
         (4 KiB of flash, 64 KiB of RAM)"
    );
    let nine: Vec<_> = (1..=9).map(|number| tbf(movable(&format!("app{number}"), 2, 1))).collect();
    assert_eq!(loaded(&build(&nine[..8]).unwrap()).len(), 8);
    assert_eq!(refusal(&nine), "app9.tbf: a node holds 8 apps, not 9");
}

fn any_app() -> impl Strategy<Value = Tbf> {
    let addresses = prop::option::of((0..64_u32, 0..112_u32));
    (1..7_u32, 1..24_u32, addresses).prop_map(|(flash_log2, ram_kib, addresses)| {
        let app = movable("app", 1 << flash_log2, ram_kib);
        match addresses {
            Some((flash, ram)) => {
                app.fixed_at(0x0804_0000 + flash * 4 * KIB, 0x2000_0000 + ram * KIB)
            }
            None => app,
        }
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_kernel_loads_whatever_is_placed(apps in prop::collection::vec(any_app(), 1..6)) {
        let files = apps.iter().zip(0..).map(|(app, number)| (format!("{number}.tbf"), app.bytes()));
        let image = build(&files.collect::<Vec<_>>());
        prop_assume!(image.is_ok());
        prop_assert_eq!(loaded(&image.unwrap()).len(), apps.len());
    }

    #[test]
    fn a_damaged_tab_is_loaded_or_refused(at in 0..700_usize, byte: u8) {
        let (name, mut bytes) = tab("app", [("cortex-m4", fixed("app", 0x0804_0000, 0x2000_4000))]);
        bytes[at] = byte;
        match build(&[(name, bytes)]) {
            Ok(image) => prop_assert_eq!(loaded(&image), [("app", 0x0804_0000)]),
            Err(reason) => prop_assert!(reason.starts_with("app.tab: ")),
        }
    }
}

#[test]
fn the_first_guest_is_named_for_the_foreground_even_if_another_must_lie_before_it() {
    let image =
        build(&[tbf(movable("c", 16, 8)), tbf(fixed("rust", 0x0804_0000, 0x2000_4000))]).unwrap();
    let manifest = image.flash[(MANIFEST_FLASH.start - FLASH_BANK_1.start) as usize..].to_vec();
    let named = Manifest::read(&manifest).unwrap().foreground_address;
    assert_eq!(loaded(&image), [("rust", 0x0804_0000), ("c", named)]);
}

#[test]
fn sources_whose_layouts_differ_from_this_programs_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("kernel/abi/src")).unwrap();
    fs::write(folder.path().join("kernel/abi/src/driver.rs"), "// newer").unwrap();
    let builder = Builder::with_folders(&Toolchain::find().unwrap(), folder.path(), folder.path());
    let outcome =
        builder.build(&Exhibit::parse("bare", "[nodes.main]").unwrap(), &Overrides::default());
    assert!(matches!(outcome, Err(Error::Stale(_))));
}
