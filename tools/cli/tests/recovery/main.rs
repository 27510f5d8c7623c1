//! The real image mends itself, or resets, whatever fails.

mod devices;
mod kernel;
mod motors;
mod reports;
#[allow(dead_code, reason = "it is shared with other tests")]
#[path = "../scenarios/rig.rs"]
mod rig;
mod scan;

use tockade_bench::{Change, Report, TraceLine};

const LIVE: &str = r#"state = ["running", "yielded"]"#;

/// Plays a scenario that must pass.
#[track_caller]
fn play(exhibit: &str, until_ms: u32, steps: &str) -> (Report, Vec<TraceLine>) {
    let text = format!("exhibit = '{exhibit}'\nuntil_ms = {until_ms}\nsteps = [{steps}]");
    let (report, trace) = rig::play_traced(&rig::BUILDER, &text);
    let consoles: Vec<_> = report.nodes.iter().map(|(name, it)| (name, &it.console)).collect();
    let problems: Vec<_> = report.problems().collect();
    assert!(problems.is_empty(), "{problems:#?}\n{consoles:#?}");
    (report, trace)
}

/// The milliseconds of the lines that are `wanted`.
fn times(trace: &[TraceLine], wanted: impl Fn(&TraceLine) -> bool) -> Vec<f64> {
    trace.iter().filter(|line| wanted(line)).map(|line| line.at.as_secs_f64() * 1e3).collect()
}

/// The console's lines about one kind of device, less its name.
fn news<'a>(report: &'a Report, node: &str, kind: &str) -> Vec<&'a str> {
    let (lines, name) = (report.nodes[node].console.lines(), format!("{kind}: "));
    lines.filter_map(|line| Some(line.split_once(&name)?.1)).collect()
}

fn resets(trace: &[TraceLine]) -> Vec<f64> {
    times(trace, |line| matches!(line.change, Change::Reset { .. }))
}

fn is_lit(picture: &tockade_bench::Picture) -> bool {
    picture.pixels().iter().any(|&pixel| pixel != [0; 3])
}
