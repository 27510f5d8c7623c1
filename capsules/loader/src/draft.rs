//! App flash as the client sees it: the installed apps, overlaid with the pages sent so far.
//!
//! The client may rewrite a page any number of times, which flash does not allow. So pages are
//! appended to a log, and a table in RAM locates the latest version of each. Offsets count from the
//! start of app flash.

use core::ops::Range;

use crate::halt::{Halt, Step};
use crate::staging::{AREA_BYTES, Staging, is_all, is_blank};
use crate::wire::PAGE_BYTES;

pub const PAGES: usize = AREA_BYTES / PAGE_BYTES;
/// Copying this many pages takes about 35 ms, after which other capsules get a turn.
const MAX_COPIES_AT_ONCE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Installed,
    Blank,
    Zero,
    /// The page belongs to a new app but was never sent. It reads as blank.
    Missing,
    Logged,
}

pub struct Draft<'a> {
    pub staging: Staging<'a>,
    logged: u16,
    /// One page longer than app flash, because a full list has its end marker just beyond it.
    pub pages: [Page; PAGES + 1],
    is_in_image: [bool; PAGES],
    /// For each [`Page::Logged`] page, its position in the log.
    places: [u16; PAGES],
}

impl<'a> Draft<'a> {
    pub fn new(staging: Staging<'a>) -> Self {
        Self {
            staging,
            logged: 0,
            pages: [Page::Installed; _],
            is_in_image: [false; _],
            places: [0; _],
        }
    }

    pub fn clear(&mut self) {
        (self.logged, self.pages, self.is_in_image) = (0, [Page::Installed; _], [false; _]);
    }

    /// The page that holds `offset`.
    pub fn page(&self, offset: usize) -> Page {
        self.pages.get(offset / PAGE_BYTES).copied().unwrap_or(Page::Installed)
    }

    pub fn is_sent(&self, offset: usize) -> bool {
        self.page(offset) != Page::Installed
    }

    pub fn is_any_sent(&self, part: Range<usize>) -> bool {
        pages_of(part).any(|page| self.is_sent(page * PAGE_BYTES))
    }

    /// The bytes from `offset` to the end of its page, which must be [`Page::Logged`].
    pub fn logged(&self, offset: usize) -> &[u8] {
        let (place, within) = (self.places[offset / PAGE_BYTES % PAGES], offset % PAGE_BYTES);
        let start = self.staging.log_start() + usize::from(place) * PAGE_BYTES;
        self.staging.bytes(start + within, PAGE_BYTES - within)
    }

    /// The read must not cross a page boundary. Beyond app flash, everything reads as blank.
    fn read_within_page(&self, apps: &[u8], offset: usize, bytes: &mut [u8]) {
        let (source, filler) = match self.page(offset) {
            Page::Installed => (apps.get(offset..), 0xFF),
            Page::Logged => (Some(self.logged(offset)), 0xFF),
            Page::Blank | Page::Missing => (None, 0xFF),
            Page::Zero => (None, 0),
        };
        match source.and_then(|source| source.get(..bytes.len())) {
            Some(source) => bytes.copy_from_slice(source),
            None => bytes.fill(filler),
        }
    }

    pub fn byte(&self, apps: &[u8], offset: usize) -> u8 {
        let mut byte = [0];
        self.read_within_page(apps, offset, &mut byte);
        byte[0]
    }

    pub fn word(&self, apps: &[u8], offset: usize) -> u32 {
        (0..4).rev().fold(0, |word, byte| word << 8 | u32::from(self.byte(apps, offset + byte)))
    }

    /// Writes to the draft. An unaligned write touches two pages.
    pub fn write(&mut self, apps: &[u8], offset: usize, bytes: &[u8]) -> Step {
        let mut page = [0; PAGE_BYTES];
        for index in pages_of(offset..offset + bytes.len()) {
            self.read_within_page(apps, index * PAGE_BYTES, &mut page);
            let mut source = (index * PAGE_BYTES).wrapping_sub(offset);
            for byte in &mut page {
                *byte = bytes.get(source).copied().unwrap_or(*byte);
                source = source.wrapping_add(1);
            }
            self.pages[index % PAGES] = self.keep(index % PAGES, &page)?;
        }
        Ok(())
    }

    fn keep(&mut self, index: usize, page: &[u8]) -> Step<Page> {
        if is_blank(page) {
            return Ok(Page::Blank);
        }
        if is_all(page, 0) {
            return Ok(Page::Zero);
        }
        if usize::from(self.logged) == PAGES {
            return Err(Halt::TooMuch);
        }
        self.staging.put(self.staging.log_start() + usize::from(self.logged) * PAGE_BYTES, page)?;
        self.places[index] = self.logged;
        self.logged += 1;
        Ok(Page::Logged)
    }

    pub fn differs(&self, apps: &[u8], part: Range<usize>) -> bool {
        let mut page = [0; PAGE_BYTES];
        for index in pages_of(part) {
            let offset = index * PAGE_BYTES;
            if self.is_sent(offset) {
                self.read_within_page(apps, offset, &mut page);
                if apps[offset..][..PAGE_BYTES] != page[..] {
                    return true;
                }
            }
        }
        false
    }

    /// Copies `part` into the image, a contiguous copy of the new app flash. The pages of `part`
    /// must not change afterwards.
    pub fn copy_to_image(&mut self, apps: &[u8], part: Range<usize>) -> Step {
        let (mut page, mut copies) = ([0; PAGE_BYTES], 0);
        for index in pages_of(part) {
            if self.is_in_image[index] {
                continue;
            }
            if copies == MAX_COPIES_AT_ONCE {
                return Err(Halt::Wait);
            }
            self.read_within_page(apps, index * PAGE_BYTES, &mut page);
            self.staging.put(self.staging.image_start() + index * PAGE_BYTES, &page)?;
            self.is_in_image[index] = true;
            copies += usize::from(!is_blank(&page));
        }
        Ok(())
    }
}

/// The numbers of the pages that `part` touches.
pub fn pages_of(part: Range<usize>) -> Range<usize> {
    part.start / PAGE_BYTES..part.end.div_ceil(PAGE_BYTES)
}
