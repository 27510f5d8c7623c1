//! An exhibit's language and its own words, as its manifest holds them.

use zerocopy::{Immutable, IntoBytes, KnownLayout, TryFromBytes};

use super::banner::{self, Banners};
use super::words::{self, Word};

/// What an exhibit speaks to its visitors. More may be added, so a `match` ends with English as `_`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    #[default]
    English = 0,
    Spanish = 1,
    French = 2,
    German = 3,
}

impl Language {
    /// One that is newer than this release counts as English.
    pub fn from_number(number: u32) -> Self {
        match number {
            1 => Self::Spanish,
            2 => Self::French,
            3 => Self::German,
            _ => Self::English,
        }
    }
}

#[derive(Clone, Debug, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Wording {
    /// A [`Language`]'s number.
    pub language: u32,
    pub banners: Banners,
    /// Where each word starts and ends in `text`. One that is empty stays in English.
    spans: [[u16; 2]; words::ALL.len()],
    text: [u8; Self::TEXT_BYTES],
}

impl Wording {
    /// For all of the words together.
    pub const TEXT_BYTES: usize = 2048;

    pub const ENGLISH: Self = Self {
        language: Language::English as u32,
        banners: Banners::ENGLISH,
        spans: [[0; 2]; _],
        text: [0; _],
    };

    /// `None` if the words take over [`TEXT_BYTES`](Self::TEXT_BYTES).
    pub fn new<'a>(
        language: Language,
        own: impl IntoIterator<Item = (Word, &'a str)>,
    ) -> Option<Self> {
        let (mut wording, mut len) = (Self { language: language as u32, ..Self::ENGLISH }, 0);
        for (word, text) in own {
            let end = len + text.len();
            wording.text.get_mut(len..end)?.copy_from_slice(text.as_bytes());
            (wording.spans[word.number()], len) = ([len as u16, end as u16], end);
            let mut lines = text.lines().map(banner::draw);
            let mut line = || lines.next().unwrap_or_default();
            match word {
                words::OUT_OF_ORDER => wording.banners.out_of_order = [line(), line()],
                words::LOADING => wording.banners.loading = line(),
                _ => {}
            }
        }
        Some(wording)
    }

    /// The UTF-8 of the word with this number, unless it stays in English.
    pub fn word(&self, number: usize) -> Option<&[u8]> {
        let &[start, end] = self.spans.get(number)?;
        self.text.get(start.into()..end.into()).filter(|text| !text.is_empty())
    }
}
