//! The laser balloons on the real image, judged from the servos' wires, the display and the strip.

use std::fs;

use tockade_bench::{Report, TraceLine};
use tockade_config::Sources;

use crate::reading::spells;
use crate::rig::{BUILDER, passed, play_traced, scratch};

const BALLOONS: [&str; 3] = ["balloon1", "balloon2", "balloon3"];
const HARDEST: &str = "{ at_ms = 200, set = 'slider', to = 4095 },";
/// From a wave to its first effect on a wire: one step of the game, and one period of the pulses.
const LAG_MS: f64 = 41.0;

#[track_caller]
fn play(exhibit: &str, until_ms: u32, steps: &str) -> (Report, Vec<TraceLine>) {
    let text = format!("exhibit = '{exhibit}'\nuntil_ms = {until_ms}\nsteps = [{steps}]");
    let (report, trace) = play_traced(&BUILDER, &text);
    passed(report.clone());
    (report, trace)
}

fn wave(at_ms: u32) -> String {
    let mended_ms = at_ms + 100;
    format!(
        "{{ at_ms = {at_ms}, set = 'beam', to = 0 }}, {{ at_ms = {mended_ms}, set = 'beam', to = 1 }},"
    )
}

/// Each new width in microseconds, after its time in milliseconds.
fn pulses(trace: &[TraceLine], servo: &str) -> Vec<(f64, f64)> {
    let pulse =
        |line: &TraceLine| Some((line.at.as_secs_f64() * 1e3, line.change["pulse_us"].as_f64()?));
    trace.iter().filter(|line| line.device == servo).filter_map(pulse).collect()
}

/// From a wave at 500 ms, each balloon must sink by `ticks` of 0.4 us every 100 ms, `steps` times.
#[track_caller]
fn assert_they_sink(trace: &[TraceLine], ticks: u32, steps: u32) {
    for balloon in BALLOONS {
        let mut sinking = pulses(trace, balloon);
        sinking.retain(|&(_, width_us)| width_us != 600.0);
        assert_eq!(sinking.len(), steps as usize, "{balloon}");
        for (step, (at_ms, width_us)) in (1..).zip(sinking) {
            let wanted_us = 0.4 * f64::from((1500 + ticks * step).min(3125));
            assert!((width_us - wanted_us).abs() < 0.34, "{balloon}, step {step}: {width_us} us");
            let late_ms = at_ms - f64::from(500 + 100 * step);
            assert!((0.0..LAG_MS).contains(&late_ms), "{balloon}, step {step}: {at_ms} ms");
        }
    }
}

#[track_caller]
fn assert_shown(report: &Report, texts: &[&str]) {
    assert_eq!(report.snapshots.len(), texts.len());
    for (snapshot, text) in report.snapshots.iter().zip(texts) {
        assert!(spells(&snapshot.picture, text), "{} is not {text}", snapshot.path.display());
    }
}

#[test]
fn with_no_laser_the_hardest_game_is_lost_at_8_2_s_with_18_points() {
    let steps = "
        { at_ms = 190, snapshot = 'balloons/welcome.png' },
        { at_ms = 190, expect_strip = 0, colour = '#0A0A00' },
        { at_ms = 400, snapshot = 'balloons/difficulty.png' },
        { at_ms = 400, expect_strip = 121, colour = '#140000' },
        { at_ms = 1600, snapshot = 'balloons/playing.png' },
        { at_ms = 8699, expect_no_console = 'Lost' },
        { at_ms = 8730, expect_console = 'Lost with 18 points' },
        { at_ms = 8800, snapshot = 'balloons/lost.png' },
        { at_ms = 8800, expect_tone = 392 },
        { at_ms = 10300, snapshot = 'balloons/you-lose.png' },
        { at_ms = 10300, expect_strip = 0, colour = '#000000' },
        { at_ms = 11690, expect_pulse = 'prize', us = 0 },
        { at_ms = 11750, expect_pulse = 'balloon1', us = 600 },
        { at_ms = 12500, expect_prizes = 0 },
        { at_ms = 12500, snapshot = 'balloons/again.png' }";
    let (report, trace) = play("balloons", 12_500, &format!("{HARDEST}{}{steps}", wave(500)));
    assert_they_sink(&trace, 20, 82);
    assert_shown(&report, &["WELCOME", "100", "59", "SC:18", "YOU LOSE", "WELCOME"]);
}

