//! Apps and images for these tests, and `tockade` itself.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::LazyLock,
};

use tempfile::TempDir;
use tockade_abi::map::{APP_FLASH, FLASH, SLOTS};
use tockade_config::Exhibit;
use tockade_harness::Tbf;
use tockade_image::{NodeImage, Overrides, package};

use crate::rig::BUILDER;

const SHA_256_FOOTER_BYTES: u32 = 40;

pub static ARCADE: LazyLock<Exhibit> =
    LazyLock::new(|| Exhibit::load(Path::new("arcade")).unwrap());
pub static IMAGE: LazyLock<NodeImage> = LazyLock::new(|| image(&ARCADE));
/// The arcade's apps, in the order of flash.
pub const APPS: [&str; 4] = ["launcher", "bubble-trouble", "smacman", "crazyball"];
pub const GAME: &str = "crazyball";

pub fn image(exhibit: &Exhibit) -> NodeImage {
    BUILDER.build(exhibit, &Overrides::default()).unwrap().remove(0)
}

/// The launcher, and [`GAME`] in slot 1. With little between apps, tockloader has little to send.
pub fn small_arcade() -> Vec<u8> {
    let (mut flash, slot) = (IMAGE.flash.clone(), SLOTS[1].flash.start);
    let variants = package::read(tab_of(GAME).as_ref()).unwrap();
    let game = variants.iter().find(|tbf| tbf.flash_start == Some(slot)).expect("it fits a slot");
    assert_eq!(IMAGE.apps[0].flash.end(), slot, "the launcher fills its slot");
    flash[offset(slot)..offset(APP_FLASH.end())].fill(0xFF);
    flash[offset(slot)..][..game.bytes.len()].copy_from_slice(&game.bytes);
    flash
}

pub fn offset(address: u32) -> usize {
    (address - FLASH.start) as usize
}

/// Its name would be code to a shell or to Tcl.
pub fn folder() -> TempDir {
    tempfile::Builder::new().prefix("my {games [exit] $x 'é\" ").tempdir().unwrap()
}

pub fn write(folder: &TempDir, name: &str, bytes: &[u8]) -> String {
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    path.to_str().unwrap().into()
}

pub fn tab_of(name: &str) -> String {
    PathBuf::into_os_string(BUILDER.tab(name).unwrap()).into_string().unwrap()
}

/// Position-independent code that says "hello from NAME", then pages of noise and of zeros.
pub fn greeter(tbf: Tbf) -> Vec<u8> {
    let message = [b"hello from ", &tbf.name[..], b"\r\n"].concat();
    let movs = |register: u16, value: usize| 0x2000 | register << 8 | value as u16;
    let (console, svc, adr_r2_message, back_two) = (1, 0xDF00, 0xA204, 0xE7FC);
    let allow = [movs(0, console), movs(1, 1), adr_r2_message, movs(3, message.len()), svc | 4];
    let print = [movs(0, console), movs(1, 1), movs(2, message.len()), svc | 2];
    let wait = [movs(0, 1), svc, back_two];
    let code = [&allow[..], &print, &wait].concat().into_iter().flat_map(u16::to_le_bytes);
    let code: Vec<_> = code.chain(message).collect();

    let mut bytes = Tbf { footer_bytes: SHA_256_FOOTER_BYTES, ..tbf }.bytes();
    bytes[Tbf::PROTECTED_BYTES as usize + 0x20..][..code.len()].copy_from_slice(&code);
    let noisy = bytes.len().saturating_sub(2048);
    for (at, byte) in bytes.iter_mut().enumerate().take(noisy).skip(1024) {
        *byte = (at * at / 7) as u8;
    }
    Tbf::hash(&mut bytes, SHA_256_FOOTER_BYTES as usize);
    bytes
}

pub fn tab(binaries: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let binaries: Vec<_> =
        binaries.into_iter().map(|it| package::Tbf::parse(&it).unwrap()).collect();
    package::tab(&binaries[0].name, &binaries, &Default::default()).unwrap()
}

/// A [`greeter`] for each slot that a game can have.
pub fn greeter_tab(name: &str, kib: u32) -> Vec<u8> {
    let tbf = Tbf { total_bytes: kib * 1024, ..Tbf::new(name) };
    tab((1..SLOTS.len()).map(|slot| greeter(tbf.clone().in_slot(slot))))
}

/// Where in `flash` one of a TAB's binaries lies, byte for byte.
pub fn place_of(tab: &[u8], flash: &[u8]) -> Option<u32> {
    package::unpack(tab).unwrap().into_iter().find_map(|tbf| {
        tbf.flash_start.filter(|&start| flash[offset(start)..].starts_with(&tbf.bytes))
    })
}

pub fn tockade(arguments: &[impl AsRef<OsStr>]) -> Command {
    let mut tockade = Command::new(env!("CARGO_BIN_EXE_tockade"));
    // No test may find the emulator of whoever runs it.
    tockade.args(arguments).stdin(Stdio::null()).env("XDG_RUNTIME_DIR", crate::rig::scratch());
    tockade
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{stdout}{stderr}");
    stdout.into()
}

#[track_caller]
pub fn assert_failed(output: Output, reason: &str) {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(!output.status.success() && text.contains(reason), "not for `{reason}`:\n{text}");
}
