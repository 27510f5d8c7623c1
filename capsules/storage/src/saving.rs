//! Decides when the ledger is saved to flash, and writes the records.
//!
//! A *full save* writes every line that has changed. One is made as soon as there is something
//! worth saving, if the kernel's [write debt](crate::budget) allows. When the debt allows none for
//! a whole period, a *brief save* writes only the [tally](crate::tally) and the latest crash.

use core::task::Poll;

use tockade_abi::driver::service::{DayCount, board, coin, game, kind};
use tockade_exhibit::{Apps, Context, Trouble};
use tockade_store::{Error, State, record_bytes};
use zerocopy::IntoBytes;

use crate::Inner;
use crate::audits::counted_as;
use crate::budget::{COUNT_DEBT_LIMIT, SAVE_PERIOD_S};
use crate::keys::{ROSTER, TALLY};
use crate::ledger::{Line, SaveState};
use crate::tally::{Roster, tag};

/// A technician's changes come at a person's pace, and are neither held back nor charged.
pub const NO_DEBT_LIMIT: u32 = u32::MAX;

const NEWER: Trouble = Trouble("cannot save: a later release has written the store");
const FAILED: Trouble = Trouble("cannot save: the flash or its supply has failed");

/// The save that has been requested, and what is left to write besides the ledger's queued lines.
#[derive(Default)]
pub struct Saving {
    /// A full save is wanted once the kernel's debt is under this. It is 0 if none is wanted.
    full_below: u32,
    is_period_over: bool,
    is_under_way: bool,
    /// A caller of [`Inner::poll_full_save`] is waiting.
    is_awaited: bool,
    /// Whether the copy of [`Inner::roster`] in flash is up to date.
    roster: SaveState,
    is_tally_queued: bool,
    /// Why the last save failed, if it did.
    trouble: Option<Trouble>,
    /// A day that has left the board's line, and is not yet in the stored list of days.
    pub finished_day: Option<DayCount>,
}

