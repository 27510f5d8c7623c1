//! `tockade new`: a crate that holds a small game.

mod workspace;

use std::{env, fs, io, path::Path, process::ExitCode};

use miette::{Context, IntoDiagnostic, bail};
use tockade_config::Sources;
use tockade_image::Game;

/// Its real name would make cargo and git take the template for one of our own crates.
const MANIFEST: &str = include_str!("../template/game/Cargo.toml.in");
const FILES: [(&str, &[u8]); 5] = [
    (".gitignore", include_bytes!("../template/gitignore")),
    ("hero.png", include_bytes!("../template/game/hero.png")),
    ("rustfmt.toml", include_bytes!("../template/rustfmt.toml")),
    ("src/main.rs", include_bytes!("../template/game/src/main.rs")),
    ("src/tests.rs", include_bytes!("../template/game/src/tests.rs")),
];

/// Cargo's own folders and Rust's own crates, which a binary cannot be named after.
const RESERVED: [&str; 9] =
    ["alloc", "build", "core", "deps", "examples", "incremental", "std", "target", "test"];

#[derive(clap::Args)]
pub struct Args {
    /// The game's name and its folder's: up to 32 letters, digits, `-` and `_`
    name: String,
}

pub fn main(Args { name: folder }: Args) -> miette::Result<ExitCode> {
    // A shell completes a folder's name with a slash.
    let folder = folder.trim().trim_end_matches('/');
    let name = folder.to_ascii_lowercase();
    check_name(&name)?;

    let here = env::current_dir().into_diagnostic().context("cannot open the current folder")?;
    let path = here.join(folder);
    match fs::create_dir(&path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            bail!(help = "choose another name; nothing was changed", "`{folder}` already exists")
        }
        other => other.into_diagnostic().context(format!("cannot create {}", path.display()))?,
    }
    // The folder is known to be ours, and half a game would be in the way of the next try.
    let note = fill(&path, &name).inspect_err(|_| drop(fs::remove_dir_all(&path)))?;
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
fn fill(folder: &Path, name: &str) -> miette::Result<String> {
    let manifest = MANIFEST.replace("NAME", name);
    for (file, contents) in FILES.into_iter().chain([("Cargo.toml", manifest.as_bytes())]) {
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, contents))
            .into_diagnostic()
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Game::at(folder)?.supply_sdk(&Sources::own())?;
    workspace::keep_out(folder)
}
