//! `tockade audit`: reads a board's counts and crash log over its console.

mod asking;
mod render;
mod report;

use std::{path::PathBuf, process::ExitCode, time::Duration};

use miette::IntoDiagnostic;
use tockade_abi::driver::service::Entry;
use tockade_config::Exhibit;
use tockade_image::{Builder, Overrides, Toolchain};
use tockade_loader::{Port, find_port};

use self::report::{Crash, Report};

#[derive(clap::Args)]
pub struct Args {
    /// A board's serial port, such as /dev/ttyACM0 [default: the running emulator]
    #[arg(long)]
    port: Option<PathBuf>,
    /// Which of the running emulator's nodes [default: its main one]
    #[arg(long, conflicts_with = "port")]
    node: Option<String>,
    /// Build this exhibit if that may give a crash its source line
    #[arg(long)]
    exhibit: Option<PathBuf>,
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Table)]
    format: Format,
    /// How long to wait for the answer [default: 20 for a board, 120 for an emulator]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let exhibit = args.exhibit.map(Exhibit::load).transpose()?;
    let entries = {
        let mut port = Port::open(&find_port(args.port.as_deref(), args.node.as_deref())?)?;
        let patience = args.timeout.map_or(port.patience(), |it| Duration::from_secs(it.into()));
        asking::ask(&mut port, patience)?
    };
    let mut report = Report::new(&entries);

    // A computer that cannot build still gets the counts, and the addresses.
    if let Err(error) = find_sources(&mut report.crashes, exhibit.as_ref())
        && exhibit.is_some()
    {
        eprintln!("Some crashes have no source line, because {error}");
    }
    crate::print(&match args.format {
        Format::Table => render::table(&report),
        Format::Json => serde_json::to_string_pretty(&report).into_diagnostic()? + "\n",
        Format::Csv => render::csv(&report),
    })
}

/// What `tockade audit` would print, without source lines.
pub fn table(entries: &[Entry]) -> String {
    render::table(&Report::new(entries))
}

/// Builds the exhibit only if past builds leave a crash without its line.
fn find_sources(
    crashes: &mut [Crash],
    exhibit: Option<&Exhibit>,
) -> Result<(), tockade_image::Error> {
    let is_settled = |crash: &Crash| crash.pc.is_none() || crash.source.is_some();
    if crashes.iter().all(is_settled) {
        return Ok(());
    }
    let toolchain = if exhibit.is_some() { Toolchain::find() } else { Toolchain::installed() };
    let builder = Builder::new(&toolchain?);
    let find = |crashes: &mut [Crash], images: &[tockade_image::NodeImage]| {
        for crash in crashes {
            let (Some(pc), Some(build), None) = (crash.pc, crash.build, &crash.source) else {
                continue;
            };
            crash.source = builder.locate_crash(crash.app.as_deref(), pc.0, build.0, images);
        }
    };
    find(crashes, &[]);
    if let Some(exhibit) = exhibit.filter(|_| !crashes.iter().all(is_settled)) {
        find(crashes, &builder.build(exhibit, &Overrides::default())?);
    }
    Ok(())
}
