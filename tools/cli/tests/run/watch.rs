//! `--watch` on an exhibit of two games, through compile errors and power cuts.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::rig::{Run, Tab, signal, tockade};

const BROKEN: &str = "compile_error!(\"unfinished\");";

fn write(home: &TempDir, path: &str, text: &str) {
    let path = home.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn edit(home: &TempDir, path: &str, old: &str, new: &str) {
    let text = fs::read_to_string(home.path().join(path)).unwrap();
    assert!(text.contains(old), "{path} has no `{old}`");
    write(home, path, &text.replacen(old, new, 1));
}

/// The game `early` logs a word that it takes from a crate beside it, and `late` is left as it is.
fn workshop() -> TempDir {
    let home = tempfile::tempdir().unwrap();
    for game in ["early", "late"] {
        assert!(tockade(&home).args(["new", game]).output().unwrap().status.success());
    }
    write(&home, "words/Cargo.toml", "[package]\nname = 'words'\nedition = '2024'");
    say(&home, "first");
    edit(&home, "early/Cargo.toml", "[dependencies]", "[dependencies]\nwords.path = '../words'");
    let new = "fn new(random: Random) -> Self {";
    let log = format!("{new} tockade_sdk::log!(\"the {{}} word\", words::WORD);");
    edit(&home, "early/src/main.rs", new, &log);

    let arcade = include_str!("../../../../kernel-config/arcade.toml");
    let devices = arcade.split("[nodes.main.apps]").next().unwrap();
    let apps = "launcher = {}\nearly.path = 'early'\nlate.path = 'late'";
    write(&home, "own.toml", &format!("{devices}[nodes.main.apps]\n{apps}"));
    home
}

fn say(home: &TempDir, word: &str) {
    write(home, "words/src/lib.rs", &format!("#![no_std]\npub const WORD: &str = \"{word}\";"));
}

fn apps(tab: &mut Tab) -> Value {
    let status = tab.until("status", |_| true);
    status["nodes"][0]["apps"].as_array().unwrap().iter().map(|app| app["name"].clone()).collect()
}

#[test]
fn every_save_reaches_the_board_and_no_error_is_hidden() {
    let home = workshop();
    let power = |on: bool| json!({ "node": 0, "type": "power", "on": on });
    edit(&home, "late/src/main.rs", "struct Flight", &format!("{BROKEN} struct Flight"));

    let mut run = Run::start(tockade(&home).args(["run", "own.toml", "--watch", "--no-open"]));
    let mut tab = run.tab();
    tab.until_banner("late did not build");
    assert_eq!(apps(&mut tab), json!(["launcher", "early"]));
    say(&home, "second");
    assert!(tab.until_banner("Swapped early").contains("unfinished"));
    run.tab().until_printed("the second word");

    tab = run.tab();
    tab.send(power(false));
    tab.until("status", |it| it["nodes"][0]["powered"] == false);
    edit(&home, "late/src/main.rs", BROKEN, "");
    assert!(!tab.until_banner("late will be installed when").contains("unfinished"));
    tab.send(power(true));
    tab.until_banner("Swapped late");
    assert_eq!(apps(&mut tab), json!(["launcher", "early", "late"]));

    // The board is committing once it has unloaded its apps. If no status catches that moment,
    // the cut comes after the swap, and the same must hold.
    say(&home, "third");
    tab.until_banner("early…");
    tab.until_any("the commit", |update| match update["type"].as_str() {
        Some("status") => update["nodes"][0]["processes"] == json!([]),
        _ => update["type"] == "banners" && update.to_string().contains("Swapped early"),
    });
    tab.send(power(false));
    tab.until("status", |it| it["nodes"][0]["powered"] == false);
    tab.send(power(true));
    assert!(!run.tab().until_banner("Swapped early").contains("not installed"));
    run.tab().until_printed("the third word");
    signal("INT", -run.id());
    assert!(run.end().0.success());

    edit(&home, "own.toml", "early.path = 'early'\nlate.path = 'late'", "smacman = {}");
    let run = Run::start(tockade(&home).args(["run", "own.toml", "--no-open"]));
    assert_eq!(apps(&mut run.tab()), json!(["launcher", "smacman"]));
}
