//! A map of bytes to bytes in flash, safe against a power cut at any instant.
//!
//! The flash is two halves. Changes are added to the end of one until it is full. Then the other is
//! erased, each key's latest record is copied to it, and last of all it gets the header that puts it
//! in use. So the halves wear alike, and one that a cut has left half-erased is never relied on.
//!
//! The store does not look inside keys or values, so it carries along whatever a later release
//! has put in it.

#![no_std]
#![forbid(unsafe_code)]

mod format;
mod index;

use tockade_hil::Flash;

use self::format::{FIRST_RECORD, HEADER_BYTES, Header, Record, VERSION, WORD, used_bytes, word};
pub use self::format::{MAX_KEY_BYTES, MAX_RECORD_BYTES, MAX_VALUE_BYTES, checksum, record_bytes};
use self::index::{Index, Tail};

pub const MAX_KEYS: usize = 512;
/// The first half has this many sectors, and the second is one.
const SMALL_SECTORS: usize = 4;
/// How often in a row a move may fail before the flash is given up on.
const MOVE_ATTEMPTS: u8 = 3;

/// How many bytes a half takes in changes before it is full, at the least, if it starts with `live`.
pub const fn bytes_between_erases(region: usize, live: usize) -> usize {
    region / 2 - FIRST_RECORD - 2 * WORD - MAX_RECORD_BYTES - live
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    /// It can be read, but needs calls of [`Store::make_room`] before it can be changed.
    Full,
    /// It can be read, and not changed: the flash does not work.
    Failed,
    /// It is of a later version, so it reads as empty and is left exactly as it is.
    Newer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    TooLong,
    /// There would be over [`MAX_KEYS`], or their records would take over a quarter of the flash.
    NoRoom,
    /// The store is not [`State::Ready`].
    NotReady,
    /// The key has its old value or its new one.
    Flash,
}

/// Every method reads the flash, so none may be called while that [is busy](Flash::is_busy). None
/// waits for an erase, and none programs more than two records' worth.
pub struct Store<'a> {
    state: State,
    spare_is_first: bool,
    attempts: u8,
    flash: &'a dyn Flash,
    active: &'a mut [u8],
    spare: &'a mut [u8],
    /// The active half's, or 0 if neither has a header.
    generation: u32,
    /// It has to be settled before anything else is written.
    tail: Option<Tail>,
    free: usize,
    moving: Move,
    index: Index,
}

#[derive(Clone, Copy)]
enum Move {
    Erase { from: usize },
    Copy { place: usize, to: usize },
}

impl<'a> Store<'a> {
    /// Only reads. `region` is at most 128 KiB: four sectors alike, then one as big as all of them.
    pub fn mount(flash: &'a dyn Flash, region: &'a mut [u8]) -> Self {
        let (active, spare) = region.split_at_mut(region.len() / 2);
        let mut store = Self {
            flash,
            active,
            spare,
            spare_is_first: false,
            generation: 0,
            state: State::Failed,
            tail: None,
            free: 0,
            moving: Move::Erase { from: 0 },
            attempts: 0,
            index: Index::default(),
        };
        store.open();
        store
    }

    pub fn state(&self) -> State {
        self.state
    }

    /// How many times a half has been put in use. The halves take turns.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// If the key's record has been damaged, this is the value that it had before.
    pub fn get(&mut self, key: &[u8]) -> Option<&[u8]> {
        if self.whole_record(self.index.search(self.active, key).ok()?).is_none() {
            self.open();
        }
        self.record(self.index.search(self.active, key).ok()?)?.value
    }

    /// The keys that start with `prefix`, in order, and their values.
    pub fn starting_with(&self, prefix: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
        let (Ok(first) | Err(first)) = self.index.search(self.active, prefix);
        (first..).map_while(move |place| self.pair(place, prefix))
    }

    /// Sets a key or, with no value, deletes it. Once this succeeds, no cut can undo it.
    pub fn put(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        // Even the same value is written: the record that has it may be one that a cut left weak.
        let old_bytes = self.get(key).map(|old| record_bytes(key.len(), old.len()));
        if self.state != State::Ready {
            return Err(Error::NotReady);
        }
        let record = Record { key, value };
        let (offset, mut buffer) = (self.free, [0; MAX_RECORD_BYTES]);
        let bytes = record.encode(offset, &mut buffer).ok_or(Error::TooLong)?;
        let keys = self.index.len() + usize::from(old_bytes.is_none());
        let live = self.live_bytes(&[]) - old_bytes.unwrap_or(0) + bytes.len();
        if value.is_some() && (keys > MAX_KEYS || live > self.active.len() / 2) {
            return Err(Error::NoRoom);
        }

        // The lengths go first and alone, so that no value is ever in flash without them.
        let (lengths, rest) = bytes.split_at(WORD);
        let is_written = self.settle()
            && program(self.flash, self.active, offset, lengths)
            && program(self.flash, self.active, offset + WORD, rest);
        if !is_written {
            self.open();
            return Err(Error::Flash);
        }
        self.index.note(self.active, record, offset);
        self.set_free(offset + bytes.len());
        Ok(())
    }

    /// The flash that the latest records of the keys that start with `prefix` take.
    pub fn live_bytes(&self, prefix: &[u8]) -> usize {
        self.starting_with(prefix).map(|(key, value)| record_bytes(key.len(), value.len())).sum()
    }

    /// Takes one step from [`State::Full`]: begins an erase, copies a record or changes halves.
    pub fn make_room(&mut self) {
        if self.state == State::Full && !(self.settle() && self.try_to_move()) {
            self.attempts += 1;
            self.open();
        }
    }

