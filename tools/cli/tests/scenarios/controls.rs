//! The arcade on ordinary arcade parts. All of these share one wiring.

use std::ops::Range;

use tockade_bench::{NodeReport, Picture};

use crate::reading::says;
use crate::rig::{BUILDER, assert_scan_untouched, passed, play_traced};

const EXHIBIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../panel/browser/controls.toml");

/// Plays steps that must pass, and gives the snapshots too.
fn play(until_ms: u32, steps: &[String]) -> (NodeReport, Vec<Picture>) {
    let steps = steps.join("\n");
    let text = format!("exhibit = {EXHIBIT:?}\nuntil_ms = {until_ms}\nsteps = [{steps}]");
    let (report, _) = play_traced(&BUILDER, &text);
    let pictures = report.snapshots.iter().map(|it| it.picture.clone()).collect();
    (passed(report), pictures)
}

fn step(at_ms: u32, keys: &str) -> String {
    format!("{{ at_ms = {at_ms}, {keys} }},")
}

/// A microswitch bounces both ways.
fn hold(switch: &str, Range { start, end }: Range<u32>) -> String {
    let set = |at_ms, to| step(at_ms, &format!("set = '{switch}', to = {to}, bounce_ms = 5"));
    set(start, 1) + &set(end, 0)
}

fn tap(switch: &str, at_ms: u32) -> String {
    hold(switch, at_ms..at_ms + 80)
}

fn snapshot(at_ms: u32) -> String {
    step(at_ms, &format!("snapshot = 'controls-{at_ms}.png'"))
}

fn is_running(game: &str, at_ms: u32) -> String {
    step(at_ms, &format!("expect_process = '{game}', state = ['running', 'yielded'], faults = 0"))
}

/// The leftmost column of a row that is bright, inside the games' borders.
fn left_edge(picture: &Picture, row: usize) -> usize {
    (3..61).find(|&x| picture.pixel(x, row).into_iter().any(|level| level > 150)).unwrap_or(0)
}

#[test]
fn all_three_games_are_chosen_played_and_left_on_microswitch_sticks() {
    let (main, pictures) = play(
        28_000,
        &[
            tap("a1", 300),
            tap("a1", 1500),
            snapshot(3300),
            hold("left1", 3300..3700),
            snapshot(3800),
            is_running("bubble-trouble", 3800),
            hold("start1", 4300..6500),
            tap("right1", 7200),
            tap("a1", 7500),
            tap("a1", 8500),
            tap("a2", 8700),
            snapshot(8900),
            hold("right1", 8900..9300),
            hold("left2", 8900..9300),
            snapshot(9400),
            is_running("smacman", 9400),
            hold("start1", 9500..11_700),
            tap("right2", 12_400),
            tap("a1", 12_700),
            step(15_900, "set = 'spinner', to = 600"),
            step(16_050, "set = 'spinner', to = 0"),
            snapshot(16_200),
            tap("up1", 16_300),
            snapshot(16_450),
            tap("a1", 16_500),
            tap("a1", 16_800),
            tap("a1", 19_100),
            snapshot(24_300),
            hold("left1", 24_300..24_800),
            snapshot(24_900),
            is_running("crazyball", 24_900),
            hold("start1", 25_000..27_200),
            step(28_000, "expect_playing = '01/017'"),
        ],
    );
    assert_scan_untouched(&main);
    assert!(!main.console.contains("stuck"), "{}", main.console);
    let moved = |first: usize, row| {
        left_edge(&pictures[first + 1], row) as i32 - left_edge(&pictures[first], row) as i32
    };
    // Bubble Trouble's player, Smacman's two paddles, and CrazyBall's lower paddle.
    let moves = [moved(0, 52), moved(2, 2), moved(2, 60), moved(6, 63)];
    assert_eq!(moves.map(|pixels| (pixels / 5).signum()), [-1, 1, -1, -1], "{moves:?}");
    // The choice that is not picked is the one in bright letters.
    assert!(says(&pictures[4], "EASY") && says(&pictures[5], "HARD"));
}

/// Opens the service menu's page of inputs, which it prints.
fn show_inputs(at_ms: u32) -> String {
    step(at_ms, "console = 'service'") + &step(at_ms + 300, "console = 'inputs'")
}

fn squeezed(console: &str) -> String {
    console.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn an_encoder_at_5000_counts_a_second_loses_none_while_a_game_draws() {
    let (main, _) = play(
        5500,
        &[
            tap("a1", 300),
            tap("a1", 1000),
            step(1200, "set = 'spinner', to = 5000"),
            step(3200, "set = 'spinner', to = -5000"),
            // The timer wraps below zero, at the top speed.
            step(3700, "set = 'spinner', to = -50000"),
            step(3900, "set = 'spinner', to = 0"),
            step(3900, "expect_reading = 'spinner', reading = 'counts', is = -2500"),
            is_running("bubble-trouble", 3900),
            show_inputs(4000),
            step(4800, "fault = 'spinner', is = 'broken-b'"),
            step(4800, "set = 'spinner', to = 1000"),
            step(5500, "set = 'spinner', to = 0"),
        ],
    );
    assert!(squeezed(&main.console).contains("spinner -2500 "), "{}", main.console);
    assert_scan_untouched(&main);
    assert!(main.scan.unwrap().frames_shown > 100, "{:?}", main.scan);
    let mut rocking = main.console.lines().filter_map(|line| line.strip_prefix("spinner: "));
    assert!(rocking.all(|counts| ["-2500", "-2499"].contains(&counts)), "{}", main.console);
}

#[test]
fn coins_buy_credits_that_outlast_a_crash_and_a_power_cut_until_they_are_cleared() {
    let (main, _) = play(
        7700,
        &[
            tap("a1", 300),
            step(1600, "set = 'slot', to = 2"),
            step(2000, "fault = 'slot', is = 'fast'"),
            step(2000, "set = 'slot', to = 4"),
            step(2100, "console = 'fault bubble-trouble'"),
            step(2300, "fault = 'slot', is = 'slow'"),
            step(2300, "set = 'slot', to = 1"),
            step(2600, "expect_no_console = 'coin:'"),
            show_inputs(2600),
            step(3200, "fault = 'slot', is = 'stuck'"),
            step(3600, "expect_console = 'coin: its line is stuck'"),
            step(3600, "expect_console = 'slot: STUCK'"),
            step(3600, "fault = 'slot', is = 'browned-out'"),
            step(5500, "expect_console = 'coin: working again'"),
            step(5500, "expect_console = 'slot: 3 1/2'"),
            step(5500, "power = 'off'"),
            step(5501, "power = 'on'"),
            step(5700, "console = 'service'"),
            step(6000, "console = 'credits'"),
            step(6200, "console = 'clear'"),
            step(6300, "power = 'off'"),
            step(6301, "power = 'on'"),
            step(6500, "console = 'service'"),
            step(6800, "console = 'credits'"),
            step(7100, "console = 'audits'"),
            step(7400, "console = 'wear'"),
        ],
    );
    let printed = squeezed(&main.console);
    let (before, after) = printed.split_once("presses, moves").expect(&printed);
    let unspent = before.split("unspent ").skip(1).filter_map(|it| it.split(" 2 clear").next());
    assert_eq!(unspent.collect::<Vec<_>>(), ["3 1/2", "0", "0"], "{printed}");
    assert!(after.contains("slot 3 "), "{printed}");
}
