//! `check`, `build` and `wiring`, run from a folder outside the checkout.

use std::{fs, path::Path, process::Command};

/// The exit code, output and errors of a command, in a folder that holds `my.toml`.
fn tockade(arguments: [&str; 2], file: &str) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my.toml"), file).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tockade"));
    command.args(arguments).current_dir(&folder).env("RUSTFLAGS", "--no-such-flag");
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn the_arcade_checks_builds_and_has_a_wiring_sheet() {
    for (command, expected) in [("check", "No mistakes found"), ("wiring", "74HCT245")] {
        let (code, output, errors) = tockade([command, "arcade"], "");
        assert!(code == Some(0) && output.contains(expected), "{output}{errors}");
    }
    let (code, output, errors) = tockade(["build", "arcade"], "");
    assert_eq!(code, Some(0), "{errors}");
    let image = Path::new(output.lines().next().unwrap());
    assert!(image.ends_with("target/exhibits/arcade/main.bin") && image.is_file(), "{output}");
}

#[test]
fn a_mistake_stops_every_command_and_shows_its_line() {
    let file = "[nodes.main.devices]\nfire = { kind = 'buton', pin = 'PF0' }";
    for command in ["check", "build", "wiring"] {
        let (code, output, errors) = tockade([command, "my.toml"], file);
        assert_eq!((code, output.as_str()), (Some(1), ""));
        assert!(errors.contains("my.toml:2:17") && errors.contains("`button`?"), "{errors}");
    }
}
