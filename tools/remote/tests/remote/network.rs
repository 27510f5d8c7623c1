//! All that lies between a `Remote` and a board: a broker, a cable, the mains and a meddler.

use std::collections::VecDeque;
use std::time::Duration;

use tockade_gallery_wire::command::{self, Action, Verdict};
use tockade_gallery_wire::message::Outcome;
use tockade_gallery_wire::tunnel::{Piece, Request};
use tockade_loader::{Backup, Change};
use tockade_remote::{Channel, Error, Heard, Remote};

use crate::board::{BOARD_ID, Board, Chip, action_of, key};

const WILL_DELAY: Duration = Duration::from_secs(15);
pub const FOR_GOOD: Duration = Duration::from_secs(100_000);

#[derive(Clone)]
pub enum Message {
    Command(Vec<u8>),
    Heard(Heard),
}

impl Message {
    pub fn action(&self) -> Option<Action<'_>> {
        let Self::Command(bytes) = self else { return None };
        action_of(bytes)
    }

    pub fn request(&self) -> Option<Request<'_>> {
        let Action::Loader(argument) = self.action()? else { return None };
        Request::decode(argument)
    }

    /// Whether this is a request to the loader with this command byte.
    pub fn asks(&self, command: u8) -> bool {
        self.request().is_some_and(|request| request.bytes.ends_with(&[0xFC, command]))
    }

    pub fn piece(&self) -> Option<Piece<'_>> {
        let Self::Heard(Heard::Loader(message)) = self else { return None };
        Piece::decode(message)
    }

    pub fn is_outcome(&self) -> bool {
        matches!(self, Self::Heard(Heard::Outcome(_)))
    }

    pub fn of(piece: Piece) -> Self {
        Self::Heard(Heard::Loader(piece.encode().collect()))
    }

    /// An answer to this command that the board has not given.
    pub fn forged_outcome(&self, verdict: Verdict, ticket: u8) -> Option<Self> {
        let Self::Command(bytes) = self else { return None };
        let (command, ticket) = (hex::encode(command::id(bytes)), hex::encode([ticket; 16]));
        Some(Self::Heard(Heard::Outcome(Outcome { command, verdict, ticket })))
    }
}

/// Is given each message, and returns what arrives in its place.
type Meddler = Box<dyn FnMut(Message, &Board) -> Vec<Message>>;

pub struct Network {
    pub board: Board,
    /// How many commands have been published, and how many messages in both directions.
    pub commands: usize,
    pub messages: usize,
    /// The cable is pulled just before the message of this number.
    pub pull_at: Option<usize>,
    /// How long the cable stays out, or the power off after the flash has been cut.
    pub outage: Duration,
    /// The host's seconds for each of the board's.
    pub slowness: u32,
    meddler: Meddler,
    inbox: VecDeque<Heard>,
    now: Duration,
    away_since: Option<Duration>,
    is_will_sent: bool,
}

impl Network {
    pub fn new(chip: Chip) -> Self {
        Self {
            board: Board::boot(chip),
            commands: 0,
            messages: 0,
            pull_at: None,
            outage: Duration::from_secs(5),
            slowness: 1,
            meddler: Box::new(|message, _| vec![message]),
            inbox: VecDeque::new(),
            now: Duration::ZERO,
            away_since: None,
            is_will_sent: false,
        }
    }

    pub fn meddle(&mut self, meddler: impl FnMut(Message, &Board) -> Vec<Message> + 'static) {
        self.meddler = Box::new(meddler);
    }

    /// Gives a job a new channel, as the gallery does.
    pub fn job<T>(&mut self, job: impl FnOnce(&mut Remote) -> T) -> T {
        (self.commands, self.messages) = (0, 0);
        self.inbox = [Heard::Status(self.board.status())].into();
        self.inbox.extend(self.away_since.map(|_| Heard::Offline));
        job(&mut Remote::new(BOARD_ID, &key(), self))
    }

    pub fn command(&mut self, action: Action) -> Result<(), Error> {
        self.job(|remote| remote.command(action))
    }

    pub fn change(&mut self, change: Change) -> Result<(), Error> {
        self.job(|remote| remote.change(change, |_| {}))
    }

    pub fn back_up(&mut self) -> Result<Backup, Error> {
        self.job(|remote| remote.back_up(|_| {})).map(|(backup, _)| backup)
    }

    /// Ends any outage, and waits until the loader has finished with its client.
    pub fn settle(&mut self) {
        (self.pull_at, self.outage) = (None, Duration::ZERO);
        self.meddle(|message, _| vec![message]);
        for _ in 0..30 {
            self.tick();
            self.board.advance(1000);
        }
        self.tick();
    }

    pub fn unplug(&mut self) {
        self.away_since = self.away_since.or(Some(self.now));
    }

    fn tick(&mut self) {
        // A real reset never returns, so a power cut stands in for it.
        let is_off = self.board.flash.is_cut() || self.board.is_about_to_restart();
        if is_off {
            self.unplug();
            self.now += Duration::from_millis(500);
        } else {
            let before = self.board.uptime();
            if self.away_since.is_some() {
                self.board.advance(200);
            }
            let published = self.board.run();
            self.now += (self.board.uptime() - before) * self.slowness;
            published.into_iter().for_each(|heard| self.carry(Message::Heard(heard)));
        }

        let Some(away) = self.away_since.map(|since| self.now - since) else { return };
        if away >= self.outage {
            if is_off {
                self.board = Board::boot(self.board.chip());
            }
            (self.away_since, self.is_will_sent) = (None, false);
            self.inbox.push_back(Heard::Status(self.board.status()));
        } else if away >= WILL_DELAY && !self.is_will_sent {
            self.inbox.push_back(Heard::Offline);
            self.is_will_sent = true;
        }
    }

    fn carry(&mut self, message: Message) {
        if self.pull_at == Some(self.messages) || self.board.flash.is_cut() {
            self.unplug();
        }
        self.messages += 1;
        if self.away_since.is_some() {
            return;
        }
        for message in (self.meddler)(message, &self.board) {
            match message {
                Message::Command(command) => self.board.submit(command),
                Message::Heard(heard) => self.inbox.push_back(heard),
            }
        }
    }
}

impl Channel for Network {
    fn publish(&mut self, command: &[u8]) {
        self.commands += 1;
        self.carry(Message::Command(command.into()));
    }

    fn receive(&mut self, wait: Duration) -> Option<Heard> {
        let end = self.now + wait;
        while self.inbox.is_empty() && self.now < end {
            self.tick();
        }
        self.inbox.pop_front()
    }

    fn now(&self) -> Duration {
        self.now
    }
}
