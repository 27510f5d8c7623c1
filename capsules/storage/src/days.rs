//! Counts plays by the day, while the board knows the date.
//!
//! The latest day's count is a word of the board's line, so every save has it. The first play of
//! another day moves that word to a list of finished days, which is kept only in flash.

use heapless::Vec;
use tockade_abi::driver::service::{DayCount, board};
use tockade_exhibit::Context;
use tockade_store::{Error, record_bytes};
use zerocopy::IntoBytes;

use crate::Inner;
use crate::keys::DAYS;
use crate::tally::words;

/// The finished days and the latest.
pub type Days = Vec<u32, { DayCount::KEPT + 1 }>;

impl Inner<'_> {
    pub fn count_play_of_the_day(&mut self, context: &Context) {
        let Some(day) = context.shared.local_time().map(|time| time.day() as u16) else { return };
        let mut count = DayCount { day, plays: 1 };
        match self.latest_day() {
            Some(latest) if latest.day == day => count.plays = latest.plays.saturating_add(1),
            Some(latest) => {
                self.saving.finished_day = Some(latest);
                let bytes = record_bytes(1, 4 * DayCount::KEPT);
                self.ledger.board().add(board::WRITE_DEBT, bytes as u32);
            }
            None => {}
        }
        self.ledger.board().set(board::LAST_DAY, count.to_word());
    }

    /// This must come before the board's line is saved, since that line no longer has the day.
    pub fn save_finished_day(&mut self) -> Result<(), Error> {
        let days = self.finished_days();
        self.store.put(&[DAYS], Some(days.as_bytes()))?;
        self.saving.finished_day = None;
        Ok(())
    }

    /// This reads flash, so no erase may be under way.
    pub fn days(&mut self) -> Days {
        let mut days = self.finished_days();
        append(&mut days, self.latest_day());
        days
    }

    fn finished_days(&mut self) -> Days {
        let stored = words(self.store.get(&[DAYS]).unwrap_or_default());
        let mut days = stored.take(DayCount::KEPT).collect();
        append(&mut days, self.saving.finished_day);
        if days.is_full() {
            days.remove(0);
        }
        days
    }

    fn latest_day(&mut self) -> Option<DayCount> {
        DayCount::from_word(self.ledger.board().entry.words[board::LAST_DAY])
    }
}

/// A power cut between the two records leaves a day in both. The greater count is the later one.
fn append(days: &mut Days, count: Option<DayCount>) {
    let Some(count) = count else { return };
    match days.last_mut() {
        Some(last) if DayCount::from_word(*last).is_some_and(|it| it.day == count.day) => {
            *last = count.to_word().max(*last);
        }
        _ => _ = days.push(count.to_word()),
    }
}
