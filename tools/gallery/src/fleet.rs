//! Every board, as the link, the server and the jobs share them.

mod channel;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rumqttc::{AsyncClient, QoS};
use tockade_gallery_wire::message::Status;
use tockade_remote::Heard;

pub use self::channel::BoardChannel;
use self::sources::Sources;
use crate::board::Board;
use crate::history::{self, Changes};
use crate::intake::{Message, Topic};
use crate::view::{Access, BrokerState, Date, DayPlays, Details, Health, Id, List};
use crate::view::{Selection, Summary, Time};

pub const MAX_BOARDS: usize = 2000;

#[derive(Clone)]
pub struct Fleet(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    sources: Mutex<Sources>,
    clock: Box<dyn Fn() -> Time + Send + Sync>,
}

struct State {
    /// The public half of the gallery's key, in hex.
    key: String,
    boards: BTreeMap<Id, Entry>,
    broker: BrokerState,
    client: Option<AsyncClient>,
    /// Counts the changes to summaries.
    revision: u64,
    /// A client that has only an earlier revision may have boards that are gone.
    first_revision: u64,
    messages: MessageCounts,
    /// The removal of the boards that have been forgotten since the last save.
    erased: Changes,
    /// Their retained messages may be on their way already.
    forgotten: BTreeSet<Id>,
    save_problem: Option<String>,
}

struct Entry {
    board: Board,
    summary: Summary,
    /// When the summary last changed.
    revision: u64,
    /// Counts the changes to anything, for those who wait.
    version: u64,
    channels: Vec<SyncSender<Heard>>,
}

/// Since the gallery started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MessageCounts {
    pub taken: u64,
    pub malformed: u64,
    /// From boards for which there was no room.
    pub turned_away: u64,
}

/// Why a board has not been forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Kept {
    #[error("There is no such board.")]
    NoSuchBoard,
    #[error("Only a board that is down can be forgotten. Switch it off first.")]
    NotDown,
    #[error("The broker cannot be told to forget the board just now. Try again.")]
    NoBroker,
}

impl Fleet {
    /// `clock` gives the time of day, and `key` is the public half of the gallery's.
    pub(crate) fn new(
        boards: BTreeMap<Id, Board>,
        key: [u8; 32],
        broker_address: String,
        clock: impl Fn() -> Time + Send + Sync + 'static,
    ) -> Self {
        // Starting from the time keeps one run's revisions apart from the last run's.
        let (now, revision) = (clock(), Timestamp::now().as_microsecond().unsigned_abs());
        let mut state = State {
            key: hex::encode(key),
            boards: BTreeMap::new(),
            broker: BrokerState {
                address: broker_address,
                connected: false,
                since: now,
                problem: None,
            },
            client: None,
            revision,
            first_revision: revision,
            messages: MessageCounts::default(),
            erased: Changes::new(),
            forgotten: BTreeSet::new(),
            save_problem: None,
        };
        boards.into_iter().for_each(|(id, board)| state.admit(id, board, now));
        let (state, clock) = (Mutex::new(state), Box::new(clock));
        Self(Arc::new(Shared { state, changed: Condvar::new(), sources: Mutex::default(), clock }))
    }

    pub fn board(&self, id: Id) -> Option<Details> {
        self.state().boards.get(&id).map(Entry::details)
    }

    pub fn summary(&self, id: Id) -> Option<Summary> {
        self.state().boards.get(&id).map(|entry| entry.summary.clone())
    }

    /// In the order of their ids.
    pub fn summaries(&self) -> Vec<Summary> {
        self.state().boards.values().map(|entry| entry.summary.clone()).collect()
    }

    /// As last heard, with the latest ticket.
    pub fn status(&self, id: Id) -> Option<Status<String>> {
        self.state().boards.get(&id)?.board.status().cloned()
    }

    /// Looks at a board now and after each change to it, until `find` finds something.
    pub fn wait_for<T>(
        &self,
        id: Id,
        patience: Duration,
        mut find: impl FnMut(&Details) -> Option<T>,
    ) -> Option<T> {
        let (began, mut seen) = (Instant::now(), None);
        loop {
            let version = |state: &State| state.boards.get(&id).map(|entry| entry.version);
            let (changed, left) = (&self.0.changed, patience.saturating_sub(began.elapsed()));
            let waited = changed.wait_timeout_while(self.state(), left, |it| version(it) == seen);
            let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            seen = version(&state);
            let details = state.boards.get(&id).map(Entry::details);
            drop(state);
            let found = details.and_then(|details| find(&details));
            if found.is_some() || began.elapsed() >= patience {
                return found;
            }
        }
    }

