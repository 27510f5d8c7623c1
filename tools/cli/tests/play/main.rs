//! `tockade play` as a command: what it prints and writes, and how it exits.

mod files;
mod played;

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::played::{Played, play};

impl Played {
    #[track_caller]
    fn was_refused(&self, reason: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "{}", self.stderr);
        assert!(self.stderr.contains(reason), "{}", self.stderr);
    }
}

#[test]
fn the_manuals_example_passes_and_leaves_a_report_a_trace_and_a_snapshot() {
    let manual = include_str!("../../../../docs/scenarios.md");
    let example = manual.split("```").nth(1).and_then(|block| block.strip_prefix("toml"));
    let played = play(example.unwrap(), &["--trace", "trace.jsonl"]);

    let report = played.report(0);
    assert_eq!((&report["complaints"], &report["failed_expectations"]), (&json!([]), &json!([])));
    assert!(report["realtime_factor"].is_f64());
    let main = &report["nodes"]["main"];
    assert!(main["console"].as_str().unwrap().contains("tock$ list\n"));
    assert_eq!(main["resets"], 0);
    let mut processes = main["processes"].as_array().unwrap().iter();
    let game = processes.find(|process| process["name"] == "bubble-trouble").unwrap();
    assert_eq!(game["restarts"], 10);
    assert!(game["state"].is_string());
    assert_eq!(main["sound"]["playing"], "02/001");
    for figure in ["refresh_hz", "lit_share", "longest_gap_us", "frames_shown"] {
        assert!(main["scan"][figure].as_f64().unwrap() > 0.0, "{figure}");
    }
    assert_eq!(main["scan"]["torn_frames"], 0);

    let trace = played.file("trace.jsonl");
    let lines = str::from_utf8(&trace).unwrap().lines();
    let lines: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.is_sorted_by_key(|line| line["ms"].as_f64().unwrap()));
    assert!(lines.contains(&json!({"ms": 500, "node": "main", "device": "start1", "value": 1})));
    assert!(lines.iter().any(|line| line["device"] == "mp3" && line["title"] == "title"));
    assert!(played.file("runs/title.png").starts_with(b"\x89PNG"));
}

#[test]
fn a_failed_expectation_exits_1_after_playing_to_the_end() {
    let played = play(
        "exhibit = 'arcade'\nuntil_ms = 100\nsteps = [
            { at_ms = 40, expect_console = 'help me' },
            { at_ms = 50, console = 'help me' },
            { at_ms = 100, expect_console = 'help me' },
        ]",
        &[],
    );
    let failure = r#"40 ms, main: expected "help me" on the console, but it has not been printed"#;
    assert_eq!(played.report(1)["failed_expectations"], json!([failure]));
    assert!(played.stderr.contains(failure));
}

#[test]
fn a_complaint_exits_1() {
    let played = play("exhibit = 'arcade'\nuntil_ms = 300\nimage = 'idle.bin'", &[]);
    let report = played.report(1);
    let complaint =
        "250 ms, main.panel: no refresh for a quarter of a second while the panel had power";
    assert_eq!(report["complaints"], json!([complaint]));
    assert_eq!(report["nodes"]["main"]["processes"], json!([]));
    assert!(played.stderr.contains(complaint));
}

#[test]
fn a_bad_scenario_exits_2_and_shows_the_line() {
    let played = play("exhibit = 'arcade'\nuntil_ms = 1\nstep = []", &[]);
    played.was_refused("did you mean `steps`?");
    played.was_refused("runs/it.toml:3:1");
}

#[test]
fn so_does_an_app_that_is_not_one() {
    play("exhibit = 'arcade'\nuntil_ms = 1\napps = ['junk.tab']", &[]).was_refused("junk.tab");
}

#[test]
fn the_panels_wires_show_every_row_in_turn_within_the_chosen_span() {
    let options = ["--vcd", "wires.vcd", "--vcd-from-ms", "90", "--vcd-to-ms", "92"];
    let played = play("exhibit = 'arcade'\nuntil_ms = 100", &options);
    played.report(0);
    let dump = String::from_utf8(played.file("wires.vcd")).unwrap();
    let times: Vec<_> = dump.lines().filter(|line| line.starts_with('#')).collect();
    assert_eq!((times[0], times[times.len() - 1]), ("#90000000", "#92000000"));

    let (mut names, mut levels, mut rows) = (HashMap::new(), HashMap::new(), Vec::new());
    for line in dump.lines() {
        if let ["$var", _, _, code, name, _] = line.split(' ').collect::<Vec<_>>()[..] {
            names.insert(code, name);
        } else if let Some((level @ ("0" | "1"), code)) = line.split_at_checked(1) {
            levels.insert(names[code], u8::from(level == "1"));
        } else if line.starts_with('#') && levels.get("panel_oe") == Some(&0) {
            let address = ["panel_e", "panel_d", "panel_c", "panel_b", "panel_a"];
            rows.push(address.iter().fold(0, |row, wire| row << 1 | levels[wire]));
        }
    }
    rows.dedup();
    assert!(rows.len() > 32 && rows.windows(2).all(|it| it[1] == (it[0] + 1) % 32), "{rows:?}");
}

#[test]
fn a_span_that_cannot_be_dumped_is_refused() {
    for (option, value, reason) in [
        ("--vcd-to-ms", "101", "the most for node `main` is 100 ms"),
        ("--vcd-to-ms", "0", "must end after it begins"),
        ("--vcd-from-ms", "500", "the scenario ends at 500 ms"),
        ("--vcd-from-ms", "soon", "use a number"),
        ("--vcd-node", "mian", "unknown node `mian`"),
    ] {
        play("exhibit = 'arcade'\nuntil_ms = 500", &["--vcd", "wires.vcd", option, value])
            .was_refused(reason);
    }
}
