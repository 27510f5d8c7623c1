//! Finds the binaries of a node's apps, and gives each its place in flash and RAM.

use std::path::{Path, PathBuf};

use miette::LabeledSpan;
use tockade_abi::{
    manifest::{Manifest, Policy},
    map::{SLOTS, Slot},
    tbf,
};
use tockade_config::{
    App, AppSource, Exhibit, Grant, Node,
    document::{Mistake, mistake},
    names,
};

use super::{Builder, PlacedApp};
use crate::{
    Error, Game, Inventory, Shortfall,
    flash::ERASED,
    kib,
    needs::{Culprit, declared_drivers},
    package::{self, Tbf},
    place::{Misfit, Order, Placed, Running, place, reservation},
};

/// Each of a node's apps, as the binaries to choose from.
type Variants = Vec<Vec<Tbf>>;

/// The first app in flash is in the foreground, unless a guest's fixed addresses put it there.
const OWN_ORDERS: &[Order] = &[Order::Whole, Order::First];
const GUEST_ORDERS: &[Order] = &[Order::Whole, Order::First, Order::Any];

impl Builder {
    /// An app among the sources, for every slot that it fits. There is at least one.
    pub(super) fn variants(&self, name: &str) -> Result<Vec<Tbf>, Error> {
        let fitting = self.compiler.app(&self.source(name)?)?.fitting()?;
        fitting.map_err(|output| Error::Build { what: name.into(), output })
    }

    /// The binaries of a game's folder, or of a file.
    fn foreign(&self, path: &Path) -> Result<Vec<Tbf>, Error> {
        if path.is_dir() {
            return self.compiler.game(&Game::at(path)?, None)?.0.fitting_game();
        }
        package::read(path).map_err(|reason| Error::Guest { path: path.to_owned(), reason })
    }

    /// The binaries of an app that an exhibit lists, or why it cannot be there.
    pub(super) fn listed(&self, app: &App) -> Result<Result<Vec<Tbf>, String>, Error> {
        let variants = match &app.path {
            _ if self.left_out.contains(&app.name) => Ok(stand_in(&app.name)),
            None => self.compiler.app(&self.source(&app.name)?)?.fitting()?,
            // The kernel finds an app's permissions by the name in its header.
            Some(path) => match self.foreign(path)? {
                variants if variants[0].name == app.name => Ok(variants),
                other => Err(format!("its own name is `{}`, so list it as that", other[0].name)),
            },
        };
        Ok(if app.is_launcher() { variants.and_then(as_launcher) } else { variants })
    }

    pub fn source(&self, name: &str) -> Result<AppSource, Error> {
        let apps = self.compiler.sources.apps();
        apps.iter().find(|app| app.name == name).cloned().ok_or_else(|| Error::UnknownApp {
            name: name.to_owned(),
            help: names::suggest(name, apps.iter().map(|app| app.name.as_str())),
        })
    }

    /// Also adds to the manifest the drivers that the apps declare.
    pub(super) fn own_apps(
        &self,
        exhibit: &Exhibit,
        node: &Node,
        manifest: &mut Manifest,
    ) -> Result<Vec<(PlacedApp, Tbf)>, Error> {
        let mut listed: Vec<_> = node.apps.iter().collect();
        listed.sort_by_key(|app| !app.is_launcher());
        let misfit = |Misfit { app, reason }| {
            let app: &App = listed[app];
            mistake(app.place.clone(), format!("`{}` does not fit: {reason}", app.name))
        };
        let (mut apps, mut mistakes) = (Variants::new(), Vec::new());
        for (index, app) in listed.iter().enumerate() {
            let variants = match self.listed(app)? {
                Ok(variants) => variants,
                Err(reason) => {
                    mistakes.push(misfit(Misfit { app: index, reason }));
                    continue;
                }
            };
            if let Err(sizes) = variants[0].suits(node.display()) {
                mistakes.push(misfit(Misfit { app: index, reason: sizes.to_string() }));
            }
            grant_declared(app, &variants[0], manifest);
            let shortfalls = Inventory::of(node, manifest).shortfalls(&variants[0]);
            mistakes.extend(shortfalls.into_iter().map(|it| locate(it, app, node)));
            apps.push(variants);
        }
        if !mistakes.is_empty() {
            return Err(exhibit.document.mistakes(mistakes).into());
        }
        let (running, help) = if node.apps.iter().any(App::is_launcher) {
            (
                Running::FirstAndOneOther,
                "flash has eight slots, and an app over 32 KiB takes a pair",
            )
        } else {
            let help = "with no launcher a node's apps all run at once, and there is RAM for three, \
                        or for four if the first needs under 16 KiB";
            (Running::All, help)
        };
        let placed = place(&apps, OWN_ORDERS, running, &node.reserved_ram())
            .map_err(|cause| exhibit.document.mistakes(vec![misfit(cause).with_help(help)]))?;
        Ok(placed.into_iter().map(|it| self.settle(it, &apps, node)).collect())
    }

