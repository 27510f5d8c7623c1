//! A fleet and its history with no broker, on a clock that only the test moves.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use rumqttc::{AsyncClient, EventLoop, MqttOptions};
use tempfile::TempDir;

use crate::board::health::WILL_S;
use crate::history::History;
use crate::intake::path;
use crate::simulated::Board;
use crate::view::{Details, Health, Time};
use crate::{Error, Fleet};

pub const KEY: [u8; 32] = [7; 32];
pub const START: Time = 1_809_172_800;

pub struct Desk {
    pub fleet: Fleet,
    pub folder: TempDir,
    history: History,
    clock: Arc<AtomicI64>,
    /// Holds what the fleet publishes.
    _unsent: Option<EventLoop>,
}

pub fn foyer() -> Board {
    Board::new(1, "Foyer", Some(KEY))
}

impl Desk {
    pub fn new() -> Self {
        Self::in_folder(TempDir::new().unwrap(), START)
    }

    pub fn in_folder(folder: TempDir, now: Time) -> Self {
        let (history, boards) = History::open(&folder.path().join("history")).unwrap();
        let clock = Arc::new(AtomicI64::new(now));
        let time = clock.clone();
        let fleet = Fleet::new(boards, KEY, "desk".into(), move || time.load(Ordering::Relaxed));
        let mut desk = Self { fleet, folder, history, clock, _unsent: None };
        desk.connect();
        desk
    }

    pub fn connect(&mut self) {
        let (client, unsent) = AsyncClient::new(MqttOptions::new("desk", "desk", 1), 4096);
        self.fleet.gain_broker(client);
        self._unsent = Some(unsent);
    }

    pub fn save(&mut self) {
        self.try_to_save().unwrap();
    }

    pub fn try_to_save(&mut self) -> Result<(), Error> {
        self.history.save(self.fleet.take_unsaved())
    }

    pub fn close(self) -> TempDir {
        self.folder
    }

    /// Whatever has not been saved is lost.
    pub fn restart(self) -> Self {
        let now = self.now();
        Self::in_folder(self.close(), now)
    }

    pub fn now(&self) -> Time {
        self.clock.load(Ordering::Relaxed)
    }

    /// Moves the time of day, with no second spent listening.
    pub fn skip(&self, seconds: Time) {
        self.clock.fetch_add(seconds, Ordering::Relaxed);
    }

    pub fn listen(&self, seconds: u32) {
        for _ in 0..seconds {
            self.skip(1);
            self.fleet.tick();
        }
    }

    /// The board publishes all that it has. It has been running since the start.
    pub fn hear(&self, board: &Board) {
        let mut board = board.clone();
        board.status.uptime_s = (self.now() - START).try_into().unwrap();
        board
            .retained()
            .iter()
            .for_each(|(path, payload)| _ = self.fleet.take(path, payload, false));
    }

    /// The broker hands over what it kept of the board.
    pub fn recall(&self, board: &Board) {
        board
            .retained()
            .iter()
            .for_each(|(path, payload)| _ = self.fleet.take(path, payload, true));
    }

    /// A live message under one of [`foyer`]'s topics.
    pub fn say(&self, topic: &str, payload: &str) {
        self.fleet.take(&path(foyer().id, topic), payload.as_bytes(), false);
    }

    /// [`foyer`]'s last will comes, and is believed.
    pub fn hear_will(&self) {
        self.say("online", "false");
        self.listen(WILL_S);
    }

    pub fn foyer(&self) -> Details {
        self.fleet.board(foyer().id).unwrap()
    }

    #[track_caller]
    pub fn assert_foyer(&self, health: Health, reasons: &[&str]) {
        let summary = self.foyer().summary;
        let texts: Vec<_> = summary.reasons.iter().map(|reason| &*reason.text).collect();
        assert_eq!((summary.health, &*texts), (health, reasons));
    }
}
