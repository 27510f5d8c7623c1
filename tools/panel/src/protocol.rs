//! The messages between the server and the page, as in `page/protocol.js`.

use std::collections::BTreeMap;

use axum::extract::ws::Message;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tockade_bench::{Air, Audio, Playback, Process};
use tokio::sync::oneshot;

use crate::complaints::Complaints;
use crate::jobs::Banner;
use crate::layout::Layout;
use crate::patch::Patch;
use crate::remote::Order;
use crate::watch::Build;

/// Where an input stands, or a device's [`level`](tockade_bench::Description::level).
pub type Level = i32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TabId(pub u64);

/// What the bench hears from other threads.
pub enum Request {
    Command(TabId, Addressed),
    Gone(TabId),
    Order(Order),
    Build {
        game: String,
        build: Build,
    },
    /// Where in flash a node has an app, if it has it.
    Locate {
        node: usize,
        app: String,
        reply: oneshot::Sender<Option<u32>>,
    },
    /// The run so far, as the text of a scenario.
    Scenario(oneshot::Sender<String>),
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
        level: Level,
    },
    Release {
        input: String,
    },
    /// Stays, as a knob does.
    Set {
        input: String,
        level: Level,
    },
    /// Typed at the console.
    Keys {
        text: String,
    },
    /// Typed to the foreground app.
    AppKeys {
        text: String,
    },
    /// Sent by a device that has a serial port.
    Byte {
        device: String,
        byte: u8,
    },
    Crash {
        process: String,
    },
    Boot {
        process: String,
    },
    Uninstall {
        app: String,
    },
    Power {
        on: bool,
    },
    Fault {
        device: String,
        is: String,
    },
    /// For every node, whichever is addressed.
    Air {
        hazard: Hazard,
        percent: u8,
    },
}

/// What the air can do to a packet.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hazard {
    Loss,
    Duplication,
    Corruption,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Update<'a> {
    Exhibit(&'a Layout),
    /// All of them, in place of any before.
    Banners {
        banners: Vec<Banner>,
    },
    Status {
        now_ms: u128,
        speed: Option<f64>,
        #[serde(flatten)]
        complaints: Complaints<'a>,
        air: Air,
        nodes: Vec<NodeStatus>,
    },
    /// Every input and lamp, by name.
    Levels {
        nodes: Vec<BTreeMap<&'a str, Level>>,
    },
    /// The colours of each node's strip, if it has one.
    Strips {
        nodes: Vec<Option<&'a [[u8; 3]]>>,
    },
    /// The state of the scene.
    World {
        world: Value,
    },
    /// Sent at each change, and with each status so that a tab can find its place in a track.
    Sounds {
        now_s: f64,
        nodes: &'a [Option<Playback>],
    },
    /// A device has started a tone, changed its pitch, or with 0 stopped.
    Tone {
        node: usize,
        device: &'a str,
        at_s: f64,
        hz: u32,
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
    /// What its flash holds, even while it is off.
    pub apps: Vec<InstalledApp>,
    pub devices: BTreeMap<String, DeviceStatus>,
}

#[derive(Serialize)]
pub struct InstalledApp {
    pub name: String,
    pub sticky: bool,
}

#[derive(Serialize)]
pub struct DeviceStatus {
    pub fault: Option<&'static str>,
    pub readings: Value,
}

impl From<Update<'_>> for Message {
    fn from(update: Update) -> Self {
        Self::text(serde_json::to_string(&update).expect("every key is a string"))
    }
}

/// A binary message begins with four little-endian `u16`s: one of these, the node, and two more.
enum Binary {
    Picture,
    Audio,
}

fn header(kind: Binary, node: usize, [third, fourth]: [usize; 2]) -> impl Iterator<Item = u8> {
    [kind as usize, node, third, fourth].into_iter().flat_map(|it| (it as u16).to_le_bytes())
}

/// The width and the height, and then the patch.
pub fn picture(node: usize, size: [usize; 2], patch: &Patch) -> Message {
    let header = header(Binary::Picture, node, size);
    Message::binary(Vec::from_iter(header.chain(patch.bytes().iter().copied())))
}

/// The channels and the sample rate, and then little-endian `i16` samples, interleaved.
/// Stretches of one format share a message.
pub fn audio(node: usize, stretches: &[Audio]) -> impl Iterator<Item = Message> {
    let format = |it: &Audio| [usize::from(it.channels), it.sample_rate as usize];
    stretches.chunk_by(move |one, next| format(one) == format(next)).map(move |alike| {
        let samples = alike.iter().flat_map(|it| &it.samples).flat_map(|it| it.to_le_bytes());
        Message::binary(Vec::from_iter(
            header(Binary::Audio, node, format(&alike[0])).chain(samples),
        ))
    })
}
