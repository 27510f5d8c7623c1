//! A game in a crate of the user's own.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use tockade_abi::{manifest::Policy, panel::MAX_PIXELS};
use tockade_config::{
    App, Exhibit, Grant, Sources,
    metadata::{Metadata, SettingRanges},
};
use tockade_output::{Ledger, OnEdit};

use crate::{Error, Inputs, Toolchain, cannot, sdk};

/// What a manifest in flash has room for.
const MAX_NAME_BYTES: usize = 32;
const DEFAULT_EXHIBIT: &str = "arcade";

/// A crate that depends on the SDK, and has one binary of its own name.
#[derive(Clone, Debug)]
pub struct Game {
    pub name: String,
    pub folder: PathBuf,
    /// A built-in exhibit's name, or the path of a file.
    pub exhibit_name: PathBuf,
    pub(crate) settings: SettingRanges,
    /// It takes the SDK from the copy that `tockade` keeps in its folder.
    has_sdk_copy: bool,
}

impl Game {
    /// The game in this folder, or in the nearest one above it.
    pub fn find(folder: &Path) -> Result<Option<Self>, Error> {
        let folder = folder.canonicalize().map_err(cannot("open", folder))?;
        let nearest = folder.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
        nearest.map_or(Ok(None), Self::read)
    }

    /// The game that the current folder is part of.
    pub fn here() -> Result<Self, Error> {
        let folder = env::current_dir().map_err(cannot("open", ".".as_ref()))?;
        Self::find(&folder)?.ok_or(Error::NoGame(folder))
    }

    /// The game in exactly this folder.
    pub fn at(folder: &Path) -> Result<Self, Error> {
        let is_crate = folder.join("Cargo.toml").is_file();
        Self::find(folder)?.filter(|_| is_crate).ok_or_else(|| Error::NoGame(folder.to_owned()))
    }

    /// Those that an exhibit names by their folders, on any node.
    pub fn all_in(exhibit: &Exhibit) -> Result<Vec<Self>, Error> {
        let apps = exhibit.nodes.iter().flat_map(|node| &node.apps);
        let mut folders: Vec<_> = apps.filter_map(|app| app.path.as_deref()).collect();
        folders.sort();
        folders.dedup();
        folders.into_iter().filter(|path| path.is_dir()).map(Self::at).collect()
    }

    fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join("Cargo.toml");
        let manifest = toml::Value::Table(sdk::manifest(folder)?);
        let get = |keys: &str| keys.split('/').try_fold(&manifest, |table, key| table.get(key));
        let Some(dependency) = get("dependencies/tockade-sdk") else { return Ok(None) };
        let refuse = |reason: String| Error::Manifest { path: path.clone(), reason };