#[test]
fn with_no_laser_the_middle_game_is_lost_at_13_6_s_with_30_points() {
    let steps = "{ at_ms = 14130, expect_console = 'Lost with 30 points' }";
    assert_they_sink(&play("balloons", 14_500, &(wave(500) + steps)).1, 12, 136);
}

#[test]
fn with_no_laser_the_easiest_game_goes_idle_at_20_s() {
    let steps = "
        { at_ms = 200, set = 'slider', to = 0 },
        { at_ms = 20499, expect_no_console = 'Idle' },
        { at_ms = 20530, expect_console = 'Idle' },
        { at_ms = 24500, expect_prizes = 0 }";
    let (report, trace) = play("balloons", 24_500, &(wave(500) + steps));
    assert_they_sink(&trace, 5, 200);
    assert_eq!(report.balloons.unwrap().heights, [1.0; 3]);
}

#[test]
fn one_laser_wins_the_hardest_game_and_a_prize_drops() {
    let steps = "
        { at_ms = 500, every_ms = 3000, times = 20, set = 'laser', to = 1 },
        { at_ms = 1500, every_ms = 3000, times = 20, set = 'laser', to = 2 },
        { at_ms = 2500, every_ms = 3000, times = 20, set = 'laser', to = 3 },
        { at_ms = 60499, expect_no_console = 'Won' },
        { at_ms = 60530, expect_console = 'Won with 180 points' },
        { at_ms = 60600, snapshot = 'balloons/won.png' },
        { at_ms = 60600, expect_tone = 1047 },
        { at_ms = 60600, expect_strip = 0, colour = '#002000' },
        { at_ms = 62100, snapshot = 'balloons/you-win.png' },
        { at_ms = 64500, expect_prizes = 1 }";
    let (report, trace) = play("balloons", 64_500, &format!("{HARDEST}{}{steps}", wave(500)));
    assert_shown(&report, &["SC:180", "YOU WIN!"]);
    let [(_, 2000.0), (opened_ms, 800.0), (shut_ms, 2000.0)] = pulses(&trace, "prize")[..] else {
        panic!("{:?}", pulses(&trace, "prize"));
    };
    assert!((63_500.0..63_500.0 + LAG_MS).contains(&opened_ms), "{opened_ms}");
    assert_eq!((shut_ms - opened_ms).round(), 500.0);

    let widths = pulses(&trace, "balloon3");
    let is_a_step = |pair: &[(f64, f64)]| {
        let (from_us, to_us) = (pair[0].1, pair[1].1);
        to_us == from_us + 8.0 || to_us == (from_us - 16.0).max(600.0)
    };
    assert!(widths[..500].windows(2).all(is_a_step), "{widths:?}");
}

#[test]
fn it_plays_right_after_the_room_light_has_doubled_slowly_or_at_a_stroke() {
    let light =
        |at_ms, percent| format!("{{ at_ms = {at_ms}, set = 'room-light', to = {percent} }},");
    let slowly = (1..=100).map(|step| light(500 + 200 * step, 100 + step)).collect();
    for (change, start_ms) in [(light(500, 200), 3000), (slowly, 21_000)] {
        let [lit_ms, risen_ms, end_ms] = [2000, 3300, 8230].map(|ms| start_ms + ms);
        let steps = format!(
            "{HARDEST}{change}{}
            {{ at_ms = {lit_ms}, expect_pulse = 'balloon2', us = 752 }},
            {{ at_ms = {lit_ms}, set = 'laser', to = 2 }},
            {{ at_ms = {risen_ms}, expect_pulse = 'balloon2', us = 600 }},
            {{ at_ms = {end_ms}, expect_console = 'Lost with 20 points' }}",
            wave(start_ms)
        );
        play("balloons", end_ms, &steps);
    }
}