impl Inner<'_> {
    /// Requests a full save as soon as the kernel's debt is under `limit`.
    pub fn request_save(&mut self, limit: u32) {
        self.saving.full_below = self.saving.full_below.max(limit);
    }

    /// Requests a full save, and is ready once that has ended, well or badly. It does not wait for
    /// the kernel's debt to fall under `limit`.
    pub fn poll_full_save(&mut self, limit: u32) -> Poll<()> {
        if !self.saving.is_awaited {
            self.request_save(limit);
        }
        let is_to_begin = self.saving.full_below >= limit && self.may_save_fully();
        let saving = &mut self.saving;
        saving.is_awaited = saving.is_under_way || is_to_begin;
        if saving.is_awaited { Poll::Pending } else { Poll::Ready(()) }
    }

    fn may_save_fully(&mut self) -> bool {
        self.ledger.board().entry.words[board::WRITE_DEBT] < self.saving.full_below
    }

    pub fn tick_second(&mut self) {
        self.uptime_s += 1;
        self.ledger.board().add(board::POWERED_S, 1);
        if self.uptime_s.is_multiple_of(60) {
            self.pay_debts();
        }
        if self.uptime_s.is_multiple_of(SAVE_PERIOD_S) {
            self.request_save(COUNT_DEBT_LIMIT);
            self.saving.is_period_over = true;
        }
        // The failure may have been only a dip in the supply, so try the flash again each hour.
        if self.uptime_s.is_multiple_of(60 * 60) {
            self.store.retry_after_failure();
        }
    }

    fn pay_debts(&mut self) {
        self.ledger.board().subtract(board::WRITE_DEBT, self.rates.kernel);
        let debtors = self.ledger.lines().iter().filter_map(unpaid_debt).count() as u32;
        for line in self.ledger.lines() {
            if let Some(word) = unpaid_debt(line) {
                line.subtract(word, self.rates.apps / debtors.max(1));
            }
        }
    }

    pub fn begin_save_if_requested(&mut self, context: &mut Context) {
        let is_full = self.may_save_fully();
        // While apps are being loaded, the process table does not say which are installed.
        let can_begin = !self.saving.is_under_way && !context.shared.is_loading();
        if !can_begin || !(is_full || self.saving.is_period_over) {
            return;
        }
        (self.saving.is_under_way, self.saving.is_period_over) = (true, false);
        self.gather_wear(context);
        // The board's line is written first, so the debt is in flash before the writes it covers.
        self.ledger.board().save_state = SaveState::Dirty;
        let bytes = if is_full { self.queue_full_save() } else { self.queue_brief_save(context) };
        self.ledger.board().add(board::WRITE_DEBT, bytes);
    }

    /// Returns the bytes to be charged.
    fn queue_full_save(&mut self) -> u32 {
        let dirty =
            self.ledger.lines().iter_mut().filter(|line| line.save_state == SaveState::Dirty);
        let bytes = dirty.map(Line::queue).sum();
        if core::mem::take(&mut self.saving.full_below) == NO_DEBT_LIMIT { 0 } else { bytes }
    }

    /// Returns the bytes to be charged.
    fn queue_brief_save(&mut self, context: &Context) -> u32 {
        let apps = Apps::new(context, self.control);
        let background = apps.processes().background().map(|it| tag(kind::GAME, &it.status().name));
        let apps = apps
            .iter()
            .filter(|process| process.is_installed())
            .map(|process| tag(kind::GAME, &process.status().name));
        let roles = self.manifest.roles.iter();
        let devices = roles.filter_map(|role| Some(tag(counted_as(role)?, &role.name)));
        let roster = Roster::new(apps.chain(devices));
        if roster.as_bytes() != self.roster.as_bytes() || self.saving.roster == SaveState::Dirty {
            (self.roster, self.saving.roster) = (roster, SaveState::Queued);
        }

        // A new roster invalidates the old tally, so the entries' own records are saved first. This
        // happens only after an install or a new kernel, so these writes are not charged.
        for line in self.ledger.named_lines() {
            let needs_record = match self.roster.contains(line.tag) {
                true => self.saving.roster == SaveState::Queued,
                // The background app's line can change at any time, so it waits for a full save.
                false => line.save_state == SaveState::Dirty && Some(line.tag) != background,
            };
            if needs_record {
                line.queue();
            }
        }

        self.saving.is_tally_queued = true;
        let tally = record_bytes(1, self.roster.tally(self.ledger).as_bytes().len()) as u32;
        let crash = self
            .ledger
            .crash(0)
            .filter(|line| line.save_state == SaveState::Dirty)
            .map(Line::queue);
        self.ledger.board().queue() + crash.unwrap_or(0) + tally
    }

    /// Writes the next record of the save that is under way, and says whether there was one.
    pub fn continue_save(&mut self, context: &mut Context) -> bool {
        if !self.saving.is_under_way {
            return false;
        }
        match self.write_queued_record() {
            Some(Ok(())) => return true,
            Some(Err(_)) => self.abandon_save(context),
            None => self.set_trouble(None, context),
        }
        self.saving.is_under_way = false;
        false
    }

    fn write_queued_record(&mut self) -> Option<Result<(), Error>> {
        if self.saving.finished_day.is_some() {
            Some(self.save_finished_day())
        } else if let Some(line) =
            self.ledger.lines().iter_mut().find(|it| it.save_state == SaveState::Queued)
        {
            Some(line.save(&mut self.store))
        } else if self.saving.roster == SaveState::Queued {
            let written = self.store.put(&[ROSTER], Some(self.roster.as_bytes()));
            Some(written.map(|()| self.saving.roster = SaveState::Saved))
        } else if core::mem::take(&mut self.saving.is_tally_queued) {
            Some(self.store.put(&[TALLY], Some(self.roster.tally(self.ledger).as_bytes())))
        } else {
            None
        }
    }

    /// Ends a failed save. Later records depend on earlier ones, so they wait for the next save.
    fn abandon_save(&mut self, context: &mut Context) {
        let states = self.ledger.lines().iter_mut().map(|line| &mut line.save_state);
        for save_state in states
            .chain([&mut self.saving.roster])
            .filter(|save_state| **save_state == SaveState::Queued)
        {
            *save_state = SaveState::Dirty;
        }
        self.saving.is_tally_queued = false;
        self.ledger.board().add(board::FAILED_SAVES, self.saving.trouble.is_none().into());
        let trouble = if self.store.state() == State::Newer { NEWER } else { FAILED };
        self.set_trouble(Some(trouble), context);
    }

    pub fn set_trouble(&mut self, trouble: Option<Trouble>, context: &mut Context) {
        let was = core::mem::replace(&mut self.saving.trouble, trouble);
        context.shared.report_health("storage", was, trouble);
    }
}

/// Which word holds the debt, if the line is of an app or an acceptor that is present and has one.
fn unpaid_debt(line: &Line) -> Option<usize> {
    let word = match line.entry.kind {
        kind::GAME => game::WRITE_DEBT,
        kind::COIN => coin::WRITE_DEBT,
        _ => return None,
    };
    (line.is_present() && line.entry.words[word] > 0).then_some(word)
}
