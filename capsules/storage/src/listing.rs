//! The entries of the console's `audit` that have no line in the ledger, and are read from flash.

use tockade_abi::driver::service::{Entry, WORDS, kind, scores};
use tockade_abi::manifest::Identity;
use zerocopy::{FromZeros, IntoBytes};

use crate::ledger::{LINES, fill};
use crate::{Inner, keys};

/// A score table's position is the position of its app's line, plus this.
const FIRST_SCORES: usize = LINES;
const FIRST_NAME: usize = FIRST_SCORES + LINES;
const BOARD_ID: usize = FIRST_NAME + 3;
const FIRST_DAYS: usize = BOARD_ID + 1;

type Found = Option<(usize, Entry)>;

impl Inner<'_> {
    /// The first such entry at or after position `place`, with its position.
    pub fn listed_from(&mut self, place: usize, board_id: &[u8]) -> Found {
        self.scores_from(place)
            .or_else(|| self.name_from(place))
            .or_else(|| id_from(place, board_id))
            .or_else(|| self.days_from(place))
    }

    fn scores_from(&mut self, place: usize) -> Found {
        let Self { ledger, store, .. } = self;
        let lines = (FIRST_SCORES..).zip(ledger.lines()).skip(place.saturating_sub(FIRST_SCORES));
        lines.filter(|(_, line)| line.entry.kind == kind::GAME).find_map(|(place, line)| {
            let value = store.get(&keys::of_app(&line.entry.name, scores::KEY))?;
            let mut entry = Entry { kind: kind::SCORES, words: [0; _], ..line.entry };
            entry.words[scores::BYTES] = value.len() as u32;
            fill(entry.words[scores::VALUE..].as_mut_bytes(), value);
            Some((place, entry))
        })
    }

    fn name_from(&self, place: usize) -> Found {
        let Identity { exhibit, node, firmware } = &self.manifest.identity;
        let names = [(kind::EXHIBIT, exhibit), (kind::NODE, node), (kind::FIRMWARE, firmware)];
        let mut named =
            (FIRST_NAME..).zip(names).filter(|(_, (_, name))| !name.as_str().is_empty());
        let (place, (kind, &name)) = named.find(|&(at, _)| at >= place)?;
        Some((place, Entry { kind, name, ..Entry::new_zeroed() }))
    }

    fn days_from(&mut self, place: usize) -> Found {
        let nth = place.saturating_sub(FIRST_DAYS);
        let mut entry = Entry { kind: kind::DAYS, ..Entry::new_zeroed() };
        fill(entry.words.as_mut_bytes(), self.days().chunks(WORDS).nth(nth)?.as_bytes());
        Some((FIRST_DAYS + nth, entry))
    }
}

fn id_from(place: usize, board_id: &[u8]) -> Found {
    let mut entry = Entry { kind: kind::BOARD_ID, ..Entry::new_zeroed() };
    fill(entry.words.as_mut_bytes(), board_id);
    (place <= BOARD_ID).then_some((BOARD_ID, entry))
}
