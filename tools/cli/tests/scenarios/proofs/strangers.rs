//! Apps that no compiler made, for shapes and headers that ours never have.

use std::fs;

use tockade_abi::map::{APP_FLASH, APP_RAM, FLASH, SLOTS};
use tockade_harness::Tbf;
use tockade_image::Builder;

use super::drive::{Drive, MAIN, assert_running_smoothly, boot, image_with};
use super::misfit::type_among;
use crate::rig::{BUILDER, emulator, scratch};

const ENTRY: usize = Tbf::PROTECTED_BYTES as usize + 0x20;
const SPIN: u16 = 0xE7FE;
pub const UNDEFINED: u16 = 0xDE00;

pub fn of_one_instruction(tbf: Tbf, instruction: u16) -> Vec<u8> {
    let mut bytes = tbf.bytes();
    bytes[ENTRY..][..2].copy_from_slice(&instruction.to_le_bytes());
    bytes
}

/// Its path, as a scenario spells it.
pub fn saved(name: &str, bytes: &[u8]) -> String {
    let path = scratch().join(format!("{name}.tbf"));
    fs::write(&path, bytes).unwrap();
    format!("{path:?}")
}

/// The neighbour's RAM straddles the address that `misfit` tries, so that the MPU needs a third
/// region for that part. `misfit` has two. The neighbour spins, so it has always just run.
pub fn no_region_of_an_unlike_neighbour_stays_open(kernel: &Builder) {
    let neighbour = Tbf::new("straddler").fixed_at(SLOTS[1].flash.start, SLOTS[1].ram.start + 256);
    let neighbour = saved("straddler", &of_one_instruction(neighbour.with_ram(2047), SPIN));
    let apps = format!("apps = [{:?}, {neighbour}]", BUILDER.tab("misfit").unwrap());
    let commands = ["read-neighbour", "write-neighbour"].repeat(2);
    let (main, _) = type_among(kernel, &apps, &commands);
    let refusals = main.console.matches("data access violation, address 0x20000800");
    assert_eq!(refusals.count(), commands.len(), "{}", main.console);
    assert!(main.process("straddler").unwrap().expired_slices > 50, "{:?}", main.processes);
}

/// With `restart = "always"`, so that nothing slows it down but its turns.
pub fn a_crash_at_the_entry_point_holds_up_nobody(kernel: &Builder) {
    let brittle = of_one_instruction(Tbf::new("brittle").with_ram(1000).in_slot(3), UNDEFINED);
    let apps = [BUILDER.tab("misfit").unwrap(), BUILDER.tab("witness").unwrap()];
    let apps = format!("apps = [{:?}, {:?}, {}]", apps[0], apps[1], saved("eager", &brittle));
    let (main, printed) = type_among(kernel, &apps, &["alarm"]);
    assert!(printed[0].contains("misfit: alarm ok") && printed[0].contains("witness: intact 3"));
    assert!(main.process("brittle").unwrap().restarts > 1000, "{:?}", main.processes);
}

/// The host tries far more of these, but its pointers are wider.
pub fn no_header_upsets_the_kernel(kernel: &Builder) {
    let (image, mut dice) = (image_with(kernel, &["witness"]), fastrand::Rng::with_seed(1));
    let (mut emulator, mut skipped, mut loaded) = (emulator(), 0, 0);
    for _ in 0..6 {
        let (mut image, mut address) = (image.clone(), APP_FLASH.start);
        for _ in 0..12 {
            let entry = dubious_entry(address, &mut dice);
            image.flash[(address - FLASH.start) as usize..][..entry.len()].copy_from_slice(&entry);
            address += entry.len() as u32;
        }
        let mut bench = boot(&mut emulator, image);
        bench.wait(100);
        skipped += bench.printed(MAIN).matches("skipped ").count();
        loaded += bench.processes(MAIN).unwrap().len();
        bench.enter(MAIN, "status");
        bench.await_printed(MAIN, &["up for"]);
        assert_running_smoothly(&bench);
        assert_eq!(bench.complaints(), []);
    }
    assert!(skipped > 10 && loaded > 5, "{skipped} skipped, {loaded} loaded");
}

fn dubious_entry(address: u32, dice: &mut fastrand::Rng) -> Vec<u8> {
    let mut number = || match dice.u8(..5) {
        0 => dice.u32(..),
        1 => u32::MAX - dice.u32(..4096),
        2 => APP_RAM.start + 512 * dice.u32(..300),
        _ => dice.u32(..20_000),
    };
    let (ram_bytes, ram_start, value) = (number(), number(), number());
    let fixed_addresses = dice.bool().then_some((ram_start, address));
    let tbf = Tbf { fixed_addresses, ..Tbf::new("dubious").with_ram(ram_bytes) };
    let mut bytes = of_one_instruction(tbf, SPIN);
    if dice.bool() {
        bytes[4 * dice.usize(1..22)..][..4].copy_from_slice(&value.to_le_bytes());
        Tbf::seal(&mut bytes);
    }
    bytes
}
