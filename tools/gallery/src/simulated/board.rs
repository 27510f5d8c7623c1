//! What a simulated board holds, publishes and obeys.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use ed25519_dalek::{Signature, VerifyingKey};
use serde::Serialize;
use tockade_gallery_wire::command::{self, Action, Command, Ticket, Verdict};
use tockade_gallery_wire::message::{App, Audits, Crash, Day, Fault, Outcome, Part};
use tockade_gallery_wire::message::{Score, Scores, State, Status, Wear};

use crate::intake::{Slot, Topic};
use crate::view::Id;

/// As many as a board keeps.
const MAX_CRASHES: usize = 16;
const MAX_DAYS: usize = 101;
const DAYS_PER_MESSAGE: usize = 20;

#[derive(Clone, Debug)]
pub struct Board {
    pub id: Id,
    /// While it is not, the board says nothing, and the broker is left to notice.
    pub plugged_in: bool,
    /// The time since `booted` is added to its `uptime_s`.
    pub status: Status<String>,
    pub booted: Instant,
    pub faults: Vec<Fault<String>>,
    pub audits: Audits,
    pub apps: Vec<App<String>>,
    pub scores: Vec<Scores<String, Vec<Score<String>>>>,
    pub days: Vec<Day<String>>,
    pub wear: Vec<Wear<String>>,
    pub crashes: Vec<Crash<String>>,
}

impl Board {
    /// An awake board with a launcher, a button and the game `snake`. `number` makes its id, and
    /// `key` is the public key that it obeys.
    pub fn new(number: u32, exhibit: &str, key: Option<[u8; 32]>) -> Self {
        let mut id = *b"simulate\0\0\0\0";
        id[8..].copy_from_slice(&number.to_be_bytes());
        let status = Status {
            exhibit: exhibit.into(),
            node: "main".into(),
            firmware: "simulated".into(),
            address: "127.0.0.1".into(),
            state: State::Awake,
            app: Some("launcher".into()),
            visitor_playing: false,
            time: None,
            uptime_s: 0,
            volume_percent: 100,
            brightness_percent: 100,
            key: key.map(hex::encode),
            ticket: new_ticket(),
        };
        let mut board = Self {
            id: Id(id),
            plugged_in: true,
            status,
            booted: Instant::now(),
            faults: Vec::new(),
            audits: Audits::default(),
            apps: Vec::new(),
            scores: Vec::new(),
            days: Vec::new(),
            wear: vec![Wear { name: "a1".into(), kind: Part::Button, count: 0, installed: true }],
            crashes: Vec::new(),
        };
        board.audits.boots.power_on = 1;
        board.app("launcher").game = false;
        board.app("snake");
        board
    }

    /// It is installed, as a game, if the board has no app of that name.
    pub fn app(&mut self, name: &str) -> &mut App<String> {
        let place = self.apps.iter().position(|app| app.name == name).unwrap_or_else(|| {
            self.apps.push(App {
                name: name.into(),
                plays: 0,
                abandoned: 0,
                crashes: 0,
                game: true,
                installed: true,
                hidden: false,
                set_aside: false,
            });
            self.apps.len() - 1
        });
        &mut self.apps[place]
    }

    /// `date` is as in `2027-05-01`.
    pub fn play(&mut self, game: &str, date: &str, plays: u32) {
        self.app(game).plays += plays;
        self.wear.iter_mut().for_each(|part| part.count += plays);
        match self.days.iter_mut().find(|day| day.date == date) {
            Some(day) => day.plays += plays,
            None => self.days.push(Day { date: date.into(), plays }),
        }
        self.days.drain(..self.days.len().saturating_sub(MAX_DAYS));
    }

    /// The app panics at `pc`.
    pub fn crash(&mut self, app: &str, pc: u32) {
        self.app(app).crashes += 1;
        self.audits.crashes += 1;
        match self.crashes.last_mut() {
            Some(last) if (last.app.as_deref(), last.pc) == (Some(app), Some(pc)) => {
                last.times += 1
            }
            last => {
                let crash = Crash {
                    number: last.map_or(1, |last| last.number + 1),
                    app: Some(app.into()),
                    cause: "panic".into(),
                    times: 1,
                    boot: self.audits.boots.power_on,
                    uptime_s: Some(self.uptime_s()),
                    time: self.status.time,
                    pc: Some(pc),
                    address: None,
                    build: Some(0),
                };
                self.crashes.push(crash);
            }
        }
        self.crashes.drain(..self.crashes.len().saturating_sub(MAX_CRASHES));
    }

