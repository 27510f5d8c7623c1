//! Saved scenarios: what they replace, and that they need no other file.

use std::fs;

use serde_json::{Value, json};

use crate::rig::{Run, run_arcade, signal, tockade, wait_for};

#[test]
fn a_recording_replaces_no_file_of_the_users_and_says_so_before_any_tool_is_needed() {
    let home = tempfile::tempdir().unwrap();
    for (name, text) in [("Cargo.toml", "[package]"), ("foyer.toml", "[nodes.main.devices]")] {
        fs::write(home.path().join(name), text).unwrap();
        let mut run = run_arcade(&home);
        run.args(["--no-open", "--port", "0", "--record", name])
            .env("TOCKADE_TOOLCHAIN", home.path());
        let output = run.output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && said.contains(&format!("{name} is not a recording")),
            "{said}"
        );
        assert_eq!(fs::read_to_string(home.path().join(name)).unwrap(), text);
    }
}

#[test]
fn both_kinds_of_saved_scenario_replay_with_the_exhibit_and_its_game_gone() {
    let home = tempfile::tempdir().unwrap();
    let at = |name: &str| home.path().join(name);
    assert!(tockade(&home).args(["new", "tuneful"]).output().unwrap().status.success());
    let source = fs::read_to_string(at("tuneful/src/main.rs")).unwrap();
    let music = "fn music(&self) -> Option<Sound> { Some(Sound::new(10, 1)) }\nfn draw(";
    fs::write(at("tuneful/src/main.rs"), source.replacen("fn draw(", music, 1)).unwrap();
    fs::create_dir_all(at("tuneful/sounds/10")).unwrap();
    fs::write(at("tuneful/sounds/10/001-tweet.tune"), "voice v square\nv c5:64").unwrap();
    let arcade = include_str!("../../../../kernel-config/arcade.toml");
    let devices = arcade.split("[nodes.main.apps]").next().unwrap();
    let foyer = format!("{devices}[nodes.main.apps]\ntuneful.path = 'tuneful'");
    fs::write(at("foyer.toml"), foyer).unwrap();

    let options = ["run", "foyer.toml", "--no-open", "--record", "take.toml"];
    let mut run = Run::start(tockade(&home).args(options));
    let mut tab = run.tab();
    let saved = || run.post("/scenario", b"").1;
    let until_ms = |text: String| {
        text.lines().find_map(|line| line.strip_prefix("until_ms = ")?.parse::<f64>().ok())
    };
    wait_for("the MP3 module to start", || {
        tab.until("status", |_| true);
        until_ms(saved()).filter(|&ms| ms > 3000.0)
    });

    // A file that is edited during the run is kept, and so is the recording.
    let edited = fs::read_to_string(at("take.toml")).unwrap() + "# A note of mine.\n";
    fs::write(at("take.toml"), &edited).unwrap();
    let mut tab = run.tab();
    tab.send(json!({ "node": 0, "type": "keys", "text": "list\rthe-end\r" }));
    let printed = tab.until_printed("the-end").replace('\r', "");
    let from_page = saved();
    signal("INT", -run.id());
    let said = run.end().1;
    assert!(said.contains("The recording is in") && said.contains("take-2.toml"), "{said}");
    assert_eq!(fs::read_to_string(at("take.toml")).unwrap(), edited);
    let recorded = fs::read_to_string(at("take-2.toml")).unwrap();
    assert!(!recorded.contains(home.path().to_str().unwrap()));
    home.close().unwrap();

    for text in [recorded, from_page] {
        let elsewhere = tempfile::tempdir().unwrap();
        fs::write(elsewhere.path().join("bug.toml"), text).unwrap();
        let replay = tockade(&elsewhere).args(["play", "bug.toml"]).output().unwrap();
        assert!(replay.status.success(), "{replay:?}");
        let main = &serde_json::from_slice::<Value>(&replay.stdout).unwrap()["nodes"]["main"];
        assert!(main["console"].as_str().unwrap().starts_with(&printed), "{main}");
        assert_eq!(main["processes"][0]["name"], "tuneful");
        assert_eq!(main["sound"]["playing"], "10/001");
    }
}
