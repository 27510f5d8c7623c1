//! The launcher on the real image: who has the panel and the speaker, and when.

use std::fs;

use crate::reading::says;
use crate::rig::{BUILDER, assert_scan_untouched, guests, passed, play, play_traced, scratch};

const LIVE: &str = r#"state = ["running", "yielded"]"#;
const ENDED: &str = r#"state = "terminated""#;
/// A corner of the box round the countdown.
const COUNTDOWN: &str = r##"expect_pixel = [4, 11], colour = "#8060FF""##;

/// Wired as the arcade is, so that it shares its kernel. `witness` has no label and no countdown.
fn impatient_arcade(name: &str) -> String {
    impatient_arcade_with(name, "")
}

fn impatient_arcade_with(name: &str, keys: &str) -> String {
    let arcade = include_str!("../../../../kernel-config/arcade.toml");
    let devices = arcade.split("[nodes.main.devices]").nth(1).unwrap();
    let devices = devices.split("[nodes.main.apps").next().unwrap();
    let apps = ["launcher", "bubble-trouble", "witness", "crazyball"];
    let apps = apps.map(|app| format!("[nodes.main.apps.{app}]\n")).concat();
    let path = scratch().join(name).with_extension("toml");
    fs::write(&path, format!("idle_s = 2\n{keys}\n[nodes.main.devices]{devices}{apps}")).unwrap();
    format!("exhibit = {path:?}")
}

#[test]
fn a_game_is_chosen_played_and_abandoned_and_so_is_an_unknown_app() {
    let main = play(&format!(
        r#"{}
        until_ms = 13500
        steps = [
          {{ at_ms = 1000, set = "y1", to = 4095 }},
          {{ at_ms = 2400, expect_playing = "01/017" }},
          {{ at_ms = 2400, snapshot = "menu.png" }},
          {{ at_ms = 2400, expect_process = "bubble-trouble", {ENDED} }},
          # This press sticks, and so has the stick.
          {{ at_ms = 2400, set = "a1", to = 1 }},
          {{ at_ms = 2800, expect_played = "01/002" }},
          {{ at_ms = 3700, expect_playing = "02/001" }},
          {{ at_ms = 4200, {COUNTDOWN} }},
          {{ at_ms = 4200, snapshot = "countdown.png" }},
          {{ at_ms = 4300, set = "x2", to = 2600 }},
          {{ at_ms = 6200, expect_process = "bubble-trouble", {LIVE} }},
          {{ at_ms = 6500, expect_process = "bubble-trouble", {ENDED}, faults = 0 }},
          {{ at_ms = 7000, expect_playing = "01/017" }},

          {{ at_ms = 7000, set = "x2", to = 2048 }},
          {{ at_ms = 7100, set = "x2", to = 4095 }},
          {{ at_ms = 7600, snapshot = "unknown.png" }},
          {{ at_ms = 7600, set = "start2", to = 1 }},
          {{ at_ms = 8100, expect_process = "witness", {LIVE} }},
          {{ at_ms = 8400, expect_playing = "nothing" }},
          {{ at_ms = 12900, expect_process = "witness", {LIVE} }},
          {{ at_ms = 13500, expect_process = "witness", {ENDED} }},
          {{ at_ms = 13500, expect_console = "launcher: ended witness, which nobody was playing" }},
          {{ at_ms = 13500, expect_process = "launcher", restarts = 0 }},
        ]"#,
        impatient_arcade("chosen"),
    ));
    assert_scan_untouched(&main);
}

#[test]
fn silent_demos_take_turns_past_a_hang_until_an_input_that_chooses_nothing() {
    let (report, trace) = play_traced(
        &BUILDER,
        &format!(
            r#"{}
            until_ms = 12300
            steps = [
              {{ at_ms = 2200, expect_process = "bubble-trouble", {LIVE} }},
              {{ at_ms = 3600, snapshot = "demo.png" }},
              {{ at_ms = 3600, console = "stop bubble-trouble" }},
              {{ at_ms = 4300, expect_process = "bubble-trouble", {ENDED} }},
              {{ at_ms = 6500, expect_process = "crazyball", {LIVE} }},
              {{ at_ms = 6600, set = "x1", to = 4095 }},
              {{ at_ms = 6700, expect_process = "crazyball", {ENDED} }},
              {{ at_ms = 7500, expect_playing = "01/017" }},

              # The stick that ended it did not turn the menu, so the same demo is next.
              {{ at_ms = 9700, expect_process = "crazyball", {LIVE} }},
              {{ at_ms = 10000, every_ms = 200, times = 3, set = "a2", to = 1 }},
              {{ at_ms = 10100, every_ms = 200, times = 2, set = "a2", to = 0 }},
              {{ at_ms = 10100, every_ms = 200, times = 12, expect_process = "crazyball", {ENDED} }},
              {{ at_ms = 12300, expect_no_console = "witness: intact" }},
            ]"#,
            impatient_arcade("demos"),
        ),
    );
    assert_scan_untouched(&passed(report));
    let sounds = trace.iter().filter(|line| line.change["playing"].is_string());
    let in_demos = sounds.filter(|line| (2200..6600).contains(&line.at.as_millis()));
    assert_eq!(in_demos.count(), 0);
}

