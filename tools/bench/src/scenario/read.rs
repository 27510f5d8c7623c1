//! Reads a scenario's file: its own keys, and when and where each step happens.

use std::path::Path;
use std::time::Duration;

use tockade_abi::MAX_PROCESSES;
use tockade_config::document::{Document, Table, Value, mistake};
use tockade_config::{Exhibit, RESTART_POLICIES, Sources};
use tockade_image::{Game, Overrides};

use super::{
    APP_FILES, MAX_SNAPSHOTS, MAX_STEPS, MAX_TIME, Patch, Saved, Scenario, Step, Verb, verbs,
};
use crate::model::Scope;
use crate::node::MAX_BACKLOG_BYTES;
use crate::trace::Millis;
use crate::values::{accepted, existing, path, seed, time_up_to};
use crate::{Action, Cards, Error, Firmware, Node};

pub fn scenario(document: &Document, folder: &Path) -> Result<Scenario, Error> {
    // A mistake in the exhibit's own file is shown in that file.
    let mut exhibit_error = None;
    let scenario = document.parse(|keys| {
        let (named, saved) = (keys.required("exhibit"), keys.optional("saved"));
        let start = named.and_then(|named| {
            start(&named, saved.as_ref(), folder)?.map_err(|error| exhibit_error = Some(error)).ok()
        });
        let until = keys.required("until_ms").and_then(|value| time(&value));
        let (overrides, games, image) = firmware(keys, folder, saved.is_some());
        let seed = seed(keys);
        let (flash, list) = (keys.optional("flash"), keys.optional("steps"));

        let (exhibit, mut patches, cards) = start?;
        let exhibit = with_games(exhibit, &games);
        patches.extend(flash.and_then(|it| Patch::read_all(&it, &exhibit)).unwrap_or_default());
        let mut reader =
            StepReader::new(&exhibit, cards.as_ref(), until.unwrap_or(MAX_TIME), folder);
        if let Some(list) = list {
            list.list(|step| step.table(|keys| reader.read(&step, keys)))?;
        }
        let mut steps = reader.steps;
        steps.sort_by_key(|step| step.at);
        Some(Scenario {
            exhibit,
            until: until?,
            seed,
            overrides,
            image,
            patches,
            cards,
            open_ports: Vec::new(),
            steps,
            waves: None,
        })
    });
    match exhibit_error {
        Some(error) => Err(error.into()),
        None => Ok(scenario.map_err(tockade_config::Error::from)?),
    }
}

fn time(value: &Value) -> Option<Duration> {
    time_up_to(value, MAX_TIME)
}

/// The exhibit, and the flash and cards that are saved with it, if any.
type Start = (Exhibit, Vec<Patch>, Option<Cards>);

fn start(
    named: &Value,
    saved: Option<&Value>,
    folder: &Path,
) -> Option<Result<Start, tockade_config::Error>> {
    Some(match saved {
        Some(saved) => {
            Saved::read(saved, named.text()?)?.map(|it| (it.exhibit, it.flash, Some(it.cards)))
        }
        None => exhibit(named, folder)?.map(|exhibit| (exhibit, Vec::new(), None)),
    })
}

fn exhibit(value: &Value, folder: &Path) -> Option<Result<Exhibit, tockade_config::Error>> {
    let text = value.text()?;
    if text.contains(['.', '/']) {
        return Some(Exhibit::load(existing(value, folder.join(text))?));
    }
    let built_in = Sources::own().exhibits();
    let choices: Vec<_> = built_in.iter().map(|(name, path)| (name.as_str(), path)).collect();
    Some(Exhibit::load(value.choice("exhibit", &choices)?))
}

fn firmware(
    keys: &mut Table,
    folder: &Path,
    is_saved: bool,
) -> (Overrides, Vec<Game>, Option<Vec<u8>>) {
    let [apps, restart, image] = ["apps", "restart", "image"].map(|key| match keys.optional(key) {
        Some(value) if is_saved => {
            let help = "delete the `saved` keys, to play the steps on a fresh build";
            value.refuse(format!("`{key}` cannot go with the flash in `saved`"), help)
        }
        value => value,
    });
    let image = image.and_then(|image| {
        if let Some(other) = apps.as_ref().or(restart.as_ref()) {
            let message = format!("`image` cannot go with `{}`", other.name());
            return image.refuse(message, "an image already holds its apps and their policies");
        }
        flash(&image, folder)
    });
    let mut games = Vec::new();
    let apps = apps.and_then(|list| {
        let apps = list.list(|app| {
            let named = folder.join(app.text()?);
            if !named.is_dir() {
                return existing(&app, path(&app, folder, &APP_FILES)?);
            }
            match Game::at(&named) {
                Ok(game) => games.push(game),
                Err(error) => return app.refuse(error.to_string(), "`tockade new` makes a game"),
            }
            Some(named)
        })?;
        if apps.len() > MAX_PROCESSES {
            return list.must_be(format!("a list of at most {MAX_PROCESSES} files"));
        }
        Some(apps)
    });
    let restart = restart.and_then(|policy| policy.choice("restart policy", &RESTART_POLICIES));
    (Overrides { apps, restart }, games, image)
}

