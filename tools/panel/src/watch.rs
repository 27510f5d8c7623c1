//! `--watch`: builds a game whenever it is saved, and has it swapped into the running exhibit.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tockade_image::{Builder, Game, Inputs};
use tockade_loader::{App, Change};

use crate::Error;
use crate::protocol::Request;
use crate::remote::{Order, Origin, Remote};

/// An editor may take several steps to save a file, and may save several.
const SETTLING_TIME: Duration = Duration::from_millis(30);

/// Where a watched game's latest build stands.
#[derive(Clone)]
pub enum Build {
    Running,
    /// With the compiler's errors.
    Failed(String),
    Done,
}

/// Tells when a game's sources have changed.
pub struct Saves {
    game: Game,
    stamp: u64,
    events: Receiver<()>,
    sender: Sender<()>,
    watcher: RecommendedWatcher,
}

impl Saves {
    pub fn of(game: &Game) -> Result<Self, Error> {
        let (inputs, (sender, events)) = (game.inputs(), mpsc::channel());
        let watcher = watch(&inputs, sender.clone())
            .map_err(|source| Error::Watch { folder: game.folder.clone(), source })?;
        Ok(Self { game: game.clone(), stamp: inputs.stamp(), events, sender, watcher })
    }

    /// Waits for a save, and says when it was noticed.
    fn wait(&mut self) -> Instant {
        loop {
            _ = self.events.recv();
            let noticed = Instant::now();
            std::thread::sleep(SETTLING_TIME);
            if self.has_changed() {
                return noticed;
            }
        }
    }

    /// Since this was last asked.
    fn has_changed(&mut self) -> bool {
        self.events.try_iter().for_each(drop);
        let inputs = self.game.inputs();
        let stamp = inputs.stamp();
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return false;
        }
        // The save may have added a dependency or taken one away.
        match watch(&inputs, self.sender.clone()) {
            Ok(watcher) => self.watcher = watcher,
            Err(error) => eprintln!("Saves of {} may be missed: {error}", self.game.name),
        }
        // A save between the stamp and the new watch has no event, so look once more.
        _ = self.sender.send(());
        true
    }
}

/// Watches folders and not files, since many editors save by renaming a new one.
fn watch(inputs: &Inputs, sender: Sender<()>) -> notify::Result<RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        // Looking at the folder is an event too.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            _ = sender.send(());
        }
    })?;
    for folder in inputs.outside_files().filter_map(Path::parent) {
        watcher.watch(folder, RecursiveMode::NonRecursive)?;
    }
    for folder in inputs.crates() {
        watcher.watch(folder, RecursiveMode::Recursive)?;
    }
    Ok(watcher)
}

pub(crate) struct Swapper {
    pub saves: Saves,
    pub builder: Builder,
    pub remote: Remote,
    /// The places of the nodes that run the game.
    pub nodes: Vec<usize>,
}

impl Swapper {
    pub fn run(mut self) -> ! {
        loop {
            let saved = self.saves.wait();
            self.report(Build::Running);
            // A build that a save has overtaken is neither played nor reported.
            let built = loop {
                let built = self.build(saved);
                if !self.saves.has_changed() {
                    break built;
                }
            };
            match built {
                Ok((orders, warnings)) => {
                    if !warnings.is_empty() {
                        eprintln!("{warnings}");
                    }
                    orders.into_iter().for_each(|order| self.remote.send(Request::Order(order)));
                    self.report(Build::Done);
                }
                Err(errors) => {
                    eprintln!("{errors}");
                    self.report(Build::Failed(errors));
                }
            }
        }
    }

    pub fn report(&self, build: Build) {
        self.remote.send(Request::Build { game: self.saves.game.name.clone(), build });
    }

    /// An order for each node, and the compiler's warnings.
    fn build(&self, saved: Instant) -> Result<(Vec<Order>, String), String> {
        let (game, mut orders, mut warnings) = (&self.saves.game, Vec::new(), String::new());
        for &node in &self.nodes {
            let address = self.remote.locate(node, &game.name);
            let built = self.builder.game_at(game, address).map_err(|error| describe(&error))?;
            let app = App::from_tab(&built.tab).map_err(|error| describe(&error))?;
            let origin = Origin::Save { build_time: saved.elapsed() };
            orders.push(Order { node, change: Change::Install(app), origin });
            warnings = built.warnings;
        }
        Ok((orders, warnings))
    }
}

/// With its causes.
fn describe(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
