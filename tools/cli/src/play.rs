//! `tockade play`: a scenario, headless and as fast as it will go.

mod outputs;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use miette::IntoDiagnostic;
use tockade_bench::emulator::Emulator;
use tockade_bench::{Error, Report, Scenario};
use tockade_image::{Builder, Toolchain};
use tockade_output::Output;

use self::outputs::{TRACE, TraceWriter, VCD, write_vcd};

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
    /// Write a node's panel, servo, SPI and UART wires as a Value Change Dump
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// When the dump begins [default: 0]
    #[arg(long, value_name = "MS", requires = "vcd", value_parser = milliseconds)]
    vcd_from_ms: Option<Duration>,
    /// When it ends; at most, and by default, 100 ms later with a panel and 10 s without
    #[arg(long, value_name = "MS", requires = "vcd", value_parser = milliseconds)]
    vcd_to_ms: Option<Duration>,
    /// Whose wires they are [default: the main node]
    #[arg(long, value_name = "NODE", requires = "vcd")]
    vcd_node: Option<String>,
    /// Let boards with Ethernet reach this port of 127.0.0.1. Repeat it for more
    #[arg(long, value_name = "PORT")]
    reach: Vec<u16>,
}

fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let ms = text.parse::<f64>().ok().filter(|&ms| ms >= 0.0);
    ms.map(|ms| Duration::from_nanos((ms * 1e6).round() as u64)).ok_or("use a number, from 0")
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
    let mut scenario = Scenario::load(&args.scenario)?;
    scenario.open_ports.clone_from(&args.reach);
    if args.vcd.is_some() {
        let from = args.vcd_from_ms.unwrap_or_default();
        scenario.capture(args.vcd_node.as_deref(), from, args.vcd_to_ms)?;
    }
    let trace = args.trace.as_deref().map(|path| TRACE.claim(path)).transpose()?;
    let vcd = args.vcd.as_deref().map(|path| VCD.claim(path)).transpose()?;
    let snapshots = scenario.claim_snapshots()?;
    Output::check_distinct(trace.iter().chain(&vcd).chain(&snapshots))?;

    let toolchain = Toolchain::find()?;
    // Nobody should sit through a build to learn that this computer cannot have the emulator.
    toolchain.emulator()?;
    let images = scenario.build(&Builder::new(&toolchain))?;
    let mut emulator = Emulator::start(&toolchain).map_err(Error::from)?;
    let mut trace = trace.map(TraceWriter::new).transpose()?;
    let report = scenario.play_images(&mut emulator, images, |line| {
        trace.as_mut().map_or(Ok(()), |trace| trace.push(&line))
    })?;

    // Trouble with one file must not cost the other.
    let traced = trace.map_or(Ok(()), TraceWriter::finish);
    let dumped =
        vcd.zip(report.waves.as_ref()).map_or(Ok(()), |(vcd, waves)| write_vcd(vcd, waves));
    traced.and(dumped)?;
    Ok(report)
}
