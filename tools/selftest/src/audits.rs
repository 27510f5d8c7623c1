//! What the test needs from a board's audits.

use tockade_abi::{
    boot::Cause,
    driver::service::{Entry, board, game, kind},
};
use zerocopy::FromZeros;

#[derive(Clone, Default)]
pub struct Audits(pub Vec<Entry>);

impl Audits {
    pub fn board(&self) -> Entry {
        self.of_kind(kind::BOARD).next().copied().unwrap_or_else(Entry::new_zeroed)
    }

    pub fn boots(&self, cause: Cause) -> u32 {
        self.board().words[board::BOOTS + cause as usize]
    }

    pub fn all_boots(&self) -> u64 {
        let counts = self.board().words;
        counts[board::BOOTS..board::LAST_DAY].iter().copied().map(u64::from).sum()
    }

    pub fn crashes(&self) -> u64 {
        self.0.iter().map(|entry| u64::from(entry.crashes())).sum()
    }

    /// The Nucleo's own button is not counted.
    pub fn presses(&self, button: &str) -> Option<u32> {
        self.of_kind(kind::BUTTON).find(|it| it.name.as_str() == button).map(|it| it.words[0])
    }

    /// The first thing that people have stored which is not the same in `later`.
    pub fn first_change(&self, later: &Self) -> Option<String> {
        self.0.iter().find_map(|entry| {
            let name = entry.name.as_str().escape_debug();
            let (what, words) = match entry.kind {
                kind::SETTINGS => ("the settings".into(), 0..entry.words.len()),
                kind::SCORES => (format!("the scores of {name}"), 0..entry.words.len()),
                kind::GAME => (format!("whether {name} is hidden"), game::HIDDEN..game::HIDDEN + 1),
                _ => return None,
            };
            let now = later.of_kind(entry.kind).find(|it| it.name == entry.name);
            let now = now.map(|it| it.words).unwrap_or_default();
            (now[words.clone()] != entry.words[words]).then_some(what)
        })
    }

    fn of_kind(&self, kind: u16) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(move |entry| entry.kind == kind)
    }
}

#[cfg(test)]
mod tests {
    use tockade_abi::manifest::Name;

    use super::*;

    #[test]
    fn scores_settings_and_hiding_are_compared_and_counts_are_not() {
        let entry = |kind| Entry { kind, flags: 0, name: Name::new("snake"), words: [1; _] };
        let before = Audits([kind::SETTINGS, kind::GAME, kind::SCORES].map(entry).into());
        let change = |place: usize, word: usize| {
            let mut later = before.clone();
            later.0[place].words[word] = 0;
            before.first_change(&later)
        };
        assert_eq!(change(0, 1).unwrap(), "the settings");
        assert_eq!(change(1, game::HIDDEN).unwrap(), "whether snake is hidden");
        assert_eq!(change(1, game::PLAYS), None);
        assert_eq!(change(2, 9).unwrap(), "the scores of snake");
        let lost = Audits(before.0[..2].into());
        assert_eq!(before.first_change(&lost).unwrap(), "the scores of snake");
    }
}