    /// Adds a line to a board's history.
    pub fn note(&self, id: Id, text: impl Into<String>) {
        self.change(id, |board, _, now| board.note(now, text.into()));
    }

    /// Puts away those of a board's reasons that can be dismissed. `None` if there is no such board.
    pub fn dismiss(&self, id: Id) -> Option<()> {
        self.change(id, Board::dismiss)
    }

    /// Removes a board from the history, and its messages from the broker.
    pub fn forget(&self, id: Id) -> Result<(), Kept> {
        let state = &mut *self.state();
        let entry = state.boards.get(&id).ok_or(Kept::NoSuchBoard)?;
        let client = state.client.as_ref().ok_or(Kept::NoBroker)?;
        if entry.summary.health != Health::Down {
            return Err(Kept::NotDown);
        }
        for topic in &entry.board.topics {
            let sent = client.try_publish(topic.path(id), QoS::AtLeastOnce, true, Vec::new());
            sent.map_err(|_| Kept::NoBroker)?;
        }
        if let Some(entry) = state.boards.remove(&id) {
            history::erase(id, entry.board, &mut state.erased);
        }
        state.forgotten.insert(id);
        state.revision += 1;
        state.first_revision = state.revision;
        Ok(())
    }

    pub fn plays(&self, selection: &Selection) -> Vec<DayPlays> {
        let mut ids = selection.boards.clone().unwrap_or_else(|| self.ids());
        ids.sort();
        ids.dedup();
        let mut sums = BTreeMap::<Date, u64>::new();
        for DayPlays { date, plays } in ids.into_iter().flat_map(|id| self.days(id, selection.from))
        {
            let sum = sums.entry(date).or_default();
            *sum = sum.saturating_add(plays);
        }
        sums.into_iter().map(|(date, plays)| DayPlays { date, plays }).collect()
    }

    pub fn broker(&self) -> BrokerState {
        self.state().broker.clone()
    }

    pub fn messages(&self) -> MessageCounts {
        self.state().messages
    }

    /// Long work takes the boards one at a time by these, so that messages need not wait for it.
    pub(crate) fn ids(&self) -> Vec<Id> {
        self.state().boards.keys().copied().collect()
    }

    /// The latest is first.
    pub(crate) fn days(&self, id: Id, from: Option<Date>) -> Vec<DayPlays> {
        let state = self.state();
        let days = state.boards.get(&id).into_iter().flat_map(|entry| entry.board.days().rev());
        days.take_while(|day| Some(day.date) >= from).collect()
    }

    pub(crate) fn list(&self, after: Option<u64>, actions: Access) -> List {
        let state = self.state();
        let after = after.filter(|after| (state.first_revision..=state.revision).contains(after));
        let changed = state.boards.values().filter(|entry| Some(entry.revision) > after);
        let is_full = state.boards.len() >= MAX_BOARDS && state.messages.turned_away > 0;
        let full =
            is_full.then(|| format!("only {MAX_BOARDS} boards are kept, so some are left out"));
        List {
            now: self.now(),
            revision: state.revision,
            complete: after.is_none(),
            broker: state.broker.clone(),
            actions,
            key: state.key.clone(),
            problems: state.save_problem.iter().cloned().chain(full).collect(),
            boards: changed.map(|entry| entry.summary.clone()).collect(),
        }
    }

