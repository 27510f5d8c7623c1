//! Walks the draft's list of apps: makes good what tockloader leaves out or spoils, and then judges
//! each app that has changed. One that has not is left alone, however bad, or it would bar all loading.

use core::ops::Range;

use tockade_abi::map::APP_FLASH;
use tockade_abi::tbf::{self, BASE_HEADER_BYTES, Header};
use tockade_abi::{MAX_PROCESSES, Span};
use tockade_exhibit::Apps;
use tockade_kernel::SkipReason;

use crate::draft::{Draft, Page, pages_of};
use crate::halt::{Halt, Step};
use crate::list;
use crate::staging::{AREA_BYTES, is_blank};
use crate::wire::PAGE_BYTES;

const TBF_VERSION: u32 = 2;

#[derive(Default)]
pub struct Review {
    /// Of the entry in hand, which after a refusal is the one to blame.
    offset: usize,
    /// Whether it has been mended, and is on its way to the image.
    is_copying: bool,
    apps: u16,
    has_new_app: bool,
    /// Goes with [`Halt::Unfit`].
    pub objection: Option<SkipReason>,
}

impl Review {
    pub fn address(&self) -> u32 {
        APP_FLASH.start + self.offset as u32
    }

    /// With `must_mark_end`, the client is one that marks the list's end when it has sent all else.
    pub fn run(&mut self, draft: &mut Draft, apps: Apps, must_mark_end: bool) -> Step {
        let installed = apps.processes().app_flash();
        while let Some((entry, is_app)) = self.entry(draft, installed)? {
            if !self.is_copying {
                forbid_headers_within(draft, entry.clone())?;
                self.is_copying = is_app && mend(draft, installed, entry.clone())?;
            }
            if self.is_copying {
                draft.copy_to_image(installed, entry.clone())?;
                self.judge(draft, apps, entry.clone())?;
                (self.is_copying, self.has_new_app) = (false, true);
            }
            self.apps += u16::from(is_app);
            self.offset = entry.end;
        }

        let end = self.offset;
        let is_marked = end.is_multiple_of(PAGE_BYTES) && draft.page(end) == Page::Blank;
        if !is_marked && must_mark_end {
            return Err(Halt::Unfinished);
        }
        if !is_marked && list::first_from(installed, end + 1).is_some() {
            // Something was written over a header, and has lost the apps after it.
            return Err(Halt::Overlap);
        }
        if self.has_new_app && usize::from(self.apps) > MAX_PROCESSES {
            return Err(Halt::TooMany);
        }
        forbid_headers_within(draft, end..AREA_BYTES)
    }

    /// Where the entry in hand is, and whether it is an app or padding. `None` at the list's end.
    fn entry(&mut self, draft: &Draft, installed: &[u8]) -> Step<Option<(Range<usize>, bool)>> {
        let word = |nth: usize| draft.word(installed, self.offset + 4 * nth);
        let (first, len, is_sent) = (word(0), word(1), draft.is_sent(self.offset));
        if first & 0xFFFF != TBF_VERSION {
            return Ok(None);
        }
        if !(BASE_HEADER_BYTES..=AREA_BYTES - self.offset).contains(&(len as usize)) {
            return if is_sent { Err(Halt::Oversized) } else { Ok(None) };
        }
        let is_app = first >> 16 != BASE_HEADER_BYTES as u32;
        if !is_app && is_sent && first ^ len != word(2) ^ word(3) {
            self.objection = Some(SkipReason::Malformed(tbf::Error::Checksum));
            return Err(Halt::Unfit);
        }
        Ok(Some((self.offset..self.offset + len as usize, is_app)))
    }

