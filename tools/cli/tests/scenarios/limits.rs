//! Exhibits that go up to the limits of `tockade check`, on the real image.

#[path = "../../../config/tests/boots/generate.rs"]
#[allow(dead_code, reason = "the soak tests use the rest")]
pub mod generate;

use std::time::Duration;

use tockade_abi::Span;
use tockade_abi::map::{KERNEL_FLASH, KERNEL_RAM};
use tockade_bench::{Action, Bench};
use tockade_config::Exhibit;
use tockade_image::Overrides;

use crate::rig::{BUILDER, emulator};

/// For the paths that a short run does not take, and for interrupts on top of the deepest.
const LEAST_SPARE_STACK_BYTES: usize = 1024;

/// Builds a one-node exhibit with a launcher and a game, and works its kernel for a few seconds.
pub fn assert_boots(devices: &str) {
    assert_boots_and(devices, |_| {});
}

/// The same, with `more` work before the stack is measured. Gives the kernel's size.
pub fn assert_boots_and(devices: &str, more: impl FnOnce(&mut Bench)) -> u32 {
    let text = format!("{devices}[nodes.main.apps]\nlauncher = {{}}\nbubble-trouble = {{}}");
    // Random controls may not be able to work a menu.
    let without_menu = |_| Exhibit::parse("generated", &text.replace("launcher = {}", ""));
    let exhibit = Exhibit::parse("generated", &text).or_else(without_menu).unwrap();
    BUILDER.check(&exhibit).unwrap();
    let images = BUILDER.build(&exhibit, &Overrides::default());
    let images = images.unwrap_or_else(|error| panic!("{error}\n{text}"));
    let kernel_bytes = images[0].kernel_bytes;
    let stack_top = u32::from_le_bytes(*images[0].flash.first_chunk().unwrap());
    let stack = Span::new(KERNEL_RAM.start, stack_top - KERNEL_RAM.start);

    let mut emulator = emulator();
    let mut bench = Bench::new(&mut emulator, &exhibit, images).unwrap();
    // RAM powers up as garbage, which stays wherever the stack has not reached.
    bench.advance(Duration::from_millis(1)).unwrap();
    let unused = bench.read_memory("main", stack).unwrap();
    for command in ["", "fault launcher\r", "audit\r", "status\r", "list\r"] {
        let typing = Action::Inject { device: "console".into(), bytes: command.into() };
        bench.apply("main", &typing).unwrap();
        bench.advance(Duration::from_millis(600)).unwrap();
    }
    more(&mut bench);
    let used = bench.read_memory("main", stack).unwrap();
    let spare = unused.iter().zip(&used).take_while(|(before, after)| before == after).count();
    let console = bench.take_console("main").unwrap();
    let devices = exhibit.nodes[0].devices.len();
    println!(
        "{devices} devices: {kernel_bytes} of {} bytes of flash, {spare} of stack to spare",
        KERNEL_FLASH.len
    );

    assert_eq!(bench.nodes()[0].resets(), 0, "{text}\n{console}");
    assert!(console.contains("bubble-trouble"), "the console did not answer:\n{text}\n{console}");
    assert!((LEAST_SPARE_STACK_BYTES..used.len()).contains(&spare), "{spare} bytes\n{text}");
    kernel_bytes
}

/// The linker holds only one wiring at a time to the kernel's flash and RAM. This one has the most.
#[test]
fn the_fullest_node_with_a_panel_boots_with_stack_to_spare() {
    let [with_panel, ..] = generate::fullest();
    assert_boots(&with_panel);
}
