//! Runs the page's own tests, in `tools/panel/browser`, against this build of the command.

use std::process::Command;

use crate::rig::TOCKADE;

fn node_test(file: &str) {
    node_test_with(file, &[]);
}

pub fn node_test_with(file: &str, variables: &[(&str, &str)]) {
    let output = Command::new("node")
        .args(["--test", "--test-reporter=spec", file])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../panel/browser"))
        .env("TOCKADE", TOCKADE)
        .envs(variables.iter().copied())
        .output()
        .expect("these tests need Node, which `make test` installs");
    let (report, errors) = (output.stdout.as_slice(), output.stderr.as_slice());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[report, errors].concat()));
}

#[test]
fn the_page_works_in_chromium() {
    node_test("page.test.js");
}

#[test]
fn every_exhibit_fits_phones_and_laptops_in_chromium() {
    node_test("geometry.test.js");
}

#[test]
fn radio_pads_faults_and_sound_work_in_chromium() {
    node_test("radio.test.js");
}

#[test]
fn crazyball_plays_on_the_tft_in_chromium() {
    node_test("tft.test.js");
}

#[test]
fn arcade_controls_work_in_chromium() {
    node_test("controls.test.js");
}

#[test]
fn the_ethernet_cable_is_pulled_in_chromium() {
    node_test("ethernet.test.js");
}

#[test]
fn the_music_node_is_heard_in_chromium() {
    node_test("music.test.js");
}

#[test]
fn a_decoders_samples_reach_the_speaker_whole() {
    node_test("reservoir.test.js");
}

#[test]
fn the_laser_balloons_play_in_chromium() {
    node_test("balloons.test.js");
}

#[test]
fn the_reaction_wall_plays_in_chromium() {
    node_test("wall.test.js");
}

#[test]
fn the_radio_boats_play_in_chromium() {
    node_test("boats.test.js");
}

#[test]
fn a_game_is_written_installed_and_filmed_in_chromium() {
    node_test("workshop.test.js");
}

#[test]
fn a_games_preview_plays_from_disk_as_the_real_image_does() {
    node_test("preview.test.js");
}

#[test]
fn the_console_behaves_like_a_terminal() {
    node_test("terminal.test.js");
}
