//! `tockade play`: a scenario, headless and as fast as it will go.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use miette::{IntoDiagnostic, bail};
use tockade_bench::emulator::Emulator;
use tockade_bench::{Error, Report, Scenario};
use tockade_image::{Builder, Toolchain};

/// An expectation failed, or a model complained.
const FAILED: u8 = 1;
/// There is no report, so the scenario neither passed nor failed.
const NOT_PLAYED: u8 = 2;
/// The report lists them all.
const MOST_PROBLEMS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The scenario's .toml file
    scenario: PathBuf,
    /// Write one JSON object a line for each change at a device
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let report = match play(&args) {
        Ok(report) => report,
        Err(error) => {
            eprintln!("Error: {error:?}");
            return Ok(NOT_PLAYED.into());
        }
    };
    crate::print(&(serde_json::to_string_pretty(&report).into_diagnostic()? + "\n"))?;
    let mut problems = report.problems();
    problems.by_ref().take(MOST_PROBLEMS_SHOWN).for_each(|problem| eprintln!("Failed: {problem}"));
    if let more @ 1.. = problems.count() {
        eprintln!("Failed: {more} more, which are in the report");
    }
    Ok(if report.passed() { ExitCode::SUCCESS } else { FAILED.into() })
}

fn play(args: &Args) -> miette::Result<Report> {
    let scenario = Scenario::load(&args.scenario)?;
    let toolchain = Toolchain::find()?;
    let images = scenario.build(&Builder::new(&toolchain))?;
    let mut trace = args.trace.as_deref().map(create_trace).transpose()?;
    let mut emulator = Emulator::start(&toolchain).map_err(Error::from)?;

    let report = scenario.play_images(&mut emulator, images, |line| {
        let Some(trace) = &mut trace else { return Ok(()) };
        serde_json::to_writer(&mut *trace, &line).map_err(io::Error::from)?;
        writeln!(trace)
    })?;
    trace.map_or(Ok(()), |mut trace| trace.flush()).map_err(Error::Trace)?;
    Ok(report)
}

fn create_trace(path: &Path) -> miette::Result<BufWriter<File>> {
    // `play --trace a.toml b.toml` is an easy slip, and would wipe out a scenario or an exhibit.
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        bail!(help = "use a name such as trace.jsonl", "a trace cannot go in {}", path.display());
    }
    let file = File::create(path).map_err(|source| Error::Unwritable { path: path.into(), source });
    Ok(BufWriter::new(file?))
}
