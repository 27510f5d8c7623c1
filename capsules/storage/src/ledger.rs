//! The ledger: the current audits, settings and crash log in RAM, with one *line* for each record.
//! Flash holds a recent copy. The ledger stays usable during an erase, and after the flash fails.

use tockade_abi::driver::service::{Entry, WORDS, board, crash, flag, game, kind};
use tockade_abi::manifest::Name;
use tockade_store::{Error, Store, record_bytes};
use zerocopy::{FromZeros, IntoBytes};

use crate::keys::{self, APP_VALUE, Key};
use crate::tally;

pub const LINES: usize = 96;
const BOARD: usize = 0;
const SETTINGS: usize = 1;
const FIRST_CRASH: usize = 2;
const FIRST_NAMED: usize = FIRST_CRASH + crash::KEPT as usize;
/// Enough for a whole new set of apps.
const SPARE_LINES: usize = tockade_abi::PROCESS_TABLE_LEN;
const UNUSED: u16 = 0;

const _: () = assert!(
    FIRST_NAMED + tockade_abi::manifest::MAX_DEVICES + tockade_abi::PROCESS_TABLE_LEN <= LINES,
    "every device and app of a node must have a line"
);

/// This takes 10 KiB, too much for the stack, so the board allocates it statically.
#[derive(FromZeros)]
pub struct Ledger {
    lines: [Line; LINES],
    /// The latest crash's number.
    crashes: u32,
}

#[derive(FromZeros)]
pub(crate) struct Line {
    pub entry: Entry,
    /// The [tag](tally::tag) that identifies this app or device in the tally's roster.
    pub tag: u32,
    /// For an app: the bytes already charged to its write debt but not yet written. For a device:
    /// its count since boot, as of the last time that count was added to the entry.
    pub since_boot: u32,
    /// Whether an app's latest write failed or was refused.
    pub cannot_save: bool,
    pub save_state: SaveState,
}

/// Whether the copy of a record in flash is up to date.
#[derive(Clone, Copy, Default, PartialEq, Eq, FromZeros)]
#[repr(u8)]
pub(crate) enum SaveState {
    #[default]
    Saved = 0,
    Dirty,
    /// The record is part of the save under way, and has been charged to the write debt.
    Queued,
}

impl Default for Ledger {
    fn default() -> Self {
        Self::new_zeroed()
    }
}

impl Line {
    pub fn set(&mut self, word: usize, value: u32) {
        if let Some(word) = self.entry.words.get_mut(word).filter(|word| **word != value) {
            *word = value;
            self.mark_dirty();
        }
    }

    fn mark_dirty(&mut self) {
        if self.save_state == SaveState::Saved {
            self.save_state = SaveState::Dirty;
        }
    }

    pub fn add(&mut self, word: usize, more: u32) {
        self.set(word, self.entry.words.get(word).map_or(0, |count| count.saturating_add(more)));
    }

    pub fn subtract(&mut self, word: usize, less: u32) {
        self.set(word, self.entry.words.get(word).map_or(0, |count| count.saturating_sub(less)));
    }

    pub fn is_present(&self) -> bool {
        self.entry.flags & flag::PRESENT != 0
    }

    /// The line's key and value in the store.
    pub fn record(&self) -> (Key, Key) {
        let Entry { kind, name, words, .. } = &self.entry;
        let name = name.as_str().as_bytes();
        let used = |words: &[u32]| words.iter().rposition(|it| *it != 0).map_or(0, |it| it + 1);
        let (id, count, tail): (&[u8], _, &[u8]) = match *kind {
            kind::CRASH => (&[(words[crash::NUMBER] % crash::KEPT) as u8], WORDS, name),
            kind::BOARD => (name, used(&words[..board::STORED_WORDS]), &[]),
            _ => (name, used(words), &[]),
        };
        (keys::join(&[&[*kind as u8], id]), keys::join(&[words[..count].as_bytes(), tail]))
    }

    pub fn record_bytes(&self) -> u32 {
        let (key, value) = self.record();
        record_bytes(key.len(), value.len()) as u32
    }

    /// Adds the line to the save that is beginning, and returns its record's size.
    pub fn queue(&mut self) -> u32 {
        self.save_state = SaveState::Queued;
        self.record_bytes()
    }

    pub fn save(&mut self, store: &mut Store) -> Result<(), Error> {
        let (key, value) = self.record();
        store.put(&key, Some(&value)).map(|()| self.save_state = SaveState::Saved)
    }
}

impl Ledger {
    /// Fills the ledger from the store. Records of unknown kinds are skipped, and stay in the
    /// store.
    pub(crate) fn load(&mut self, store: &Store) {
        self.lines[BOARD].entry.kind = kind::BOARD;
        self.lines[SETTINGS].entry.kind = kind::SETTINGS;
        for (key, value) in store.starting_with(&[]) {
            let Some((&kind, id)) = key.split_first() else { continue };
            let (words, tail) = value.split_at(value.len().min(4 * WORDS));
            let line = match (kind.into(), id) {
                (kind::BOARD, []) => Some(self.board()),
                (kind::SETTINGS, []) => Some(self.settings()),
                (kind @ (kind::GAME | kind::BUTTON | kind::SERVO | kind::COIN), _) => {
                    self.named(kind, &name(id))
                }
                (kind::CRASH, &[place]) => Some(self.begin_crash(place.into(), &name(tail))),
                (_, [len, rest @ ..]) if kind == APP_VALUE => {
                    // A power cut may have lost the app's line, and eviction finds values only by
                    // line.
                    self.named(kind::GAME, &name(rest.get(..usize::from(*len)).unwrap_or(rest)));
                    None
                }
                _ => None,
            };
            if let Some(line) = line {
                fill(line.entry.words.as_mut_bytes(), words);
            }
        }
        let ring = &self.lines[FIRST_CRASH..FIRST_NAMED];
        self.crashes = ring.iter().fold(0, |most, it| most.max(it.entry.words[crash::NUMBER]));
    }

