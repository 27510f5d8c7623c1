//! The proof can fail: kernels with a defence taken out must not pass the scenario that the real
//! one does.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use tockade_image::{Builder, Sources};

use crate::rig::{TOOLCHAIN, play_traced, scratch};
use crate::scan::hundred_faults;

const SCAN_DRIVER: &str = "boards/stm32f4/src/scan.rs";

/// What goes wrong in the hundred faults when each `(old, new)` is replaced in `file`.
fn problems_with(file: &str, edits: &[(&str, &str)]) -> String {
    // They share one copy of the sources, so that only the first compiles everything.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let copy = scratch().join("sabotaged");
    copy_sources(&copy);

    let mut text = fs::read_to_string(copy.join(file)).unwrap();
    for (old, new) in edits {
        assert_eq!(text.matches(old).count(), 1, "{file} no longer has exactly one `{old}`");
        text = text.replace(old, new);
    }
    fs::write(copy.join(file), text).unwrap();

    let builder = Builder::with_folders(&TOOLCHAIN, &copy, &scratch().join("sabotaged-target"));
    let (report, _) = play_traced(&builder, &hundred_faults());
    report.problems().collect::<Vec<_>>().join("\n")
}

fn copy_sources(to: &Path) {
    fs::remove_dir_all(to).ok();
    fs::create_dir_all(to).unwrap();
    let parts = ["Cargo.toml", "Cargo.lock", "apps", "boards", "capsules", "kernel", "tools"];
    let mut cp = Command::new("cp");
    cp.current_dir(Sources::own().root()).arg("-Rp").args(parts).arg(to);
    assert!(cp.status().unwrap().success());
}

#[test]
fn encoding_into_the_live_buffer_tears_frames() {
    let edits = [
        ("then_some(self.back)", "then_some(self.front)"),
        ("core::mem::swap(&mut self.front, &mut self.back);", ""),
    ];
    let problems = problems_with(SCAN_DRIVER, &edits);
    assert!(problems.contains("torn frame"), "{problems}");
}

#[test]
fn stopping_the_timer_stops_the_scan() {
    let edits = [("if self.running {", "if self.running { self.route.timer.registers.cr1.set(0);")];
    let problems = problems_with(SCAN_DRIVER, &edits);
    assert!(problems.contains("the scan stopped"), "{problems}");
}

#[test]
fn writing_the_active_address_stops_the_scan() {
    let problems = problems_with(SCAN_DRIVER, &[("mar[1 - active]", "mar[active]")]);
    assert!(problems.contains("the scan stopped"), "{problems}");
}
