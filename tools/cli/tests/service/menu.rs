//! The service menu, by stick and by console, on nodes with a panel and without.

use tockade_bench::Picture;

use crate::Script;
use crate::reading::{says, spells};

fn brightest(picture: &Picture) -> u8 {
    *picture.rgb().iter().max().unwrap()
}

#[test]
fn levels_set_by_stick_reach_the_wires_and_outlast_a_power_cut() {
    let mut script = Script::default();
    script.wait(300).snap("bright").set("user", 1).wait(3300).set("user", 0).snap("top");
    script.work("a<<<<<").snap("volume").work("ava<<<<<<ab").work("a").wait(600);
    script.expect("service: closed").cut_power().snap("dim").wait(3500);

    let outcome = script.play("arcade");
    outcome.assert_shows("top", &["SERVICE", "VOLUME", "BRIGHTNESS", "100%"]);
    let volumes = outcome.trace.iter().filter_map(|line| line.change["volume"].as_u64());
    // The exhibit's limit is 20.
    assert!(volumes.clone().any(|volume| volume == 20));
    assert_eq!(outcome.node.devices["sound"]["volume"], 10);
    let [bright, dim] = ["bright", "dim"].map(|name| brightest(outcome.picture(name)));
    assert!(bright > 240 && (100..190).contains(&dim), "{bright} and {dim}");
}

#[test]
fn inputs_are_shown_live_and_the_panel_is_tested() {
    let mut script = Script::default();
    script.wait(300).line("fault launcher").line("service").work("vvva");
    // Player 2's stick stays over from here on, and must not get in the way.
    script.set("x2", 4095).wait(60).set("b2", 1).wait(200).snap("inputs");
    script.set("b2", 0).wait(100);
    script.expect("b2: DOWN").expect("x2: 4095").expect("player2: .R...B.");
    script.set("a1", 1).wait(2200).set("a1", 0).wait(100).work("va").snap("outputs").work("a");
    script.step("expect_pixel = [0, 0], colour = '#FF0000'").wait(1500);
    script.step("expect_pixel = [63, 63], colour = '#00FF00'");
    script.work("bbva").snap("audits").work("bvaa").snap("crash");
    script.line("reset").work("v").snap("reset").set("a1", 1).wait(2000).snap("erasing");
    script.step("expect_no_console = 'scores erased'").wait(1300).expect("scores erased");
    script.set("a1", 0).line("games").snap("games").line("1").snap("game");

    let outcome = script.play("arcade");
    outcome.assert_shows("inputs", &["INPUTS", "B2", "DOWN"]);
    outcome.assert_shows("crash", &["LAUNCHER"]);
    outcome.assert_shows("reset", &["ERASE SCORES?", "HOLD A: ERASE"]);
    outcome.assert_printed("7 crashes 1 8 reset scores");
    outcome.assert_printed("abandoned 0 crashes 1 ");
    outcome.assert_printed("launcher forced from the console pc 0x0804");
    crate::rig::assert_scan_untouched(&outcome.node);
}

#[test]
fn the_launcher_offers_only_what_the_technician_has_left_on() {
    let mut script = Script::default();
    script.wait(300).line("service").line("games bubble-trouble offered").line("exit").wait(700);
    script.cut_power().snap("one-hidden").line("service");
    script.line("games smacman offered").line("games crazyball offered").line("exit").wait(200);
    script.work("a").wait(600).snap("all-hidden");
    script.line("service").line("games smacman start").wait(300).snap("started");

    let outcome = script.play("arcade");
    outcome.assert_shows("one-hidden", &["SMACMAN"]);
    outcome.assert_shows("all-hidden", &["NO GAME IS ON"]);
    assert!(says(outcome.picture("started"), "STICK TO MOVE"));
}

#[test]
fn the_balloons_are_serviced_from_the_console_alone() {
    let mut script = Script::default();
    script.wait(500).line("service").snap("marquee").line("inputs").set("beam", 0).wait(100);
    script.set("laser", 2).wait(200).expect("beam: DOWN").expect("light2: LIT");
    script.line("outputs strip").step("expect_strip = 0, colour = '#200000', within = 12");
    script.line("balloon2").wait(900).step("expect_pulse = 'balloon2', us = 1220, within = 40");
    script.step("expect_strip = 0, colour = '#000000'");
    script.set("beam", 1).line("exit").wait(400).snap("welcome");

    let outcome = script.play("balloons");
    assert!(spells(outcome.picture("marquee"), "SERVICE"));
    assert!(spells(outcome.picture("welcome"), "WELCOME"));
}

#[test]
fn the_balloons_count_a_game_that_nobody_plays_as_abandoned() {
    let mut script = Script::default();
    script.set("slider", 4095).wait(300).set("beam", 0).wait(100).set("beam", 1).wait(8500);
    script.expect("balloons: Lost").cut_power().line("service").line("audits");
    script.play("balloons").assert_printed("plays 1 abandoned 1 crashes 0");
}

#[test]
fn the_admiral_counts_matches_and_those_with_no_result() {
    let mut script = Script::default();
    script.wait(300).line("attach").line("sh").line("s").set("flow-blue", 1).wait(40);
    script.set("flow-blue", 0).wait(40).line("e").cut_power().line("service").line("audits");
    script.play("helm").assert_printed("plays 2 abandoned 1 crashes 0");
}

#[test]
fn a_boats_motor_runs_gently_and_stops_by_itself() {
    let mut script = Script::default();
    script
        .wait(200)
        .line("service")
        .line("outputs pump")
        .step("expect_duty = 'pump', percent = 30");
    script.wait(1000).step("expect_duty = 'pump', percent = 0");
    script.line("pump lamp").step("expect_output = 'lamp', on = true");
    script.step("expect_no_console = 'failed'");
    script.line("exit").step("expect_output = 'lamp', on = false");
    script.play_on("helm", "craft1").assert_printed("service: closed");
}

#[test]
fn a_pad_shows_its_tilt_and_lights_its_digits() {
    let mut script = Script::default();
    script.wait(300).line("service").line("inputs").set("tilt", 600).wait(200);
    script.line("outputs digits").step("expect_digits = '88:88'");
    script.play_on("smacman", "pad1").assert_printed("tilt: 600");
}

#[test]
fn a_pad_that_nobody_polls_is_not_taken_for_hung() {
    crate::rig::play(
        r#"exhibit = "smacman"
        until_ms = 4500
        steps = [
          { at_ms = 210, power = "off" },
          { at_ms = 4500, node = "pad1", expect_process = "smacman-pad", faults = 0 },
        ]"#,
    );
}
