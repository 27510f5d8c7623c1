//! Smacman, played through the arcade's wires and over the air.

mod lossy;

use std::time::Duration;

use tockade_bench::Picture;

use crate::reading::says;
use crate::rig::{BUILDER, assert_scan_untouched, passed, play_traced};

/// The left ends of blue's paddle and green's.
fn paddles(picture: &Picture) -> [usize; 2] {
    let left_end =
        |(y, channel): (usize, usize)| (2..62).find(|&x| picture.pixel(x, y)[channel] > 200);
    [(2, 2), (61, 1)].map(|row| left_end(row).unwrap())
}

/// No game is much shorter: a paddle left in the middle loses to the bot in 268 to 284 s.
#[test]
fn the_bot_takes_the_empty_seat_in_the_arcade_and_plays_all_three_levels_to_a_win() {
    let (report, _) = play_traced(
        &BUILDER,
        r#"exhibit = "arcade"
        until_ms = 325500
        steps = [
          { at_ms = 400, set = "x1", to = 4095 },
          { at_ms = 500, set = "x1", to = 2048 },
          { at_ms = 800, every_ms = 800, times = 2, set = "a1", to = 1 },
          { at_ms = 900, every_ms = 800, times = 2, set = "a1", to = 0 },
          { at_ms = 3000, snapshot = "smacman-title.png" },
          # Someone is there, but never moves the paddle.
          { at_ms = 20000, every_ms = 40000, times = 8, set = "y1", to = 4095 },
          { at_ms = 21000, every_ms = 40000, times = 8, set = "y1", to = 2048 },
          { at_ms = 60000, snapshot = "smacman-level-1.png" },
          { at_ms = 260000, snapshot = "smacman-level-3.png" },
          # The loser's points earn a place, so the initials and the table come first.
          { at_ms = 324000, set = "y1", to = 4095 },
          { at_ms = 324100, set = "y1", to = 2048 },
          { at_ms = 325000, snapshot = "smacman-won.png" },
          { at_ms = 325000, set = "start2", to = 1 },
          { at_ms = 325500, snapshot = "smacman-again.png" },
          { at_ms = 325500, expect_process = "smacman", faults = 0 },
        ]"#,
    );
    let [title, won, again] = [0, 3, 4].map(|shot| report.snapshots[shot].picture.clone());
    let main = passed(report);
    assert_scan_untouched(&main);
    assert!(says(&title, "P1 READY") && says(&title, "BOT IN 9"));
    assert!((100..110).any(|score| says(&won, &score.to_string())));
    assert!(says(&won, "PRESS A") || says(&won, "HOLD START: MENU"));
    assert!(says(&again, "STICK TO MOVE"));

    let played = main.devices["sound"]["played"].as_object().unwrap();
    assert!((1..=7).all(|file| played.contains_key(&format!("03/{file:03}"))), "{played:?}");
    assert!(played["03/006"] == 2 && played["03/007"] == 1, "{played:?}");
}

/// `make soak` plays this game to its end.
#[test]
fn the_pads_digits_keep_up_with_the_panel_when_a_fifth_of_packets_are_lost() {
    let (scores, _) = lossy::play(2, Duration::from_secs(50));
    assert!(scores[0] + scores[1] >= 2);
}

#[test]
fn a_pad_that_loses_power_pauses_the_game_and_plays_on_when_it_is_back() {
    let (report, _) = play_traced(
        &BUILDER,
        r#"exhibit = "smacman"
        until_ms = 8000
        steps = [
          { at_ms = 3000, node = "pad1", set = "button", to = 1 },
          { at_ms = 3000, node = "pad2", set = "button", to = 1 },
          { at_ms = 3100, node = "pad1", set = "button", to = 0 },
          { at_ms = 3100, node = "pad2", set = "button", to = 0 },
          # Both to their own left, and they face each other.
          { at_ms = 3200, node = "pad1", set = "tilt", to = -600 },
          { at_ms = 3200, node = "pad2", set = "tilt", to = -600 },
          { at_ms = 3500, node = "pad1", set = "tilt", to = 0 },
          { at_ms = 3500, node = "pad2", set = "tilt", to = 0 },
          { at_ms = 3700, node = "pad2", power = "off" },
          { at_ms = 4100, snapshot = "smacman-steered.png" },
          { at_ms = 4400, snapshot = "smacman-lost.png" },
          { at_ms = 4400, node = "pad2", expect_digits = "" },
          { at_ms = 4400, node = "pad2", power = "on" },
          { at_ms = 6400, snapshot = "smacman-found.png" },
          { at_ms = 6400, node = "pad2", expect_digits = "00:00" },
          { at_ms = 6400, node = "pad1", set = "button", to = 1 },
          { at_ms = 6600, node = "pad2", set = "button", to = 1 },
          { at_ms = 6600, node = "pad2", set = "tilt", to = 1500 },
          { at_ms = 8000, snapshot = "smacman-resumed.png" },
        ]"#,
    );
    let [steered, lost, found, resumed] =
        [0, 1, 2, 3].map(|shot| report.snapshots[shot].picture.clone());
    assert_scan_untouched(&passed(report));
    let [blue, green] = paddles(&steered);
    assert!((32..=36).contains(&blue) && (12..=16).contains(&green), "{blue}, {green}");
    assert!(!says(&steered, "PAUSED") && says(&lost, "PAUSED") && says(&lost, "PAD 2 LOST"));
    assert!(says(&found, "PAUSED") && !says(&found, "LOST"));
    assert_eq!([&found, &resumed].map(paddles), [[blue, green], [blue, 46]]);
}
