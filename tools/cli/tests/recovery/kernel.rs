//! The kernel locks up or panics.

use tockade_abi::map::{KERNEL_FLASH, MANIFEST_FLASH};
use tockade_bench::Scenario;

use crate::rig::{BUILDER, emulator, scratch};
use crate::{LIVE, is_lit, play, resets, times};

/// What the console has printed after each `kernel panic, pc 0x`.
fn panics(console: &str) -> Vec<&str> {
    console.lines().filter_map(|line| line.strip_prefix("kernel panic, pc 0x")).collect()
}

#[test]
fn a_kernel_that_locks_up_is_reset_by_the_watchdog_and_that_is_on_record() {
    let steps = format!(
        "{{ at_ms = 1500, fault = 'chip', is = 'hung' }},
         {{ at_ms = 9800, expect_process = 'launcher', {LIVE} }},
         {{ at_ms = 9800, power = 'off' }},
         {{ at_ms = 9810, power = 'on' }},
         {{ at_ms = 9900, console = 'service' }},
         {{ at_ms = 10000, console = 'audits' }},
         {{ at_ms = 10100, console = 'crashes 1' }}"
    );
    let (report, trace) = play("arcade", 10_200, &steps);
    let words: Vec<_> = report.nodes["main"].console.split_whitespace().collect();
    for told in ["boots 3 power-on 2 watchdog 1", "kernel watchdog reset times 1 in boot 1"] {
        assert!(words.join(" ").contains(told), "{words:?}");
    }
    assert!(matches!(resets(&trace)[..], [9100.0..9400.0]), "{:?}", resets(&trace));
    assert_eq!(report.nodes["main"].watchdog_resets, 1);
}

#[test]
fn a_panic_darkens_the_panel_says_where_it_was_and_resets() {
    let steps = format!(
        "{{ at_ms = 500, fault = 'chip', is = 'panic' }},
         {{ at_ms = 1000, fault = 'chip', is = 'panic' }},
         {{ at_ms = 1100, snapshot = 'panicked.png' }},
         {{ at_ms = 2500, expect_process = 'launcher', {LIVE} }}"
    );
    let (report, trace) = play("arcade", 2500, &steps);
    let main = &report.nodes["main"];
    // The second follows a panic, and so waits for a probe.
    assert!(matches!(resets(&trace)[..], [500.0..510.0, 2000.0..2100.0]), "{:?}", resets(&trace));
    assert!(!is_lit(&report.snapshots[0].picture) && is_lit(main.picture.as_ref().unwrap()));
    assert_eq!((panics(&main.console).len(), main.watchdog_resets), (2, 0));
    assert!(panics(&main.console).iter().all(|place| place.contains(".rs")), "{}", main.console);
}

#[test]
fn a_panic_cuts_no_servo_pulse() {
    // The balloons are sinking. Their model complains of a pulse that is cut, even by a reset.
    let start = "{ at_ms = 200, set = 'beam', to = 0 }, { at_ms = 300, set = 'beam', to = 1 },";
    let (_, trace) = play("balloons", 1500, start);
    let pulses = times(&trace, |it| it.change["pulse_us"].is_number());
    let mid_pulse = pulses.last().unwrap() + 0.2;
    let panic = format!("{start} {{ at_ms = {mid_pulse:.3}, fault = 'chip', is = 'panic' }}");
    let (_, trace) = play("balloons", 1700, &panic);
    let resets = resets(&trace);
    assert!(matches!(resets[..], [at] if (19.0..25.0).contains(&(at - mid_pulse))), "{resets:?}");
}

#[test]
fn a_kernel_that_panics_as_it_starts_says_where_and_leaves_time_for_a_probe() {
    let scenario = Scenario::parse("exhibit = 'balloons'\nuntil_ms = 300", scratch()).unwrap();
    let mut images = scenario.build(&BUILDER).unwrap();
    images[0].flash[(MANIFEST_FLASH.start - KERNEL_FLASH.start) as usize..]
        [..MANIFEST_FLASH.len as usize]
        .fill(0xFF);
    let report = scenario.play_images(&mut emulator(), images, |_| Ok(())).unwrap();
    let main = &report.nodes["main"];
    let [first, second] = panics(&main.console)[..] else { panic!("{}", main.console) };
    assert!(first == second && first.contains("src/board.rs"), "{}", main.console);
    assert_eq!(main.resets, 1);
}
