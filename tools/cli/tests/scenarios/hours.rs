//! Opening hours and the two clocks, on the real image.

use std::fs;

use tockade_bench::NodeReport;

use crate::rig::{assert_scan_untouched, play, scratch};

const EXHIBIT: &str = r#"
    time_zone = "Europe/Paris"
    hours = "10:00-17:00"
    idle_s = 1

    [nodes.main.devices]
    panel  = { kind = "hub75", port = "E", clock = "PC6" }
    mp3    = { kind = "mp3", tx = "PG14", rx = "PG9" }
    i2c    = { kind = "i2c", scl = "PB8", sda = "PB9" }
    clock  = { kind = "ds3231", bus = "i2c" }
    x      = { kind = "analog", pin = "PA3" }
    fire   = { kind = "button", pin = "PF13" }
    player = { kind = "gamepad", x = "x", a = "fire", start = "fire" }

    [nodes.main.apps]
    bubble-trouble = {}"#;

fn play_steps(until_ms: u32, steps: &str) -> NodeReport {
    let file = tempfile::Builder::new().suffix(".toml").tempfile_in(scratch()).unwrap();
    fs::write(&file, EXHIBIT).unwrap();
    play(&format!("exhibit = {:?}\nuntil_ms = {until_ms}\nsteps = [{steps}]", file.path()))
}

/// The answers to `time`, and the kernel's news of clocks.
fn clock_lines(node: &NodeReport) -> Vec<&str> {
    let is_of_clocks =
        |line: &&str| ["time:", "ds3231:", "clock:"].iter().any(|it| line.starts_with(it));
    node.console.lines().filter(is_of_clocks).collect()
}

#[test]
fn it_falls_asleep_after_closing_and_wakes_for_the_blue_button_and_at_opening() {
    let node = play_steps(
        10_000,
        r##"
        { at_ms = 100, console = "time 2027-07-01 17:00:00" },
        { at_ms = 5900, expect_playing = "02/001" },
        { at_ms = 5900, expect_no_console = "asleep" },
        { at_ms = 6500, expect_process = "bubble-trouble", state = "terminated" },
        { at_ms = 6500, expect_area = [0, 0, 64, 64], colour = "#000000", within = 0 },
        { at_ms = 6500, expect_playing = "nothing" },
        { at_ms = 6600, set = "user", to = 1 },
        { at_ms = 6700, set = "user", to = 0 },
        { at_ms = 7500, expect_playing = "02/001" },
        { at_ms = 7600, console = "sleep now" },
        { at_ms = 7700, console = "time 2027-07-02 09:59:59" },
        { at_ms = 8600, expect_process = "bubble-trouble", state = "terminated" },
        { at_ms = 10000, expect_playing = "02/001" },"##,
    );
    assert_scan_untouched(&node);
    assert!(node.picture.unwrap().pixels().iter().any(|&pixel| pixel != [0; 3]));
}

#[test]
fn the_chips_clock_outlasts_a_reset_and_only_the_ds3231_outlasts_a_power_cut() {
    let node = play_steps(
        8000,
        r#"
        { at_ms = 400, console = "time 2027-12-31 22:59:58Z" },
        { at_ms = 500, expect_reading = "clock", reading = "utc", is = "2027-12-31 22:59:58" },
        { at_ms = 600, fault = "clock", is = "unplugged" },
        { at_ms = 3000, fault = "chip", is = "reset" },
        { at_ms = 3500, console = "time" },
        { at_ms = 3600, fault = "chip", is = "dead-crystal" },
        { at_ms = 3700, fault = "chip", is = "reset" },
        { at_ms = 4200, console = "time" },
        { at_ms = 4300, fault = "chip", is = "none" },
        { at_ms = 4300, power = "off" },
        { at_ms = 5000, power = "on" },
        { at_ms = 5500, console = "time" },
        { at_ms = 5600, fault = "clock", is = "flat-battery" },
        { at_ms = 6600, console = "time" },
        { at_ms = 6700, power = "off" },
        { at_ms = 7000, power = "on" },
        { at_ms = 7500, console = "time" },"#,
    );
    let lost = "ds3231: it does not know the time; set it, and if it was set, change the battery";
    assert_eq!(
        clock_lines(&node),
        [
            lost,
            "time: 2027-12-31 23:59:58+01:00, closed",
            "ds3231: working again",
            "ds3231: not answering",
            "time: 2028-01-01 00:00:00+01:00, closed",
            "ds3231: not answering",
            "time: not known",
            "ds3231: not answering",
            "time: not known",
            "ds3231: working again",
            "time: 2028-01-01 00:00:03+01:00, closed",
            lost,
            "time: not known",
        ]
    );
}
