//! Parts on the board's wires jam or brown out.

use tockade_bench::{Change, TraceLine};

use crate::{LIVE, play, times};

/// The first pad's reply to a poll, with a tilt of -595.
const TILTED: [u8; 5] = [0xDE, 0x64, 0xAD, 0x0D, 0xAD];

#[test]
fn a_stuck_i2c_bus_is_clocked_free_and_its_parts_work_again() {
    let steps = "
        { at_ms = 0, node = 'pad2', power = 'off' },
        { at_ms = 2600, node = 'pad1', fault = 'tilt', is = 'holds-sda' },
        { at_ms = 2600, node = 'pad1', fault = 'digits', is = 'browned-out' },
        { at_ms = 2610, node = 'pad1', expect_digits = '' },
        { at_ms = 2610, node = 'pad1', set = 'tilt', to = -595 },
        { at_ms = 3700, node = 'pad1', expect_digits = '00:00' }";
    let (report, trace) = play("smacman", 3700, steps);
    let says_tilted = |line: &TraceLine| {
        line.node == "pad1" && matches!(&line.change, Change::FromChip { tx } if tx[..] == TILTED)
    };
    let first = times(&trace, says_tilted).into_iter().next();
    assert!(matches!(first, Some(2610.0..2800.0)), "{first:?}");
    assert_eq!(report.nodes["pad1"].resets, 0);
}

#[test]
fn a_radio_and_an_mp3_module_that_brown_out_come_back() {
    let steps = "
        { at_ms = 3500, expect_playing = '02/001' },
        { at_ms = 3500, fault = 'mp3', is = 'browned-out' },
        { at_ms = 3500, fault = 'xbee', is = 'browned-out' },
        { at_ms = 3500, node = 'pad1', fault = 'xbee', is = 'browned-out' },
        { at_ms = 3600, expect_playing = 'nothing' },
        { at_ms = 6500, expect_playing = '02/001' },
        { at_ms = 6500, node = 'pad1', set = 'fire', to = 1 },
        { at_ms = 6600, node = 'pad1', set = 'fire', to = 0 },
        { at_ms = 7500, expect_played = '02/002' }";
    let (report, _) = play("bubble-trouble", 7500, steps);
    let main = &report.nodes["main"];
    assert_eq!((main.resets, main.devices["sound"]["volume"].as_u64()), (0, Some(20)));
}

#[test]
fn a_jammed_button_and_stick_are_reported_and_the_demos_begin_all_the_same() {
    let steps = format!(
        "{{ at_ms = 0, set = 'start1', to = 1 }},
         {{ at_ms = 0, set = 'x2', to = 0 }},
         {{ at_ms = 16_000, expect_process = 'bubble-trouble', {LIVE} }},
         {{ at_ms = 29_900, expect_no_console = 'stuck' }},
         {{ at_ms = 30_300, expect_console = 'button 3: stuck, so ignored' }},
         {{ at_ms = 30_300, expect_console = 'stick 2 X: stuck, so ignored' }},
         {{ at_ms = 30_300, set = 'start1', to = 0 }},
         {{ at_ms = 32_400, expect_console = 'button 3: working again' }}"
    );
    play("arcade", 32_400, &steps);
}

#[test]
fn a_scrambled_strip_is_within_its_limit_again_in_a_quarter_of_a_second_with_or_without_its_app() {
    let steps = "
        { at_ms = 600, fault = 'strip', is = 'scrambled' },
        { at_ms = 1000, console = 'terminate balloons' },
        { at_ms = 1300, fault = 'strip', is = 'scrambled' },
        { at_ms = 1560, expect_strip = 60, colour = '#000000' }";
    let (_, trace) = play("balloons", 2500, steps);
    let currents = trace
        .iter()
        .filter_map(|line| Some((line.at.as_millis(), line.change["milliamps"].as_u64()?)));
    let currents: Vec<_> = currents.collect();
    let overloads: Vec<_> = currents.windows(2).filter(|pair| pair[0].1 > 1000).collect();
    assert_eq!(overloads.len(), 2, "{currents:?}");
    assert!(overloads.iter().all(|it| it[1].1 <= 1000 && it[1].0 - it[0].0 < 260), "{currents:?}");
}
