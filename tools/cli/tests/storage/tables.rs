//! The high-score tables in the report of `tockade play`, and in `tockade audit`.

use std::fs;

use serde_json::{Value, json};
use tockade_abi::map::STORAGE_FLASH;
use tockade_harness::Clock;
use tockade_harness::flash::FakeFlash;
use tockade_store::Store;

use crate::apps::{IMAGE, offset, succeeded};
use crate::rig;
use crate::running::{Run, run_arcade, tockade};

fn table(version: u8, places: &[(&str, u32)]) -> Vec<u8> {
    let mut value = vec![version];
    for (initials, score) in places {
        value.extend(initials.bytes().chain(score.to_le_bytes()));
    }
    value.resize(36, 0);
    value
}

/// The arcade, with two tables among values that only look like tables.
fn arcade_with_scores() -> Vec<u8> {
    let full = [("ADA", u32::MAX), ("BOB", 70_000), ("CY-", 300), ("DEE", 300), ("EVE", 1)];
    let values = [
        ("smacman", "scores", table(1, &[("OLD", 5)])),
        ("smacman", "scores", table(1, &[("ZOE", 9100), ("---", 40)])),
        ("smacman", "old-scores", table(1, &full)),
        ("removed game", "scores", table(1, &full)),
        ("later", "scores", table(2, &full)),
        ("short", "scores", table(1, &full)[..29].into()),
        ("long", "scores", [table(1, &full), vec![0]].concat()),
    ];
    let mut flash = IMAGE.flash.clone();
    flash.resize(offset(STORAGE_FLASH.end()), 0xFF);
    let chip = FakeFlash::new(&Clock::default());
    let mut store = Store::mount(&chip, &mut flash[offset(STORAGE_FLASH.start)..]);
    for (app, key, value) in values {
        let key = [&[0x80, app.len() as u8], app.as_bytes(), key.as_bytes()].concat();
        store.put(&key, Some(&value)).unwrap();
    }
    flash
}

fn expected() -> Value {
    json!({
        "removed game": [
            { "initials": "ADA", "score": u32::MAX },
            { "initials": "BOB", "score": 70_000 },
            { "initials": "CY-", "score": 300 },
            { "initials": "DEE", "score": 300 },
            { "initials": "EVE", "score": 1 },
        ],
        "smacman": [{ "initials": "ZOE", "score": 9100 }, { "initials": "---", "score": 40 }],
    })
}

#[test]
fn the_report_has_the_tables_that_are_in_flash_whether_the_node_is_on_or_off() {
    fs::write(rig::scratch().join("with-scores.bin"), arcade_with_scores()).unwrap();
    for steps in ["", "{ at_ms = 150, power = 'off' }"] {
        let main = rig::play(&format!(
            "exhibit = 'arcade'\nimage = 'with-scores.bin'\nuntil_ms = 200\nsteps = [{steps}]"
        ));
        assert_eq!(serde_json::to_value(main).unwrap()["scores"], expected(), "{steps}");
    }
}

#[test]
fn audit_has_the_same_tables() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("with-scores.bin"), arcade_with_scores()).unwrap();
    let _run = Run::start(run_arcade(&home).args(["--no-open", "--image", "with-scores.bin"]));
    let json = succeeded(tockade(&home).args(["audit", "--format=json"]).output().unwrap());
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["scores"], expected());
}
