//! `tockade flash`: programs a board through its debug probe, and leaves its stored scores alone.

mod chip;
mod st_link;
mod tool;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
    process::ExitCode,
};

use miette::{IntoDiagnostic, bail, ensure, miette};
use tockade_abi::{
    Span,
    map::{APP_FLASH, FLASH_BANK_1, NETWORK_FLASH, STAGING_FLASH},
};
use tockade_config::{Exhibit, names};
use tockade_image::{Builder, Overrides, Toolchain, cache_folder};
use tockade_output::{Ledger, OnEdit};

use self::{
    st_link::StLink,
    tool::{Probe, Session, Step, Tool},
};
use crate::loader::image::Image;

/// Both tools erase the whole of any sector that they write to, so a short blank file erases one.
const BLANK_BYTES: usize = 1024;
/// The loader's journal. If a commit was cut short, the next boot would finish it over the new apps.
const JOURNAL: u32 = STAGING_FLASH.start;
/// All that belongs to one node of one exhibit, whichever games it has.
const FIRMWARE: [Span; 2] =
    [Span::new(FLASH_BANK_1.start, APP_FLASH.start - FLASH_BANK_1.start), NETWORK_FLASH];

#[derive(clap::Args)]
pub struct Args {
    /// A built-in exhibit's name, or the path of a .toml file
    #[arg(required_unless_present = "image")]
    exhibit: Option<PathBuf>,
    /// Which of its boards is plugged in, if it has several
    #[arg(long, requires = "exhibit")]
    node: Option<String>,
    /// Write this image, such as one whose games were changed with `tockade loader --flash-file`
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
    /// Which tool to use, in place of the first of these that is installed
    #[arg(long, ignore_case = true)]
    tool: Option<Tool>,
    /// The serial number of the board's ST-LINK, if several are plugged in
    #[arg(long, value_name = "SERIAL")]
    probe: Option<String>,
    /// Print the commands, and run none
    #[arg(long)]
    dry_run: bool,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let Some(tool) = args.tool.or_else(Tool::installed).or(args.dry_run.then_some(Tool::ProbeRs))
    else {
        bail!(
            help = "install either; Debian's package is `openocd`",
            "neither probe-rs nor OpenOCD is installed"
        );
    };
    let bank_1 = bank_1(&args)?;
    let blank = keep("blank", &[0xFF; BLANK_BYTES])?;
    // The probe is chosen after the build, during which another might be plugged in.
    let st_link = StLink::choose(args.probe.as_deref())?;
    let mut session = Session { tool, st_link, is_dry_run: args.dry_run };

    // The journal goes first, because the board may start between one command and the next.
    let erase_journal = Step::Program { address: JOURNAL, file: &blank };
    if args.dry_run {
        eprintln!("A real run first checks the chip, and sets its brown-out level if need be.");
    } else {
        let erase_kernel = Step::Program { address: FLASH_BANK_1.start, file: &blank };
        chip::check_model(&mut session)?;
        chip::set_brown_out_level(&mut session, &[erase_journal, erase_kernel])?;
    }
    let write_image = Step::Program { address: FLASH_BANK_1.start, file: &bank_1 };
    session.run(&[erase_journal, write_image, Step::Reset])?;
    Ok(ExitCode::SUCCESS)
}

/// A file that covers bank 1 and no more.
fn bank_1(args: &Args) -> miette::Result<PathBuf> {
    let given = args.image.as_deref().map(Image::read).transpose()?;
    let built = args.exhibit.as_deref().map(|exhibit| build(exhibit, args)).transpose()?;
    let (Some(image), Some(path)) = (given, &args.image) else {
        let (node, image) = built.ok_or_else(|| miette!("an exhibit is needed"))?;
        return keep(&node, &image.0);
    };
    if let Some((node, built)) = built {
        ensure!(
            has_same_firmware(&built, &image),
            help = "to write it all the same, leave out the exhibit",
            "{} has another kernel or other settings than this exhibit's node `{node}`",
            path.display(),
        );
    }
    match image.part(FLASH_BANK_1) {
        all if all == image.0 => std::path::absolute(path).into_diagnostic(),
        part => keep("bank-1", part),
    }
}

fn has_same_firmware(one: &Image, other: &Image) -> bool {
    FIRMWARE.into_iter().all(|span| one.part(span) == other.part(span))
}

/// The chosen node's name and image.
fn build(exhibit: &Path, args: &Args) -> miette::Result<(String, Image)> {
    let exhibit = Exhibit::load(exhibit)?;
    let nodes = || exhibit.nodes.iter().map(|node| node.name.as_str());
    // One board's image would drive the wrong pins of another.
    ensure!(
        args.node.is_some() || exhibit.nodes.len() == 1 || args.dry_run,
        help = format!("say which with --node: {}", nodes().collect::<Vec<_>>().join(", ")),
        "`{}` has several boards",
        exhibit.name
    );
    let node = &names::normal(args.node.as_deref().unwrap_or(&exhibit.main_node().name));
    let Some(index) = nodes().position(|name| name == node) else {
        bail!(help = names::suggest(node, nodes()), "unknown node `{node}`");
    };
    let builder = Builder::new(&Toolchain::find()?);
    let mut images = builder.build(&exhibit, &Overrides::default())?;
    Ok((node.clone(), Image(images.swap_remove(index).flash)))
}

/// A file that outlasts this command, so that what a dry run prints can be run by hand. Its folder
/// is named for its contents, so that no later build changes it.
fn keep(name: &str, bytes: &[u8]) -> miette::Result<PathBuf> {
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes);
    let (folder, name) = (cache_folder().join(format!("flash/{key:016x}")), format!("{name}.bin"));
    Ledger::open(&folder, OnEdit::Refuse)?.write(&[(name.clone(), bytes.into())])?;
    Ok(folder.join(name))
}

#[cfg(test)]
mod tests {
    use tockade_abi::map::{KERNEL_FLASH, NETWORK_SETTINGS_FLASH, SERVICE_FLASH};

    use super::*;

    #[test]
    fn only_the_games_may_differ_from_the_exhibits_own_image() {
        let blank = || Image(vec![0xFF; FLASH_BANK_1.len as usize]);
        for area in [KERNEL_FLASH, SERVICE_FLASH, NETWORK_SETTINGS_FLASH, APP_FLASH, NETWORK_FLASH]
        {
            for address in [area.start, area.end() - 1] {
                let mut changed = blank();
                changed.0[(address - FLASH_BANK_1.start) as usize] = 0;
                assert_eq!(has_same_firmware(&blank(), &changed), area == APP_FLASH, "{area}");
            }
        }
    }
}