/// Lists the games as the main node's apps, so that their own sounds are on its card.
fn with_games(mut exhibit: Exhibit, games: &[Game]) -> Exhibit {
    let as_app = |game: &Game| {
        let apps = game.on(exhibit.clone()).main_node().apps.clone();
        apps.into_iter().find(|app| app.name == game.name)
    };
    let apps: Vec<_> = games.iter().filter_map(as_app).collect();
    let main = exhibit.main_node().name.clone();
    if let Some(node) = exhibit.nodes.iter_mut().find(|it| it.name == main && !apps.is_empty()) {
        node.apps = apps;
    }
    exhibit
}

fn flash(value: &Value, folder: &Path) -> Option<Vec<u8>> {
    let path = existing(value, path(value, folder, &["bin"])?)?;
    Some(accepted(value, Firmware::read(&path))?.flash)
}

struct StepReader<'a> {
    nodes: Vec<Node>,
    exhibit: &'a Exhibit,
    cards: Option<&'a Cards>,
    main: String,
    until: Duration,
    folder: &'a Path,
    steps: Vec<Step>,
    bytes: usize,
    snapshots: usize,
}

impl<'a> StepReader<'a> {
    fn new(
        exhibit: &'a Exhibit,
        cards: Option<&'a Cards>,
        until: Duration,
        folder: &'a Path,
    ) -> Self {
        let nodes = Node::unwired(exhibit);
        let main = exhibit.main_node().name.clone();
        Self {
            nodes,
            exhibit,
            cards,
            main,
            until,
            folder,
            steps: Vec::new(),
            bytes: 0,
            snapshots: 0,
        }
    }

    fn read(&mut self, step: &Value, keys: &mut Table) -> Option<()> {
        let times = self.times(keys);
        let choices: Vec<_> = self.nodes.iter().map(|node| (node.name(), node)).collect();
        let node = match keys.optional("node") {
            Some(name) => name.choice("node", &choices),
            None => self.nodes.iter().find(|node| node.name() == self.main),
        };
        let Some(node) = node else {
            keys.ignore_rest();
            return None;
        };
        let verb = verbs::read(
            step,
            keys,
            &Scope {
                devices: &node.devices,
                exhibit: self.exhibit,
                saved_card: self.cards.map(|cards| &cards.socket),
                folder: self.folder,
            },
        );
        let (node, verb, (first, every, count)) = (node.name().to_owned(), verb?, times?);

        self.count(step, &verb, count as usize)?;
        let at = (0..count).map(|index| first + every * index);
        self.steps.extend(at.map(|at| Step { at, node: node.clone(), verb: verb.clone() }));
        Some(())
    }

    /// When a step first happens, how far apart its repetitions are, and how many there are.
    fn times(&self, keys: &mut Table) -> Option<(Duration, Duration, u32)> {
        let at = keys.required("at_ms");
        let first = at.as_ref().and_then(time);
        let (every, count, last_key) = match (keys.optional("every_ms"), keys.optional("times")) {
            (None, None) => (Duration::ZERO, 1, at?),
            (Some(every), Some(times)) => {
                let (every, count) = (time(&every), times.integer(1..=MAX_STEPS as u32));
                (every?, count?, times)
            }
            (Some(alone), None) | (None, Some(alone)) => {
                let message = "a step that repeats needs both `every_ms` and `times`";
                alone.report(mistake(alone.key_place(), message));
                return None;
            }
        };
        let last = first? + every * (count - 1);
        if last > self.until {
            let (last, until) = (Millis(last), Millis(self.until));
            let message = format!("this step would happen at {last} ms, after the end");
            return last_key.refuse(message, format!("`until_ms` is {until}"));
        }
        Some((first?, every, count))
    }

    fn count(&mut self, step: &Value, verb: &Verb, times: usize) -> Option<()> {
        match verb {
            Verb::Do(Action::Inject { bytes, .. }) => self.bytes += times * bytes.len(),
            Verb::Noise { count, .. } => self.bytes += times * count,
            Verb::Snapshot(_) => self.snapshots += times,
            _ => {}
        }
        let totals = [
            (self.steps.len() + times, MAX_STEPS, "steps"),
            (self.bytes, MAX_BACKLOG_BYTES, "bytes to send"),
            (self.snapshots, MAX_SNAPSHOTS, "snapshots"),
        ];
        let Some((_, limit, what)) = totals.into_iter().find(|(total, limit, _)| total > limit)
        else {
            return Some(());
        };
        // Start again from nothing, so that the steps after this one are not blamed too.
        (self.steps, self.bytes, self.snapshots) = (Vec::new(), 0, 0);
        step.refuse(format!("a scenario can have at most {limit} {what}"), "repetitions count")
    }
}
