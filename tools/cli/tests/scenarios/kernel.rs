//! The kernel's own resources, on every built-in exhibit.

use std::time::Duration;

use tockade_abi::map::KERNEL_RAM;
use tockade_bench::emulator::Input;
use tockade_config::{Exhibit, Pin, Sources};

use crate::rig::{BUILDER, emulator};

/// The stack is lowest in kernel RAM, so this is what it would reach last.
const SPARE_STACK_BYTES: usize = 8 * 1024;

#[test]
fn every_kernel_has_stack_to_spare() {
    for (name, _) in Sources::own().exhibits() {
        let images = BUILDER.build(&Exhibit::load(&name).unwrap(), &Default::default()).unwrap();
        let mut emulator = emulator();
        for image in images {
            emulator.load(&[&image.flash]).unwrap();
            let typed = b"help\rlist\rstatus\rprocess 0\rfault 0\r";
            for (at_ms, &byte) in (100..).zip(typed) {
                let input = Input::Uart { pin: Pin::parse("PD9").unwrap(), byte, baud: 115_200 };
                emulator.send(Duration::from_millis(at_ms), 0, input);
            }
            // RAM powers up as garbage, which serves as paint.
            let [before, after] = [0, 400].map(|ms| {
                emulator.run_until(Duration::from_millis(ms), &mut ()).unwrap();
                emulator.read_memory(0, KERNEL_RAM.start, KERNEL_RAM.len as usize).unwrap()
            });
            let spare =
                before.iter().zip(&after).position(|(before, after)| before != after).unwrap();
            assert!(spare >= SPARE_STACK_BYTES, "{name}.{} has {spare} bytes to spare", image.name);
        }
    }
}
