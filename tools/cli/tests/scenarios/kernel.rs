//! The kernel's own resources, on every built-in exhibit.

use std::fs;
use std::time::Duration;

use elf::ElfBytes;
use elf::endian::LittleEndian;
use tockade_abi::map::{APP_FLASH, APP_RAM, FLASH, KERNEL_RAM};
use tockade_bench::emulator::{Emulator, Input, Probe};
use tockade_config::{Exhibit, Sources};

use crate::rig::{BUILDER, emulator};

/// The stack is lowest in kernel RAM, so this is what it would reach last. Most of it is the state
/// in `main`'s frames. This is room for four more of the largest frame below those, 1 KiB.
const SPARE_STACK_BYTES: usize = 4 * 1024;
/// The wall's devices are within 2 KB of the most that `tockade check` allows, which `limits.rs` tests.
const WALL_SPARE_STACK_BYTES: usize = 3 * 1024 + 512;

#[test]
fn every_kernel_has_stack_to_spare() {
    for (name, _) in Sources::own().exhibits() {
        let exhibit = Exhibit::load(&name).unwrap();
        let images = BUILDER.build(&exhibit, &Default::default()).unwrap();
        let mut emulator = emulator();
        for (image, node) in images.into_iter().zip(&exhibit.nodes) {
            emulator.load(&[&image.flash]).unwrap();
            let typed = b"help\rlist\rstatus\rprocess 0\rfault 0\r";
            for (at_ms, &byte) in (100..).zip(typed) {
                let input = Input::Uart { pin: node.console.rx, byte, baud: 115_200 };
                emulator.send(Duration::from_millis(at_ms), 0, input);
            }
            // RAM powers up as garbage, which serves as paint.
            let [before, after] = [0, 400].map(|ms| {
                emulator.run_until(Duration::from_millis(ms), &mut ()).unwrap();
                emulator.read_memory(0, KERNEL_RAM.start, KERNEL_RAM.len as usize).unwrap()
            });
            let spare =
                before.iter().zip(&after).position(|(before, after)| before != after).unwrap();
            let least =
                if name == "reaction-wall" { WALL_SPARE_STACK_BYTES } else { SPARE_STACK_BYTES };
            assert!(spare >= least, "{name}.{} has {spare} bytes to spare", image.name);
        }
    }
}

/// Calls the function at `address` on a core that is only spinning, at `spin`.
fn call(emulator: &mut Emulator, address: u32, spin: u32, arguments: [u32; 3]) {
    let kept = (4..12).map(|number| (number, 0x0101_0101 * u32::from(number)));
    for (number, value) in
        (0..).zip(arguments).chain(kept.clone()).chain([(14, spin | 1), (15, address)])
    {
        emulator.send(emulator.now(), 0, Input::Probe(Probe::SetRegister { number, value }));
    }
    emulator.run_until(emulator.now() + Duration::from_micros(200), &mut ()).unwrap();
    let registers = emulator.registers(0).unwrap();
    assert_eq!(registers[15] & !3, spin, "it has not returned");
    kept.for_each(|(number, value)| assert_eq!(registers[usize::from(number)], value, "r{number}"));
}

#[test]
fn the_kernels_own_copy_and_fill_are_right_at_any_alignment_length_and_overlap() {
    const BYTES: usize = 1024;
    let exhibit = Exhibit::load("arcade").unwrap();
    let mut image = BUILDER.build(&exhibit, &Default::default()).unwrap().remove(0);
    let elf = fs::read(&image.kernel_elf).unwrap();
    let elf = ElfBytes::<LittleEndian>::minimal_parse(&elf).unwrap();
    let (symbols, names) = elf.symbol_table().unwrap().unwrap();
    let [copy, shift, fill, clear] = ["memcpy", "memmove", "memset", "memclr"].map(|name| {
        let name = format!("__aeabi_{name}");
        let symbol = symbols.iter().find(|it| names.get(it.st_name as usize).unwrap() == name);
        symbol.unwrap().st_value as u32 & !1
    });

    // Reset leads to a `nop` in a loop, so nothing else touches RAM. A bare branch would sleep.
    let spin = APP_FLASH.start;
    image.flash[(spin - FLASH.start) as usize..][..4].copy_from_slice(&[0, 0xBF, 0xFD, 0xE7]);
    image.flash[4..8].copy_from_slice(&(spin | 1).to_le_bytes());
    let mut emulator = emulator();
    emulator.load(&[&image.flash]).unwrap();
    emulator.run_until(Duration::from_millis(1), &mut ()).unwrap();

    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..600_u32 {
        // RAM powers up as garbage, which shows any byte that is out of place.
        let base = APP_RAM.start + round % 100 * BYTES as u32;
        let mut expected = emulator.read_memory(0, base, BYTES).unwrap();
        let len =
            [random.usize(..9), random.usize(..300), 32 * random.usize(..9)][random.usize(..3)];
        let mask = if random.bool() { !3 } else { !0 };
        let [to, from] = [(); 2].map(|()| random.usize(..200) & mask);
        let at = |offset: usize| base + offset as u32;
        let (function, arguments) = match random.u8(..4) {
            0 => {
                let from = from + BYTES / 2;
                expected.copy_within(from..from + len, to);
                (copy, [at(to), at(from), len as u32])
            }
            1 => {
                expected.copy_within(from..from + len, to);
                (shift, [at(to), at(from), len as u32])
            }
            2 => {
                expected[to..to + len].fill(round as u8);
                (fill, [at(to), len as u32, round])
            }
            _ => {
                expected[to..to + len].fill(0);
                (clear, [at(to), len as u32, round])
            }
        };
        call(&mut emulator, function, spin, arguments);
        assert!(
            emulator.read_memory(0, base, BYTES).unwrap() == expected,
            "{function:#x}{arguments:x?}"
        );
    }
}
