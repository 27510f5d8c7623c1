//! Reads what comes from the broker. Anyone who can reach the broker may have sent it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tockade_gallery_wire::message::{self, App, Audits, Crash, Fault, Outcome, State};
use tockade_gallery_wire::topic;

use crate::view::{Date, DayPlays, Id, Scores};

/// A board's names have 48 bytes, each of which could be replaced by a character of three.
const MAX_NAME_BYTES: usize = 144;

/// The number that ends a topic such as `apps/3`.
pub type Slot = u8;

/// What follows the board's id in a topic that a board publishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Online,
    Status,
    Faults,
    Audits,
    App(Slot),
    Scores(Slot),
    Days(Slot),
    Wear(Slot),
    Crash(Slot),
    Outcome,
    Loader,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Online(bool),
    Status(Status),
    Faults(Vec<Fault<String>>),
    Audits(Audits),
    App(Slot, App<String>),
    Scores(Slot, Scores),
    Days(Slot, Vec<DayPlays>),
    Wear(Slot, Wear),
    Crash(Crash<String>),
    Outcome(Outcome<String>),
    Loader(Vec<u8>),
    Withdrawn(Topic),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// A state that this release does not know is `Awake` here.
    pub known: message::Status<String>,
    /// As the board gave it.
    pub state: String,
}

/// As the board's message, but later firmware may count other kinds of part.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Wear {
    pub name: String,
    pub kind: String,
    pub count: u32,
    pub installed: bool,
}

/// A message that no board would send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

impl Topic {
    /// `Ok(None)` is a topic for others: a command, or something from later firmware.
    pub fn parse(path: &str) -> Result<Option<(Id, Self)>, Malformed> {
        let levels: Vec<_> = path.splitn(5, '/').collect();
        let [topic::ROOT, id, ref rest @ ..] = levels[..] else { return Ok(None) };
        let slot = |text: &str| text.parse().map_err(|_| Malformed);
        let topic = match *rest {
            [topic::ONLINE] => Self::Online,
            [topic::STATUS] => Self::Status,
            [topic::FAULTS] => Self::Faults,
            [topic::AUDITS] => Self::Audits,
            [topic::APPS, number] => Self::App(slot(number)?),
            [topic::SCORES, number] => Self::Scores(slot(number)?),
            [topic::DAYS, number] => Self::Days(slot(number)?),
            [topic::WEAR, number] => Self::Wear(slot(number)?),
            [topic::CRASHES, number] => Self::Crash(slot(number)?),
            [topic::OUTCOME] => Self::Outcome,
            [topic::LOADER] => Self::Loader,
            _ => return Ok(None),
        };
        let id = id.parse().map_err(|_| Malformed)?;
        // A topic that is spelt another way could not be cleared when its board is forgotten.
        if topic.path(id) == path { Ok(Some((id, topic))) } else { Err(Malformed) }
    }

    pub fn path(self, id: Id) -> String {
        let numbered = |name, slot| format!("{}/{slot}", path(id, name));
        match self {
            Self::Online => path(id, topic::ONLINE),
            Self::Status => path(id, topic::STATUS),
            Self::Faults => path(id, topic::FAULTS),
            Self::Audits => path(id, topic::AUDITS),
            Self::App(slot) => numbered(topic::APPS, slot),
            Self::Scores(slot) => numbered(topic::SCORES, slot),
            Self::Days(slot) => numbered(topic::DAYS, slot),
            Self::Wear(slot) => numbered(topic::WEAR, slot),
            Self::Crash(slot) => numbered(topic::CRASHES, slot),
            Self::Outcome => path(id, topic::OUTCOME),
            Self::Loader => path(id, topic::LOADER),
        }
    }
}

pub fn path(id: Id, name: &str) -> String {
    format!("{}/{id}/{name}", topic::ROOT)
}

impl Message {
    pub fn parse(topic: Topic, payload: &[u8]) -> Result<Self, Malformed> {
        let message = match topic {
            _ if payload.len() > message::MAX_BYTES => return Err(Malformed),
            _ if payload.is_empty() => Self::Withdrawn(topic),
            Topic::Online => Self::Online(json(payload)?),
            Topic::Status => Self::Status(Status::parse(payload)?),
            Topic::Faults => Self::Faults(json(payload)?),
            Topic::Audits => Self::Audits(json(payload)?),
            Topic::App(slot) => Self::App(slot, json(payload)?),
            Topic::Scores(slot) => Self::Scores(slot, json(payload)?),
            Topic::Days(slot) => Self::Days(slot, json(payload)?),
            Topic::Wear(slot) => Self::Wear(slot, json(payload)?),
            Topic::Crash(_) => Self::Crash(json(payload)?),
            Topic::Outcome => Self::Outcome(json(payload)?),
            Topic::Loader => Self::Loader(payload.to_vec()),
        };
        if message.is_within_limits() { Ok(message) } else { Err(Malformed) }
    }

    fn is_within_limits(&self) -> bool {
        let fits = |name: &String| name.len() <= MAX_NAME_BYTES;
        match self {
            Self::Status(Status { known, state }) => {
                [&known.exhibit, &known.node, state].into_iter().chain(&known.app).all(fits)
            }
            Self::App(_, app) => fits(&app.name),
            Self::Wear(_, wear) => fits(&wear.name) && fits(&wear.kind),
            Self::Crash(crash) => fits(&crash.cause) && crash.app.iter().all(fits),
            Self::Days(_, days) => days.iter().all(|&DayPlays { date: Date(date), plays }| {
                date.year() >= 1970 && u32::try_from(plays).is_ok()
            }),
            _ => true,
        }
    }
}

impl Status {
    fn parse(payload: &[u8]) -> Result<Self, Malformed> {
        let mut fields: Map<String, Value> = json(payload)?;
        let field = fields.get_mut("state").ok_or(Malformed)?;
        let state = field.as_str().ok_or(Malformed)?.to_owned();
        if State::deserialize(&*field).is_err() {
            *field = serde_json::json!(State::Awake);
        }
        Ok(Self { known: serde_json::from_value(fields.into()).map_err(|_| Malformed)?, state })
    }

    pub fn has_unknown_state(&self) -> bool {
        serde_json::json!(self.known.state) != self.state
    }
}

fn json<T: DeserializeOwned>(payload: &[u8]) -> Result<T, Malformed> {
    serde_json::from_slice(payload).map_err(|_| Malformed)
}
