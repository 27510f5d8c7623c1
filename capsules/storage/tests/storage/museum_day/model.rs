//! What visitors and the technician have a right to find in flash.

use std::collections::{BTreeMap, BTreeSet};

use super::visit::Seen;

const PLACES: usize = 5;
const MOST_LOST_S: u64 = 5 * 60;

/// Initials and a score for each place that is taken, the best first.
type Table = Vec<(String, u32)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Count {
    Plays(&'static str),
    Crashes(&'static str),
    Presses,
}

#[derive(Default)]
pub struct Model {
    /// The tables that each game may have. A visit that was cut short can leave more than one.
    tables: BTreeMap<&'static str, BTreeSet<Table>>,
    /// Games that have used up their own allowance, and so may be refused a write.
    excused: BTreeSet<&'static str>,
    /// When each count went up, and by how much.
    counts: BTreeMap<Count, Vec<(u64, u32)>>,
    pub places_earned: u32,
}

impl Model {
    fn tables(&mut self, game: &'static str) -> &mut BTreeSet<Table> {
        self.tables.entry(game).or_insert_with(|| [Table::new()].into())
    }

    pub fn note_visit(&mut self, game: &'static str, score: u32, seen: Seen) {
        let is_excused = self.excused.contains(game);
        let mut after = BTreeSet::new();
        for table in self.tables(game).clone() {
            let place = table.iter().take_while(|(_, other)| *other >= score).count();
            let with = |initials: &str| {
                let mut table = table.clone();
                table.insert(place, (initials.into(), score));
                table.truncate(PLACES);
                table
            };
            if !seen.has_seen_table && (!seen.was_asked_to_sign || is_excused) {
                after.insert(table.clone());
            }
            if !seen.has_seen_table {
                after.insert(with("---"));
            }
            after.insert(with(&seen.initials));
        }
        // Only a game's own writes may keep its table from a visitor who has signed.
        assert!(seen.has_seen_table || !seen.has_waited_for_table || is_excused, "{game}");
        self.places_earned += u32::from(seen.was_asked_to_sign);
        *self.tables(game) = after;
    }

    pub fn excuse(&mut self, game: &'static str) {
        self.excused.insert(game);
    }

    pub fn reset(&mut self, game: &'static str) {
        self.tables.remove(game);
    }

    pub fn check_table(&mut self, game: &'static str, stored: &[u8]) {
        let record = |bytes: &[u8]| {
            let score = u32::from_le_bytes(bytes[3..].try_into().unwrap());
            (score > 0).then(|| (bytes[..3].escape_ascii().to_string(), score))
        };
        let found: Table =
            stored.get(1..).unwrap_or_default().chunks(7).map_while(record).collect();
        let allowed = self.tables(game);
        assert!(allowed.contains(&found), "{game} has {found:?}, and not one of {allowed:?}");
        *allowed = [found].into();
    }

    pub fn count(&mut self, count: Count, more: u32, now_s: u64) {
        self.counts.entry(count).or_default().push((now_s, more));
    }

    pub fn check_counts(&mut self, cut_at_s: u64, stored: impl Fn(Count) -> u32) {
        for (&count, rises) in &mut self.counts {
            let total_by = |limit_s| -> u32 {
                rises.iter().filter(|(at_s, _)| *at_s <= limit_s).map(|(_, more)| more).sum()
            };
            let allowed = total_by(cut_at_s.saturating_sub(MOST_LOST_S))..=total_by(cut_at_s);
            let found = stored(count);
            assert!(allowed.contains(&found), "{count:?} is {found}, and not in {allowed:?}");
            *rises = vec![(0, found)];
        }
    }
}
