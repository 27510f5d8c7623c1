//! The messages between the server and the page, as in `page/protocol.js`.

use std::collections::BTreeMap;

use axum::extract::ws::Message;
use serde::{Deserialize, Serialize};
use tockade_bench::{Complaint, Picture, Process, ScanFigures};

use crate::layout::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TabId(pub u64);

/// What the bench hears from the tabs.
pub enum Request {
    Command(TabId, Addressed),
    Gone(TabId),
}

#[derive(Deserialize)]
pub struct Addressed {
    /// The node's place in the exhibit.
    pub node: usize,
    #[serde(flatten)]
    pub command: Command,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    /// Lasts until it is released or the tab goes.
    Hold {
        input: String,
        level: u16,
    },
    Release {
        input: String,
    },
    /// Stays, as a knob does.
    Set {
        input: String,
        level: u16,
    },
    /// Typed at the console.
    Keys {
        text: String,
    },
    Crash {
        process: String,
    },
    Power {
        on: bool,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Update<'a> {
    Exhibit(&'a Layout),
    Status {
        speed: Option<f64>,
        complaints: &'a [Complaint],
        nodes: Vec<NodeStatus>,
    },
    /// Every input and lamp, by name.
    Levels {
        nodes: Vec<BTreeMap<&'a str, u16>>,
    },
    Console {
        node: usize,
        text: &'a str,
    },
}

#[derive(Serialize)]
pub struct NodeStatus {
    pub powered: bool,
    pub resets: u32,
    pub processes: Vec<Process>,
    pub scan: Option<Scan>,
}

#[derive(Serialize)]
pub struct Scan {
    #[serde(flatten)]
    pub figures: ScanFigures,
    /// New pictures in the last second of virtual time.
    pub frames_per_second: f64,
}

impl From<Update<'_>> for Message {
    fn from(update: Update) -> Self {
        Self::text(serde_json::to_string(&update).expect("every key is a string"))
    }
}

/// The one binary message: node, width and height as little-endian `u16`s, then three bytes an LED.
pub fn picture(node: usize, picture: &Picture) -> Message {
    let header =
        [node, picture.width(), picture.height()].map(|field| (field as u16).to_le_bytes());
    Message::binary([header.as_flattened(), picture.rgb()].concat())
}
