//! `tockade build`: writes an exhibit's images, or a game's TAB or preview, and says what is in them.

mod web;

use std::{path::PathBuf, process::ExitCode};

use tockade_bench::Cards;
use tockade_config::Exhibit;
use tockade_image::{Builder, Game, Overrides, Toolchain, kib};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in exhibit's name, or the path of a .toml file [default: the game in this folder]
    exhibit: Option<PathBuf>,
    /// Write a panel game as one HTML file, target/GAME.html, which plays in any browser. In place
    /// of an exhibit, name a built-in game or a game's folder
    #[arg(long)]
    web: bool,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    crate::print(&match args.exhibit {
        game if args.web => web::preview(game.as_deref())?,
        Some(name) => exhibit(&Exhibit::load(name)?)?,
        None => game(&Game::here()?)?,
    })
}

fn game(game: &Game) -> miette::Result<String> {
    let built = Builder::new(&Toolchain::find()?).game(game)?;
    if !built.warnings.is_empty() {
        eprintln!("{}", built.warnings);
    }
    Ok(format!(
        "{}\n  {} of flash, padded to {}, and {} of RAM. Slots that it fits: {}\n",
        game.tab_path().display(),
        kib(built.used_flash_bytes),
        kib(built.flash_bytes),
        kib(built.ram_bytes),
        built.slots,
    ))
}

fn exhibit(exhibit: &Exhibit) -> miette::Result<String> {
    Cards::read(exhibit)?;
    let builder = Builder::new(&Toolchain::find()?);
    builder.check_saving(exhibit)?;
    let images = builder.build(exhibit, &Overrides::default())?;
    let folder = builder.save(exhibit, &images)?;

    let mut report = String::new();
    for image in &images {
        report += &format!("{}\n", folder.join(&image.name).with_extension("bin").display());
        report += &format!("  {:20} {:>9} of flash\n", "kernel", kib(image.kernel_bytes));
        for app in &image.apps {
            report += &format!(
                "  {:20} {:>9} of flash at {:#010x}, {} of RAM at {:#010x}\n",
                app.name,
                kib(app.flash.len),
                app.flash.start,
                kib(app.ram.len),
                app.ram.start,
            );
        }
    }
    Ok(report)
}
