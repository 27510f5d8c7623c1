//! `check`, `build`, `flash`, `wiring` and `gallery`, run from a folder outside the checkout.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, path::Path, thread};

/// The exit code, output and errors of a command, in a folder that holds `my.toml`.
fn tockade<const N: usize>(arguments: [&str; N], file: &str) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my.toml"), file).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tockade"));
    command.args(arguments).current_dir(&folder).env("RUSTFLAGS", "--no-such-flag");
    // None of these commands may need the emulator.
    let output = command.env("TOCKADE_EMULATOR", "/nowhere").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn the_arcade_checks_builds_and_has_a_wiring_sheet() {
    for (command, expected) in [("check", "No mistakes found"), ("wiring", "74AHCT541")] {
        let (code, output, errors) = tockade([command, "arcade"], "");
        assert!(code == Some(0) && output.contains(expected), "{output}{errors}");
    }
    let (code, output, errors) = tockade(["build", "arcade"], "");
    assert_eq!(code, Some(0), "{errors}");
    let image = Path::new(output.lines().next().unwrap());
    assert!(image.ends_with("target/exhibits/arcade/main.bin") && image.is_file(), "{output}");
}

#[test]
fn an_edited_image_outlives_a_build_and_a_dry_run() {
    let file = include_str!("../../../kernel-config/arcade.toml");
    let file = format!(
        "{}[nodes.main.apps]\nlauncher = {{}}",
        file.split("[nodes.main.apps]").next().unwrap()
    );
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/exhibits/my");
    _ = fs::remove_dir_all(&folder);
    for idle in ["idle_s = 61", "idle_s = 62"] {
        let (code, _, errors) = tockade(["build", "my.toml"], &file.replace("idle_s = 60", idle));
        assert_eq!(code, Some(0), "{errors}");
    }
    let mut edited = fs::read(folder.join("main.bin")).unwrap();
    edited[0x7_0000] ^= 1;
    fs::write(folder.join("main.bin"), &edited).unwrap();

    let (code, _, errors) = tockade(["build", "my.toml"], &file);
    assert!(code == Some(1) && errors.contains("main.bin is not a built file"), "{errors}");
    let (code, output, errors) = tockade(["flash", "my.toml", "--dry-run"], &file);
    assert_eq!(code, Some(0), "{errors}");
    let flashed = output.split_whitespace().find(|word| word.ends_with("main.bin")).unwrap();
    assert!(
        fs::read(flashed).unwrap() != edited
            && fs::read(folder.join("main.bin")).unwrap() == edited
    );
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

#[test]
fn a_gallery_has_its_folder_to_itself_and_its_broker_dies_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().to_str().unwrap();
    let start = ["gallery", "--data", data, "--port", "0", "--broker-port", "0", "--no-open"];
    let mut command = Command::new(env!("CARGO_BIN_EXE_tockade"));
    let mut gallery = command.args(start).stdout(Stdio::piped()).spawn().unwrap();
    let mut news = BufReader::new(gallery.stdout.take().unwrap()).lines().map(Result::unwrap);
    let page = news.next().unwrap();

    let (second, key) = (tockade(start, ""), tockade(["gallery", "key", "--data", data], ""));
    let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", gallery.id()));
    gallery.kill().unwrap();
    gallery.wait().unwrap();

    assert!(second.2.contains(page.strip_prefix("Page    ").unwrap()), "{second:?}");
    let key: toml::Table = key.1.parse().unwrap();
    assert_eq!(key["key"].as_str().unwrap().len(), 64);
    // A process that has ended has no program, whether or not it has been reaped.
    let broker = format!("/proc/{}/cmdline", children.unwrap().trim().parse::<u32>().unwrap());
    let began = Instant::now();
    while fs::read(&broker).is_ok_and(|program| !program.is_empty()) {
        assert!(began.elapsed() < Duration::from_secs(60), "Mosquitto is still running");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_gallery_takes_no_password_from_its_command_line() {
    let (code, _, errors) =
        tockade(["gallery", "--data", ".", "--broker", "me:sesame@localhost"], "");
    assert!(code == Some(1) && errors.contains("a password goes in a file"), "{errors}");
    assert!(!errors.contains("sesame"), "{errors}");
    for (file, why) in [("\u{feff}1234567\r\n", "fewer than 8"), ("\n", "on one line")] {
        let (code, _, errors) =
            tockade(["gallery", "--data", ".", "--password-file", "my.toml"], file);
        assert!(code == Some(1) && errors.contains(why), "{errors}");
    }
}