#[test]
fn a_game_booted_from_the_console_outlives_the_launcher_and_start_leads_back() {
    let main = play(&format!(
        r#"exhibit = "arcade"
        until_ms = 4300
        steps = [
          {{ at_ms = 300, console = "boot bubble-trouble" }},
          {{ at_ms = 600, console = "fault launcher" }},
          {{ at_ms = 900, set = "start2", to = 1 }},
          {{ at_ms = 2000, snapshot = "leaving.png" }},
          {{ at_ms = 2800, expect_process = "bubble-trouble", {LIVE}, restarts = 0 }},
          {{ at_ms = 3000, expect_process = "bubble-trouble", {ENDED} }},
          {{ at_ms = 3000, expect_process = "launcher", {LIVE}, restarts = 1 }},
          {{ at_ms = 3700, expect_playing = "01/017" }},
          {{ at_ms = 3700, set = "a1", to = 1 }},
          {{ at_ms = 4300, expect_process = "bubble-trouble", {LIVE}, restarts = 0 }},
        ]"#
    ));
    assert_scan_untouched(&main);
}

#[test]
fn leaving_a_title_brings_back_a_terminated_launcher_and_counts_no_play() {
    let main = play(&format!(
        r#"exhibit = "arcade"
        until_ms = 4300
        steps = [
          {{ at_ms = 300, console = "boot bubble-trouble" }},
          {{ at_ms = 500, console = "terminate launcher" }},
          {{ at_ms = 700, set = "start1", to = 1 }},
          {{ at_ms = 2600, expect_process = "launcher", {ENDED} }},
          {{ at_ms = 2800, expect_process = "launcher", {LIVE}, restarts = 0 }},
          {{ at_ms = 2800, set = "start1", to = 0 }},
          {{ at_ms = 3500, expect_playing = "01/017" }},
          {{ at_ms = 3500, console = "service" }},
          {{ at_ms = 3700, console = "audits" }},
        ]"#
    ));
    let printed = main.console.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(printed.contains("plays 0 abandoned 0"), "{printed}");
}

#[test]
fn a_loose_wiper_stops_turning_the_menu_and_the_demos_begin() {
    play(&format!(
        r#"{}
        until_ms = 5000
        steps = [
          {{ at_ms = 100, every_ms = 140, times = 35, set = "x1", to = 300 }},
          {{ at_ms = 170, every_ms = 140, times = 35, set = "x1", to = 3800 }},
          {{ at_ms = 2000, expect_console = "stick 1 X: stuck, so ignored" }},
          {{ at_ms = 5000, expect_playing = "nothing" }},
          {{ at_ms = 5000, expect_no_console = "working again" }},
        ]"#,
        impatient_arcade("wiper"),
    ));
}

#[test]
fn a_background_app_cannot_draw_make_a_sound_read_the_controls_or_launch() {
    play(&format!(
        r#"exhibit = "arcade"
        until_ms = 300
        {}
        steps = [{{ at_ms = 300, expect_console = "misfit: intrude ok" }}]"#,
        guests(&["bubble-trouble", "misfit"]),
    ));
}

#[test]
fn the_launcher_and_a_game_speak_the_exhibits_language() {
    let (report, _) = play_traced(
        &BUILDER,
        &format!(
            r#"{}
        until_ms = 2500
        steps = [
          {{ at_ms = 300, snapshot = "spanish-menu.png" }},
          {{ at_ms = 300, set = "start1", to = 1 }},
          {{ at_ms = 400, set = "start1", to = 0 }},
          {{ at_ms = 2500, snapshot = "spanish-countdown.png" }},
        ]"#,
            impatient_arcade_with(
                "spanish",
                "language = 'es'\nwords.move_to_stay = '¡Niño! Récord'"
            ),
        ),
    );
    let [menu, countdown] = [0, 1].map(|shot| report.snapshots[shot].picture.clone());
    passed(report);
    assert!(says(&menu, "PULSA A"));
    assert!(says(&countdown, "¿SIGUES AHÍ?") && says(&countdown, "¡NIÑO! RÉCORD"));
    assert!(!says(&countdown, "SIGUES AHI") && !says(&countdown, "RÈCORD"));
}
