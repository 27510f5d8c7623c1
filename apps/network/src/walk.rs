//! One pass over the audits' entries, which also adds up what no single entry says.

use heapless::Vec;
use tockade_abi::ErrorCode;
use tockade_abi::boot::Cause;
use tockade_abi::driver::service::{DayCount, Entry, WORDS, board, kind};
use tockade_gallery_wire::message::{Audits, Boots};

use crate::Exhibit;

/// The finished days and the latest.
type Days = Vec<DayCount, { DayCount::KEPT + 1 }>;

pub struct Walk<'a> {
    exhibit: &'a dyn Exhibit,
    /// The next entry, and its place.
    next: Result<(u32, Entry), ErrorCode>,
    /// Those that have not been given out, the oldest last. `None` until the first entry of days.
    days: Option<Days>,
    /// It is whole once the walk has passed the last entry.
    pub audits: Audits,
}

impl<'a> Walk<'a> {
    pub fn new(exhibit: &'a dyn Exhibit) -> Self {
        Self { exhibit, next: exhibit.entry(0), days: None, audits: Audits::default() }
    }

    /// Call it for each place in turn. It fails if the entry is in flash that is being erased.
    #[inline(never)]
    pub fn entry_at(&mut self, place: u32) -> Result<Option<Entry>, ErrorCode> {
        let mut entry = match self.next {
            Ok((at, entry)) if at == place => entry,
            Ok(_) | Err(ErrorCode::Invalid) => return Ok(None),
            Err(error) => return Err(error),
        };
        self.audits.crashes = self.audits.crashes.saturating_add(entry.crashes());
        match entry.kind {
            kind::BOARD => self.take_board(&entry.words),
            kind::DAYS => entry.words = self.next_days(place)?,
            _ => {}
        }
        self.next = self.exhibit.entry(place + 1);
        Ok(Some(entry))
    }

    fn take_board(&mut self, words: &[u32; WORDS]) {
        let boots = |cause: Cause| words[board::BOOTS + cause as usize];
        self.audits.powered_s = words[board::POWERED_S];
        self.audits.failed_saves = words[board::FAILED_SAVES];
        self.audits.boots = Boots {
            power_on: boots(Cause::PowerOn),
            brown_out: boots(Cause::BrownOut),
            reset_pin: boots(Cause::ResetPin),
            watchdog: boots(Cause::Watchdog),
            panic: boots(Cause::Panic),
            requested: boots(Cause::Requested),
        };
    }

    fn next_days(&mut self, place: u32) -> Result<[u32; WORDS], ErrorCode> {
        let days = match &mut self.days {
            Some(days) => days,
            days => days.insert(merged_days(self.exhibit, place)?),
        };
        Ok([(); WORDS].map(|()| days.pop().map_or(0, DayCount::to_word)))
    }
}

/// The store has a day twice if the clock was set back to it. This has each once, the oldest last.
fn merged_days(exhibit: &dyn Exhibit, mut place: u32) -> Result<Days, ErrorCode> {
    let mut days = Days::new();
    loop {
        let entry = match exhibit.entry(place) {
            Ok((_, entry)) if entry.kind == kind::DAYS => entry,
            Ok(_) | Err(ErrorCode::Invalid) => return Ok(days),
            Err(error) => return Err(error),
        };
        for count in entry.words.into_iter().filter_map(DayCount::from_word) {
            match days.binary_search_by(|other| count.day.cmp(&other.day)) {
                Ok(index) => days[index].plays = days[index].plays.saturating_add(count.plays),
                Err(index) => _ = days.insert(index, count),
            }
        }
        place += 1;
    }
}
