//! The images of real exhibits.

use std::fs;

use sha2::{Digest, Sha256};
use tockade_abi::{
    Driver, DriverSet,
    manifest::{Manifest, Policy, Restart},
    map::{
        APP_FLASH, FLASH_BANK_1, KERNEL_FLASH, KERNEL_RAM, MANIFEST_FLASH, SERVICE_FLASH, SLOTS,
    },
    tbf::{self, Header},
};
use tockade_config::Exhibit;
use tockade_image::{Builder, Error, NodeImage, Overrides, Toolchain};

const ARCADE: &str = include_str!("../../../kernel-config/arcade.toml");
const GAME: &str = "bubble-trouble";

fn builder() -> Builder {
    Builder::new(&Toolchain::find().unwrap())
}

fn build(text: &str, overrides: &Overrides) -> Vec<NodeImage> {
    builder().build(&Exhibit::parse("test", text).unwrap(), overrides).unwrap()
}

/// The arcade's devices, and so its kernel, with one game and no launcher.
fn cabinet() -> String {
    format!("{}[nodes.main.apps.{GAME}]", ARCADE.split("[nodes.main.apps").next().unwrap())
}

fn one_game() -> NodeImage {
    build(&cabinet(), &Overrides::default()).remove(0)
}

fn from(image: &NodeImage, address: u32) -> &[u8] {
    &image.flash[(address - FLASH_BANK_1.start) as usize..]
}

fn words<const N: usize>(image: &NodeImage, address: u32) -> [u32; N] {
    let (words, _) = from(image, address).as_chunks();
    std::array::from_fn(|index| u32::from_le_bytes(words[index]))
}

#[test]
fn three_nops_follow_each_wfi_as_the_chips_errata_ask() {
    const WFI: u16 = 0xBF30;
    const NOP: u16 = 0xBF00;
    /// From here up, a halfword begins a 32-bit instruction, whose other half may look like `wfi`.
    const WIDE: u16 = 0xE800;
    let image = one_game();
    let (halfwords, _) = image.flash[..image.kernel_bytes as usize].as_chunks();
    let code: Vec<_> = halfwords.iter().copied().map(u16::from_le_bytes).collect();
    let sleeps: Vec<_> = code.windows(5).filter(|it| it[0] < WIDE && it[1] == WFI).collect();
    assert!(!sleeps.is_empty() && sleeps.iter().all(|it| it[2..] == [NOP; 3]), "{sleeps:04X?}");
}

#[test]
fn an_image_holds_the_kernel_then_padding_then_the_game() {
    let image = one_game();
    assert_eq!(image.flash.len(), 1 << 20);
    let [stack_top, reset] = words(&image, KERNEL_FLASH.start);
    assert!((KERNEL_RAM.start..=KERNEL_RAM.end()).contains(&stack_top));
    assert!((KERNEL_FLASH.start..KERNEL_FLASH.start + image.kernel_bytes).contains(&reset));

    assert_eq!(Header::parse(from(&image, APP_FLASH.start)), Ok(None));
    let (padding, rest) = tbf::split_first(from(&image, APP_FLASH.start)).unwrap();
    let game = Header::parse(rest).unwrap().unwrap();
    let address = APP_FLASH.start + padding.len() as u32;
    assert_eq!((game.name, game.kernel_version), (GAME, Some((2, 2))));
    assert_eq!((game.fixed_flash, image.apps[0].flash.start), (Some(address + 0x80), address));
    assert!(rest[game.total_bytes as usize..].iter().all(|&byte| byte == 0xFF));
}

#[test]
fn the_launcher_alone_is_sticky_and_takes_slot_0_wherever_the_file_lists_it() {
    let image =
        build(&(cabinet() + "\n[nodes.main.apps.launcher]"), &Overrides::default()).remove(0);
    assert_eq!(
        (image.apps[0].name.as_str(), image.apps[0].ram.start),
        ("launcher", SLOTS[0].ram.start)
    );
    for (app, flags) in image.apps.iter().zip([0b11, 0b01]) {
        assert_eq!(Header::parse(from(&image, app.flash.start)).unwrap().unwrap().name, app.name);
        assert_eq!(words(&image, app.flash.start + 8), [flags]);
    }
}

#[test]
fn every_app_and_the_service_app_has_the_sha_256_of_its_bytes_as_they_stand() {
    let image =
        build(&(cabinet() + "\n[nodes.main.apps.launcher]"), &Overrides::default()).remove(0);
    let apps = image.apps.iter().map(|app| (app.name.as_str(), app.flash.start));
    for (name, address) in apps.chain([("service", SERVICE_FLASH.start)]) {
        let header = Header::parse(from(&image, address)).unwrap().unwrap();
        let (binary, footers) = from(&image, address).split_at(header.binary_end as usize);
        assert_eq!((header.name, header.fixed_flash), (name, Some(address + 0x80)));
        assert_eq!(footers[8..40], Sha256::digest(binary)[..], "{name}");
        assert_eq!(header.total_bytes, (header.binary_end + 40).next_power_of_two());
    }
}

#[test]
fn lines_follow_the_code_that_is_in_flash_whatever_its_flags() {
    let image = one_game();
    let game = image.apps[0].flash;
    let lines = |flash: &[u8]| {
        let symbols = builder().symbols(&image, flash);
        (game.start..game.end()).step_by(1024).filter_map(|at| symbols.locate(at)).count()
    };
    let (mut flash, start) = (image.flash.clone(), (game.start - FLASH_BANK_1.start) as usize);
    // Disabled, in its flags and its checksum.
    flash[start + 8] ^= 1;
    flash[start + 12] ^= 1;
    assert!(lines(&flash) > 5);
    flash[start + 2000] ^= 1;
    assert_eq!(lines(&flash), 0);
}

