//! CrazyBall on the LED panel, chosen from the arcade's menu and played to its end.

use tockade_bench::{NodeReport, Picture};

use super::script::AGAINST_THE_CPU;
use crate::reading::says;
use crate::rig::{BUILDER, assert_scan_untouched, passed, play_traced};

/// Plays steps that begin at the difficulty's menu, 4 s in, and gives the snapshots too.
pub fn play(until_ms: u32, steps: &str) -> (NodeReport, Vec<Picture>) {
    let (report, _) = play_traced(
        &BUILDER,
        &format!(
            r#"exhibit = "arcade"
            until_ms = {until_ms}
            steps = [
              {{ at_ms = 300, every_ms = 300, times = 2, set = "x1", to = 4095 }},
              {{ at_ms = 400, every_ms = 300, times = 2, set = "x1", to = 2048 }},
              {{ at_ms = 900, set = "a1", to = 1 }},
              {{ at_ms = 1000, set = "a1", to = 0 }},
              {steps}
              {{ at_ms = {until_ms}, expect_process = "crazyball", faults = 0 }},
            ]"#
        ),
    );
    let pictures = report.snapshots.iter().map(|it| it.picture.clone()).collect();
    let main = passed(report);
    assert_scan_untouched(&main);
    (main, pictures)
}

#[test]
fn a_typed_direction_is_served_and_two_returns_are_the_score_against_the_cpu() {
    let steps = r##"{ at_ms = 4000, snapshot = "crazyball-title.png" },
        { at_ms = 5000, snapshot = "crazyball-direction.png" },
        { at_ms = 9500, snapshot = "crazyball-countdown.png" },
        { at_ms = 18200, snapshot = "crazyball-play.png" },
        { at_ms = 25800, expect_pixel = [39, 20], colour = "#3080FF" },
        { at_ms = 26500, expect_played = "01/013" },
        # Two returns earn a place. The last screen waits for the initials and the table.
        { at_ms = 30000, every_ms = 300, times = 3, set = "a1", to = 1 },
        { at_ms = 30100, every_ms = 300, times = 3, set = "a1", to = 0 },
        { at_ms = 39000, set = "y1", to = 4095 },
        { at_ms = 42300, snapshot = "crazyball-discs.png" },
        { at_ms = 42300, expect_pixel = [32, 32], colour = "#28E040" },"##;
    let (main, pictures) = play(42_300, &(AGAINST_THE_CPU.on_arcade() + steps));
    // The TFT's test has the same script, and the same score.
    assert!(says(&pictures[4], "SCORE 2"));
    assert_eq!(main.devices["sound"]["played"]["01/014"], 3);
}

#[test]
fn two_visitors_with_no_console_play_on_hard_with_a_boost_until_one_misses() {
    let (main, pictures) = play(
        22_500,
        r##"{ at_ms = 3900, set = "y2", to = 4095 },
        { at_ms = 4000, set = "y2", to = 2048 },
        { at_ms = 4100, every_ms = 200, times = 2, set = "a2", to = 1 },
        { at_ms = 4200, every_ms = 200, times = 2, set = "a2", to = 0 },
        { at_ms = 6360, set = "y1", to = 0 },
        { at_ms = 6460, set = "y1", to = 2048 },
        { at_ms = 6500, set = "start1", to = 1 },
        { at_ms = 6600, set = "start1", to = 0 },
        { at_ms = 11600, set = "b2", to = 1 },
        { at_ms = 11600, set = "x1", to = 0 },
        { at_ms = 11600, set = "x2", to = 4095 },
        { at_ms = 12300, expect_pixel = [38, 0], colour = "#FFFFFF" },
        { at_ms = 22000, set = "a1", to = 1 },
        { at_ms = 22500, snapshot = "crazyball-again.png" },"##,
    );
    let played = &main.devices["sound"]["played"];
    assert!(played["01/011"] == 1 && played["01/012"] == 1, "{played:?}");
    assert!(says(&pictures[0], "HARD") && says(&pictures[0], "RETURN THE BALL"));
}
