//! Apps of chosen sizes, built from a small tree of sources of their own.

use std::{fs, path::Path, sync::LazyLock, time::SystemTime};

use tockade_config::{Exhibit, Sources};
use tockade_image::{Builder, Error, Toolchain};

const MANIFEST: &str = r#"
    [workspace]
    members = ["apps/sized"]
    resolver = "3"

    [profile.app]
    inherits = "release"
    panic = "abort"
"#;

fn app(flash_kib: u32, ram_kib: u32) -> String {
    format!(
        r#"#![no_std] #![no_main]
        static TABLE: [u8; {flash_kib} * 1024] = [1; _];
        #[used] #[unsafe(link_section = ".stack")] static mut STACK: [u8; {ram_kib} * 1024] = [0; _];
        #[unsafe(no_mangle)] fn tockade_start() -> &'static [u8] {{ &TABLE }}
        #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}"#
    )
}

/// Kept between runs, like any other build.
static SOURCES: LazyLock<Sources> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sized-apps");
    let write = |path: &str, text: &str| {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    };
    write("Cargo.toml", MANIFEST);
    write("apps/platform/app.ld", include_str!("../../../apps/platform/app.ld"));
    let target = include_str!("../../../boards/nucleo-f429zi/thumbv7em-none-eabi.json");
    write("boards/nucleo-f429zi/thumbv7em-none-eabi.json", target);
    write("apps/sized/Cargo.toml", "[package]\nname = 'sized'\nedition = '2024'");
    for (name, text) in [
        ("small", app(1, 15)),
        ("game1", app(1, 31)),
        ("game2", app(1, 31)),
        ("game3", app(1, 31)),
        ("game4", app(1, 31)),
        ("double", app(40, 20)),
        ("vast", app(300, 1)),
        ("hungry", app(1, 32)),
        ("edited", app(1, 1)),
    ] {
        write(&format!("apps/sized/src/bin/{name}.rs"), &text);
    }
    Sources::at(root)
});

fn builder() -> Builder {
    Builder::with_folders(
        &Toolchain::find().unwrap(),
        SOURCES.root(),
        &SOURCES.root().join("target"),
    )
}

/// Each mistake, after the name that it marks.
fn check(apps: &[&str]) -> Vec<String> {
    let text: String = apps.iter().map(|app| format!("nodes.main.apps.{app} = {{}}\n")).collect();
    check_file(&text)
}

fn check_file(text: &str) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    match builder().check(&Exhibit::load_from(&SOURCES, file.path()).unwrap()) {
        Ok(()) => Vec::new(),
        Err(Error::Fit(found)) => Vec::from_iter(found.all.into_iter().map(|mistake| {
            let label = &mistake.labels.unwrap()[0];
            format!("{} | {}", &text[label.offset()..][..label.len()], mistake.message)
        })),
        Err(other) => panic!("{other}"),
    }
}

/// The slots in an app's TAB, by the middle digits of their addresses.
fn slots(app: &str) -> Vec<String> {
    let mut tar = tar::Archive::new(fs::File::open(builder().tab(app).unwrap()).unwrap());
    let names = tar.entries().unwrap().map(|it| it.unwrap().path().unwrap().display().to_string());
    names.filter_map(|name| Some(name.strip_prefix("cortex-m4.0x080")?[..2].to_owned())).collect()
}

#[test]
fn an_app_is_linked_for_every_slot_that_it_fits() {
    assert_eq!(slots("small"), ["40", "48", "50", "58", "60", "68", "70", "78"]);
    assert_eq!(slots("game1"), ["48", "50", "58", "60", "68", "70", "78"]);
    assert_eq!(slots("double"), ["50", "60", "70"]);
}

#[test]
fn every_app_that_is_too_big_is_marked_with_its_size() {
    assert_eq!(
        check(&["vast", "small", "hungry"]),
        [
            "vast | `vast` does not fit: it needs 300.3 KiB of flash, and apps have 256 KiB",
            "hungry | `hungry` does not fit: it needs 32 KiB of RAM, and must need under 32 KiB",
        ]
    );
}

#[test]
fn a_fourth_app_fits_only_if_the_foreground_app_can_take_slot_0() {
    assert_eq!(check(&["small", "game1", "game2", "game3"]), [""; 0]);
    let [mistake] = &check(&["game1", "game2", "game3", "small"])[..] else { panic!() };
    assert!(mistake.starts_with("small | `small` does not fit: there is no room"), "{mistake}");
}

#[test]
fn ethernet_leaves_slot_3_only_for_a_small_app() {
    let with = |third| {
        check_file(&format!(
            "[nodes.main]
            devices.net.kind = 'ethernet'
            apps = {{ game1 = {{}}, game2 = {{}}, {third} = {{}} }}"
        ))
    };
    assert_eq!(with("small"), [""; 0]);
    let [mistake] = &with("game3")[..] else { panic!() };
    assert!(mistake.starts_with("game3 | `game3` does not fit: there is no room"), "{mistake}");
}

#[test]
fn games_share_ram_under_a_launcher_which_must_fit_slot_0() {
    let games = "[nodes.main.apps]\ngame1 = {}\ndouble = {}\ngame2 = {}\ngame3 = {}\n";
    assert_eq!(check_file(&format!("{games}game4 = {{}}\nsmall.drivers = ['launcher']")), [""; 0]);
    assert_eq!(
        check_file(&format!("{games}game4.drivers = ['launcher']")),
        [
            "game4 | `game4` does not fit: it needs 31 KiB of RAM, and a launcher must need under 16 KiB"
        ]
    );
}

#[test]
fn a_build_follows_the_source_whatever_the_files_time() {
    let source = SOURCES.root().join("apps/sized/src/bin/edited.rs");
    let build = |text: &str| {
        fs::write(&source, text).unwrap();
        fs::File::open(&source).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        builder().tab("edited").map(|tab| fs::read(tab).unwrap())
    };
    // Nothing of an earlier run may answer for these.
    fs::remove_dir_all(SOURCES.root().join("target/firmware/apps/edited")).ok();

    let first = build(&app(1, 1)).unwrap();
    assert!(build(&app(1, 2)).unwrap() != first);
    let error = build(&app(1, 1).replace("&TABLE", "&TABEL")).unwrap_err().to_string();
    assert!(error.starts_with("edited did not build") && error.contains("`TABEL`"), "{error}");
    assert!(build(&(app(1, 1) + "// The same code gives the same bytes.")).unwrap() == first);
}
