//! `tockade build --web`: writes a game's preview.

use std::path::Path;

use miette::ensure;
use tockade_config::{AppSource, Sources};
use tockade_image::{Builder, Game, Toolchain, kib};
use tockade_panel::preview;
use tockade_sound::Card;

/// `named` is a game's folder or a built-in game. By default, it is the game in this folder.
pub fn preview(named: Option<&Path>) -> miette::Result<String> {
    let builder = Builder::new(&Toolchain::find()?);
    let game = match named {
        None => Some(Game::here()?),
        Some(folder) if folder.join("Cargo.toml").is_file() => Some(Game::at(folder)?),
        Some(_) => None,
    };
    let (source, folder) = match &game {
        Some(Game { name, folder, .. }) => {
            (AppSource { name: name.clone(), folder: folder.clone() }, folder.as_path())
        }
        None => (built_in(&builder, named.unwrap_or(Path::new("")))?, Path::new("")),
    };

    let mut output = preview::SEAL.claim(&folder.join(format!("target/{}.html", source.name)))?;
    let card = Card::for_game(&Sources::own(), &source.folder)?;
    let built = match &game {
        Some(game) => builder.preview_of_game(game)?,
        None => builder.preview_of_app(&source)?,
    };
    if !built.warnings.is_empty() {
        eprintln!("{}", built.warnings);
    }
    let page = preview::SEAL.apply(preview::page(&built, &card)?.into());
    output.write(&page)?;

    let seconds = card.tracks().iter().map(|track| track.duration.as_secs_f32()).sum::<f32>();
    Ok(format!(
        "{}\n  {} in all, with {} of code and {seconds:.0} s of sound\n",
        output.path().display(),
        kib(page.len() as u32),
        kib(built.module.len() as u32),
    ))
}

fn built_in(builder: &Builder, named: &Path) -> miette::Result<AppSource> {
    let name = named.to_string_lossy().to_lowercase();
    let found = builder.source(&name);
    let is_exhibit = Sources::own().exhibits().iter().any(|(exhibit, _)| *exhibit == name);
    ensure!(
        found.is_ok() || !(is_exhibit || named.exists()),
        help = "name a game's folder, or a built-in game such as `bubble-trouble`",
        "`--web` previews one game, and `{}` is not one",
        named.display()
    );
    Ok(found?)
}
