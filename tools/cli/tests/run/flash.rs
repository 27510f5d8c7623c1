//! Flash from one run to the next, and the scenarios that repeat such runs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use tockade_config::Exhibit;
use tockade_image::{Builder, Overrides, Toolchain};

use crate::rig::{Run, run_arcade, signal, tockade, wait_for};

const BUILT_IN: [&str; 4] = ["launcher", "bubble-trouble", "smacman", "crazyball"];

fn builder() -> Builder {
    Builder::new(&Toolchain::find().unwrap())
}

fn start(home: &TempDir, options: &[&str]) -> Run {
    Run::start(run_arcade(home).arg("--no-open").args(options))
}

fn install_witness(run: &Run) {
    let tab = fs::read(builder().tab("witness").unwrap()).unwrap();
    assert_eq!(run.post("/install/0/witness.tab", &tab), (200, String::new()));
}

/// Those of the main node's processes that the exhibit's file does not name.
fn guests(run: &Run) -> Vec<String> {
    let status = run.tab().until("status", |it| it["nodes"][0]["processes"][3].is_object());
    let processes = status["nodes"][0]["processes"].as_array().unwrap();
    let names = processes.iter().map(|process| process["name"].as_str().unwrap().to_owned());
    names.filter(|name| !BUILT_IN.contains(&name.as_str())).collect()
}

/// Types a line as a terminal program would, and reads up to the line that holds `wanted`.
fn ask_on_pty(run: &Run, line: &str, wanted: &str) -> String {
    let path = run.news[0].strip_prefix("main: console on ").unwrap();
    let flags = rustix::fs::OFlags::NOCTTY.bits() as i32;
    let mut port = File::options().read(true).write(true).custom_flags(flags).open(path).unwrap();
    write!(port, "{line}\r").unwrap();
    let mut lines = BufReader::new(port).lines().map(Result::unwrap);
    lines.find(|line| line.contains(wanted)).unwrap()
}

fn audits(home: &TempDir) -> Value {
    let output = tockade(home).args(["audit", "--format", "json"]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The count of starts in the exhibit's audits, which are in its storage.
fn boots(home: &TempDir) -> u64 {
    audits(home)["boots"][0]["count"].as_u64().unwrap()
}

/// A crash's registers and the counts of system calls would differ after the least difference.
fn assert_replays(run: &Run) {
    let mut tab = run.tab();
    tab.send(json!({ "node": 0, "type": "boot", "process": "witness" }));
    let mut printed = tab.until_printed("witness: intact 1");
    tab.send(json!({ "node": 0, "type": "crash", "process": "witness" }));
    tab.send(json!({ "node": 0, "type": "keys", "text": "list\rstatus\rthe-end\r" }));
    printed += &tab.until_printed("the-end");
    assert!(printed.contains(".rs:"), "a crash has no source line in {printed}");
    assert!(!printed.contains(['\u{fffd}', '\0']), "a loader's bytes are in {printed}");

    let elsewhere = tempfile::tempdir().unwrap();
    fs::write(elsewhere.path().join("play.toml"), run.post("/scenario", b"").1).unwrap();
    let replay = tockade(&elsewhere).args(["play", "play.toml"]).output().unwrap();
    assert!(replay.status.success(), "{replay:?}");
    let report: Value = serde_json::from_slice(&replay.stdout).unwrap();
    let replayed = report["nodes"]["main"]["console"].as_str().unwrap();
    let printed = printed.replace('\r', "");
    assert!(replayed.starts_with(&printed), "{replayed}\nis not\n{printed}");
}

#[test]
fn games_and_scores_outlive_a_kill_until_a_fresh_start_and_such_a_run_replays() {
    let home = tempfile::tempdir().unwrap();
    let mut first = start(&home, &[]);
    install_witness(&first);
    assert_eq!(boots(&home), 1);
    let board = audits(&home)["board"].as_str().unwrap().to_owned();
    assert!(board.len() == 24 && board.ends_with("33353730"), "{board}");
    let kept = Path::new(first.news[1].strip_prefix("Flash is kept in ").unwrap());
    assert!(kept.starts_with(&home));
    let has_witness = |file: Vec<u8>| file.windows(15).any(|it| it == b"witness: intact");
    wait_for("the flash", || has_witness(fs::read(kept.join("main.flash")).ok()?).then_some(()));
    signal("KILL", -first.id());
    first.end();

    let mut second = start(&home, &[]);
    assert_eq!(guests(&second), ["witness"]);
    assert!(ask_on_pty(&second, "list", "witness").contains("erminated"));
    let mut tab = second.tab();
    for app in ["smacman", "witness"] {
        tab.send(json!({ "node": 0, "type": "uninstall", "app": app }));
        tab.until_banner(&format!("{app} is uninstalled."));
    }
    tab.until("status", |it| it["nodes"][0]["processes"].as_array().unwrap().len() == 3);
    install_witness(&second);
    assert_replays(&second);
    assert_eq!(boots(&home), 2);
    signal("INT", -second.id());
    assert!(second.end().1.contains("main: still installed: witness"));

    let third = start(&home, &["--fresh"]);
    assert_eq!((guests(&third).len(), boots(&home)), (0, 1));
    assert_eq!(audits(&home)["board"], board, "it is the same board");
}

#[test]
fn an_image_boots_and_neither_it_nor_the_kept_flash_changes() {
    let home = tempfile::tempdir().unwrap();
    let apps = Some(vec![builder().tab("smacman").unwrap()]);
    let overrides = Overrides { apps, ..Overrides::default() };
    let image = builder().build(&Exhibit::load("arcade").unwrap(), &overrides).unwrap().remove(0);
    fs::write(home.path().join("mine.bin"), &image.flash).unwrap();

    let mut run = start(&home, &["--image", "mine.bin"]);
    install_witness(&run);
    let status = run.tab().until("status", |it| it["nodes"][0]["processes"][1].is_object());
    assert_eq!(status["nodes"][0]["processes"].as_array().unwrap().len(), 2);
    signal("TERM", run.id());
    assert!(run.end().0.success());
    assert!(fs::read(home.path().join("mine.bin")).unwrap() == image.flash);
    assert!(!home.path().join("tockade/arcade").exists());
}
