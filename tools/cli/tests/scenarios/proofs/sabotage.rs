//! Takes defences out of a copy of the sources, to see that the trial of each one then fails.

use std::fs::{self, File};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::Command;

use tockade_image::{Builder, Sources};

use crate::rig::{TOOLCHAIN, scratch};

pub struct Defence {
    pub name: &'static str,
    pub file: &'static str,
    /// Each text is in the file once, and is replaced by the one beside it.
    pub edits: &'static [(&'static str, &'static str)],
    pub trial: Trial,
    /// Part of the failure. With several defences out at once, it shows which one the trial caught.
    pub symptom: &'static str,
}

pub enum Trial {
    Image(fn(&Builder)),
    /// A package, one of its test targets and a test.
    Host(&'static str, &'static str, &'static str),
}

pub const DOUBLE_BUFFERING: Defence = Defence {
    name: "a frame is encoded into the buffer that is not being played",
    file: "boards/stm32f4/src/scan.rs",
    edits: &[
        ("self.back.borrow(", "self.front.borrow("),
        ("core::mem::swap(&mut self.front, &mut self.back);", ""),
    ],
    trial: Trial::Image(super::restarts::faults_in_a_game_never_touch_the_scan),
    symptom: "torn frame",
};

/// Builds once, with all of these out.
pub fn assert_each_removal_fails_its_trial(defences: &[Defence]) {
    // All share one copy of the sources, so that only the first compiles everything.
    let (copy, target) = (scratch().join("sabotaged"), scratch().join("sabotaged-target"));
    let turn = File::create(scratch().join("sabotaged.lock")).unwrap();
    turn.lock().unwrap();
    copy_sources(&copy);
    for Defence { file, edits, .. } in defences {
        let mut text = fs::read_to_string(copy.join(file)).unwrap();
        for (old, new) in *edits {
            assert_eq!(text.matches(old).count(), 1, "{file} no longer has exactly one `{old}`");
            text = text.replace(old, new);
        }
        fs::write(copy.join(file), text).unwrap();
    }

    let kernel = Builder::with_folders(&TOOLCHAIN, &copy, &target);
    let surprises = defences.iter().filter_map(|Defence { name, trial, symptom, .. }| {
        let failure = match *trial {
            Trial::Image(trial) => failure_on_image(trial, &kernel),
            Trial::Host(package, tests, test) => {
                failure_on_host(&copy, &target, ["-p", package, "--test", tests, test])
            }
        };
        match failure {
            Some(failure) if failure.contains(symptom) => {
                println!("caught, with `{symptom}`: {name}");
                None
            }
            Some(failure) => Some(format!("{name}: no `{symptom}` in\n{failure}")),
            None => Some(format!("{name}: its trial passes without it")),
        }
    });
    let surprises: Vec<_> = surprises.collect();
    assert!(surprises.is_empty(), "{}", surprises.join("\n\n"));
}

fn failure_on_image(trial: fn(&Builder), kernel: &Builder) -> Option<String> {
    let cause = panic::catch_unwind(AssertUnwindSafe(|| trial(kernel))).err()?;
    let text = cause.downcast_ref::<&str>().map(|text| text.to_string());
    text.or_else(|| cause.downcast_ref().cloned())
}

fn failure_on_host(sources: &Path, target: &Path, selection: [&str; 5]) -> Option<String> {
    let mut cargo = Command::new(env!("CARGO"));
    // Checksums, unlike times, notice a file that has been put back as it was.
    cargo.env("RUSTC_BOOTSTRAP", "1").args(["test", "-Zchecksum-freshness", "--offline"]);
    cargo.args(["--config=profile.dev.opt-level=0", "--config=profile.dev.debug=false"]);
    cargo.current_dir(sources).arg("--target-dir").arg(target).args(selection);
    let output = cargo.env_remove("RUST_TEST_NOCAPTURE").output().unwrap();
    let [results, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(results.contains("running 1 test\n"), "{selection:?}:\n{results}{errors}");
    (!output.status.success()).then(|| results.into())
}

fn copy_sources(to: &Path) {
    fs::remove_dir_all(to).ok();
    fs::create_dir_all(to).unwrap();
    let parts =
        ["Cargo.toml", "Cargo.lock", "apps", "boards", "capsules", "docs", "kernel", "tools"];
    let mut cp = Command::new("cp");
    cp.current_dir(Sources::own().root()).arg("-Rp").args(parts).arg(to);
    assert!(cp.status().unwrap().success());
}