    /// Each topic, and the message that the broker should be keeping for it.
    pub fn retained(&self) -> Vec<(String, Vec<u8>)> {
        fn numbered(
            topic: fn(Slot) -> Topic,
            rows: impl IntoIterator<Item: Serialize>,
        ) -> Vec<(Topic, Vec<u8>)> {
            rows.into_iter().zip(0..).map(|(row, slot)| (topic(slot), json(&row))).collect()
        }
        let status = Status { uptime_s: self.uptime_s(), ..self.status.clone() };
        let messages = [
            vec![(Topic::Online, json(&true)), (Topic::Status, json(&status))],
            vec![(Topic::Faults, json(&self.faults)), (Topic::Audits, json(&self.audits))],
            numbered(Topic::App, &self.apps),
            numbered(Topic::Scores, &self.scores),
            numbered(Topic::Days, self.days.chunks(DAYS_PER_MESSAGE)),
            numbered(Topic::Wear, &self.wear),
            numbered(Topic::Crash, &self.crashes),
        ];
        messages.into_iter().flatten().map(|(topic, json)| (topic.path(self.id), json)).collect()
    }

    pub fn obey(&mut self, command: &[u8]) -> Outcome<String> {
        let verdict = match self.check(command) {
            Ok(action) => {
                self.status.ticket = new_ticket();
                self.act(action)
            }
            Err(verdict) => verdict,
        };
        let ticket = self.status.ticket.clone();
        Outcome { command: hex::encode(command::id(command)), verdict, ticket }
    }

    fn check<'a>(&self, bytes: &'a [u8]) -> Result<Action<'a>, Verdict> {
        let key = self.status.key.as_ref().and_then(|key| hex::FromHex::from_hex(key).ok());
        let key = key.and_then(|key| VerifyingKey::from_bytes(&key).ok()).ok_or(Verdict::NoKey)?;
        let (signed, signature) = bytes.split_last_chunk().ok_or(Verdict::Malformed)?;
        let command = Command::decode(signed).ok_or(Verdict::Malformed)?;
        if command.board != self.id.0 {
            return Err(Verdict::OtherBoard);
        } else if hex::encode(command.ticket) != self.status.ticket {
            return Err(Verdict::StaleTicket);
        }
        let checked = key.verify_strict(signed, &Signature::from_bytes(signature));
        checked.map(|()| command.action).map_err(|_| Verdict::BadSignature)
    }

    fn act(&mut self, action: Action) -> Verdict {
        let status = &mut self.status;
        match action {
            Action::Restart | Action::Try(_) if status.visitor_playing => {
                return Verdict::VisitorPlaying;
            }
            Action::Volume(101..) | Action::Brightness(101..) => return Verdict::OutOfRange,
            Action::Sleep => status.state = State::Asleep,
            Action::Wake => status.state = State::Awake,
            Action::Restart => {
                (status.state, status.uptime_s, self.booted) = (State::Awake, 0, Instant::now());
                self.audits.boots.requested += 1;
            }
            Action::Volume(percent) => status.volume_percent = percent,
            Action::Brightness(percent) => status.brightness_percent = percent,
            Action::SetTime(seconds) => status.time = Some(seconds),
            Action::Hide(name) | Action::Show(name) | Action::Try(name) => {
                let is_it = |app: &&mut App<String>| app.name == name && app.game && app.installed;
                let Some(game) = self.apps.iter_mut().find(is_it) else {
                    return Verdict::NoSuchGame;
                };
                match action {
                    Action::Try(_) => status.app = Some(name.into()),
                    _ => game.hidden = matches!(action, Action::Hide(_)),
                }
            }
            // There is no flash to load.
            Action::Loader(_) => return Verdict::OutOfRange,
        }
        Verdict::Done
    }

    fn uptime_s(&self) -> u32 {
        self.status.uptime_s + self.booted.elapsed().as_secs() as u32
    }
}

fn new_ticket() -> String {
    let ticket: Ticket = std::array::from_fn(|at| RandomState::new().hash_one(at) as u8);
    hex::encode(ticket)
}

pub(super) fn json(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("a message is plain data")
}
