//! Runs `tockade play` in a folder of its own.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Played {
    pub folder: TempDir,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Plays `runs/it.toml` from the folder above, so that paths relative to each can be told apart.
pub fn play(scenario: &str, options: &[&str]) -> Played {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("runs")).unwrap();
    fs::write(folder.path().join("runs/it.toml"), scenario).unwrap();
    fs::write(folder.path().join("runs/junk.tab"), "not an app").unwrap();
    // A stack pointer, a reset vector, and a branch to itself.
    let idle = [0, 0, 1, 0x20, 9, 0, 0, 8, 0xFE, 0xE7];
    fs::write(folder.path().join("runs/idle.bin"), idle).unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_tockade"));
    command.current_dir(&folder).args(["play", "runs/it.toml"]).args(options);
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    Played { folder, code: output.status.code(), stdout, stderr }
}

impl Played {
    #[track_caller]
    pub fn report(&self, code: i32) -> Value {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }
}
