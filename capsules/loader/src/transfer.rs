//! One client's reads and writes, and whether that client finished its transfer.
//!
//! tockloader sends "exit" after an error or Ctrl-C as well as after success, so completion must be
//! inferred. tockloader asks for a CRC after each object that it writes. Before writing several
//! objects it reads the kernel's attributes, and afterwards it erases the page at the list's end.

use core::task::Poll;

use crc::{CRC_32_ISO_HDLC, Crc, Digest, NoTable};
use tockade_abi::Span;
use tockade_abi::map::{APP_FLASH, ATTRIBUTES_FLASH};
use tockade_exhibit::{Apps, Context, Supervisor};
use tockade_kernel::{AppFlashWrite, Instant, Micros, ProcessControl};

use crate::commit::Commit;
use crate::draft::{Draft, Page};
use crate::halt::{Halt, Step};
use crate::review::Review;
use crate::staging::{AREA_BYTES, Staging};
use crate::store::{StoredData, WINDOW};
use crate::wire::PAGE_BYTES;

pub const ATTRIBUTES_BYTES: usize = ATTRIBUTES_FLASH.len as usize;
/// tockloader looks for a header after the last app, even if that fills app flash.
const READABLE: Span =
    Span::new(ATTRIBUTES_FLASH.start, (ATTRIBUTES_BYTES + AREA_BYTES + PAGE_BYTES) as u32);
/// The time for motors to stop, and for sound and radio commands to leave, before the CPU stalls.
const SETTLING_TIME: Micros = Micros::from_millis(300);
/// Enough for a coin of twenty slow pulses. A line that chatters must not hold up a commit.
const LONGEST_WAIT_FOR_COINS: Micros = Micros::from_millis(5000);
/// Retries are [`SETTLING_TIME`] apart, so a sagging supply has 18 s to recover.
const MAX_RETRIES: u8 = 60;
/// The client never gives a total, so the progress bar only approaches this percentage.
const PERCENT_SENT: u32 = 90;
const PAGES_AT_HALF_WAY: u32 = 24;
const PERCENT_COMMITTING: u8 = 95;

static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

pub struct Transfer<'a> {
    control: ProcessControl,
    flash_write: AppFlashWrite,
    pub progress: Progress,
    attributes: &'a [u8; ATTRIBUTES_BYTES],
    pub draft: Draft<'a>,
    pub store: Option<&'a dyn StoredData>,
}

#[derive(Default)]
pub struct Progress {
    /// Pages written or erased.
    writes: u32,
    /// A page has been written since the last CRC or erase.
    is_mid_object: bool,
    must_mark_end: bool,
    is_store_open: bool,
    /// The client has written to the store's [`WINDOW`], so the commit replaces the stored data.
    is_restoring: bool,
    /// The review has begun, so the draft takes no more writes.
    is_closed: bool,
    pub review: Review,
    /// The first error. Nothing is written or committed after an error.
    pub refusal: Option<Halt>,
    commit: Option<Commit>,
    /// The commit was found at boot, so a debug probe may have rewritten app flash since.
    may_be_stale: bool,
    retries: u8,
    /// Set when the commit first waits for a coin.
    coin_deadline: Option<Instant>,
    /// A CRC that is part done, and the address that it has reached.
    crc: Option<(Digest<'static, u32, NoTable>, u32)>,
}

impl<'a> Transfer<'a> {
    pub fn new(
        staging: Staging<'a>,
        attributes: &'a [u8; ATTRIBUTES_BYTES],
        commit: Option<Commit>,
        control: ProcessControl,
        flash_write: AppFlashWrite,
    ) -> Self {
        let progress = Progress { may_be_stale: commit.is_some(), commit, ..Progress::default() };
        Self { control, flash_write, progress, attributes, draft: Draft::new(staging), store: None }
    }

    pub fn has_written(&self) -> bool {
        self.progress.writes > 0
    }

    pub fn is_committing(&self) -> bool {
        self.progress.commit.is_some()
    }

    /// Drops whatever has not been committed, and lets the apps go on.
    pub fn clear(&mut self, context: &mut Context) {
        if self.has_written() || self.is_committing() {
            self.draft.staging.next_turn();
            self.draft.clear();
        }
        self.progress = Progress::default();
        Supervisor::new(context, self.control).set_loading(None);
    }

