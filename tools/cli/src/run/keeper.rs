//! Chooses the flash that each node boots, and follows what the firmware then writes to it.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use tockade_abi::Span;
use tockade_abi::map::{APP_FLASH, FLASH, STORAGE_FLASH};
use tockade_bench::{Bench, Error, Firmware};
use tockade_config::{App, Exhibit, NETWORK_APP};
use tockade_image::{Builder, NodeImage};

use super::merge::{Build, Cause, ERASED};
use super::store::{Kept, Store};

/// No installed app is in the process table while the loader rewrites them, or when there are none.
/// A flash that rests for longer than an erase takes tells the two apart.
const SETTLING_TIME: Duration = Duration::from_secs(3);

pub struct FlashKeeper {
    builder: Builder,
    store: Option<Store>,
    nodes: Vec<Node>,
}

struct Node {
    built: NodeImage,
    /// See [`Kept::built`].
    built_apps: Vec<u8>,
    /// See [`Kept::games`].
    games: Vec<String>,
    /// All of it, with the apps and storage as they were last seen.
    flash: Vec<u8>,
    changes: Option<u64>,
    resting_since: Duration,
    /// Whether the apps have been read since the last change.
    is_settled: bool,
}

impl FlashKeeper {
    /// Every node has the flash that was built for it, and none is kept.
    pub fn new(builder: Builder, exhibit: &Exhibit, images: Vec<NodeImage>) -> Self {
        let is_game = |app: &&App| app.path.as_deref().is_some_and(Path::is_dir);
        let node = |(built, listed): (NodeImage, &tockade_config::Node)| Node {
            flash: whole(built.flash.clone()),
            built_apps: built.flash[range(APP_FLASH)].into(),
            games: listed.apps.iter().filter(is_game).map(|app| app.name.clone()).collect(),
            built,
            changes: None,
            resting_since: Duration::ZERO,
            is_settled: true,
        };
        Self {
            builder,
            store: None,
            nodes: images.into_iter().zip(&exhibit.nodes).map(node).collect(),
        }
    }

    pub fn replace(&mut self, node: usize, flash: Vec<u8>) {
        self.nodes[node].flash = whole(flash);
    }

    /// Brings back the scores and the user's own apps, and says what became of those.
    pub fn restore(&mut self, store: &Store, exhibit: &Exhibit) -> miette::Result<()> {
        for (node, listed) in self.nodes.iter_mut().zip(&exhibit.nodes) {
            let name = &listed.name;
            let Some(kept) = store.load(name)? else { continue };
            let has_launcher = listed.apps.iter().any(App::is_launcher);
            let build = Build {
                apps: &node.built.apps,
                has_launcher,
                games: &node.games,
                reserved_ram: &listed.reserved_ram(),
                relink: &|app| self.builder.for_other_slots(app),
            };
            let merged = build.merge(&kept);
            node.flash[range(APP_FLASH)].copy_from_slice(&merged.area);
            node.flash[range(STORAGE_FLASH)].copy_from_slice(&kept.storage);
            node.built_apps = merged.built;

            for (apps, what) in [(merged.installed, "installed"), (merged.removed, "removed")] {
                if !apps.is_empty() {
                    eprintln!("{name}: still {what}: {}", apps.join(", ").escape_debug());
                }
            }
            for (app, cause) in merged.set_aside {
                let yours = app.name.escape_debug();
                if store.is_ours() {
                    let path = store.shelve(&app.name, &app.bytes)?;
                    let or = match cause {
                        // The binary is linked for that slot.
                        Cause::RamTaken => ". Its scores are kept, and its binary is in",
                        _ => " or",
                    };
                    eprintln!(
                        "{name}: your {yours} is set aside, since {cause}. To have it back, \
                         install its TAB{or} {}",
                        path.display()
                    );
                } else {
                    eprintln!("{name}: your {yours} is left out of this run, since {cause}");
                }
            }
        }
        Ok(())
    }

    /// Saves every node's flash now, and after each change.
    pub fn keep_in(&mut self, store: Store) {
        self.nodes.iter().for_each(|node| node.save(&store));
        self.store = Some(store);
    }

    /// Each node's image as it was built, and its flash as it is.
    pub fn nodes(&self) -> impl Iterator<Item = (&NodeImage, &[u8])> {
        self.nodes.iter().map(|node| (&node.built, node.flash.as_slice()))
    }

    pub fn firmware(&self) -> impl Iterator<Item = Firmware> {
        self.nodes().map(|(built, flash)| Firmware {
            flash: flash.into(),
            symbols: self.builder.symbols(built, flash),
        })
    }
}

impl tockade_panel::Keeper for FlashKeeper {
    fn tend(&mut self, bench: &mut Bench, index: usize) -> Result<(), Error> {
        let node = &mut self.nodes[index];
        let name = node.built.name.clone();
        let changes = Some(bench.counters(&name)?.flash_changes);
        let (mut has_new_storage, mut has_new_apps) = (false, false);
        if std::mem::replace(&mut node.changes, changes) != changes {
            (node.resting_since, node.is_settled) = (bench.now(), false);
            has_new_storage = node.reread(bench, STORAGE_FLASH)?;
        }
        if !bench.nodes()[index].powered() {
            node.resting_since = bench.now();
        }
        // A commit that was cut is left out, since only this run's staging area could finish it.
        if !node.is_settled
            && (bench.now() > node.resting_since + SETTLING_TIME
                || bench.processes(&name)?.iter().any(|app| app.name != NETWORK_APP))
        {
            node.is_settled = true;
            has_new_apps = node.reread(bench, APP_FLASH)?;
        }
        if let Some(store) = self.store.as_ref().filter(|_| has_new_storage || has_new_apps) {
            node.save(store);
        }
        Ok(())
    }

    fn settle(&mut self, bench: &mut Bench, index: usize) -> Result<(), Error> {
        let node = &mut self.nodes[index];
        let has_new_apps = node.reread(bench, APP_FLASH)?;
        if let Some(store) = self.store.as_ref().filter(|_| has_new_apps) {
            node.save(store);
        }
        bench.set_symbols(&node.built.name, self.builder.symbols(&node.built, &node.flash))
    }

    fn app_flash(&self, index: usize) -> &[u8] {
        &self.nodes[index].flash[range(APP_FLASH)]
    }
}

impl Node {
    /// Says whether it had changed.
    fn reread(&mut self, bench: &mut Bench, span: Span) -> Result<bool, Error> {
        let now = bench.read_memory(&self.built.name, span)?;
        let has_changed = self.flash[range(span)] != now;
        self.flash[range(span)].copy_from_slice(&now);
        Ok(has_changed)
    }

    fn save(&self, store: &Store) {
        let kept = Kept {
            built: self.built_apps.clone(),
            apps: self.flash[range(APP_FLASH)].into(),
            storage: self.flash[range(STORAGE_FLASH)].into(),
            games: self.games.clone(),
        };
        store.save(&self.built.name, &kept);
    }
}

fn whole(mut flash: Vec<u8>) -> Vec<u8> {
    flash.resize(FLASH.len as usize, ERASED);
    flash
}

/// Where a span is in an image.
fn range(span: Span) -> Range<usize> {
    (span.start - FLASH.start) as usize..(span.end() - FLASH.start) as usize
}