    /// Says whose message it was, unless it was ignored.
    pub(crate) fn take(&self, path: &str, payload: &[u8], retained: bool) -> Option<(Id, Topic)> {
        let parsed = Topic::parse(path).transpose()?;
        let parsed = parsed.and_then(|(id, it)| Ok((id, it, Message::parse(it, payload)?)));
        let (mut state, now) = (self.state(), self.now());
        let (id, topic, message) = parsed.inspect_err(|_| state.messages.malformed += 1).ok()?;
        if !state.boards.contains_key(&id) {
            match message {
                // The broker echoes the clearing of a board that has just been forgotten.
                Message::Withdrawn(_) | Message::Outcome(_) | Message::Loader(_) => return None,
                _ if retained && state.forgotten.contains(&id) => return None,
                _ if state.boards.len() >= MAX_BOARDS => {
                    state.messages.turned_away += 1;
                    return None;
                }
                _ => state.admit(id, Board::new(now), now),
            }
        }
        state.messages.taken += 1;
        let is_crash = matches!(message, Message::Crash(_));
        let heard = if retained { None } else { channel::heard(&message) };
        state.change(id, now, |entry, _| {
            entry.board.topics.insert(topic);
            entry.board.take(message, retained, now);
            heard.into_iter().for_each(|heard| entry.tell(&heard));
        });
        drop(state);
        self.0.changed.notify_all();
        if is_crash {
            self.sources().look_at(id);
        }
        Some((id, topic))
    }

    pub(crate) fn gain_broker(&self, client: AsyncClient) {
        let (mut state, now) = (self.state(), self.now());
        state.client = Some(client);
        state.forgotten.clear();
        (state.broker.connected, state.broker.since, state.broker.problem) = (true, now, None);
        state.change_all(now, |_| {});
        self.0.changed.notify_all();
    }

    pub(crate) fn lose_broker(&self, problem: String) {
        let (mut state, now) = (self.state(), self.now());
        (state.client, state.broker.problem) = (None, Some(problem));
        if mem::take(&mut state.broker.connected) {
            state.broker.since = now;
        }
        state.change_all(now, Board::lose_broker);
        self.0.changed.notify_all();
    }

    /// Is called once a second. Counting calls, rather than reading a clock, means that no board is
    /// blamed for a time in which this computer was asleep or too busy to listen.
    pub(crate) fn tick(&self) {
        let mut state = self.state();
        if state.broker.connected {
            state.change_all(self.now(), Board::listened_for_a_second);
            self.0.changed.notify_all();
        }
    }

    pub(crate) fn take_unsaved(&self) -> Changes {
        let mut state = self.state();
        let mut changes = mem::take(&mut state.erased);
        for (&id, entry) in &mut state.boards {
            history::collect(id, &mut entry.board, &mut changes);
        }
        changes
    }

    pub(crate) fn set_save_problem(&self, problem: Option<String>) {
        self.state().save_problem = problem;
    }

    pub(crate) fn is_saving(&self) -> bool {
        self.state().save_problem.is_none()
    }

    fn change(&self, id: Id, change: impl FnOnce(&mut Board, &str, Time)) -> Option<()> {
        let now = self.now();
        self.state().change(id, now, |entry, key| change(&mut entry.board, key, now))?;
        self.0.changed.notify_all();
        Some(())
    }

    fn now(&self) -> Time {
        (self.0.clock)()
    }

    /// One thread's panic must not stop the gallery from watching.
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn no_broker_since(&self) -> Option<Time> {
        (!self.broker.connected).then_some(self.broker.since)
    }

    fn admit(&mut self, id: Id, mut board: Board, now: Time) {
        self.revision += 1;
        let summary = board.summary(id, &self.key, self.no_broker_since(), now);
        let (revision, channels) = (self.revision, Vec::new());
        self.boards.insert(id, Entry { board, summary, revision, version: 0, channels });
    }

    /// Every change to a board goes through here, which keeps its summary and its channels in step.
    fn change(&mut self, id: Id, now: Time, change: impl FnOnce(&mut Entry, &str)) -> Option<()> {
        let no_broker_since = self.no_broker_since();
        let entry = self.boards.get_mut(&id)?;
        let was_online = entry.board.is_online();
        change(entry, &self.key);
        if was_online && !entry.board.is_online() {
            entry.tell(&Heard::Offline);
        }
        entry.version += 1;
        let summary = entry.board.summary(id, &self.key, no_broker_since, now);
        if summary != entry.summary {
            self.revision += 1;
            (entry.summary, entry.revision) = (summary, self.revision);
        }
        Some(())
    }

    fn change_all(&mut self, now: Time, change: impl Fn(&mut Board)) {
        for id in self.boards.keys().copied().collect::<Vec<_>>() {
            self.change(id, now, |entry, _| change(&mut entry.board));
        }
    }
}

impl Entry {
    fn details(&self) -> Details {
        self.board.details(self.summary.clone())
    }
}