#[test]
fn lights_that_come_up_unevenly_in_play_lift_nothing_and_pay_nothing() {
    let mut steps = format!("{HARDEST}{}", wave(500));
    for step in 1..=10 {
        for (sensor, each) in [("light1", 100), ("light2", 80), ("light3", 60)] {
            let (at_ms, to) = (2000 + 30 * step, 800 + each * step);
            steps += &format!("{{ at_ms = {at_ms}, set = '{sensor}', to = {to} }},");
        }
    }
    let (_, trace) = play("balloons", 12_500, &(steps + "{ at_ms = 12500, expect_prizes = 0 }"));
    assert_they_sink(&trace, 20, 82);
}

#[test]
fn light_on_two_sensors_pays_only_a_laser_and_is_reported() {
    let steps = "
        { at_ms = 300, set = 'light1', to = 1600 },
        { at_ms = 300, set = 'light2', to = 1600 },
        { at_ms = 12500, expect_console = 'Lost with 18 points' },
        { at_ms = 12500, expect_prizes = 0 },
        { at_ms = 14000, set = 'laser', to = 1 },
        { at_ms = 15000, set = 'laser', to = 2 },
        { at_ms = 16000, set = 'laser', to = 0 },
        { at_ms = 25000, expect_prizes = 1 },
        { at_ms = 46100, expect_console = 'light1: stuck bright' },
        { at_ms = 46100, expect_console = 'light2: stuck bright' },
        { at_ms = 46100, set = 'light2', to = 800 },
        { at_ms = 46200, expect_console = 'light2: working again' },
        { at_ms = 46200, expect_no_console = 'light1: working again' }";
    play("balloons", 46_200, &format!("{HARDEST}{}{}{steps}", wave(500), wave(13_000)));
}

#[test]
fn in_test_mode_keys_move_the_balloons_and_drop_a_prize() {
    let steps = "
        { at_ms = 300, console = 'attach' },
        { at_ms = 400, console = 'tqe' },
        { at_ms = 9000, console = 'da2' },
        { at_ms = 9200, expect_console = 'balloon1 at 3125, target 3125, floor 3125, ceiling 1500' },
        { at_ms = 9200, expect_console = 'balloon2 at 1500' },
        { at_ms = 9200, expect_console = 'light3 800, baseline 800' },
        { at_ms = 9200, expect_console = 'beam 1' },
        { at_ms = 9200, console = 'mfg' },
        { at_ms = 9350, expect_pulse = 'balloon1', us = 600 },
        { at_ms = 10300, expect_pulse = 'balloon3', us = 1090, within = 16 },
        { at_ms = 10300, expect_prizes = 1 },
        { at_ms = 10300, console = 'x' },
        { at_ms = 10400, expect_pulse = 'balloon3', us = 600 },
        { at_ms = 10400, expect_no_console = 'Lost' }";
    let (report, _) = play("balloons", 10_400, &format!("{HARDEST}{steps}"));
    assert!(report.nodes["main"].console.trim_end().ends_with("Waiting"));
}

#[test]
fn a_game_killed_in_mid_move_starts_to_park_within_20_ms() {
    let kills_ms = (0..8u32).map(|round| 1000 + 1203 * round);
    let kill = |at_ms: u32| {
        wave(at_ms - 700) + &format!("{{ at_ms = {at_ms}, console = 'fault balloons' }},")
    };
    let (_, trace) = play("balloons", 9600, &kills_ms.clone().map(kill).collect::<String>());
    for balloon in BALLOONS {
        let pulses = pulses(&trace, balloon);
        // The command takes this long to type.
        for killed_ms in kills_ms.clone().map(|at_ms| f64::from(at_ms) + 1.31) {
            let next = pulses.partition_point(|&(at_ms, _)| at_ms <= killed_ms);
            let ((_, before_us), (at_ms, after_us)) = (pulses[next - 1], pulses[next]);
            assert!(after_us < before_us && at_ms <= killed_ms + 20.0, "{killed_ms}: {pulses:?}");
        }
    }
}

