//! Turns a board's count, which can step back, into a total that only rises.
//!
//! A power cut loses a board's latest counts, and a restore puts older ones back. What the gallery
//! has seen did happen, so it adds up the rises and passes over the falls.

use serde::{Deserialize, Serialize};

/// How far a report of a count can be taken at its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It has just come from the board.
    Live,
    /// As `Live`, but the board has just been loading, so a backup may have replaced its counts.
    AfterLoading,
    /// The broker had kept it, so it may be older than what the gallery knows.
    Retained,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub total: u64,
    /// What the board last said.
    last: u32,
    /// The most that it has ever said.
    peak: u32,
}

impl Count {
    /// Returns how much the total rose.
    pub fn take(&mut self, count: u32, origin: Origin) -> u32 {
        let rise = match (origin, count.saturating_sub(self.last)) {
            // If it is news after all, the board's next report makes up for it.
            (Origin::Retained, _) if count <= self.peak => return 0,
            // Visitors add one at a time. A leap is a later backup, whose counts were seen before.
            (Origin::AfterLoading, 2..) => count.saturating_sub(self.peak),
            (_, rise) => rise,
        };
        self.total = self.total.saturating_add(rise.into());
        (self.last, self.peak) = (count, self.peak.max(count));
        rise
    }

    /// The board dropped this count, so if `count` is lower, it has been counted up from nothing.
    pub fn resume(&mut self, count: u32) {
        if count < self.last {
            self.last = 0;
        }
    }
}
