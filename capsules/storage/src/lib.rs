//! Stores apps' values, the audits, the crash log, credits and the technician's settings in flash.
//!
//! One capsule owns the store, so that it can ration both space and flash wear. The capsule touches
//! flash about one record at a time, and never in a system call or during an erase.

#![no_std]
#![forbid(unsafe_code)]

mod audits;
mod backup;
pub mod budget;
mod credits;
mod days;
mod deleting;
mod keys;
mod ledger;
mod listing;
mod preferences;
mod saving;
mod tally;
mod technician;
mod values;

use core::cell::RefCell;
use core::mem;
use core::task::Poll;

use tockade_abi::boot::Boot;
use tockade_abi::driver::EXISTS;
use tockade_abi::driver::service::Entry;
use tockade_abi::manifest::Manifest;
use tockade_abi::{Driver, DriverSet, ErrorCode, PROCESS_TABLE_LEN, Reply};
use tockade_capsules_core::Switch;
use tockade_exhibit::{Apps, Audits, Context, Exhibit, Supervisor};
use tockade_hil::{Flash, InputPin};
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessControl, ProcessId, Triggers};
use tockade_store::{State, Store};

use self::audits::{FaultHistory, counted_as};
use self::budget::Rates;
use self::keys::Key;
pub use self::ledger::{LINES, Ledger};
use self::saving::Saving;
use self::tally::Roster;
use self::technician::Hold;

const TICKS_PER_SECOND: u8 = 10;
const TICK: Micros = Micros::from_millis(1000 / TICKS_PER_SECOND as u32);
/// The pause between the writes of a long job, during which apps run.
const BETWEEN_WRITES: Micros = Micros(500);
const DURING_AN_ERASE: Micros = Micros::from_millis(10);
/// A board that keeps resetting sooner than this must not begin an erase each time.
const UPTIME_BEFORE_ERASING_S: u32 = 10;

/// One reference to this is the [`Capsule`], and another gives others the [`Audits`].
pub struct Storage<'a>(RefCell<Inner<'a>>);

/// What the board lends to [`Storage`].
pub struct Parts<'a> {
    pub flash: &'a dyn Flash,
    /// [`STORAGE_FLASH`](tockade_abi::map::STORAGE_FLASH).
    pub region: &'a mut [u8],
    /// A new, empty ledger.
    pub ledger: &'a mut Ledger,
    pub manifest: &'a Manifest,
    /// The button that opens the service menu when it is held.
    pub button: &'a Switch<dyn InputPin>,
    /// Needed to count apps' crashes, and to apply the technician's settings.
    pub control: ProcessControl,
}

struct Inner<'a> {
    ticks_this_second: u8,
    /// No save begins until this many ticks have passed.
    quiet_ticks: u8,
    hold: Hold,
    has_undated_crash: bool,
    flash: &'a dyn Flash,
    ledger: &'a mut Ledger,
    manifest: &'a Manifest,
    button: &'a Switch<dyn InputPin>,
    control: ProcessControl,
    due: Instant,
    /// The process table's generation and the total of faults, as of the last service.
    generation: Option<u32>,
    faults: u32,
    /// The credits bought since boot, as of the last write of the acceptor's line.
    credits: u32,
    /// What the store said was owed, until that has been put in the purse.
    pulses_at_boot: u32,
    next_tick: Instant,
    uptime_s: u32,
    rates: Rates,
    saving: Saving,
    roster: Roster,
    start_on_leaving: Option<usize>,
    /// The process that gets an upcall when the purge is over.
    purge_requester: Option<ProcessId>,
    /// Each process's pending key-value command.
    requests: [Option<(ProcessId, u32)>; PROCESS_TABLE_LEN],
    /// When the foreground process will have waited too long for its request.
    rest_at: Instant,
    fault_history: [FaultHistory; PROCESS_TABLE_LEN],
    /// The prefix of the keys that are being deleted.
    purge: Option<Key>,
    store: Store<'a>,
}

impl<'a> Storage<'a> {
    /// Reads the store and counts the boot. `kernel_flash` tells which build a panic was in.
    // Inlined, this leaves 1.6 KB of copies in the board's frame, which never returns.
    #[inline(never)]
    pub fn new(parts: Parts<'a>, boot: Boot, kernel_flash: &[u8]) -> Self {
        let Parts { flash, region, ledger, manifest, button, control } = parts;
        let mut store = Store::mount(flash, region);
        ledger.load(&store);
        let roster = Roster::load(&mut store, ledger);
        let has_undated_crash = ledger.note_boot(boot, kernel_flash);
        let mut inner = Inner {
            flash,
            ledger,
            manifest,
            button,
            control,
            due: Instant(0),
            generation: None,
            faults: 0,
            credits: 0,
            pulses_at_boot: 0,
            next_tick: Instant(0),
            ticks_this_second: 0,
            uptime_s: 0,
            rates: Rates::new(manifest.roles.iter().filter_map(counted_as).count()),
            saving: Saving::default(),
            roster,
            quiet_ticks: 0,
            hold: Hold::default(),
            has_undated_crash,
            start_on_leaving: None,
            purge_requester: None,
            purge: None,
            requests: [None; _],
            rest_at: Instant::NEVER,
            fault_history: [FaultHistory::default(); _],
            store,
        };
        inner.pulses_at_boot = inner.stored_pulses();
        inner.request_save(budget::CRASH_DEBT_LIMIT);
        Self(RefCell::new(inner))
    }
}