    /// Gives flash that has [failed](State::Failed) another chance.
    pub fn forgive(&mut self) {
        if self.state == State::Failed && !self.flash.is_busy() {
            self.attempts = 0;
            self.open();
        }
    }

    fn try_to_move(&mut self) -> bool {
        let half = self.spare.len();
        self.moving = match self.moving {
            // Even if it looks blank: an erase that was cut short can, and not hold what is written.
            Move::Erase { from } if from < half => {
                let to = from + if self.spare_is_first { half / SMALL_SECTORS } else { half };
                let Some(sector) = self.spare.get_mut(from..to) else { return false };
                self.flash.erase(sector);
                Move::Erase { from: to }
            }
            Move::Erase { .. } if used_bytes(self.spare) > 0 => return false,
            Move::Erase { .. } => Move::Copy { place: 0, to: FIRST_RECORD },
            Move::Copy { place, to } if place < self.index.len() => {
                let mut buffer = [0; MAX_RECORD_BYTES];
                match self.whole_record(place).and_then(|record| record.encode(to, &mut buffer)) {
                    Some(bytes) if program(self.flash, self.spare, to, bytes) => {
                        Move::Copy { place: place + 1, to: to + bytes.len() }
                    }
                    _ => return false,
                }
            }
            Move::Copy { .. } => {
                let generation = self.generation.max(1).saturating_add(1);
                seal(self.flash, self.spare, generation);
                let before = self.generation;
                self.open();
                let has_moved = self.generation != before && self.state == State::Ready;
                if has_moved {
                    self.attempts = 0;
                }
                return has_moved;
            }
        };
        true
    }

    /// Learns everything afresh from the flash.
    fn open(&mut self) {
        let find = |half| Header::find(half).unwrap_or(Header { version: 0, generation: 0 });
        let headers = (find(self.active), find(self.spare));
        let (active, spare) = (headers.0.generation, headers.1.generation);
        if spare > active {
            core::mem::swap(&mut self.active, &mut self.spare);
            self.spare_is_first = !self.spare_is_first;
        }
        self.generation = active.max(spare);
        (self.moving, self.tail) = (Move::Erase { from: 0 }, None);
        self.index.clear();

        if headers.0.version.max(headers.1.version) > VERSION {
            self.state = State::Newer;
        } else if self.generation == 0 && used_bytes(self.active) > HEADER_BYTES {
            // Some other firmware has been here.
            self.set_free(self.active.len());
        } else if let Some(tail) = self.index.replay(self.active) {
            // More rubbish than a cut can leave is quicker to move away from than to settle.
            let is_short = tail.loose.len() <= MAX_RECORD_BYTES;
            self.set_free(if is_short { tail.loose.end } else { self.active.len() });
            self.tail = is_short.then_some(tail);
        } else {
            self.state = State::Failed;
        }
    }

    /// A half is full by one rule, whatever is to be written. So none is added to after a move has
    /// begun, and it does not matter whether a header that was cut short reads as whole.
    fn set_free(&mut self, free: usize) {
        self.free = free;
        self.state = match free + MAX_RECORD_BYTES <= self.active.len() {
            true => State::Ready,
            false if self.attempts < MOVE_ATTEMPTS => State::Full,
            false => State::Failed,
        };
    }

    /// A cut can leave bits between one and zero, to read differently each time. This finishes the
    /// header, which is also how new flash gets its first, and clears what follows the last record.
    fn settle(&mut self) -> bool {
        let Some(Tail { unfinished, loose }) = self.tail.take() else { return true };
        self.generation = self.generation.max(1);
        seal(self.flash, self.active, self.generation);
        if Header::find(self.active).is_none() {
            return false;
        }
        // In order, so that after another cut nothing weak lies beyond the first word that looks blank.
        if let Some(offset) = unfinished {
            let lengths = word(self.active, offset).to_le_bytes();
            program(self.flash, self.active, offset, &lengths);
        }
        for offset in (loose.start / WORD..loose.end / WORD).map(|word| word * WORD) {
            // If even this fails, the word is rubbish that replay steps over.
            program(self.flash, self.active, offset, &[0; WORD]);
        }
        true
    }

    fn record(&self, place: usize) -> Option<Record<'_>> {
        Record::at(self.active, self.index.offset(place)?)
    }

    fn whole_record(&self, place: usize) -> Option<Record<'_>> {
        let offset = self.index.offset(place)?;
        self.record(place).filter(|record| record.is_whole(self.active, offset))
    }

    fn pair(&self, place: usize, prefix: &[u8]) -> Option<(&[u8], &[u8])> {
        let record = self.record(place).filter(|record| record.key.starts_with(prefix))?;
        Some((record.key, record.value?))
    }
}

/// Programs the header twice, in order. So if the second copy reads right, the first is sound.
fn seal(flash: &dyn Flash, half: &mut [u8], generation: u32) {
    let header = Header { version: VERSION, generation }.encode();
    if half.get(HEADER_BYTES..FIRST_RECORD) != Some(&header) {
        // Either copy is enough, and callers look for one.
        program(flash, half, 0, &header);
        program(flash, half, HEADER_BYTES, &header);
    }
}

fn program(flash: &dyn Flash, half: &mut [u8], offset: usize, bytes: &[u8]) -> bool {
    let target = half.get_mut(offset..offset + bytes.len());
    target.is_some_and(|target| flash.program(target, bytes).is_ok())
}
