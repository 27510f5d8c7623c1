//! Scenarios: what to do to an exhibit and when, and what to expect of it.

mod expect;
mod firmware;
mod install;
mod patch;
mod play;
mod read;
mod record;
mod report;
mod saved;
mod snapshot;
#[cfg(test)]
mod tests;
mod verbs;

use std::path::{Path, PathBuf};
use std::time::Duration;

use tockade_config::document::Document;
use tockade_config::{Exhibit, names};
use tockade_image::Overrides;
use tockade_output::Output;

use self::expect::Expectation;
use self::patch::Patch;
use self::saved::Saved;
use crate::{Action, Cards, Error, Node, Waves};

pub use record::Recorder;
pub use report::{Failure, NodeReport, Report, Snapshot};

const APP_FILES: [&str; 2] = ["tab", "tbf"];
const MAX_TIME: Duration = Duration::from_secs(24 * 60 * 60);
/// Counting each repetition.
const MAX_STEPS: usize = 250_000;
const MAX_SNAPSHOTS: usize = 10_000;

/// A scenario that has been checked against its exhibit.
#[derive(Clone, Debug)]
pub struct Scenario {
    exhibit: Exhibit,
    until: Duration,
    /// For the air.
    seed: u64,
    overrides: Overrides,
    /// The main node's flash, in place of what would be built.
    image: Option<Vec<u8>>,
    /// Laid over each node's image.
    patches: Vec<Patch>,
    /// In place of the tunes of the exhibit's apps.
    cards: Option<Cards>,
    /// In order of time, and then of the file.
    steps: Vec<Step>,
    /// With nothing in them yet.
    waves: Option<Waves>,
    /// For [`Bench::open_ports`](crate::Bench::open_ports). A file, which anyone may have sent, opens none.
    pub open_ports: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq)]
struct Step {
    at: Duration,
    node: String,
    verb: Verb,
}

#[derive(Clone, Debug, PartialEq)]
enum Verb {
    Do(Action),
    /// An injection of so many random bytes, which are not made until it is played.
    Noise {
        device: String,
        count: usize,
        seed: u64,
    },
    Install(PathBuf),
    Expect(Expectation),
    Snapshot(PathBuf),
}

impl Scenario {
    pub fn load(path: &Path) -> Result<Self, Error> {
        read::scenario(&Document::read(path)?, path.parent().unwrap_or(path))
    }

    /// Reads `text` as if it were a file in `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, Error> {
        read::scenario(&Document::new("scenario.toml", text), folder)
    }

    /// Has the report keep a node's wires, or by default the main node's. With no end, the span is
    /// as long as it can be.
    pub fn capture(
        &mut self,
        node: Option<&str>,
        from: Duration,
        to: Option<Duration>,
    ) -> Result<(), Error> {
        let node = match node.map(names::normal) {
            None => self.exhibit.main_node(),
            Some(name) => self.exhibit.node(&name).ok_or_else(|| Error::Refused {
                message: format!("unknown node `{name}`"),
                help: names::suggest(&name, self.exhibit.nodes.iter().map(|it| it.name.as_str())),
            })?,
        };
        let node = Node::unwired(&self.exhibit).into_iter().find(|it| it.name() == node.name);
        let devices = node.expect("found in the exhibit").devices;
        self.waves = Some(Waves::new(&devices, from, to, self.until)?);
        Ok(())
    }

    /// Checks that the snapshots would replace only earlier ones, and gives each file once.
    pub fn claim_snapshots(&self) -> Result<Vec<Output>, Error> {
        let (nodes, mut outputs) = (Node::unwired(&self.exhibit), Vec::new());
        for step in &self.steps {
            if let Verb::Snapshot(path) = &step.verb {
                let node = nodes.iter().find(|node| node.name() == step.node);
                let picture = node.and_then(Node::picture).expect("checked on reading");
                outputs.push(snapshot::claim(path, picture)?);
            }
        }
        outputs.sort_by(|one, other| one.file().cmp(&other.file()));
        outputs.dedup_by(|one, other| one.file() == other.file());
        Ok(outputs)
    }

    pub fn exhibit(&self) -> &Exhibit {
        &self.exhibit
    }
}
