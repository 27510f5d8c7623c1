//! The numbers in a game's state that come from outside it: its settings, and the values that it
//! keeps through power cuts.
//!
//! Boards in the field hold these values. Each is four bytes, little-endian, under `kept/` and its
//! name. A value that is kept for a day is under `date/`, and four more bytes give its date.

use core::iter::zip;
use core::mem;

use heapless::String;
use tockade_platform::abi::driver::key_value::MAX_KEY_BYTES;
use tockade_platform::{ErrorCode, exhibit, session, stored};

use crate::STEP_MS;
use crate::scores::with_promise;

/// A number in a game's state, with its name: `("record", |game| &mut game.record)`.
pub type Named<G> = (&'static str, fn(&mut G) -> &mut u32);

const MOST_VALUES: usize = 8;
const KEY_PREFIX: &str = "kept/";
const DAILY_KEY_PREFIX: &str = "date/";
/// Flash wears, so a value that keeps changing is stored no more often than this.
const LEAST_GAP_MS: u32 = 10_000;
/// A write can hold a game up, so it waits until the title has shown for long enough to drop a prize.
const TITLE_WAIT_MS: u32 = 2000;
/// It waits for a title no longer than this.
const LONGEST_WAIT_MS: u32 = 60_000;

pub fn apply_settings<G>(settings: &[Named<G>], game: &mut G) {
    for (name, field) in settings {
        if let Some(value) = exhibit::setting(name) {
            *field(game) = value;
        }
    }
}

/// `declared` has each name from the game's `Cargo.toml` on a line. Only `tockade` gives it.
pub const fn check_settings<G>(settings: &[Named<G>], declared: Option<&str>) {
    if let ([(name, _), rest @ ..], Some(lines)) = (settings, declared) {
        assert!(
            has_line(lines.as_bytes(), name.as_bytes()),
            "each name in `SETTINGS` needs a range under [package.metadata.tockade.settings] in Cargo.toml"
        );
        check_settings(rest, declared);
    }
}

const fn has_line(mut lines: &[u8], wanted: &[u8]) -> bool {
    let mut unmatched = Some(wanted);
    while let [byte, rest @ ..] = lines {
        unmatched = match (unmatched, *byte) {
            (Some([]), b'\n') => return true,
            (_, b'\n') => Some(wanted),
            (Some([first, more @ ..]), byte) if *first == byte => Some(more),
            _ => None,
        };
        lines = rest;
    }
    false
}

pub const fn check_kept<G>(kept: &[Named<G>]) {
    assert!(kept.len() <= MOST_VALUES, "a game keeps up to 8 values");
    if let [(name, _), rest @ ..] = kept {
        let fits = KEY_PREFIX.len() + name.len() <= MAX_KEY_BYTES;
        assert!(fits, "a kept value's name has up to 59 bytes");
        check_kept(rest);
    }
}

#[derive(Clone, Copy, Default)]
struct Value {
    /// `None` until the store or a game has had one.
    latest: Option<u32>,
    /// The date that a daily value belongs to, or 0 if that is not known.
    day: u32,
    /// As a new game has it.
    initial: u32,
    is_unsaved: bool,
    /// A value that could not be read must not be written over. Nor does a demo store anything.
    is_writable: bool,
}

/// With `IS_DAILY`, the values start afresh each day.
pub struct Keeper<G: 'static, const IS_DAILY: bool> {
    fields: &'static [Named<G>],
    values: [Value; MOST_VALUES],
    unsaved_ms: u32,
    title_ms: u32,
    gap_left_ms: u32,
    has_seen_date: bool,
}

impl<G, const IS_DAILY: bool> Keeper<G, IS_DAILY> {
    const STORED_BYTES: usize = if IS_DAILY { 8 } else { 4 };

    pub fn load(fields: &'static [Named<G>], is_demo: bool) -> Self {
        let mut values = [Value::default(); _];
        for (value, (name, _)) in zip(&mut values, fields) {
            let mut words = [[0; 4]; 2];
            let (found, _) =
                with_promise(|| stored::get(Self::key(name).as_bytes(), words.as_flattened_mut()));
            let [number, day] = words.map(u32::from_le_bytes);
            (value.latest, value.day) = ((found == Ok(Self::STORED_BYTES)).then_some(number), day);
            let is_known = value.latest.is_some() || found == Err(ErrorCode::NoSupport);
            value.is_writable = is_known && !is_demo;
        }
        Self { fields, values, unsaved_ms: 0, title_ms: 0, gap_left_ms: 0, has_seen_date: false }
    }

    /// Gives a new game its values. One that has never been kept stays as the game made it.
    pub fn restore(&mut self, game: &mut G) {
        for (value, (_, field)) in zip(&mut self.values, self.fields) {
            value.initial = *field(game);
            *field(game) = *value.latest.get_or_insert(value.initial);
        }
        self.follow_date(game);
    }

    /// Nothing need be stored, since the stored value has its own date.
    fn follow_date(&mut self, game: &mut G) {
        let Some(today) = IS_DAILY.then(session::today).flatten() else { return };
        self.has_seen_date = true;
        for (value, (_, field)) in zip(&mut self.values, self.fields) {
            if mem::replace(&mut value.day, today) != today {
                (*field(game), value.latest) = (value.initial, Some(value.initial));
            }
        }
    }

    /// Notes what the last update changed, and stores that when it is due. Returns whether the store
    /// was slow.
    pub fn step(&mut self, game: &mut G, is_at_title: bool, may_save: bool) -> bool {
        for (value, (_, field)) in zip(&mut self.values, self.fields) {
            let has_changed = value.latest.replace(*field(game)) != value.latest;
            value.is_unsaved |= has_changed && value.is_writable;
        }
        // At power-on, a game can start before the board has read its clock.
        if is_at_title || !self.has_seen_date {
            self.follow_date(game);
        }
        self.gap_left_ms = self.gap_left_ms.saturating_sub(STEP_MS);
        self.title_ms = if is_at_title { self.title_ms.saturating_add(STEP_MS) } else { 0 };
        if !self.values.iter().any(|value| value.is_unsaved) {
            return false;
        }
        self.unsaved_ms = self.unsaved_ms.saturating_add(STEP_MS);
        let is_quiet = self.title_ms >= TITLE_WAIT_MS && self.gap_left_ms == 0;
        may_save && (is_quiet || self.unsaved_ms >= LONGEST_WAIT_MS) && self.save()
    }

    /// Returns whether the store was slow. What it refuses is tried again later.
    pub fn save(&mut self) -> bool {
        (self.unsaved_ms, self.gap_left_ms) = (0, LEAST_GAP_MS);
        let mut was_held_up = false;
        for (value, (name, _)) in zip(&mut self.values, self.fields) {
            if let Some(number) = value.latest.filter(|_| value.is_unsaved) {
                let words = [number, value.day].map(u32::to_le_bytes);
                let bytes = &words.as_flattened()[..Self::STORED_BYTES];
                let (outcome, was_slow) =
                    with_promise(|| stored::set(Self::key(name).as_bytes(), bytes));
                value.is_unsaved = outcome.is_err();
                was_held_up |= was_slow;
            }
        }
        was_held_up
    }

    fn key(name: &str) -> String<MAX_KEY_BYTES> {
        String::from_iter([if IS_DAILY { DAILY_KEY_PREFIX } else { KEY_PREFIX }, name])
    }
}
