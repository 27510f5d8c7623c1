//! The JSON of the HTTP API. The fields' names are its keys, and times are seconds since 1970, in UTC.
//!
//! | Request | Answer |
//! |---|---|
//! | `GET /api/boards[?after=REVISION]` | [`List`] |
//! | `GET /api/boards/ID` | [`Details`] |
//! | `POST /api/plays`, with a [`Selection`] | A list of [`DayPlays`], the earliest first |
//! | `GET /csv/NAME.csv`, for `boards`, `plays`, `apps`, `crashes` and `wear` | A file |
//! | `POST /api/password` | 204, if the password is right or none is needed |
//! | `POST /api/boards/ID/dismiss` | 204 |
//! | `DELETE /api/boards/ID`, which forgets a board that is down | 204 |
//!
//! The last three are actions, as is all but a `GET` under `/api/jobs`. An action carries the
//! password as HTTP's basic authentication, with any user name. Every refusal is a sentence of plain
//! text: 401 for a missing or wrong password, 429 after too many, and 403 if no action is allowed.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tockade_gallery_wire::command::BoardId;
use tockade_gallery_wire::message::{Boots, Score};

/// Seconds since 1970 began, in UTC.
pub type Time = i64;

/// A board's id, which is written as 24 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Id(pub BoardId);

/// A board's local date, which is written as in `2027-05-01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Date(pub jiff::civil::Date);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl FromStr for Id {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Date {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

macro_rules! text_in_json {
    ($($type:ty),*) => {$(
        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $type {
            type Error = <Self as FromStr>::Err;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }
    )*};
}

text_in_json!(Id, Date);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct List {
    pub now: Time,
    /// The next request's `after`.
    pub revision: u64,
    /// If not, `boards` has only those that have changed since `after`.
    pub complete: bool,
    pub broker: BrokerState,
    pub actions: Access,
    /// The public half of the gallery's key, in hex.
    pub key: String,
    /// What is wrong with the gallery itself, such as a history that cannot be saved.
    pub problems: Vec<String>,
    /// In the order of their ids.
    pub boards: Vec<Summary>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrokerState {
    /// As in `127.0.0.1:1883`.
    pub address: String,
    /// While it is not, every board's health is unknown.
    pub connected: bool,
    pub since: Time,
    /// Why it is not connected, once it has been tried.
    pub problem: Option<String>,
}

/// Who may ask for an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Only this computer can reach the page.
    Open,
    Password,
    /// Others can reach the page, and no password has been set.
    Refused,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub id: Id,
    /// Empty until the board's first status, as are `node` and `state`.
    pub exhibit: String,
    pub node: String,
    pub health: Health,
    /// When it came to have this health.
    pub since: Time,
    /// Why it is down, needs attention or is unknown.
    pub reasons: Vec<Reason>,
    /// The board's own word: `awake`, `asleep`, `in_service`, `loading`, `out_of_order` or a later
    /// firmware's. This and the rest are as last heard.
    pub state: String,
    pub app: Option<String>,
    pub visitor_playing: bool,
    pub volume_percent: u8,
    pub brightness_percent: u8,
    /// Whether it has this gallery's key.
    pub obeys: bool,
    /// Every installed game.
    pub games: Vec<String>,
    /// Those of `games` that are kept off the menu.
    pub hidden: Vec<String>,
    /// Of all its games, ever.
    pub plays: u64,
    /// The latest of its local days that had a play.
    pub latest_day: Option<DayPlays>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Up,
    Asleep,
    Attention,
    Down,
    /// The gallery has no broker, or has had one for too short a time to tell.
    #[default]
    Unknown,
}

impl Health {
    pub const ALL: [Self; 5] = [Self::Up, Self::Asleep, Self::Attention, Self::Down, Self::Unknown];

    pub fn is_online(self) -> bool {
        !matches!(self, Self::Down | Self::Unknown)
    }

    /// As in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Asleep => "asleep",
            Self::Attention => "attention",
            Self::Down => "down",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    /// With no capital and no full stop. It may hold a board's own text.
    pub text: String,
    /// The others last until their cause is gone.
    pub dismissable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Details {
    #[serde(flatten)]
    pub summary: Summary,
    pub firmware: String,
    pub address: String,
    pub first_seen: Time,
    /// When a message last came from the board itself, rather than from the broker's memory.
    pub last_seen: Option<Time>,
    /// The board's clock and uptime, as of its last status.
    pub time: Option<u32>,
    pub uptime_s: u32,
    /// These two are the board's own figures.
    pub powered_s: u32,
    pub boots: Boots,
    /// Of every app, and of the kernel.
    pub crash_total: u64,
    pub apps: Vec<App>,
    pub scores: Vec<Scores>,
    pub wear: Vec<Wear>,
    /// The latest is first.
    pub crashes: Vec<Crash>,
    /// The latest is first.
    pub history: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
    pub name: String,
    pub plays: u64,
    pub abandoned: u64,
    pub crashes: u64,
    pub game: bool,
    pub installed: bool,
    pub hidden: bool,
    pub set_aside: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scores {
    pub game: String,
    /// The best is first.
    pub rows: Vec<Score<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wear {
    pub name: String,
    /// `button`, `servo`, `coin` or a later firmware's.
    pub kind: String,
    /// Presses, moves or credits.
    pub count: u64,
    pub installed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    pub number: u32,
    /// `None` is the kernel.
    pub app: Option<String>,
    pub cause: String,
    /// How many times in a row it happened just so.
    pub times: u64,
    pub boot: u32,
    pub uptime_s: Option<u32>,
    /// By the board's clock, if it knew the time.
    pub time: Option<u32>,
    /// When the gallery heard of it, or of its latest repeat.
    pub heard: Time,
    pub pc: Option<u32>,
    pub address: Option<u32>,
    pub build: Option<u32>,
    /// As in `src/main.rs:9`.
    pub source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub at: Time,
    /// What the board became, or `None` for a note such as an action's.
    pub health: Option<Health>,
    /// The reasons, or the note. It may be empty.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    /// `None` is every board.
    pub boards: Option<Vec<Id>>,
    /// The first day.
    pub from: Option<Date>,
}

/// A day with no play is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DayPlays {
    pub date: Date,
    pub plays: u64,
}