#[test]
fn the_kernel_attributes_end_where_the_apps_begin() {
    let image = one_game();
    #[rustfmt::skip]
    assert_eq!(words(&image, APP_FLASH.start - 56), [
        64, 64, 0x0008_8001,
        0x0002_0002, 0, 0x0008_0103,
        0x0800_0000, image.kernel_bytes, 0x0008_0102,
        0x2000_0000, 112 * 1024, 0x0008_0101,
        0x0100_0000, u32::from_le_bytes(*b"TOCK"),
    ]);
}

#[test]
fn each_app_that_the_display_cannot_show_is_marked_with_both_sizes() {
    let check = |size: &str| {
        let text = ARCADE.replace(r#""hub75""#, &format!("'hub75', size = '{size}'"));
        builder().check(&Exhibit::parse("test", &text).unwrap())
    };
    check("64x32").unwrap();
    let Err(Error::Fit(found)) = check("32x32") else { panic!("a 32x32 panel is accepted") };
    let [launcher, _, _, _] = &found.all[..] else { panic!("{found:?}") };
    let message = "`launcher` does not fit: its canvas is 64x64, and the display has 32x32";
    assert_eq!(launcher.message, message);
}

#[test]
fn a_guest_gets_no_more_than_guests_do_whatever_its_name() {
    let text = cabinet() + "\ndrivers = ['alarm', 'screen', 'frames', 'gamepad']";
    let policy = |overrides| {
        let image = build(&text, &overrides).remove(0);
        Manifest::read(from(&image, MANIFEST_FLASH.start)).unwrap().policy(GAME)
    };
    let own =
        DriverSet::from_iter([Driver::Alarm, Driver::Screen, Driver::Frames, Driver::Gamepad]);
    let restart = Restart::Always;
    assert_eq!(policy(Overrides::default()), Policy { drivers: own, restart: Restart::BackOff });
    assert_eq!(
        policy(Overrides { apps: None, restart: Some(restart) }),
        Policy { drivers: own, restart }
    );
    assert_eq!(
        policy(Overrides {
            apps: Some(vec![builder().tab(GAME).unwrap()]),
            restart: Some(restart)
        }),
        Policy { drivers: tockade_abi::driver::GUEST_DRIVERS, restart }
    );
}

#[test]
fn only_nodes_that_are_wired_alike_share_a_kernel() {
    let twin = "\n[nodes.twin]\nlike = 'main'\ndevices.panel.brightness = 10";
    let mut exhibit = Exhibit::parse("test", &(cabinet() + twin)).unwrap();
    exhibit.nodes.extend(Exhibit::load("bubble-trouble").unwrap().node("pad1").cloned());
    let images = builder().build(&exhibit, &Overrides::default()).unwrap();
    let [main, twin, pad] = &images[..] else { panic!() };
    assert_eq!(main.kernel_elf, twin.kernel_elf);
    assert!(main.flash != twin.flash, "the brightness is in the image");
    assert!(pad.kernel_bytes < main.kernel_bytes, "a driver that is not named is not linked");
    assert_eq!(one_game().kernel_elf, main.kernel_elf, "the pad's kernel did not displace it");
}

#[test]
fn saved_files_are_the_image_the_kernel_and_a_tab_for_every_slot() {
    let (builder, exhibit) = (builder(), Exhibit::parse("test-of-saving", &cabinet()).unwrap());
    let images = builder.build(&exhibit, &Overrides::default()).unwrap();
    let folder = builder.save(&exhibit, &images).unwrap();
    let read = |name: &str| fs::read(folder.join(name)).unwrap();
    let (bin, elf, tab) = (read("main.bin"), read("main.elf"), read("bubble-trouble.tab"));
    fs::remove_dir_all(&folder).unwrap();
    assert!(bin == images[0].flash && elf == fs::read(&images[0].kernel_elf).unwrap());

    let mut tar = tar::Archive::new(&tab[..]);
    let members =
        tar.entries().unwrap().map(|it| it.unwrap().path().unwrap().display().to_string());
    let members: Vec<_> = members.collect();
    assert_eq!(members[0], "metadata.toml");
    for slot in SLOTS[2..].iter().step_by(2) {
        let name = format!("cortex-m4.{:#010x}.{:#010x}.tbf", slot.flash.start, slot.ram.start);
        assert!(members.contains(&name), "{members:?}");
    }
}

#[test]
fn addresses_lead_to_the_games_own_lines_even_when_it_is_a_guest() {
    let as_guest = Overrides { apps: Some(vec![builder().tab(GAME).unwrap()]), restart: None };
    for image in [one_game(), build(&cabinet(), &as_guest).remove(0)] {
        let flash = image.apps[0].flash;
        let samples = (flash.start..flash.end()).step_by(256);
        let lines: Vec<_> = samples.filter_map(|address| image.symbols.locate(address)).collect();
        let own = lines.iter().filter(|line| line.starts_with("apps/bubble-trouble/src/"));
        assert!(own.count() > lines.len() / 3, "{lines:#?}");
        assert!(lines.iter().all(|line| !line.starts_with('/')), "{lines:#?}");
        assert_eq!(image.symbols.locate(flash.end()), None);
    }
}

#[test]
fn nothing_of_cargo_tests_environment_reaches_a_firmware_build() {
    let cargo = Toolchain::find().unwrap().cargo();
    for name in ["CARGO_MANIFEST_DIR", "CARGO_PKG_NAME", "LD_LIBRARY_PATH"] {
        assert!(cargo.get_envs().any(|change| change == (name.as_ref(), None)), "{name}");
    }
}
