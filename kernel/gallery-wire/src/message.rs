//! The JSON that a board publishes. The fields' names are its keys.
//!
//! `Text` is `&str` on a board, and `String` in the gallery. Every count is a total, so a message
//! that is lost or comes twice leaves no count wrong. Times are seconds since 1970 began, in UTC.

use serde::{Deserialize, Serialize};

use crate::command::Verdict;

pub const MAX_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status<Text> {
    /// The exhibit's title.
    pub exhibit: Text,
    pub node: Text,
    pub firmware: Text,
    /// IPv4, as in `10.0.2.15`.
    pub address: Text,
    pub state: State,
    /// The app that has the display and the controls.
    pub app: Option<Text>,
    pub visitor_playing: bool,
    pub time: Option<u32>,
    pub uptime_s: u32,
    pub volume_percent: u8,
    pub brightness_percent: u8,
    /// The public key whose commands the board obeys, in hex.
    pub key: Option<Text>,
    /// What the next command must hold, in hex.
    pub ticket: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Awake,
    Asleep,
    InService,
    Loading,
    OutOfOrder,
}

/// `faults` is a list of these, which is empty when all is well.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault<Text> {
    pub device: Text,
    pub problem: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audits {
    pub powered_s: u32,
    pub boots: Boots,
    /// Of every app, and of the kernel.
    pub crashes: u32,
    /// Since boot.
    pub failed_saves: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boots {
    pub power_on: u32,
    pub brown_out: u32,
    pub reset_pin: u32,
    pub watchdog: u32,
    pub panic: u32,
    pub requested: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct App<Text> {
    pub name: Text,
    pub plays: u32,
    pub abandoned: u32,
    pub crashes: u32,
    /// False for the launcher, and for the apps that come with the kernel.
    pub game: bool,
    pub installed: bool,
    pub hidden: bool,
    pub set_aside: bool,
}

/// `Rows` is a list of [`Score`], the best first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scores<Text, Rows> {
    pub game: Text,
    pub rows: Rows,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score<Text> {
    pub initials: Text,
    pub score: u32,
}

/// Each message under `days` is a list of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Day<Text> {
    /// The board's local date, as in `2027-05-01`.
    pub date: Text,
    pub plays: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wear<Text> {
    pub name: Text,
    pub kind: Part,
    /// A button's presses, a servo's moves or a coin acceptor's credits.
    pub count: u32,
    pub installed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Button,
    Servo,
    Coin,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash<Text> {
    pub number: u32,
    /// `None` is the kernel.
    pub app: Option<Text>,
    pub cause: Text,
    /// How many times in a row it happened just so.
    pub times: u32,
    pub boot: u32,
    pub uptime_s: Option<u32>,
    pub time: Option<u32>,
    pub pc: Option<u32>,
    pub address: Option<u32>,
    /// The CRC-32 of the code that crashed.
    pub build: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome<Text> {
    /// The first eight bytes of the command's signature, in hex.
    pub command: Text,
    pub verdict: Verdict,
    /// What the next command must hold, in hex.
    pub ticket: Text,
}
