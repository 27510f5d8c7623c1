//! What the tabs are shown.
//!
//! There is no queue. The bench overwrites one [`Feed`], and each tab is sent what differs from
//! what it last saw, so a slow tab skips pictures and holds up nobody. Only sound, which cannot
//! be skipped unnoticed, is kept for a moment.

use std::collections::VecDeque;

use axum::extract::ws::Message;

use crate::canvas::{Canvas, Version};
use crate::film::Film;
use crate::protocol::{self, Update};

/// How much of each console a new tab is shown, at least.
const SCROLLBACK_BYTES: usize = 64 << 10;
/// About half a second of music.
const MAX_NOISES: usize = 50;

#[derive(Default)]
pub struct Feed {
    pub status: Option<Message>,
    pub levels: Option<Message>,
    pub sounds: Option<Message>,
    pub strips: Option<Message>,
    pub world: Option<Message>,
    pub banners: Option<Message>,
    pub canvases: Vec<Option<Canvas>>,
    pub noises: Noises,
    pub consoles: Vec<Scrollback>,
    pub film: Film,
    /// Why the run has ended, once it has.
    pub farewell: Option<&'static str>,
}

impl Feed {
    pub fn new(nodes: usize) -> Self {
        Self {
            canvases: (0..nodes).map(|_| None).collect(),
            consoles: vec![Scrollback::default(); nodes],
            ..Self::default()
        }
    }
}

/// How far one tab has got.
#[derive(Default)]
pub struct Reader {
    seen: Vec<Option<Message>>,
    versions: Vec<Version>,
    /// None at first, since a new tab has no use for sound that is over.
    noises_heard: Option<u64>,
    console_positions: Vec<u64>,
}

impl Reader {
    /// The messages that bring the tab up to date.
    pub fn catch_up(&mut self, feed: &Feed) -> Vec<Message> {
        let Feed { sounds, strips, world, levels, status, banners, .. } = feed;
        // The inputs come before the world, so that a page never shows an effect before its cause.
        let latest = [sounds, strips, levels, world, status, banners];
        self.seen.resize(latest.len(), None);
        self.versions.resize(feed.canvases.len(), Version::default());
        self.console_positions.resize(feed.consoles.len(), 0);

        let mut messages: Vec<_> = feed.noises.read(&mut self.noises_heard).cloned().collect();
        for (node, (canvas, seen)) in feed.canvases.iter().zip(&mut self.versions).enumerate() {
            if let Some(canvas) = canvas
                && let Some(patch) = canvas.changes(seen)
            {
                messages.push(protocol::picture(node, canvas.size(), &patch));
            }
        }
        for (latest, seen) in latest.into_iter().zip(&mut self.seen) {
            if latest != seen {
                seen.clone_from(latest);
                messages.extend(latest.clone());
            }
        }
        for (node, console) in feed.consoles.iter().enumerate() {
            let text = console.read(&mut self.console_positions[node]);
            if !text.is_empty() {
                messages.push(Update::Console { node, text }.into());
            }
        }
        messages
    }
}

/// The latest tones and stretches of music.
#[derive(Default)]
pub struct Noises {
    latest: VecDeque<Message>,
    count: u64,
}

impl Noises {
    pub fn push(&mut self, noise: Message) {
        if self.latest.len() == MAX_NOISES {
            self.latest.pop_front();
        }
        self.latest.push_back(noise);
        self.count += 1;
    }

    /// Those that are left after the first `heard`, which it moves to the end.
    fn read(&self, heard: &mut Option<u64>) -> impl Iterator<Item = &Message> + use<'_> {
        let missed = heard.replace(self.count).map_or(0, |heard| self.count - heard);
        self.latest.range(self.latest.len().saturating_sub(missed as usize)..)
    }
}

/// The end of a stream of text.
#[derive(Clone, Default)]
pub struct Scrollback {
    text: String,
    forgotten_bytes: u64,
}

impl Scrollback {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        if self.text.len() > 2 * SCROLLBACK_BYTES {
            let excess = self.text.floor_char_boundary(self.text.len() - SCROLLBACK_BYTES);
            self.text.drain(..excess);
            self.forgotten_bytes += excess as u64;
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns what is left from `position` on, and moves it to the end.
    fn read(&self, position: &mut u64) -> &str {
        let start = position.saturating_sub(self.forgotten_bytes) as usize;
        *position = self.forgotten_bytes + self.text.len() as u64;
        &self.text[start..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_tab_gets_only_the_latest_picture_and_gets_it_once() {
        let (mut feed, mut reader) = (Feed::new(2), Reader::default());
        let canvas = feed.canvases[1].insert(Canvas::new(2, &[[0; 3]; 2]));
        (0..100).for_each(|frame| canvas.show(&[[frame, 8, 9]; 2]));
        let (header, area, run) =
            ([0, 0, 1, 0, 2, 0, 1, 0], [0, 0, 0, 0, 2, 0, 1, 0], [99, 8, 9, 1]);
        assert_eq!(reader.catch_up(&feed), [Message::binary([&header[..], &area, &run].concat())]);
        assert_eq!(reader.catch_up(&feed), []);
    }

    #[test]
    fn a_tab_hears_each_noise_from_when_it_came_unless_it_falls_far_behind() {
        let (mut feed, mut reader) = (Feed::new(1), Reader::default());
        let noises = |numbers: std::ops::Range<u8>| numbers.map(|it| Message::binary(vec![it]));
        let mut hear = |numbers| {
            noises(numbers).for_each(|noise| feed.noises.push(noise));
            reader.catch_up(&feed)
        };
        assert_eq!(hear(0..5), []);
        assert_eq!(hear(5..8), Vec::from_iter(noises(5..8)));
        assert_eq!(hear(8..200), Vec::from_iter(noises(200 - MAX_NOISES as u8..200)));
    }

    #[test]
    fn scrollback_is_bounded_and_a_reader_that_keeps_up_misses_nothing() {
        let (mut console, mut position) = (Scrollback::default(), 0);
        for line in 0..50_000 {
            let text = format!("€€€{line}");
            console.push(&text);
            assert_eq!(console.read(&mut position), text);
        }
        let kept = console.read(&mut 0);
        assert!((SCROLLBACK_BYTES..=2 * SCROLLBACK_BYTES).contains(&kept.len()));
        assert!(kept.ends_with("€€€49999"));
    }
}
