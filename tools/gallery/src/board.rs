//! All that the gallery knows of one board, and what each message adds to it.
//!
//! The history holds `Record` and the rows as JSON, so a field may be added, with a default, but
//! never renamed.

pub mod health;
mod show;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use serde::{Deserialize, Serialize};
use tockade_gallery_wire::message::{self, Audits, Fault, State};

use self::health::{Absence, Lately, Presence};
use crate::count::{Count, Origin};
use crate::intake::{self, Message, Slot, Status, Topic};
use crate::rows::{Rows, Stored};
use crate::view::{self, Date, DayPlays, Event, Health, Scores, Time};

/// A board's audits have room for 69 apps and devices.
pub const MAX_NAMES: usize = 128;
pub const MAX_DAYS: usize = 3660;
pub const MAX_CRASHES: usize = 200;
pub const MAX_EVENTS: usize = 500;
/// How long a board may take to report its counts once it has finished loading.
const SETTLING_S: Time = 30;

#[derive(Debug, Default)]
pub struct Board {
    record: Record,
    /// Its one row is `record`, as it was when last saved.
    saved_record: Rows<String, Record>,
    apps: Rows<String, App>,
    wear: Rows<String, Wear>,
    scores: Rows<Slot, Scores>,
    days: Rows<Date, Count>,
    crashes: Rows<String, Crash>,
    events: Rows<u64, Event>,
    presence: Presence,
    /// Seconds that the gallery has listened without hearing from the board itself.
    silent_s: u32,
    /// Those under which the broker may be keeping something.
    pub topics: BTreeSet<Topic>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    first_seen: Time,
    last_seen: Option<Time>,
    status: Option<Status>,
    /// When the last live status came.
    status_at: Option<Time>,
    state_since: Time,
    /// As the last live status said.
    is_loading: bool,
    /// When the board last finished loading.
    loaded_at: Option<Time>,
    faults: Vec<Fault<String>>,
    audits: Option<Audits>,
    crashes: Count,
    brown_outs: Count,
    watchdog_resets: Count,
    panics: Count,
    latest_day_slot: Option<Slot>,
    /// A restore takes today away altogether, and visitors then start it again.
    latest_day_dropped: bool,
    /// The last that was known.
    health: Health,
    since: Time,
    absence: Option<Absence>,
    /// By what happened, as in `snake crashed`.
    lately: BTreeMap<String, Lately>,
    /// The texts of reasons that still hold.
    dismissed: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct App {
    /// `None` once the board no longer reports it.
    slot: Option<Slot>,
    plays: Count,
    abandoned: Count,
    crashes: Count,
    game: bool,
    installed: bool,
    hidden: bool,
    set_aside: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Wear {
    /// `None` once the board no longer reports it.
    slot: Option<Slot>,
    name: String,
    kind: String,
    count: Count,
    installed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Crash {
    latest: message::Crash<String>,
    times: Count,
    heard: Time,
    source: Option<String>,
}

impl Board {
    pub fn new(now: Time) -> Self {
        Self {
            record: Record { first_seen: now, since: now, ..Record::default() },
            ..Self::default()
        }
    }

    pub fn status(&self) -> Option<&message::Status<String>> {
        self.record.status.as_ref().map(|status| &status.known)
    }

    pub fn take(&mut self, message: Message, retained: bool, now: Time) {
        let is_settling = self.record.loaded_at.is_some_and(|at| now - at < SETTLING_S);
        let origin = match retained {
            true => Origin::Retained,
            false if self.record.is_loading || is_settling => Origin::AfterLoading,
            false => Origin::Live,
        };
        self.track_presence(&message, retained, now);
        match message {
            Message::Status(status) => self.take_status(status, retained, now),
            Message::Faults(faults) => self.record.faults = faults,
            Message::Audits(audits) => self.take_audits(audits, origin, now),
            Message::App(slot, app) => self.take_app(slot, app, origin, now),
            Message::Scores(slot, scores) => self.take_scores(slot, scores),
            Message::Days(slot, days) => self.take_days(slot, &days, origin),
            Message::Wear(slot, wear) => self.take_wear(slot, wear, origin),
            Message::Crash(crash) => self.take_crash(crash, origin, now),
            Message::Outcome(outcome) => {
                if let (Some(status), false) = (&mut self.record.status, retained) {
                    status.known.ticket = outcome.ticket;
                }
            }
            Message::Withdrawn(Topic::Days(slot)) => self.take_days(slot, &[], origin),
            Message::Withdrawn(topic) => self.withdraw(topic),
            Message::Online(_) | Message::Loader(_) => {}
        }
    }

    fn take_status(&mut self, status: Status, retained: bool, now: Time) {
        let record = &mut self.record;
        if !retained && mem::replace(&mut record.is_loading, status.known.state == State::Loading) {
            record.loaded_at = Some(now);
        }
        if record.status.as_ref().is_none_or(|old| old.state != status.state) {
            record.state_since = now;
        }
        let booted = now - Time::from(status.known.uptime_s);
        record.status = Some(status);
        let previous = if retained { None } else { record.status_at.replace(now) };
        // The board has been off since its last status, but no will was heard.
        if previous.is_some_and(|at| booted > at + 1) && record.health.is_online() {
            record.since = record.since.max(booted);
            self.note(booted, "started".into());
        }
    }

    fn take_audits(&mut self, audits: Audits, origin: Origin, now: Time) {
        let (record, boots) = (&mut self.record, &audits.boots);
        record.crashes.take(audits.crashes, origin);
        let resets = [
            ("its supply sagged", record.brown_outs.take(boots.brown_out, origin)),
            ("its watchdog reset it", record.watchdog_resets.take(boots.watchdog, origin)),
            ("its kernel panicked", record.panics.take(boots.panic, origin)),
        ];
        // The first report is of the board's whole life.
        if record.audits.replace(audits).is_some() {
            resets.into_iter().for_each(|(what, times)| self.happened(what, times, now));
        }
    }

    fn take_app(&mut self, slot: Slot, app: message::App<String>, origin: Origin, now: Time) {
        let message::App { name, game, installed, hidden, set_aside, .. } = app;
        self.apps.change_each(|other, row| *other != name && vacate(&mut row.slot, slot));
        let old = self.apps.get(&name).cloned();
        let is_known = old.is_some();
        let slot = Some(slot);
        let mut row = App { slot, game, installed, hidden, set_aside, ..old.unwrap_or_default() };
        row.plays.take(app.plays, origin);
        row.abandoned.take(app.abandoned, origin);
        let crashes = row.crashes.take(app.crashes, origin);
        if is_known {
            self.happened(&format!("{name} crashed"), crashes, now);
        }
        self.apps.set(name, row);
        self.apps.trim(MAX_NAMES, |_, row| (row.slot.is_some(), row.plays.total));
    }

    fn take_wear(&mut self, slot: Slot, wear: intake::Wear, origin: Origin) {
        let intake::Wear { name, kind, installed, .. } = wear;
        let key = format!("{kind} {name}");
        self.wear.change_each(|other, row| *other != key && vacate(&mut row.slot, slot));
        let mut count = self.wear.get(&key).map(|row| row.count).unwrap_or_default();
        count.take(wear.count, origin);
        self.wear.set(key, Wear { slot: Some(slot), name, kind, count, installed });
        self.wear.trim(MAX_NAMES, |_, row| (row.slot.is_some(), row.count.total));
    }

    fn take_scores(&mut self, slot: Slot, scores: Scores) {
        let moved = self.scores.iter().find(|&(&at, old)| at != slot && old.game == scores.game);
        if let Some((&from, _)) = moved {
            self.scores.remove(&from);
        }
        self.scores.set(slot, scores);
        self.scores.trim(MAX_NAMES, |&slot, _| Slot::MAX - slot);
    }

    fn take_days(&mut self, slot: Slot, days: &[DayPlays], origin: Origin) {
        // A day comes twice if the board's clock has been set back to it.
        let mut sums = BTreeMap::<Date, u64>::new();
        days.iter().for_each(|day| *sums.entry(day.date).or_default() += day.plays);
        for (&date, &plays) in &sums {
            let plays = plays.try_into().unwrap_or(u32::MAX);
            let mut count = self.days.get(&date).copied().unwrap_or_default();
            let is_latest = self.days.keys().next_back() == Some(&date);
            if is_latest && self.record.latest_day_dropped && origin == Origin::Live {
                count.resume(plays);
            }
            count.take(plays, origin);
            self.days.set(date, count);
        }
        let has_latest = self.days.keys().next_back().is_some_and(|date| sums.contains_key(date));
        let record = &mut self.record;
        match origin {
            Origin::Retained => {}
            _ if has_latest => {
                (record.latest_day_slot, record.latest_day_dropped) = (Some(slot), false)
            }
            _ => record.latest_day_dropped |= vacate(&mut record.latest_day_slot, slot),
        }
        self.days.trim(MAX_DAYS, |&date, _| date);
    }

    fn take_crash(&mut self, crash: message::Crash<String>, origin: Origin, now: Time) {
        // A board whose log has stepped back gives an old number to a new crash.
        let message::Crash { number, app, cause, pc, build, .. } = &crash;
        let key = serde_json::json!([number, app, cause, pc, build]).to_string();
        let mut row = self.crashes.get(&key).cloned().unwrap_or_else(|| Crash {
            latest: crash.clone(),
            times: Count::default(),
            heard: now,
            source: None,
        });
        if row.times.take(crash.times, origin) > 0 {
            (row.latest, row.heard) = (crash, now);
        }
        self.crashes.set(key, row);
        self.crashes.trim(MAX_CRASHES, |_, row| (row.heard, row.latest.number));
    }

    /// Crashes are history, so they stay when the board drops them.
    fn withdraw(&mut self, topic: Topic) {
        match topic {
            Topic::Faults => self.record.faults.clear(),
            Topic::App(slot) => self.apps.change_each(|_, row| vacate(&mut row.slot, slot)),
            Topic::Wear(slot) => self.wear.change_each(|_, row| vacate(&mut row.slot, slot)),
            Topic::Scores(slot) => self.scores.remove(&slot),
            _ => {}
        }
    }

    /// Adds a line to the board's history.
    pub fn note(&mut self, at: Time, text: String) {
        self.log(Event { at, health: None, text });
    }

    fn log(&mut self, event: Event) {
        let number = self.events.last_key_value().map_or(0, |(last, _)| last + 1);
        self.events.set(number, event);
        self.events.trim(MAX_EVENTS, |&number, _| number);
    }

    /// Those that have an address but no source line yet.
    pub fn unlocated_crashes(&self) -> impl Iterator<Item = view::Crash> {
        let is_wanted = |row: &&Crash| row.source.is_none() && row.latest.pc.is_some();
        self.crashes.values().filter(is_wanted).map(Crash::show)
    }

    /// Gives `source` to each crash at the same place in the same code as `crash`.
    pub fn set_source(&mut self, crash: &view::Crash, source: &str) {
        self.crashes.change_each(|_, Crash { latest: it, source: known, .. }| {
            let is_it = (&it.app, it.pc, it.build) == (&crash.app, crash.pc, crash.build);
            is_it && known.replace(source.into()).as_deref() != Some(source)
        });
    }

    /// Each kind of row that the history holds, by its name there.
    pub fn stored(&mut self) -> [(&'static str, &mut dyn Stored); 7] {
        [
            ("board", &mut self.saved_record),
            ("app", &mut self.apps),
            ("wear", &mut self.wear),
            ("scores", &mut self.scores),
            ("day", &mut self.days),
            ("crash", &mut self.crashes),
            ("event", &mut self.events),
        ]
    }

    pub fn before_saving(&mut self) {
        if self.saved_record.get("") != Some(&self.record) {
            self.saved_record.set(String::new(), self.record.clone());
        }
    }

    pub fn after_loading(&mut self) {
        self.record = self.saved_record.get("").cloned().unwrap_or_default();
    }
}

/// Says whether the row was in that slot.
fn vacate(row: &mut Option<Slot>, slot: Slot) -> bool {
    row.take_if(|held| *held == slot).is_some()
}
