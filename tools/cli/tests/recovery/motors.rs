//! A boat's kernel hangs, panics or works on its flash.

use tockade_abi::map::{KERNEL_FLASH, STAGING_FLASH, STORAGE_FLASH};
use tockade_bench::{Change, Report, Scenario, TraceLine};

use crate::rig::{BUILDER, emulator, scratch};
use crate::{play, resets, times};

const ROWING_MS: u32 = 5900;
const RUNNING: [&str; 3] = ["horn", "left", "right"];
/// The emulator's watchdog runs at 32 kHz, and a chip's may run at 17.
const SLOWEST_WATCHDOG: f64 = 32.0 / 17.0;

/// Does `steps` to a boat that is under way with its horn on. Gives that boat's trace from then on.
fn play_rowing(until_ms: u32, steps: &str) -> (Report, Vec<TraceLine>) {
    let touch = |node| {
        format!(
            "{{ at_ms = 200, node = '{node}', touch = 'key', rom = '01 35 12 00 00 00 00 C4' }},
             {{ at_ms = 900, node = '{node}', lift = 'key' }},"
        )
    };
    let row = format!(
        "{{ at_ms = 0, node = 'helm2', set = 'bot', to = 1 }},
         {{ at_ms = 5000, node = 'helm1', row = [4, 4] }},
         {{ at_ms = 5000, node = 'helm1', set = 'horn', to = 1 }},
         {{ at_ms = {ROWING_MS}, node = 'craft1', expect_duty = 'left', percent = 50, within = 25 }},
         {{ at_ms = {ROWING_MS}, node = 'craft1', expect_output = 'horn', on = true }},"
    );
    let steps = touch("helm1") + &touch("craft1") + &row + steps;
    let (report, mut trace) = play("helm", until_ms, &steps);
    trace.retain(|line| line.node == "craft1" && line.at.as_millis() >= ROWING_MS.into());
    (report, trace)
}

fn chip_fault(at_ms: u32, fault: &str) -> String {
    format!("{{ at_ms = {at_ms}, node = 'craft1', fault = 'chip', is = '{fault}' }},")
}

/// When an output went off for the last time. It must be off at the end of the trace.
#[track_caller]
fn stopped_ms(trace: &[TraceLine], device: &str) -> f64 {
    let last = trace.iter().rfind(|line| line.device == device).unwrap();
    let is_off = last.change["duty_percent"] == 0 || last.change["on"] == false;
    assert!(is_off, "{last:?}");
    last.at.as_secs_f64() * 1e3
}

#[test]
fn a_hung_kernel_stops_them_within_a_second_even_with_the_slowest_watchdog() {
    let (report, trace) = play_rowing(ROWING_MS + 1000, &chip_fault(ROWING_MS, "hung"));
    for device in RUNNING {
        let ran_on_ms = stopped_ms(&trace, device) - f64::from(ROWING_MS);
        println!("{device} ran on for {ran_on_ms:.0} ms");
        assert!(ran_on_ms * SLOWEST_WATCHDOG < 1000.0, "{device}: {ran_on_ms} ms");
    }
    assert_eq!(report.nodes["craft1"].watchdog_resets, 1);
}

#[test]
fn a_panic_stops_them_without_waiting_for_the_reset_and_a_second_still_waits_for_a_probe() {
    let steps = chip_fault(ROWING_MS, "panic") + &chip_fault(6100, "panic");
    let (report, trace) = play_rowing(7200, &steps);
    let [first, 7100.0..7200.0] = resets(&trace)[..] else { panic!("{:?}", resets(&trace)) };
    for device in RUNNING {
        // The message alone takes 2.5 ms.
        assert!(stopped_ms(&trace, device) < first - 2.0, "{device}");
    }
    assert_eq!(report.nodes["craft1"].watchdog_resets, 0);
}

#[test]
fn an_install_stops_them_before_it_erases_and_leaves_the_watchdog_quick_again() {
    let (tab, hung_ms) = (BUILDER.tab("radio-echo").unwrap(), 10_000);
    let steps = format!(
        "{{ at_ms = {ROWING_MS}, node = 'craft1', install = {tab:?} }},
         {{ at_ms = {hung_ms}, node = 'craft1', expect_console = 'loader: done' }},
         {}",
        chip_fault(hung_ms, "hung")
    );
    let (_, trace) = play_rowing(hung_ms + 600, &steps);
    // The CPU stalls for a second while the apps' sector is erased, and so the radio falls silent.
    let spoke = times(&trace, |line| matches!(line.change, Change::FromChip { .. }));
    let stall = spoke.windows(2).find(|pair| pair[1] - pair[0] > 1000.0).unwrap();
    for device in RUNNING {
        assert!(stopped_ms(&trace, device) < stall[0], "{device}, {stall:?}");
    }
    assert!(matches!(resets(&trace)[..], [10_400.0..10_520.0]), "{:?}", resets(&trace));
}

/// The emulator also complains of a feed that would be too late for the fastest watchdog.
#[test]
fn neither_moving_the_store_nor_erasing_the_staging_area_holds_the_kernel_up() {
    let text = "exhibit = 'helm'
        until_ms = 12_500
        steps = [
          { at_ms = 0, node = 'main', power = 'off' },
          { at_ms = 0, node = 'helm1', power = 'off' },
          { at_ms = 0, node = 'helm2', power = 'off' },
          { at_ms = 0, node = 'craft2', power = 'off' },
          { at_ms = 12_000, node = 'craft1', power = 'off' },
          { at_ms = 12_010, node = 'craft1', power = 'on' },
          { at_ms = 12_200, node = 'craft1', console = 'service' },
          { at_ms = 12_300, node = 'craft1', console = 'audits' },
        ]";
    let scenario = Scenario::parse(text, scratch()).unwrap();
    let mut images = scenario.build(&BUILDER).unwrap();
    // Another firmware's data, so that the store must move before it can save the first boot.
    for image in &mut images {
        image.flash.resize((STORAGE_FLASH.start - KERNEL_FLASH.start) as usize, 0xFF);
        image.flash.resize((STAGING_FLASH.end() - KERNEL_FLASH.start) as usize, 0x5A);
    }
    let report = scenario.play_images(&mut emulator(), images, |_| Ok(())).unwrap();
    let craft = &report.nodes["craft1"];
    assert_eq!((report.problems().count(), craft.resets), (0, 0), "{:?}", report.complaints);
    let words: Vec<_> = craft.console.split_whitespace().collect();
    assert!(words.join(" ").contains("boots 2 power-on 2"), "{}", craft.console);
}
