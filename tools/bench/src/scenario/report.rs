//! What came of a scenario. As JSON, it is what `tockade play` prints.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::trace::Millis;
use crate::{Balloons, Complaint, Picture, Pond, Process, ScanFigures, ScoreTables, Waves};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Virtual time over wall time, leaving out the build and the emulator's start-up.
    pub realtime_factor: f64,
    pub complaints: Vec<Complaint>,
    pub failed_expectations: Vec<Failure>,
    pub nodes: BTreeMap<String, NodeReport>,
    /// The exhibit's scene, if it has one, as it was at the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balloons: Option<Balloons>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pond: Option<Pond>,
    /// In order of time.
    #[serde(skip)]
    pub snapshots: Vec<Snapshot>,
    /// What [`Scenario::capture`](super::Scenario::capture) asked for.
    #[serde(skip)]
    pub waves: Option<Waves>,
}

impl Report {
    /// Whether every expectation held and no model complained.
    pub fn passed(&self) -> bool {
        self.problems().next().is_none()
    }

    /// Each complaint and failed expectation, as a line for people.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        let complaints = self.complaints.iter().map(Complaint::to_string);
        complaints.chain(self.failed_expectations.iter().map(Failure::to_string))
    }
}

/// A node as it was at the end.
#[derive(Clone, Debug, Serialize)]
pub struct NodeReport {
    /// All that it printed, with no CR.
    pub console: String,
    pub resets: u32,
    /// How many of those were the watchdog's.
    pub watchdog_resets: u32,
    pub processes: Vec<Process>,
    /// As they are in flash.
    pub scores: ScoreTables,
    /// Only for a node with a panel. `picture` is for any kind of display.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scan: Option<ScanFigures>,
    #[serde(skip)]
    pub picture: Option<Picture>,
    /// A JSON object of the fields that the node's devices add.
    #[serde(flatten)]
    pub devices: serde_json::Value,
}

impl NodeReport {
    pub fn process(&self, name: &str) -> Option<&Process> {
        self.processes.iter().find(|process| process.name == name)
    }
}

/// An expectation that did not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub at: Duration,
    pub node: String,
    pub message: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ms, {}: {}", Millis(self.at), self.node, self.message)
    }
}

impl Serialize for Failure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub at: Duration,
    /// Where it was saved.
    pub path: PathBuf,
    pub picture: Picture,
}
