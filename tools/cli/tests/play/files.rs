//! Which files `tockade play` replaces.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::played::play;

const SCENARIO: &str = "exhibit = 'arcade'\nuntil_ms = 2\nimage = 'idle.bin'
    steps = [{ at_ms = 1, every_ms = 1, times = 2, snapshot = 'hero.png' }]";
const OPTIONS: [&str; 4] = ["--trace", "trace.jsonl", "--vcd", "wires.vcd"];
const OUTPUTS: [&str; 3] = ["trace.jsonl", "wires.vcd", "runs/hero.png"];

fn play_in(folder: &Path, options: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tockade"));
    command.current_dir(folder).args(["play", "runs/it.toml"]).args(options);
    command
}

/// With no toolchain, a refusal that came only after the build would never be reached.
#[track_caller]
fn assert_refused_at_once(folder: &Path, options: &[&str], reason: &str) {
    let output = play_in(folder, options).env("TOCKADE_TOOLCHAIN", folder).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains(reason), "{said}");
}

#[test]
fn outputs_are_replaced_even_in_a_clone_but_not_once_they_are_edited() {
    let first = play(SCENARIO, &OPTIONS);
    first.report(0);
    let clone = tempfile::tempdir().unwrap();
    let (clone, at) = (clone.path(), |name: &str| clone.path().join(name));
    fs::create_dir(at("runs")).unwrap();
    for name in ["runs/idle.bin", "runs/hero.png"] {
        fs::write(at(name), first.file(name)).unwrap();
    }
    for name in ["runs/it.toml", "trace.jsonl", "wires.vcd"] {
        let text = String::from_utf8(first.file(name)).unwrap();
        fs::write(at(name), text.replace('\n', "\r\n")).unwrap();
    }
    assert!(play_in(clone, &OPTIONS).output().unwrap().status.success());

    for name in OUTPUTS {
        let mut edited = fs::read(at(name)).unwrap();
        assert!(edited == first.file(name), "{name}");
        edited[20] ^= 1;
        for theirs in [&edited[..], b"fn main() {}", include_bytes!("../../template/game/hero.png")]
        {
            fs::write(at(name), theirs).unwrap();
            assert_refused_at_once(clone, &OPTIONS, &format!("{name} is not a"));
            assert!(fs::read(at(name)).unwrap() == theirs);
        }
        fs::write(at(name), first.file(name)).unwrap();
    }

    symlink("new", at("link")).unwrap();
    for (options, reason) in [
        (&["--trace", "runs/it.toml"][..], "runs/it.toml is not a trace"),
        (&["--trace", "wires.vcd"], "wires.vcd is not a trace"),
        (&["--trace", "runs"], "cannot write runs"),
        (&["--trace", "./new", "--vcd", "link"], "named for both a trace and a dump"),
    ] {
        assert_refused_at_once(clone, options, reason);
    }
    fs::remove_file(at("runs/hero.png")).unwrap();
    assert_refused_at_once(clone, &["--trace", "runs/hero.png"], "both a trace and a snapshot");

    // Standard output is added to, even when it is a file.
    let mut command = play_in(clone, &["--trace", "/dev/stdout"]);
    assert!(command.stdout(File::create(at("all")).unwrap()).status().unwrap().success());
    let all = fs::read(at("all")).unwrap();
    let report = all.strip_prefix(&first.file("trace.jsonl")[..]).unwrap();
    assert!(serde_json::from_slice::<Value>(report).unwrap()["nodes"].is_object());
}
