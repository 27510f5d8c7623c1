//! `tockade new`: a crate that holds a small game, and perhaps the exhibit round it.

mod workspace;

use std::{env, fs, io, path::Path, process::ExitCode};

use miette::{Context, IntoDiagnostic, bail};
use tockade_config::Sources;
use tockade_image::Game;

/// Each file's path and contents. `NAME` stands for the game's name, in a path and in a TOML file.
type Files = &'static [(&'static str, &'static [u8])];

// With their real names, cargo and git would take these files for our own.
const COMMON: Files = &[
    (".gitignore", include_bytes!("../template/gitignore")),
    ("rustfmt.toml", include_bytes!("../template/rustfmt.toml")),
];
const GAME: Files = &[
    ("Cargo.toml", include_bytes!("../template/game/Cargo.toml.in")),
    ("hero.png", include_bytes!("../template/game/hero.png")),
    ("src/main.rs", include_bytes!("../template/game/src/main.rs")),
    ("src/tests.rs", include_bytes!("../template/game/src/tests.rs")),
];
const EXHIBIT: Files = &[
    ("Cargo.toml", include_bytes!("../template/exhibit/Cargo.toml.in")),
    ("NAME.toml", include_bytes!("../template/exhibit/exhibit.toml.in")),
    ("play.toml", include_bytes!("../template/exhibit/play.toml.in")),
    ("src/main.rs", include_bytes!("../template/exhibit/src/main.rs")),
    ("src/tests.rs", include_bytes!("../template/exhibit/src/tests.rs")),
];

/// Cargo's own folders and Rust's own crates, which a binary cannot be named after.
const RESERVED: [&str; 9] =
    ["alloc", "build", "core", "deps", "examples", "incremental", "std", "target", "test"];

#[derive(clap::Args)]
pub struct Args {
    /// The game's name and its folder's: up to 32 letters, digits, `-` and `_`
    name: String,
    /// Start a whole exhibit, with a button, lamps and a servo, in place of a game for a panel
    #[arg(long)]
    exhibit: bool,
}

pub fn main(Args { name: folder, exhibit }: Args) -> miette::Result<ExitCode> {
    // A shell completes a folder's name with a slash.
    let folder = folder.trim().trim_end_matches('/');
    let name = folder.to_ascii_lowercase();
    let files = [COMMON, if exhibit { EXHIBIT } else { GAME }].concat();
    check_name(&name)?;
    if exhibit && files.iter().any(|(file, _)| file.eq_ignore_ascii_case(&format!("{name}.toml"))) {
        bail!(
            help = format!("try `my-{name}`"),
            "the exhibit's folder has another use for {name}.toml"
        );
    }

    let here = env::current_dir().into_diagnostic().context("cannot open the current folder")?;
    let path = here.join(folder);
    match fs::create_dir(&path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            bail!(help = "choose another name; nothing was changed", "`{folder}` already exists")
        }
        other => other.into_diagnostic().context(format!("cannot create {}", path.display()))?,
    }
    // The folder is known to be ours, and half a game would be in the way of the next try.
    let note = fill(&path, &name, &files).inspect_err(|_| drop(fs::remove_dir_all(&path)))?;
    crate::print(&format!(
        "{note}Made {folder}/src/main.rs. Play it, and see each change as you save it:\n\n    \
         cd {folder}\n    tockade run --watch\n"
    ))
}

fn check_name(name: &str) -> miette::Result<()> {
    if let Err(rule) = Game::check_name(name) {
        bail!(
            help = "use a name such as `space-rocks`; its folder is made in the current one",
            "`{}` cannot be a game's name, which {rule}",
            name.escape_debug()
        );
    }
    let help = format!("try `my-{name}`");
    if RESERVED.contains(&name) || name.replace('_', "-").starts_with("tockade-") {
        bail!(help = help, "`{name}` cannot be a game's name, since the build has a use for it");
    }
    if Sources::own().apps().iter().any(|app| app.name == name) {
        bail!(help = help, "`{name}` is a built-in app, which a game of that name would replace");
    }
    Ok(())
}

/// Gives a line on anything that it changed outside the folder.
fn fill(folder: &Path, name: &str, files: &[(&str, &[u8])]) -> miette::Result<String> {
    for &(file, contents) in files {
        let path = folder.join(file.replace("NAME", name));
        let text = file
            .ends_with(".toml")
            .then(|| String::from_utf8_lossy(contents).replace("NAME", name));
        let contents = text.as_ref().map_or(contents, String::as_bytes);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, contents))
            .into_diagnostic()
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Game::at(folder)?.supply_sdk(&Sources::own())?;
    workspace::keep_out(folder)
}