    /// Brings the store up to date, and opens its [`WINDOW`]. Returns false if there is no store,
    /// or if a write has suspended it.
    pub fn open_store(&mut self) -> Step<bool> {
        let Some(store) = self.store.filter(|_| !self.has_written()) else { return Ok(false) };
        self.progress.is_store_open = true;
        if store.save().is_ready() { Ok(true) } else { Err(Halt::Wait) }
    }

    /// The store, if it is open and `span` is within its window.
    fn store_at(&self, span: Span) -> Option<&'a dyn StoredData> {
        self.store.filter(|_| self.progress.is_store_open && WINDOW.contains(span))
    }

    pub fn is_readable(&self, span: Span) -> bool {
        READABLE.contains(span) || self.store_at(span).is_some()
    }

    /// Only the draft and the store are in bank 2, so other reads need not wait for that bank.
    pub fn wait_until_readable(&self) -> Step {
        let may_touch_bank_2 = self.has_written() || self.progress.is_store_open;
        if may_touch_bank_2 { self.draft.staging.wait_until_free() } else { Ok(()) }
    }

    pub fn note_read(&mut self, address: u32) {
        self.progress.must_mark_end |= address < APP_FLASH.start && !self.has_written();
    }

    /// `address` must be [readable](Self::is_readable).
    pub fn byte(&self, context: &Context, address: u32) -> u8 {
        if let Some(store) = self.store_at(Span::new(address, 1)) {
            return store.byte((address - WINDOW.start) as usize, self.progress.is_restoring);
        }
        let apps = context.processes(self.control).app_flash();
        match self.attributes.get((address - READABLE.start) as usize) {
            Some(&byte) => byte,
            None => self.draft.byte(apps, offset_of(address)),
        }
    }

    /// Goes on for at most `bytes_at_once`.
    pub fn crc(&mut self, context: &Context, span: Span, bytes_at_once: u32) -> Step<u32> {
        self.wait_until_readable()?;
        self.progress.is_mid_object &= !self.draft.is_sent(offset_of(span.start));
        let (mut digest, from) = self.progress.crc.take().unwrap_or((CRC.digest(), span.start));
        let to = span.end().min(from + bytes_at_once);
        for address in from..to {
            digest.update(&[self.byte(context, address)]);
        }
        if to < span.end() {
            self.progress.crc = Some((digest, to));
            return Err(Halt::Wait);
        }
        Ok(digest.finalize())
    }

    pub fn write(&mut self, context: &mut Context, address: u32, page: &[u8]) -> Step {
        let span = Span::new(address, PAGE_BYTES as u32);
        let store = self.store_at(span);
        self.admit(context, store.is_some() || APP_FLASH.contains(span))?;
        self.draft.staging.wait_until_free()?;
        if let Some(store) = store {
            // Only the end of the list of apps shows that the client has sent the whole store.
            (self.progress.is_restoring, self.progress.must_mark_end) = (true, true);
            match store.import((address - WINDOW.start) as usize, page) {
                Poll::Ready(written) => written?,
                Poll::Pending => return Err(Halt::Wait),
            }
        } else {
            self.progress.is_mid_object = true;
            let apps = context.processes(self.control).app_flash();
            self.draft.write(apps, offset_of(address), page)?;
        }
        self.progress.writes += 1;
        Ok(())
    }

    pub fn erase(&mut self, context: &mut Context, address: u32) -> Step {
        let offset = offset_of(address);
        // When this request is retried after a wait, the page has already been marked.
        if !(self.progress.is_closed && self.draft.page(offset) == Page::Blank) {
            // This is tockloader's last request that has a reply, so the last chance to refuse.
            let is_last = self.progress.must_mark_end && self.has_written();
            self.admit(context, offset <= AREA_BYTES && offset.is_multiple_of(PAGE_BYTES))?;
            self.draft.pages[offset / PAGE_BYTES] = Page::Blank;
            (self.progress.is_mid_object, self.progress.is_closed) = (false, is_last);
        }
        if self.progress.is_closed { self.review(context) } else { Ok(()) }
    }