    pub(crate) fn board(&mut self) -> &mut Line {
        &mut self.lines[BOARD]
    }

    pub(crate) fn settings(&mut self) -> &mut Line {
        &mut self.lines[SETTINGS]
    }

    pub(crate) fn boots(&self) -> u32 {
        let by_cause = &self.lines[BOARD].entry.words[board::BOOTS..board::LAST_DAY];
        by_cause.iter().fold(0, |sum, boots| sum.wrapping_add(*boots))
    }

    pub(crate) fn lines(&mut self) -> &mut [Line; LINES] {
        &mut self.lines
    }

    /// The lines of apps and devices.
    pub(crate) fn named_lines(&mut self) -> impl Iterator<Item = &mut Line> {
        self.lines[FIRST_NAMED..].iter_mut().filter(|line| line.entry.kind != UNUSED)
    }

    pub(crate) fn tagged(&mut self, tag: u32) -> Option<&mut Line> {
        self.named_lines().find(|line| line.tag == tag)
    }

    /// The position of the first line in use at or after `place`.
    pub(crate) fn next_used(&self, place: usize) -> Option<usize> {
        (place..LINES).find(|&place| self.lines[place].entry.kind != UNUSED)
    }

    /// Finds the line with this kind and name, or creates one if there is room.
    pub(crate) fn named(&mut self, kind: u16, name: &Name) -> Option<&mut Line> {
        let mut unused = None;
        for line in &mut self.lines[FIRST_NAMED..] {
            if line.entry.kind == kind && line.entry.name == *name {
                return Some(line);
            } else if line.entry.kind == UNUSED && unused.is_none() {
                unused = Some(line);
            }
        }
        let line = unused?;
        (line.entry.kind, line.entry.name, line.tag) = (kind, *name, tally::tag(kind, name));
        Some(line)
    }

    /// An `age` of 0 is the latest crash. Crash numbers have gaps where a power cut lost a crash.
    pub(crate) fn crash(&mut self, age: u32) -> Option<&mut Line> {
        let mut older_than = u32::MAX;
        for _ in 0..age {
            older_than = self.latest_crash_before(older_than)?.entry.words[crash::NUMBER];
        }
        self.latest_crash_before(older_than)
    }

    fn latest_crash_before(&mut self, limit: u32) -> Option<&mut Line> {
        let number = |line: &&mut Line| line.entry.words[crash::NUMBER];
        let ring = self.lines[FIRST_CRASH..FIRST_NAMED].iter_mut();
        ring.filter(|line| (1..limit).contains(&number(line))).max_by_key(number)
    }

    /// Logs a crash, and returns whether it is new. A repeat of the latest crash only raises a
    /// count, so that a crash loop does not push the other crashes out of the log. With
    /// `are_all_alike`, any crash of the same app is a repeat, and the latest details are kept.
    pub(crate) fn log_crash(
        &mut self,
        app: &Name,
        mut words: [u32; WORDS],
        are_all_alike: bool,
    ) -> bool {
        const WHAT: core::ops::Range<usize> = crash::CAUSE..crash::TIMES;
        let latest = self.crash(0).map(|line| line.entry);
        let repeated =
            latest.filter(|it| it.name == *app && (are_all_alike || it.words[WHAT] == words[WHAT]));
        match repeated {
            Some(it) => {
                words[crash::TIMES] = words[crash::TIMES].saturating_add(it.words[crash::TIMES]);
            }
            None => self.crashes = self.crashes.wrapping_add(1),
        }
        words[crash::NUMBER] = self.crashes;
        let line = self.begin_crash(self.crashes, app);
        line.entry.words = words;
        line.mark_dirty();
        repeated.is_none()
    }

    fn begin_crash(&mut self, number: u32, app: &Name) -> &mut Line {
        let line = &mut self.lines[FIRST_CRASH + (number % crash::KEPT) as usize];
        (line.entry.kind, line.entry.name) = (kind::CRASH, *app);
        line
    }

    pub(crate) fn is_nearly_full(&self) -> bool {
        self.lines[FIRST_NAMED..].iter().filter(|it| it.entry.kind == UNUSED).count() < SPARE_LINES
    }

    /// Of the `eligible` apps and devices that are no longer installed, the one used longest ago.
    pub(crate) fn least_recently_used(
        &mut self,
        eligible: &dyn Fn(&Entry) -> bool,
    ) -> Option<&mut Line> {
        let gone = self.named_lines().filter(|line| !line.is_present() && eligible(&line.entry));
        gone.min_by_key(|line| line.entry.words[game::LAST_USED_S])
    }
}

fn name(bytes: &[u8]) -> Name {
    let mut name = Name::new_zeroed();
    fill(name.as_mut_bytes(), bytes);
    name
}

/// Copies as much as fits.
pub(crate) fn fill(target: &mut [u8], bytes: &[u8]) {
    target.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
}
