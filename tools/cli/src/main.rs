//! The `tockade` command.

mod audit;
mod backup;
mod bench;
mod build;
mod card;
mod check;
mod flash;
mod gallery;
mod loader;
mod new;
mod play;
mod run;
mod selftest;
mod sources;
mod test;
mod time;
mod wiring;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::Parser;
use miette::{Context, IntoDiagnostic, MietteHandlerOpts};
use tockade_config::Exhibit;
use tockade_image::{Builder, Game, Toolchain};
use tockade_output::printable;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Check an exhibit's file, and that its apps fit
    Check(ExhibitArg),
    /// Build an exhibit's images and TABs under target/exhibits, or the TAB of the game in this folder
    Build(build::Args),
    /// List or draw an exhibit's wires and parts
    Wiring(wiring::Args),
    /// Render an exhibit's sounds into folders for an MP3 module's card, and an image for an SD card
    Card(card::Args),
    /// Run an exhibit in real time, with its front panel in the browser
    Run(run::Args),
    /// Play a scenario with no page, as fast as it will go, and print a report
    Play(play::Args),
    /// Start a game of your own, in a new folder
    New(new::Args),
    /// Run the tests of the game in this folder
    Test(test::Args),
    /// Install, remove and list games, with stock tockloader and the safe flags
    Loader(loader::Args),
    /// Program a board through its debug probe, keeping its scores
    Flash(flash::Args),
    /// Read a running exhibit's counts and crash log
    Audit(audit::Args),
    /// Show a running board's clock, or set it from this computer's
    Time(time::Args),
    /// Have a board check itself and its devices, and write a report
    Selftest(selftest::Args),
    /// Copy a running board's games, scores, settings and audits to a file
    Backup(backup::BackupArgs),
    /// Replace a running board's games, scores, settings and audits with a backup's
    Restore(backup::RestoreArgs),
    /// Watch and command every exhibit on the network, from one page
    Gallery(gallery::Args),
    /// Measure the arcade image in the emulator, beside the best figures known elsewhere
    Bench(bench::Args),
}

#[derive(clap::Args)]
struct ExhibitArg {
    /// A built-in exhibit's name, or the path of a .toml file [default: that of the game in this folder]
    exhibit: Option<PathBuf>,
}

impl ExhibitArg {
    fn load(&self) -> miette::Result<Exhibit> {
        if let Some(name) = &self.exhibit {
            return Ok(Exhibit::load(name)?);
        }
        let game = Game::here()?;
        let exhibit = Builder::new(&Toolchain::find()?).exhibit_for(&game)?;
        Ok(if game.is_in(&exhibit) { exhibit } else { game.on(exhibit) })
    }
}

fn main() -> miette::Result<ExitCode> {
    // Wrapping would garble a compiler's output and split paths.
    miette::set_hook(Box::new(|_| Box::new(MietteHandlerOpts::new().wrap_lines(false).build())))?;
    let command = Command::parse();
    sources::find()?.adopt();
    match command {
        Command::Check(exhibit) => print(&check::report(&exhibit.load()?)?),
        Command::Build(args) => build::main(args),
        Command::Wiring(args) => wiring::main(args),
        Command::Card(args) => card::main(args),
        Command::Run(args) => run::main(args),
        Command::Play(args) => play::main(args),
        Command::New(args) => new::main(args),
        Command::Test(args) => test::main(args),
        Command::Loader(args) => loader::main(args),
        Command::Flash(args) => flash::main(args),
        Command::Audit(args) => audit::main(args),
        Command::Time(args) => time::main(args),
        Command::Selftest(args) => selftest::main(args),
        Command::Backup(args) => backup::backup(args),
        Command::Restore(args) => backup::restore(args),
        Command::Gallery(args) => gallery::main(args),
        Command::Bench(args) => bench::main(args),
    }
}

/// Unlike `print!`, does not panic when a pager quits early.
fn print(text: &str) -> miette::Result<ExitCode> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).into_diagnostic().context("cannot write the output")
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}
