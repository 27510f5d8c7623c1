//! The panel's DMA stream stops.

use tockade_bench::Change;

use crate::{LIVE, is_lit, news, play, resets, times};

/// Twenty times, out of step with both the refresh and the menu's frames. Gives the longest that a
/// row went unlit, and the time of a refresh, in milliseconds.
fn longest_gap_with(fault: &str, line: &str) -> (f64, f64) {
    let steps = format!(
        "{{ at_ms = 300, every_ms = 61.7, times = 20, fault = 'panel', is = '{fault}' }},
         {{ at_ms = 1700, expect_process = 'launcher', {LIVE}, restarts = 0 }}"
    );
    let (report, trace) = play("arcade", 2600, &steps);
    assert_eq!(news(&report, "main", "panel"), [line, "working again"]);
    let (main, scan) = (&report.nodes["main"], report.nodes["main"].scan.unwrap());
    let frames = times(&trace, |line| matches!(line.change, Change::Picture { .. }));
    assert!(frames.last() > Some(&1700.0), "the menu has frozen");
    assert!(main.resets == 0 && is_lit(main.picture.as_ref().unwrap()));
    (scan.longest_gap_us as f64 / 1e3, 1e3 / scan.refresh_hz)
}

#[test]
fn a_transfer_error_costs_less_than_a_refresh() {
    let (gap, refresh) =
        longest_gap_with("dma-error", "a DMA error stopped the scan; check the board's supply");
    assert!((1.1..2.05).contains(&(gap / refresh)), "{gap} {refresh}");
}

#[test]
fn a_stream_that_stalls_without_a_word_is_started_again_within_20_ms() {
    let (gap, refresh) = longest_gap_with("dma-stall", "the scan had stopped; starting it again");
    assert!((10.0..20.0 + 2.05 * refresh).contains(&gap), "{gap} {refresh}");
}

#[test]
fn an_error_that_keeps_coming_back_leaves_the_panel_dark_and_the_kernel_running() {
    let steps = "
        { at_ms = 300, fault = 'panel', is = 'dma-broken' },
        { at_ms = 400, console = 'status' },
        { at_ms = 600, expect_console = 'scan restarts' },
        { at_ms = 700, snapshot = 'broken.png' },
        { at_ms = 1500, fault = 'panel', is = 'none' }";
    let (report, _) = play("arcade", 9500, steps);
    let main = &report.nodes["main"];
    assert!(!is_lit(&report.snapshots[0].picture));
    assert!(main.resets == 0 && is_lit(main.picture.as_ref().unwrap()));
}

#[test]
fn a_stream_that_is_dead_for_good_leaves_the_panel_dark_until_the_watchdog_resets() {
    let steps = format!(
        "{{ at_ms = 300, fault = 'panel', is = 'dma-dead' }},
         {{ at_ms = 700, snapshot = 'dead.png' }},
         {{ at_ms = 8800, expect_process = 'launcher', {LIVE} }}"
    );
    let (report, trace) = play("arcade", 8800, &steps);
    let main = &report.nodes["main"];
    assert!(!is_lit(&report.snapshots[0].picture));
    assert!(matches!(resets(&trace)[..], [8100.0..8400.0]), "{:?}", resets(&trace));
    assert!(main.watchdog_resets == 1 && is_lit(main.picture.as_ref().unwrap()));
}
