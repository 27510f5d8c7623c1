//! `tockade card`: renders an exhibit's sounds into the folder that goes on the SD card, and
//! into an image of the whole card.

use std::{path::PathBuf, process::ExitCode};

use tockade_config::Sources;
use tockade_sound::{Card, Image};

use crate::ExhibitArg;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    exhibit: ExhibitArg,
    /// Where to write, such as the mounted card [default: target/exhibits/EXHIBIT/card]
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let (sources, exhibit) = (Sources::own(), args.exhibit.load()?);
    let default = || tockade_image::exhibit_folder(&exhibit).join("card");
    let folder = args.output.unwrap_or_else(default);
    let card = Card::for_exhibit(&sources, &exhibit)?;
    let image_path = tockade_image::exhibit_folder(&exhibit).join("card.img");
    let image_file = Image::claim(&image_path)?;
    card.write(&folder)?;

    let mut report = format!("{}\n", folder.display());
    for track in card.tracks() {
        report += &format!("  {:28} {:6.2} s\n", track.path(), track.duration.as_secs_f32());
    }
    crate::print(&report)?;
    card.image()?.write(image_file)?;
    crate::print(&format!("{}\n", image_path.display()))
}
