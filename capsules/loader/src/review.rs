//! Validates the draft before a commit. The review walks the list of apps, restores the pages that
//! tockloader omits or overwrites, and checks each app that has changed. Unchanged apps are not
//! checked, since one bad app that is already installed would otherwise block all loading.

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
    /// The offset of the current entry. After a refusal, this is the entry at fault.
    offset: usize,
    /// The current entry has been repaired, and is being copied to the image.
    is_copying: bool,
    apps: u16,
    has_new_app: bool,
    /// The kernel's reason for a [`Halt::Unloadable`].
    pub skip_reason: Option<SkipReason>,
}

impl Review {
    pub fn address(&self) -> u32 {
        APP_FLASH.start + self.offset as u32
    }

    /// `must_mark_end` means that this client ends a complete transfer by marking the list's end.
    pub fn run(&mut self, draft: &mut Draft, apps: Apps, must_mark_end: bool) -> Step {
        let installed = apps.processes().app_flash();
        while let Some((entry, is_app)) = self.entry(draft, installed)? {
            if !self.is_copying {
                forbid_headers_within(draft, entry.clone())?;
                self.is_copying = is_app && repair(draft, installed, entry.clone())?;
            }
            if self.is_copying {
                draft.copy_to_image(installed, entry.clone())?;
                self.validate(draft, apps, entry.clone())?;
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
            // A header was overwritten, which would drop the apps after it from the list.
            return Err(Halt::Overlap);
        }
        if self.has_new_app && usize::from(self.apps) > MAX_PROCESSES {
            return Err(Halt::TooMany);
        }
        forbid_headers_within(draft, end..AREA_BYTES)
    }

    /// The current entry's range, and true for an app or false for padding. `None` at the list's
    /// end.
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
            self.skip_reason = Some(SkipReason::Malformed(tbf::Error::Checksum));
            return Err(Halt::Unloadable);
        }
        Ok(Some((self.offset..self.offset + len as usize, is_app)))
    }

    fn validate(&mut self, draft: &Draft, apps: Apps, entry: Range<usize>) -> Step {
        let (app, address) = (draft.staging.image(entry.clone()), self.address());
        if let Ok(Some(header)) = &Header::parse(app) {
            // tockloader pads a truncated app's last page with FF, and no footer starts with FF.
            let binary_end = header.binary_end as usize;
            let is_seam_blank = app.get(binary_end - 1..binary_end + 3).is_some_and(is_blank);
            let mut binary = pages_of(entry.start..entry.start + binary_end);
            if is_seam_blank || binary.any(|page| draft.page(page * PAGE_BYTES) == Page::Missing) {
                return Err(Halt::Truncated);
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
        self.skip_reason = apps.processes().check_app(app, address).err();
        if self.skip_reason.is_none() || was_already_unloadable(app, apps) {
            return Ok(());
        }
        Err(Halt::Unloadable)
    }
}

/// Refuses a header that lies inside another entry, since the list would never reach that app.
fn forbid_headers_within(draft: &Draft, entry: Range<usize>) -> Step {
    let is_header = |offset| {
        draft.page(offset) == Page::Logged && list::begins_with_header(draft.logged(offset))
    };
    let mut inner = pages_of(entry.start + PAGE_BYTES..entry.end);
    if inner.any(|page| is_header(page * PAGE_BYTES)) { Err(Halt::Overlap) } else { Ok(()) }
}

/// Restores the pages of an app that tockloader omitted or overwrote. Returns whether the app's
/// contents are new, as opposed to unchanged or changed only in their flags.
fn repair(draft: &mut Draft, installed: &[u8], entry: Range<usize>) -> Step<bool> {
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

/// Recognises a change to the flags of a fixed-address app. tockloader then sends only the header
/// and its trailer, and pads their last page with FF, which overwrites the start of the code.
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

/// The launcher never exits, so an app that is linked for the launcher's RAM could never start.
fn launcher_lives_in(ram: Span, app_address: u32, draft: &Draft, apps: Apps) -> bool {
    apps.iter().any(|process| {
        let address = process.flash().start;
        let stays = !draft.is_sent(address.wrapping_sub(APP_FLASH.start) as usize);
        process.is_launcher() && stays && address != app_address && process.ram().overlaps(ram)
    })
}

/// Whether the same app is already installed and already unloadable. tockloader resends a whole
/// position-independent app to move it or to change its flags, and that must not be refused.
fn was_already_unloadable(app: &[u8], apps: Apps) -> bool {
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
