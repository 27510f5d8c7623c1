//! One emulator for all of these tests, and what they all ask of a report.

use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use tockade_bench::emulator::Emulator;
use tockade_bench::{NodeReport, Report, Scenario, TraceLine};
use tockade_image::{Builder, Toolchain};

pub static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| Toolchain::find().unwrap());
pub static BUILDER: LazyLock<Builder> = LazyLock::new(|| Builder::new(&TOOLCHAIN));

pub fn emulator() -> MutexGuard<'static, Emulator> {
    static EMULATOR: LazyLock<Mutex<Emulator>> =
        LazyLock::new(|| Mutex::new(Emulator::start(&TOOLCHAIN).unwrap()));
    // Each run loads it afresh, so one test's failure does not spoil it for the next.
    EMULATOR.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn scratch() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

pub fn play_traced(builder: &Builder, text: &str) -> (Report, Vec<TraceLine>) {
    let scenario = Scenario::parse(text, scratch())
        .unwrap_or_else(|error| panic!("{:?}", miette::Report::new(error)));
    let images = scenario.build(builder).unwrap_or_else(|error| panic!("{error}"));
    let mut trace = Vec::new();
    let report = scenario.play_images(&mut emulator(), images, |line| {
        trace.push(line);
        Ok(())
    });
    (report.unwrap(), trace)
}

/// Plays a scenario that must pass, and gives the main node's report.
#[track_caller]
pub fn play(text: &str) -> NodeReport {
    passed(play_traced(&BUILDER, text).0)
}

#[track_caller]
pub fn passed(mut report: Report) -> NodeReport {
    let problems: Vec<_> = report.problems().collect();
    let main = report.nodes.remove("main").unwrap();
    assert!(problems.is_empty(), "{problems:#?}\n{}", main.console);
    main
}

/// A scenario's `apps` line, for apps in this repository.
pub fn guests(names: &[&str]) -> String {
    let tabs: Vec<_> = names.iter().map(|name| BUILDER.tab(name).unwrap()).collect();
    format!("apps = {tabs:?}")
}

/// The product's promise: no reset, no torn frame, and no row late by more than a twentieth.
#[track_caller]
pub fn assert_scan_untouched(node: &NodeReport) {
    let scan = node.scan.unwrap();
    assert_eq!((node.resets, scan.torn_frames), (0, 0), "{}", node.console);
    assert!(scan.refresh_hz >= 300.0, "{scan:?}");
    assert!(scan.longest_gap_us as f64 <= 1.05e6 / scan.refresh_hz, "{scan:?}");
}