    fn judge(&mut self, draft: &Draft, apps: Apps, entry: Range<usize>) -> Step {
        let (app, address) = (draft.staging.image(entry.clone()), self.address());
        if let Ok(Some(header)) = &Header::parse(app) {
            // tockloader fills the last page of a cut app with FF, and footers are never that.
            let binary_end = header.binary_end as usize;
            let is_seam_blank = app.get(binary_end - 1..binary_end + 3).is_some_and(is_blank);
            let mut binary = pages_of(entry.start..entry.start + binary_end);
            if is_seam_blank || binary.any(|page| draft.page(page * PAGE_BYTES) == Page::Missing) {
                return Err(Halt::Cut);
            }
            // A TBF does not name its architecture, but only Thumb code is entered at an odd address.
            if header.entry_offset.is_multiple_of(2) {
                return Err(Halt::NotThumb);
            }
            let ram = header.fixed_ram.map(|start| Span::new(start, header.ram_block_bytes()));
            if ram.is_some_and(|ram| launcher_lives_in(ram, address, draft, apps)) {
                return Err(Halt::LaunchersRam);
            }
        }
        self.objection = apps.processes().check_app(app, address).err();
        if self.objection.is_none() || was_unfit_before(app, apps) {
            return Ok(());
        }
        Err(Halt::Unfit)
    }
}

/// A header that was sent to anywhere but the start of an entry belongs to an app that would be lost.
fn forbid_headers_within(draft: &Draft, entry: Range<usize>) -> Step {
    let is_header = |offset| {
        draft.page(offset) == Page::Logged && list::begins_with_header(draft.logged(offset))
    };
    let mut inner = pages_of(entry.start + PAGE_BYTES..entry.end);
    if inner.any(|page| is_header(page * PAGE_BYTES)) { Err(Halt::Overlap) } else { Ok(()) }
}

/// Says whether the app's contents are new.
fn mend(draft: &mut Draft, installed: &[u8], entry: Range<usize>) -> Step<bool> {
    if !draft.is_sent(entry.start) {
        return Ok(draft.is_any_sent(entry));
    }
    let is_new = !is_change_of_flags(draft, installed, entry.clone());
    if !is_new {
        // Put back all but the base header.
        let rest = entry.start + BASE_HEADER_BYTES..entry.start + PAGE_BYTES;
        draft.write(installed, rest.start, installed.get(rest).unwrap_or_default())?;
    }
    let mut previous = draft.page(entry.start);
    for index in pages_of(entry.start + PAGE_BYTES..entry.end) {
        let page = &mut draft.pages[index];
        *page = match (*page, previous) {
            _ if !is_new => Page::Installed,
            // Of a run of pages that are all zeros, tockloader sends only the first.
            (Page::Installed, Page::Zero) => Page::Zero,
            (Page::Installed, _) => Page::Missing,
            (sent, _) => sent,
        };
        previous = *page;
    }
    Ok(is_new)
}

/// To change the flags of an app with a fixed address, tockloader sends only its header and trailer.
/// It fills their last page with FF, over the start of the code.
fn is_change_of_flags(draft: &Draft, installed: &[u8], entry: Range<usize>) -> bool {
    let old = installed.get(entry.start..).unwrap_or_default();
    let Ok(Some(header)) = &Header::parse(old) else { return false };
    let code = entry.start + header.protected_bytes as usize;
    let next_page = pages_of(entry.start..code).end * PAGE_BYTES;
    let is_as_expected = |offset: usize| match offset - entry.start {
        // The flags, and the checksum.
        8..BASE_HEADER_BYTES => true,
        within if offset < code => Some(&draft.byte(installed, offset)) == old.get(within),
        _ => draft.byte(installed, offset) == 0xFF,
    };
    entry.start.is_multiple_of(PAGE_BYTES)
        && (entry.start..next_page).all(is_as_expected)
        && list::begins_with_header(draft.logged(entry.start))
        && !draft.is_any_sent(next_page..entry.end)
}

/// It never ends, so another app that was linked for its RAM could never start.
fn launcher_lives_in(ram: Span, app_address: u32, draft: &Draft, apps: Apps) -> bool {
    apps.iter().any(|process| {
        let address = process.flash().start;
        let stays = !draft.is_sent(address.wrapping_sub(APP_FLASH.start) as usize);
        process.is_launcher() && stays && address != app_address && process.ram().overlaps(ram)
    })
}

/// tockloader sends a position-independent app again whole, to move it or to change its flags.
fn was_unfit_before(app: &[u8], apps: Apps) -> bool {
    let installed = apps.processes().app_flash();
    let mut offset = 0;
    while let Some(old) = list::entry_at(installed, offset) {
        if old.get(BASE_HEADER_BYTES..) == app.get(BASE_HEADER_BYTES..)
            && apps.processes().check_app(old, APP_FLASH.start + offset as u32).is_err()
        {
            return true;
        }
        offset += old.len();
    }
    false
}
