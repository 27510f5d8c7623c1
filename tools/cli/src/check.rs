//! `tockade check`: says whether an exhibit can be built.

use std::{path::PathBuf, process::ExitCode};

use tockade_bench::Cards;
use tockade_config::Exhibit;
use tockade_image::{Builder, Game, Toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in exhibit's name, or the path of a .toml file [default: that of the game in this folder]
    exhibit: Option<PathBuf>,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let exhibit = match args.exhibit {
        Some(name) => Exhibit::load(name)?,
        None => {
            let game = Game::here()?;
            let exhibit = Builder::new(&Toolchain::find()?).exhibit_for(&game)?;
            if game.is_in(&exhibit) { exhibit } else { game.on(exhibit) }
        }
    };
    crate::print(&report(&exhibit)?)
}

fn report(exhibit: &Exhibit) -> miette::Result<String> {
    Cards::read(exhibit)?;
    if exhibit.nodes.iter().any(|node| !node.apps.is_empty()) {
        Builder::new(&Toolchain::find()?).check(exhibit)?;
    }
    let mut report = String::new();
    for node in &exhibit.nodes {
        let devices = count(node.devices.len(), "device");
        report += &format!("{}: {devices}, {}\n", node.name, count(node.apps.len(), "app"));
    }
    Ok(report + "No mistakes found\n")
}

fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