        let name = get("package/name").and_then(toml::Value::as_str).unwrap_or_default();
        Self::check_name(name).map_err(|rule| refuse(format!("a game's name {rule}")))?;
        let Metadata { exhibit, settings, .. } = Metadata::read(folder)?;
        let exhibit = exhibit.as_deref().unwrap_or(DEFAULT_EXHIBIT);
        let sdk_path = dependency.get("path").and_then(toml::Value::as_str).map(Path::new);
        Ok(Some(Self {
            name: name.to_owned(),
            folder: folder.to_owned(),
            exhibit_name: if exhibit.contains(['.', '/']) {
                folder.join(exhibit)
            } else {
                exhibit.into()
            },
            settings,
            has_sdk_copy: sdk_path.is_some_and(|path| path.starts_with(sdk::COPY)),
        }))
    }

    /// The rule that a name breaks, if any. It is used for a crate, for files and in exhibits.
    pub fn check_name(name: &str) -> Result<(), String> {
        if !name.starts_with(|first: char| first.is_ascii_lowercase()) {
            Err("must start with a letter from a to z".to_owned())
        } else if !name.chars().all(|each| matches!(each, 'a'..='z' | '0'..='9' | '-' | '_')) {
            Err("can hold only a to z, 0 to 9, `-` and `_`".to_owned())
        } else if name.len() > MAX_NAME_BYTES {
            Err(format!("can have {MAX_NAME_BYTES} letters, not {}", name.len()))
        } else {
            Ok(())
        }
    }

    /// As opposed to a file, whose path starts from the game's folder.
    pub(crate) fn names_built_in_exhibit(&self) -> bool {
        !self.exhibit_name.is_absolute()
    }

    /// Whether the exhibit's file names its folder, on any node.
    pub fn is_in(&self, exhibit: &Exhibit) -> bool {
        let mut apps = exhibit.nodes.iter().flat_map(|node| &node.apps);
        apps.any(|app| app.path.as_ref() == Some(&self.folder))
    }

    /// Unless the main node already lists this game, gives it that node to itself, as a guest.
    /// With no launcher it plays from the moment that it is loaded.
    pub fn on(&self, mut exhibit: Exhibit) -> Exhibit {
        let (main, path) = (exhibit.main_node().name.clone(), Some(self.folder.clone()));
        for node in exhibit.nodes.iter_mut().filter(|node| node.name == main) {
            if let Some(listed) = node.apps.iter_mut().find(|app| app.name == self.name) {
                listed.path.clone_from(&path);
            } else {
                node.apps = vec![App {
                    name: self.name.clone(),
                    path: path.clone(),
                    policy: Policy::default(),
                    grant: Grant::Guest,
                    settings: Vec::new(),
                    place: node.place.clone(),
                }];
            }
        }
        exhibit
    }

    /// Where [`Builder::game`](crate::Builder::game) writes its TAB.
    pub fn tab_path(&self) -> PathBuf {
        self.folder.join(format!("target/{}.tab", self.name))
    }

    /// Copies one of its builds to `target/NAME.elf`, for a debugger.
    pub fn write_elf(&self, elf: &Path) -> Result<(), Error> {
        let file = (format!("{}.elf", self.name), fs::read(elf).map_err(cannot("read", elf))?);
        Ok(Ledger::open(&self.folder.join("target"), OnEdit::Refuse)?.write(&[file])?)
    }

    /// What it is built from, as its files are now.
    pub fn inputs(&self) -> Inputs {
        Inputs::of(&self.folder)
    }

    /// Brings its copy of the SDK up to these sources, as after a clone or an upgrade.
    pub fn supply_sdk(&self, sources: &Sources) -> Result<(), Error> {
        if self.has_sdk_copy { sdk::supply(sources, &self.folder) } else { Ok(()) }
    }

    /// The pinned cargo, ready to run in the game's folder.
    pub fn cargo(&self, toolchain: &Toolchain) -> Result<Command, Error> {
        self.supply_sdk(&Sources::own())?;
        let mut cargo = toolchain.cargo();
        cargo.current_dir(&self.folder);
        Ok(cargo)
    }
}

/// A built-in exhibit, with its one panel changed for the smallest chain that shows a canvas. The
/// change is made to the exhibit's text, since that is what a recording carries.
pub(crate) fn with_panels_for(
    [width, height]: [u32; 2],
    exhibit: Exhibit,
) -> Result<Exhibit, tockade_config::Error> {
    const PANEL: &str = r#"kind = "hub75""#;
    // The SDK's rule for a canvas's size is that 32x16 panels can cover it.
    let (width, height) = (width.next_multiple_of(32), height.next_multiple_of(16));
    let divides = |&(across, down): &(u32, u32)| width % across == 0 && height % down == 0;
    let (across, down) =
        [(64, 64), (64, 32), (32, 32)].into_iter().find(divides).unwrap_or((32, 16));
    if (width * height) as usize > MAX_PIXELS {
        // It needs a TFT, and is refused for that.
        return Ok(exhibit);
    }
    let chain = [width / across, height / down];
    let panels = format!(r#"{PANEL}, size = "{across}x{down}", chain = {chain:?}"#);
    Exhibit::parse(&exhibit.name, &exhibit.document.text().replacen(PANEL, &panels, 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_exhibit_with_a_panel_can_be_given_a_display_for_any_canvas() {
        let exhibits = Sources::own().exhibits().into_iter().map(|(name, _)| Exhibit::load(name));
        let mut exhibits: Vec<_> = exhibits.map(Result::unwrap).collect();
        exhibits.retain(|exhibit| exhibit.main_node().display() == Some([64, 64]));
        assert!(exhibits.iter().any(|exhibit| exhibit.name == DEFAULT_EXHIBIT));
        for (canvas, display) in [
            ([128, 64], [128, 64]),
            ([256, 32], [256, 32]),
            ([64, 128], [64, 128]),
            ([80, 40], [96, 48]),
            ([512, 16], [512, 16]),
        ] {
            for exhibit in &exhibits {
                let changed = with_panels_for(canvas, exhibit.clone()).unwrap();
                assert_eq!(changed.main_node().display(), Some(display), "{}", exhibit.name);
            }
        }
    }
}