    pub(super) fn guests(
        &self,
        paths: &[PathBuf],
        node: &Node,
        manifest: &mut Manifest,
    ) -> Result<Vec<(PlacedApp, Tbf)>, Error> {
        let refuse = |Misfit { app, reason }| Error::Guest { path: paths[app].clone(), reason };
        let apps = paths.iter().map(|path| self.foreign(path)).collect::<Result<Variants, _>>()?;
        for (app, variants) in apps.iter().enumerate() {
            let suits = variants[0].suits(node.display());
            suits.map_err(|sizes| refuse(Misfit { app, reason: sizes.to_string() }))?;
            let shortfalls = Inventory::of(node, manifest).shortfalls(&variants[0]);
            if !shortfalls.is_empty() {
                let mut reason = Shortfall::explain(&shortfalls);
                if shortfalls.iter().any(|it| it.culprit == Culprit::Drivers) {
                    reason += ". Then take out the scenario's own `apps`, which are all guests";
                }
                return Err(refuse(Misfit { app, reason }));
            }
        }
        let placed =
            place(&apps, GUEST_ORDERS, Running::All, &node.reserved_ram()).map_err(refuse)?;
        let is_first = |it: &&Placed| it.is_among(&apps[0]);
        manifest.foreground_address = placed.iter().find(is_first).map_or(0, |it| it.flash.start);
        Ok(placed.into_iter().map(|it| self.settle(it, &apps, node)).collect())
    }

    fn settle(&self, placed: Placed, apps: &Variants, node: &Node) -> (PlacedApp, Tbf) {
        let Placed { tbf, flash, ram } = placed;
        let mut variants = apps.iter().find(|it| placed.is_among(it)).cloned().unwrap_or_default();
        variants.retain(|tbf| reservation(tbf, &node.reserved_ram()).is_none());
        let elf = tbf.elf.clone().or_else(|| self.elf_of(tbf));
        (PlacedApp { name: tbf.name.clone(), flash, ram, elf, variants }, tbf.clone())
    }

    /// The same build of an app for each slot that it fits. There are none unless it was built here.
    pub fn as_built(&self, tbf: &Tbf) -> Vec<Tbf> {
        let build = self.compiler.past_builds(&tbf.name).find(|build| build.elf_of(tbf).is_some());
        build.and_then(|build| build.variants().ok()).unwrap_or_default()
    }

    /// As [`as_built`](Self::as_built), but disabled or sticky if `tbf` is.
    pub fn for_other_slots(&self, tbf: &Tbf) -> Vec<Tbf> {
        self.as_built(tbf).into_iter().map(|variant| variant.with_flags_of(tbf)).collect()
    }

    /// The ELF that an app came from, if it was built here.
    fn elf_of(&self, tbf: &Tbf) -> Option<PathBuf> {
        self.compiler.past_builds(&tbf.name).find_map(|build| build.elf_of(tbf))
    }
}

/// Gives a listed game the drivers of its devices, unless the exhibit's file chooses its drivers.
fn grant_declared(app: &App, game: &Tbf, manifest: &mut Manifest) {
    let entry = manifest.apps.iter_mut().find(|entry| entry.name.as_str() == app.name);
    if let Some(entry) = entry.filter(|_| app.grant == Grant::AsDeclared) {
        let drivers = app.policy.drivers | declared_drivers(game);
        entry.policy = Policy { drivers, ..app.policy }.into();
    }
}

/// Points at the line that has to change.
fn locate(shortfall: Shortfall, app: &App, node: &Node) -> Mistake {
    let message = format!("`{}` {}", app.name, shortfall.complaint);
    let found = match (&shortfall.culprit, &app.grant) {
        (Culprit::Device(name), _) => mistake(node.device_places[name].clone(), message)
            .and_label(LabeledSpan::at(app.place.clone(), "for this app")),
        (Culprit::Drivers, Grant::AsListed(list)) => mistake(list.clone(), message),
        _ => mistake(app.place.clone(), message),
    };
    match (shortfall.culprit, &app.grant) {
        // This exhibit may be a built-in one, which the user cannot add to.
        (Culprit::Drivers, Grant::Guest) => found.with_help(format!(
            "{}, and name that file as the `exhibit` in the game's Cargo.toml",
            shortfall.remedy
        )),
        _ => found.with_help(shortfall.remedy),
    }
}

/// Padding that takes a slot and its RAM, as a game would.
fn stand_in(name: &str) -> Vec<Tbf> {
    let in_slot = |Slot { flash, ram }| {
        let mut bytes = tbf::padding(flash.len).to_vec();
        bytes.resize(flash.len as usize, ERASED);
        Tbf {
            bytes,
            name: name.into(),
            flash_start: Some(flash.start),
            ram_start: Some(ram.start),
            ram_block_bytes: ram.len,
            ..Tbf::default()
        }
    };
    SLOTS.map(in_slot).into()
}

/// A launcher takes slot 0, whose RAM no game shares.
fn as_launcher(variants: Vec<Tbf>) -> Result<Vec<Tbf>, String> {
    let (needs, room) = (variants[0].minimum_ram_bytes, SLOTS[0].ram);
    match variants.into_iter().find(|tbf| tbf.ram_start == Some(room.start)) {
        Some(tbf) => Ok(vec![tbf.sticky()]),
        None => Err(format!(
            "it needs {} of RAM, and a launcher must need under {}",
            kib(needs),
            kib(room.len)
        )),
    }
}