#[test]
fn nothing_twitches_at_boot_restart_or_reset() {
    for (command, counted) in [("reset", "resets"), ("fault balloons", "restarts")] {
        // Each comes at another point of the 20 ms between pulses, and none is 0.6 ms from the last.
        let type_at = |round| f64::from(round) * (100.0 + f64::from(round) / 4.0);
        let steps =
            (1..=41).map(|it| format!("{{ at_ms = {}, console = '{command}' }},", type_at(it)));
        let text = "exhibit = 'balloons'\nrestart = 'always'\nuntil_ms = 5000\nsteps";
        let (report, trace) =
            play_traced(&BUILDER, &format!("{text} = [{}]", steps.collect::<String>()));
        let main = passed(report);
        assert_eq!(main.resets + main.process("balloons").unwrap().restarts, 41, "{counted}");
        for (servo, park_us) in
            BALLOONS.map(|it| (it, 600.0)).into_iter().chain([("prize", 2000.0)])
        {
            let pulses = pulses(&trace, servo);
            assert!(!pulses.is_empty() && pulses.iter().all(|it| it.1 == park_us), "{pulses:?}");
        }
    }
}

/// Writes an exhibit's file with the booth's devices and another app.
fn booth_with(file_name: &str, app: &str) {
    let (_, file) = Sources::own().exhibits().into_iter().find(|it| it.0 == "balloons").unwrap();
    let text = fs::read_to_string(file).unwrap();
    let (devices, _) = text.split_once("[nodes.main.apps.").unwrap();
    fs::write(scratch().join(file_name), format!("{devices}{app}")).unwrap();
}

#[test]
fn the_exhibits_file_sets_how_fast_balloons_rise_and_can_start_in_test_mode() {
    let app = "[nodes.main.apps.balloons]
        drivers = ['alarm', 'console', 'session', 'button', 'screen', 'servo', 'sensors', 'strip']
        settings = { rise_factor = 5, start_in_test_mode = 1 }";
    booth_with("settings.toml", app);
    let steps = "
        { at_ms = 0, set = 'slider', to = 4095 },
        { at_ms = 100, console = 'attach' },
        { at_ms = 150, console = 'q' },
        { at_ms = 1150, expect_pulse = 'balloon1', us = 680 },
        { at_ms = 1150, console = '8' },
        { at_ms = 1250, expect_pulse = 'balloon1', us = 640 }";
    play("settings.toml", 1250, steps);
}

#[test]
fn an_app_that_asks_for_every_pulse_width_gets_only_the_travel() {
    booth_with("flail.toml", "[nodes.main.apps.flail]\ndrivers = ['alarm', 'console', 'servo']");
    let done = "{ at_ms = 4500, expect_console = 'flail: done with 4 servos' }";
    let (_, trace) = play("flail.toml", 4500, done);
    for (servo, ends_us) in
        BALLOONS.map(|it| (it, [600.0, 1250.0])).into_iter().chain([("prize", [800.0, 2000.0])])
    {
        let widths = pulses(&trace, servo).into_iter().map(|(_, width_us)| width_us);
        assert!(widths.len() > 10);
        assert_eq!([f64::min, f64::max].map(|end| widths.clone().reduce(end).unwrap()), ends_us);
    }
}

#[test]
fn the_display_heals_itself() {
    let steps = "
        { at_ms = 300, fault = 'display', is = 'browned-out' },
        { at_ms = 300, snapshot = 'balloons/dark.png' },
        { at_ms = 2000, snapshot = 'balloons/healed.png' },
        { at_ms = 2010, fault = 'display', is = 'test-mode' },
        { at_ms = 2010, expect_pixel = [0, 0], colour = '#FF0000' },
        { at_ms = 4000, snapshot = 'balloons/healed.png' }";
    assert_shown(&play("balloons", 4000, steps).0, &["", "WELCOME", "WELCOME"]);
}
