//! A fault that lasts gets one line on the console, and one more when it is mended.

use tockade_bench::{Change, TraceLine};

use crate::{news, play, times};

const WELL: &str = "working again";

fn fault(node: &str, device: &str, fault: &str, [from_ms, to_ms]: [u32; 2]) -> String {
    format!(
        "{{ at_ms = {from_ms}, node = '{node}', fault = '{device}', is = '{fault}' }},
         {{ at_ms = {to_ms}, node = '{node}', fault = '{device}', is = 'none' }},"
    )
}

#[test]
fn a_shorted_probe_and_modules_at_the_wrong_baud_rate() {
    let steps = [
        fault("craft1", "key", "shorted", [500, 3000]),
        fault("helm1", "mp3", "wrong-baud", [3000, 10_000]),
        fault("helm1", "xbee", "wrong-baud", [3000, 13_000]),
    ];
    let (report, _) = play("helm", 17_000, &steps.concat());
    for (node, kind, line) in [
        ("craft1", "ibutton", "the probe is shorted; check it and its wire"),
        ("helm1", "mp3", "its bytes arrive garbled; check that its baud rate is 9600"),
        ("helm1", "xbee", "its bytes arrive garbled; set its baud rate to 9600"),
    ] {
        assert_eq!(news(&report, node, kind), [line, WELL]);
        for healthy in ["main", "helm2", "craft2"] {
            assert_eq!(news(&report, healthy, kind), [""; 0]);
        }
    }
}

#[test]
fn an_unplugged_joypad_but_not_a_copy_that_reads_like_one() {
    let steps = fault("main", "joypad", "clone", [0, 1000])
        + "{ at_ms = 1500, expect_no_console = 'nes-pad' },"
        + &fault("main", "joypad", "unplugged", [1500, 2500]);
    let (report, _) = play("crazyball", 2600, &steps);
    let unplugged = "unplugged; check its plug and its data wire";
    assert_eq!(news(&report, "main", "nes-pad"), [unplugged, WELL]);
}

#[test]
fn a_sender_at_the_wrong_baud_rate_but_not_one_glitch_or_a_flood() {
    let steps = fault("main", "serial", "wrong-baud", [1500, 1600])
        + &fault("main", "serial", "wrong-baud", [2000, 3000])
        + "{ at_ms = 100, inject = 'serial', random = 1500 },
           { at_ms = 1500, inject = 'serial', bytes = '03' },
           { at_ms = 2000, expect_no_console = 'serial: ' },
           { at_ms = 2000, inject = 'serial', bytes = '03' },
           { at_ms = 2100, expect_console = 'serial: ' },
           { at_ms = 2100, inject = 'serial', random = 500 },
           { at_ms = 4000, expect_no_console = 'working again' },
           { at_ms = 4000, inject = 'serial', bytes = '01 02 03 04' }";
    let (report, _) = play("crazyball", 4100, &steps);
    let garbled = "bytes arrive garbled; check the sender's baud rate";
    assert_eq!(news(&report, "main", "serial"), [garbled, WELL]);
}

#[test]
fn a_pads_dead_radio_on_both_consoles() {
    let steps = fault("pad1", "xbee", "dead", [3000, 17_000]);
    let (report, _) = play("bubble-trouble", 20_000, &steps);
    let silent = "not answering; check its power and wiring, then its baud rate";
    assert_eq!(news(&report, "pad1", "xbee"), [silent, WELL]);
    let unheard = "not heard; check the pad's power, its radio and its range";
    assert_eq!(news(&report, "main", "radio-pad"), [unheard, WELL]);
    assert_eq!(news(&report, "main", "xbee"), [""; 0]);
}

#[test]
fn a_pads_radio_is_checked_only_after_play_has_stopped() {
    let steps = "
        { at_ms = 3000, every_ms = 2000, times = 6, node = 'pad1', set = 'fire', to = 1 },
        { at_ms = 3100, every_ms = 2000, times = 6, node = 'pad1', set = 'fire', to = 0 }";
    let (report, trace) = play("bubble-trouble", 19_500, steps);
    let is_knock = |line: &TraceLine| matches!(&line.change, Change::FromChip { tx } if line.node == "pad1" && tx == b"+++");
    let mut knocks = times(&trace, is_knock);
    knocks.retain(|&at_ms| at_ms > 3000.0);
    assert!(matches!(knocks[..], [17_000.0..19_200.0]), "{knocks:?}");
    for (node, kind) in [("pad1", "xbee"), ("main", "xbee"), ("main", "radio-pad")] {
        assert_eq!(news(&report, node, kind), [""; 0]);
    }
}
