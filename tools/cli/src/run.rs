//! `tockade run`: an exhibit in real time, with its front panel in the browser.

use std::ffi::c_int;
use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use miette::{Context, IntoDiagnostic};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tockade_bench::emulator::Emulator;
use tockade_bench::{Bench, Recorder};
use tockade_config::Exhibit;
use tockade_image::{Builder, NodeImage, Overrides, Toolchain};
use tockade_panel::Panel;

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

#[derive(clap::Args)]
pub struct Args {
    /// A built-in exhibit's name, or the path of a .toml file
    exhibit: PathBuf,
    /// The front panel's port on 127.0.0.1, or 0 for any free one
    #[arg(long, value_name = "N", default_value_t = 6464)]
    port: u16,
    /// Do not open the front panel in a browser
    #[arg(long)]
    no_open: bool,
    /// Write all that is done on the page to a scenario, for `tockade play`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let exhibit = Exhibit::load(&args.exhibit)?;
    let panel = Panel::bind(args.port)?;
    let stop = catch_signals().into_diagnostic().context("cannot catch Ctrl-C")?;
    run(&args, &exhibit, panel, &stop)?;
    _ = writeln!(io::stderr(), "Stopped.");
    Ok(ExitCode::SUCCESS)
}

fn run(args: &Args, exhibit: &Exhibit, panel: Panel, stop: &AtomicBool) -> miette::Result<()> {
    let prepared = prepare(exhibit);
    // Ctrl-C reaches the compilers too, and their failing is then no news.
    if stop.load(Ordering::Relaxed) {
        return Ok(());
    }
    let (mut emulator, images) = prepared?;
    let bench = Bench::new(&mut emulator, exhibit, images)?;

    // Not before now, so that a run which never starts leaves an older recording alone.
    let create = |path: &PathBuf| Recorder::create(path, exhibit, &args.exhibit);
    let recorder = args.record.as_ref().map(create).transpose()?;

    let url = panel.url();
    _ = writeln!(io::stdout(), "{} is running at {url} (Ctrl-C stops it)", exhibit.name);
    if !args.no_open {
        open_browser(&url);
    }
    let outcome = panel.run(exhibit, bench, recorder, stop);
    if let Some(path) = &args.record {
        _ = writeln!(io::stderr(), "The recording is in {}", path.display());
    }
    Ok(outcome?)
}

/// Renode comes first, so that nobody sits through a build to learn that it is missing.
fn prepare(exhibit: &Exhibit) -> miette::Result<(Emulator, Vec<NodeImage>)> {
    let toolchain = Toolchain::find()?;
    let emulator = Emulator::start(&toolchain).into_diagnostic()?;
    Ok((emulator, Builder::new(&toolchain).build(exhibit, &Overrides::default())?))
}

/// Gives a flag that is set when the program is asked to end.
fn catch_signals() -> io::Result<Arc<AtomicBool>> {
    // With no terminal to lose, SIGHUP is left as it was, so that `nohup` works.
    let signals: &[c_int] =
        if io::stdout().is_terminal() { &[SIGINT, SIGTERM, SIGHUP] } else { &[SIGINT, SIGTERM] };
    let stop = Arc::new(AtomicBool::new(false));
    for &signal in signals {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

fn open_browser(url: &str) {
    let mut opener = Command::new(OPENER);
    opener.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // In a group of its own, a browser that this starts is spared our Ctrl-C.
    opener.process_group(0);
    thread::spawn(move || {
        if !opener.status().is_ok_and(|status| status.success()) {
            eprintln!("No browser could be opened. Open that address in one.");
        }
    });
}