impl Inner<'_> {
    fn on_table_change(&mut self, context: &mut Context) {
        if self.generation.replace(context.processes(self.control).generation()).is_none() {
            self.next_tick = context.now() + TICK;
            self.apply_settings(context);
            self.date_kernel_crash(context);
            self.open_purse(context);
        }
        self.register_apps(context);
        // Start the technician's chosen game, unless a load has begun or the menu has reopened.
        if let Some(index) = self.start_on_leaving.take()
            && !context.shared.is_in_service()
            && !context.shared.is_loading()
        {
            Supervisor::new(context, self.control).boot(index).ok();
        }
    }

    /// Does the work that is due, and returns when to be called again.
    fn run_due_work(&mut self, now: Instant, context: &mut Context) -> Instant {
        if now >= self.next_tick {
            self.next_tick = self.next_tick + TICK;
            self.tick(context);
        }
        self.rest_a_blocked_game(now, context);
        let pause = if self.may_write(context) {
            let is_awaited = self.serve_requests(context) || self.purge.is_some();
            if self.write_next(is_awaited, context) || is_awaited { BETWEEN_WRITES } else { TICK }
        } else {
            DURING_AN_ERASE
        };
        self.next_tick.min(context.now() + pause)
    }

    /// An erase begun during a load would hold up the loader, which shares the bank.
    fn may_write(&self, context: &Context) -> bool {
        !self.flash.is_busy() && !context.shared.is_loading()
    }

    /// Writes about one record, and returns whether there may be more to write.
    fn write_next(&mut self, is_awaited: bool, context: &mut Context) -> bool {
        let pulses = self.pulses_to_store(context);
        if self.store.state() == State::Full {
            let may_erase =
                is_awaited || pulses.is_some() || self.uptime_s >= UPTIME_BEFORE_ERASING_S;
            if may_erase {
                self.store.make_room();
            }
            return may_erase;
        }
        if let Some(pulses) = pulses {
            self.store_pulses(pulses, context);
            return true;
        }
        self.continue_save(context) || self.delete_next(context)
    }

    fn tick(&mut self, context: &mut Context) {
        self.ticks_this_second += 1;
        if self.ticks_this_second == TICKS_PER_SECOND {
            self.ticks_this_second = 0;
            self.tick_second();
        }
        self.watch_button(context);
        match self.quiet_ticks.checked_sub(1) {
            Some(left) => self.quiet_ticks = left,
            None => self.begin_save_if_requested(context),
        }
    }
}

impl Capsule<Exhibit> for &Storage<'_> {
    fn drivers(&self) -> DriverSet {
        Driver::Service | Driver::KeyValue | Driver::Audit
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let inner = &mut *self.0.borrow_mut();
        match command.driver {
            _ if command.number == EXISTS => {}
            Driver::Audit => inner.audit_command(command, context)?,
            Driver::Service => return inner.service_command(command, context),
            _ => {
                inner.take_request(command, context)?;
                inner.due = Instant(0);
                context.wake_at(inner.due);
            }
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        let inner = &mut *self.0.borrow_mut();
        if inner.generation != Some(context.processes(inner.control).generation()) {
            inner.on_table_change(context);
        }
        let now = context.now();
        let faults = Apps::new(context, inner.control).faults();
        if mem::replace(&mut inner.faults, faults) != faults {
            inner.note_crashes(context);
        }
        // A game is waiting to give its prize.
        if now >= inner.due || context.shared.purse.is_overstated() {
            inner.due = inner.run_due_work(now, context);
        }
        context.wake_at(inner.due);
    }
}

impl Audits for Storage<'_> {
    fn entry_from(&self, place: usize, context: &mut Context) -> Poll<Option<(usize, Entry)>> {
        let inner = &mut *self.0.borrow_mut();
        if place == 0 {
            inner.refresh(context);
        }
        match inner.ledger.next_used(place) {
            Some(place) => Poll::Ready(Some((place, inner.ledger.lines()[place].entry))),
            None if inner.flash.is_busy() => Poll::Pending,
            None => Poll::Ready(inner.listed_from(place, &context.shared.board_id)),
        }
    }

    fn boots(&self) -> u32 {
        self.0.borrow().ledger.boots()
    }

    /// This does the writing itself, since a reset should not have to wait for the next tick.
    fn save_now(&self, context: &mut Context) -> Poll<()> {
        let inner = &mut *self.0.borrow_mut();
        let saved = inner.poll_full_save(budget::RESET_DEBT_LIMIT);
        if saved.is_pending() && inner.may_write(context) {
            inner.begin_save_if_requested(context);
            inner.write_next(true, context);
        }
        saved
    }
}