    fn admit(&mut self, context: &mut Context, is_in_bounds: bool) -> Step {
        let progress = &mut self.progress;
        if !is_in_bounds {
            return Err(Halt::Outside);
        }
        if progress.is_closed {
            return Err(Halt::Unfinished);
        }
        if progress.writes == 0 {
            // The apps are suspended now, so their actuators begin to stop.
            context.shared.wear.last_motion = context.now();
            progress.writes = 1;
        }
        let to_go = PERCENT_SENT * PAGES_AT_HALF_WAY / (PAGES_AT_HALF_WAY + progress.writes);
        Supervisor::new(context, self.control).set_loading(Some((PERCENT_SENT - to_go) as u8));
        Ok(())
    }

    fn review(&mut self, context: &Context) -> Step {
        let progress = &mut self.progress;
        if progress.is_mid_object {
            return Err(Halt::Unfinished);
        }
        self.draft.staging.wait_until_free()?;
        progress.review.run(
            &mut self.draft,
            Apps::new(context, self.control),
            progress.must_mark_end,
        )
    }

    /// Reviews and commits the draft, and restarts the apps. Returns whether app flash now holds
    /// the draft, which is false only for a stale commit that was found at boot.
    ///
    /// Only a client that is at the exhibit wakes it.
    pub fn finish(&mut self, context: &mut Context, is_remote: bool) -> Step<bool> {
        Supervisor::new(context, self.control).set_loading(Some(PERCENT_COMMITTING));
        if !self.is_committing() {
            self.review(context)?;
            let changes =
                Commit::assemble(&mut self.draft, context.processes(self.control).app_flash())?;
            let restored = self.store.filter(|_| self.progress.is_restoring);
            if changes == 0 && restored.is_none() {
                return Ok(true);
            }
            self.wait_until_safe(context)?;
            let commit = Commit::begin(
                &mut self.draft.staging,
                context.processes(self.control).app_flash(),
                changes,
                restored.map(StoredData::receipt),
            )?;
            self.progress.commit = Some(commit);
        }
        let outcome = self.commit(context);
        if outcome != Err(Halt::Wait) {
            let stays_asleep = is_remote && context.shared.is_asleep();
            let mut supervisor = Supervisor::new(context, self.control);
            if stays_asleep { supervisor.read_apps() } else { supervisor.load_apps() }
        }
        outcome
    }

    /// While the CPU is stalled, nothing can stop a motor or count a coin's pulses.
    fn wait_until_safe(&mut self, context: &Context) -> Step {
        let (now, exhibit) = (context.now(), &context.shared);
        let awaits_coin = exhibit.purse.is_coin_arriving
            && now < *self.progress.coin_deadline.get_or_insert(now + LONGEST_WAIT_FOR_COINS);
        if awaits_coin || now < exhibit.wear.last_motion + SETTLING_TIME {
            return Err(Halt::Wait);
        }
        self.draft.staging.wait_until_free()
    }

    fn commit(&mut self, context: &mut Context) -> Step<bool> {
        self.wait_until_safe(context)?;
        let (progress, staging) = (&mut self.progress, &mut self.draft.staging);
        let Some(commit) = &mut progress.commit else { return Ok(false) };
        let mut supervisor = Supervisor::new(context, self.control);
        let apps = supervisor.unload_apps(self.flash_write);
        let is_stale =
            core::mem::take(&mut progress.may_be_stale) && !commit.was_under_way(staging, apps);
        let mut outcome = if is_stale { Ok(()) } else { commit.advance(staging, apps) };
        // The store goes last. A boot drops a commit that has not yet touched the apps.
        if let (Ok(()), false, Some(store), Some(receipt)) =
            (outcome, is_stale, self.store, commit.receipt())
        {
            outcome = store.adopt(receipt, context).map_err(Halt::from);
        }
        if let Err(halt) = outcome {
            if halt == Halt::Wait || progress.retries == MAX_RETRIES {
                return Err(halt);
            }
            context.shared.wear.last_motion = context.now();
            progress.retries += 1;
            return Err(Halt::Wait);
        }
        commit.close(staging);
        Ok(!is_stale)
    }
}

/// An address below app flash gives an offset far past its end.
fn offset_of(address: u32) -> usize {
    address.wrapping_sub(APP_FLASH.start) as usize
}
