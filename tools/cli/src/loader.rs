//! `tockade loader`: stock tockloader, kept from the ways in which it can lose apps.

mod command;
pub mod image;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::{self, ExitCode},
};

use miette::{Context, IntoDiagnostic, bail, ensure};
use tockade_abi::{
    Span,
    map::{APP_FLASH, ATTRIBUTES_FLASH, FLASH},
};
use tockade_image::tockloader_python;
use tockade_loader::{Layout, Port, Verdict, find_port};
use tockade_output::Output;

use self::{
    command::{Command, Line},
    image::Image,
};

/// tockloader's name for any Nucleo with an F4, which tells it where an image and its apps begin.
const BOARD: &str = "nucleof4";
/// In the exit code of `launch.py`.
const WROTE: i32 = 64;
/// What a running board lets a client read: the kernel's attributes, its apps and one blank page.
const READABLE_ON_BOARD: Span =
    Span::new(ATTRIBUTES_FLASH.start, ATTRIBUTES_FLASH.len + APP_FLASH.len + 512);

#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// A board's serial port, in place of the running emulator
    #[arg(long, short, global = true, aliases = ["device"])]
    port: Option<PathBuf>,
    /// One of the running emulator's nodes, in place of the main one
    #[arg(long, global = true, conflicts_with = "port")]
    node: Option<String>,
    /// An image from `tockade build`, in place of the running emulator
    #[arg(long, global = true, value_name = "FILE", conflicts_with_all = ["port", "node", "serial"])]
    flash_file: Option<PathBuf>,
    /// Let uninstall and erase-apps remove sticky apps, such as the launcher
    #[arg(long, global = true)]
    force: bool,
    /// Show tockloader's every step
    #[arg(long, global = true)]
    debug: bool,
    /// Show tockloader's version
    #[arg(long)]
    version: bool,

    // A command that was written for tockloader itself may have these.
    #[arg(long, global = true, hide = true)]
    serial: bool,
    #[arg(long, global = true, hide = true, value_parser = [BOARD])]
    board: Option<String>,
    #[arg(long, global = true, hide = true, aliases = ["stlink", "jlink", "probers"])]
    openocd: bool,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    ensure!(
        !args.openocd,
        help = "use --port, or change an image with --flash-file and then `tockade flash --image`",
        "through a debug probe, tockloader erases the apps next to the one that it writes"
    );
    let Some(command) = args.command.as_ref().filter(|_| !args.version) else {
        ensure!(args.version, help = "`tockade loader --help` lists them", "a command is needed");
        return Ok(exit_code(status(tockloader(None)?.arg("--version"))? == 0));
    };
    let apps = command.apps()?;
    let folder = tempfile::tempdir().into_diagnostic()?;
    let line = |layout| {
        let mut line = command.line(&apps, args.force, folder.path(), layout)?;
        line.flags.extend(args.debug.then_some("--debug"));
        miette::Result::<Line>::Ok(line)
    };

    let succeeded = match (command, &args.flash_file) {
        (Command::InspectTab { .. }, _) => {
            run(tockloader(None)?, &line(Layout::default())?, &[])? == 0
        }
        (Command::Listen { .. }, Some(_)) => bail!("an image has no console to listen to"),
        (_, Some(path)) => {
            let image = Image::read(path)?;
            command.check_within(Span::new(FLASH.start, image.0.len() as u32))?;
            let line = line(Layout::of_image(&image.0))?;
            on_image(&line, &image, path, folder.path())?
        }
        (_, None) => {
            command.check_within(READABLE_ON_BOARD)?;
            let mut port = Port::open(&find_port(args.port.as_deref(), args.node.as_deref())?)?;
            let listens = matches!(command, Command::Listen { .. });
            let layout = if listens { Layout::default() } else { port.survey()? };
            on_board(&line(layout)?, &mut port)?
        }
    };
    Ok(exit_code(succeeded))
}

/// tockloader works on a copy, since it writes in several steps.
fn on_image(line: &Line, image: &Image, path: &Path, folder: &Path) -> miette::Result<bool> {
    let copy = folder.join("image.bin");
    fs::write(&copy, &image.0).into_diagnostic()?;
    let channel = ["--board".as_ref(), BOARD.as_ref(), "--flash-file".as_ref(), copy.as_os_str()];
    if run(tockloader(None)?, line, &channel)? != 0 {
        return Ok(false);
    }
    let changed = Image::read(&copy)?;
    if changed.0 != image.0 {
        Output::edit(path, image.0.clone())?.write(&changed.0)?;
    }
    Ok(true)
}

/// The port stays open meanwhile, so that the board's last line cannot be missed.
fn on_board(line: &Line, port: &mut Port) -> miette::Result<bool> {
    // Without --serial it takes any debug probe that it finds, even when it is given a port.
    let channel = ["--serial".as_ref(), "--port".as_ref(), port.path().as_os_str()];
    let code =
        run(tockloader(Some(port))?, line, &channel[usize::from(line.command == "listen")..])?;
    if code & WROTE == 0 {
        return Ok(code == 0);
    }
    let verdict = port.verdict()?;
    crate::print(&format!("{verdict}\n"))?;
    Ok(code == WROTE && verdict == Verdict::Done)
}

fn tockloader(port: Option<&Port>) -> miette::Result<process::Command> {
    let mut python = tockloader_python()?;
    python.args(["-c", include_str!("loader/launch.py")]);
    match port {
        Some(port) => python.arg(port.path()).arg(port.patience().as_secs().to_string()),
        None => python.args(["", "0"]),
    };
    Ok(python)
}

fn run(mut tockloader: process::Command, line: &Line, channel: &[&OsStr]) -> miette::Result<i32> {
    tockloader.arg(line.command).args(channel).args(&line.flags);
    tockloader.args(line.format.iter().flat_map(|format| ["--output-format", format]));
    if !line.operands.is_empty() {
        tockloader.arg("--").args(&line.operands);
    }
    status(&mut tockloader)
}

fn status(tockloader: &mut process::Command) -> miette::Result<i32> {
    let status = tockloader.status().into_diagnostic().context("cannot run tockloader")?;
    Ok(status.code().unwrap_or(1))
}

fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
