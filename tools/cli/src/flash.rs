//! `tockade flash`: programs a board through its debug probe, and leaves its stored scores alone.

use std::{
    env,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use miette::{Context, IntoDiagnostic, bail, ensure, miette};
use tockade_abi::{
    Span,
    map::{APP_FLASH, FLASH_BANK_1, STAGING_FLASH},
};
use tockade_config::{Exhibit, names};
use tockade_image::{Builder, Overrides, Toolchain, cache_folder};
use tockade_output::{Ledger, OnEdit};

use crate::loader::image::Image;

/// Both tools erase the whole of any sector that they write to, and this one holds the loader's
/// journal. If a commit was cut short, the next boot would finish it over the new apps.
const JOURNAL: Span = Span::new(STAGING_FLASH.start, 1024);
/// All that belongs to one node of one exhibit, whichever games it has.
const FIRMWARE: Span = Span::new(FLASH_BANK_1.start, APP_FLASH.start - FLASH_BANK_1.start);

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
    /// Print the commands, and run none
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tool {
    ProbeRs,
    Openocd,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let installed = [Tool::ProbeRs, Tool::Openocd].into_iter().find(|tool| tool.is_installed());
    let Some(tool) = args.tool.or(installed).or(args.dry_run.then_some(Tool::ProbeRs)) else {
        bail!(
            help = "install either; Debian's package is `openocd`",
            "neither probe-rs nor OpenOCD is installed"
        );
    };
    let bank_1 = bank_1(&args)?;
    let blank = keep("journal", &[0xFF; JOURNAL.len as usize])?;
    // The journal goes first, because the board may start between one command and the next.
    let writes = [(JOURNAL.start, text(&blank)?), (FLASH_BANK_1.start, text(&bank_1)?)];

    for arguments in tool.commands(&writes) {
        let words: Vec<_> = arguments.iter().map(|word| shell_word(word)).collect();
        let program = tool.program();
        crate::print(&format!("{program} {}\n", words.join(" ")))?;
        if !args.dry_run {
            let status = Command::new(program).args(arguments).status();
            let status =
                status.into_diagnostic().with_context(|| format!("cannot run {program}"))?;
            ensure!(
                status.success(),
                help = "the board may hold half an image; its scores are safe. Run this again",
                "{program} failed, for the reason above"
            );
        }
    }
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
            built.part(FIRMWARE) == image.part(FIRMWARE),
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

impl Tool {
    fn program(self) -> &'static str {
        match self {
            Self::ProbeRs => "probe-rs",
            Self::Openocd => "openocd",
        }
    }

    fn is_installed(self) -> bool {
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path).any(|folder| folder.join(self.program()).is_file())
    }

    /// The arguments of each run that it takes to write these files at these addresses, check them,
    /// and start the board. Neither tool erases the whole chip unless it is told to.
    fn commands(self, writes: &[(u32, &str)]) -> Vec<Vec<String>> {
        let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
        match self {
            Self::ProbeRs => {
                const CHIP: &str = "--chip STM32F429ZITx";
                let downloads = writes.iter().map(|(address, path)| {
                    let flags =
                        format!("--verify --binary-format bin --base-address {address:#010x}");
                    [words(&format!("download {CHIP} {flags}")), vec![path.to_string()]].concat()
                });
                downloads.chain([words(&format!("reset {CHIP}"))]).collect()
            }
            Self::Openocd => {
                let mut script = vec!["init".to_owned(), "reset init".into()];
                for (address, path) in writes {
                    let file = format!("{} {address:#010x} bin", tcl_word(path));
                    script.extend([
                        format!("flash write_image erase {file}"),
                        format!("verify_image {file}"),
                    ]);
                }
                script.extend(["reset run".into(), "shutdown".into()]);
                let script = script.into_iter().flat_map(|command| ["-c".into(), command]);
                vec![words("-f board/st_nucleo_f4.cfg").into_iter().chain(script).collect()]
            }
        }
    }
}

fn text(path: &Path) -> miette::Result<&str> {
    path.to_str().ok_or_else(|| miette!("the path {} is not UTF-8", path.display()))
}

fn is_plain(character: char) -> bool {
    character.is_alphanumeric() || "/._-".contains(character)
}

/// Braces would do, but for a path that has braces of its own.
fn tcl_word(text: &str) -> String {
    let escape = |character: char| match character {
        '\n' => "\\n".to_owned(),
        _ if is_plain(character) || !character.is_ascii() => character.into(),
        _ => format!("\\{character}"),
    };
    text.chars().map(escape).collect()
}

fn shell_word(text: &str) -> String {
    if text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
