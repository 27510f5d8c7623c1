//! What outlasts a power cut: apps' values, the audits, the crash log and the technician's settings.
//!
//! One capsule owns the store, and so can share out its room and its wear. It touches flash only in
//! `service`, a record or so at a time, and never during an erase.

#![no_std]
#![forbid(unsafe_code)]

mod audits;
pub mod budget;
mod deleting;
mod keys;
mod ledger;
mod saving;
mod tally;
mod technician;
mod values;

use core::cell::RefCell;
use core::mem;
use core::task::Poll;

use tockade_abi::boot::Boot;
use tockade_abi::driver::EXISTS;
use tockade_abi::driver::service::{Entry, kind, scores};
use tockade_abi::manifest::Manifest;
use tockade_abi::{Driver, ErrorCode, PROCESS_TABLE_LEN, Reply};
use tockade_capsules_core::{Audits, Switch};
use tockade_kernel::hil::{Flash, InputPin};
use tockade_kernel::{Capsule, Command, Instant, Interface, Micros, ProcessId, System};
use tockade_store::{State, Store};
use zerocopy::IntoBytes;

use self::audits::{Watched, counted_as};
use self::budget::Rates;
use self::keys::Key;
pub use self::ledger::{LINES, Ledger};
use self::saving::Saving;
use self::tally::Roster;
use self::technician::Hold;

const TICKS_PER_SECOND: u8 = 10;
const TICK: Micros = Micros::from_millis(1000 / TICKS_PER_SECOND as u32);
/// A crashed app is running again before its crash is looked into.
const AFTER_A_CRASH: Micros = Micros::from_millis(1);
/// Apps run in the gaps of a long job.
const BETWEEN_WRITES: Micros = Micros(500);
const DURING_AN_ERASE: Micros = Micros::from_millis(10);
/// A board that keeps resetting sooner than this must not begin an erase each time.
const UPTIME_BEFORE_ERASING_S: u32 = 10;

/// A reference to it is the [`Capsule`], and another gives the console its [`Audits`].
pub struct Storage<'a>(RefCell<Keeper<'a>>);

/// What the board lends to [`Storage`].
pub struct Parts<'a> {
    pub flash: &'a dyn Flash,
    /// [`STORAGE_FLASH`](tockade_abi::map::STORAGE_FLASH).
    pub region: &'a mut [u8],
    /// Empty.
    pub ledger: &'a mut Ledger,
    pub manifest: &'a Manifest,
    /// Holding it opens the service menu.
    pub button: &'a Switch<dyn InputPin>,
}

struct Keeper<'a> {
    ticks_this_second: u8,
    /// No save begins until these have passed.
    quiet_ticks: u8,
    hold: Hold,
    flash: &'a dyn Flash,
    ledger: &'a mut Ledger,
    manifest: &'a Manifest,
    button: &'a Switch<dyn InputPin>,
    due: Instant,
    /// The system's counts when they were last looked at.
    loads: Option<u32>,
    faults: u32,
    next_tick: Instant,
    uptime_s: u32,
    rates: Rates,
    saving: Saving,
    roster: Roster,
    start_on_leaving: Option<usize>,
    /// Who to tell when the purge is over.
    resetter: Option<ProcessId>,
    /// Each process's key-value command.
    requests: [Option<(ProcessId, u32)>; PROCESS_TABLE_LEN],
    watched: [Watched; PROCESS_TABLE_LEN],
    /// Keys that start with this are being deleted.
    purge: Option<Key>,
    store: Store<'a>,
}

impl<'a> Storage<'a> {
    /// Reads the store and counts the boot. `kernel_flash` tells which build a panic was in.
    pub fn new(parts: Parts<'a>, boot: Boot, kernel_flash: &[u8]) -> Self {
        let Parts { flash, region, ledger, manifest, button } = parts;
        let mut store = Store::mount(flash, region);
        ledger.load(&store);
        let roster = Roster::load(&mut store, ledger);
        ledger.note_boot(boot, kernel_flash);
        let mut keeper = Keeper {
            flash,
            ledger,
            manifest,
            button,
            due: Instant(0),
            loads: None,
            faults: 0,
            next_tick: Instant(0),
            ticks_this_second: 0,
            uptime_s: 0,
            rates: Rates::new(manifest.roles.iter().filter_map(counted_as).count()),
            saving: Saving::default(),
            roster,
            quiet_ticks: 0,
            hold: Hold::default(),
            start_on_leaving: None,
            resetter: None,
            purge: None,
            requests: [None; _],
            watched: [Watched::default(); _],
            store,
        };
        keeper.ask_to_save(budget::CRASH_DEBT_LIMIT);
        Self(RefCell::new(keeper))
    }
}

impl Keeper<'_> {
    fn follow_the_table(&mut self, system: &mut System) {
        if self.loads.replace(system.loads()).is_none() {
            self.next_tick = system.now() + TICK;
            self.apply_settings(system);
        }
        self.meet_apps(system);
        // Unless the service app ended because other apps were loaded, or was opened again.
        if let Some(index) = self.start_on_leaving.take()
            && !system.is_in_service()
            && !system.is_loading()
        {
            system.boot(index).ok();
        }
    }

    /// Does whatever has come due, and says when to be called again.
    fn attend(&mut self, now: Instant, system: &mut System) -> Instant {
        self.note_crashes(system);
        if now >= self.next_tick {
            self.next_tick = self.next_tick + TICK;
            self.tick(system);
        }
        // An erase begun now would hold up the loader, which shares the bank.
        let pause = if self.flash.is_busy() || system.is_loading() {
            DURING_AN_ERASE
        } else {
            let is_awaited = self.serve_requests(system) || self.purge.is_some();
            if self.write_something(is_awaited, system) || is_awaited {
                BETWEEN_WRITES
            } else {
                TICK
            }
        };
        self.next_tick.min(system.now() + pause)
    }

    /// Writes a record or so, and says whether there may be more to write.
    fn write_something(&mut self, is_awaited: bool, system: &mut System) -> bool {
        if self.store.state() == State::Full {
            let may_erase = is_awaited || self.uptime_s >= UPTIME_BEFORE_ERASING_S;
            if may_erase {
                self.store.make_room();
            }
            return may_erase;
        }
        self.go_on_with_save(system) || self.delete_something(system)
    }

    fn tick(&mut self, system: &mut System) {
        self.ticks_this_second += 1;
        if self.ticks_this_second == TICKS_PER_SECOND {
            self.ticks_this_second = 0;
            self.pass_a_second();
        }
        self.watch_button(system);
        match self.quiet_ticks.checked_sub(1) {
            Some(left) => self.quiet_ticks = left,
            None => self.begin_a_save_if_asked(system),
        }
    }
}

impl Capsule for &Storage<'_> {
    fn interfaces(&self) -> &'static [Interface] {
        const ANSWERED: Interface =
            Interface { upcalls: 1, read_write: 1, ..Interface::new(Driver::Service) };
        const VALUES: Interface = Interface { driver: Driver::KeyValue, read_only: 2, ..ANSWERED };
        const { &[VALUES, Interface::new(Driver::Audit), ANSWERED] }
    }

    fn command(&mut self, command: Command, system: &mut System) -> Result<Reply, ErrorCode> {
        let keeper = &mut *self.0.borrow_mut();
        match command.driver {
            _ if command.number == EXISTS => {}
            Driver::Audit => keeper.report(command, system)?,
            Driver::Service => return keeper.obey(command, system),
            _ => {
                keeper.take_request(command, system)?;
                keeper.due = Instant(0);
                system.wake_at(keeper.due);
            }
        }
        Ok(Reply::Done)
    }

    fn can_wait_for_restart(&self) -> bool {
        true
    }

    fn service(&mut self, system: &mut System) {
        let keeper = &mut *self.0.borrow_mut();
        if keeper.loads != Some(system.loads()) {
            keeper.follow_the_table(system);
        }
        let now = system.round_began();
        if mem::replace(&mut keeper.faults, system.faults()) != system.faults() {
            keeper.due = keeper.due.min(now + AFTER_A_CRASH);
        }
        if now >= keeper.due {
            keeper.due = keeper.attend(now, system);
        }
        system.wake_at(keeper.due);
    }
}

impl Audits for Storage<'_> {
    fn entry_from(&self, place: usize, system: &mut System) -> Option<(usize, Entry)> {
        let keeper = &mut *self.0.borrow_mut();
        if place == 0 {
            keeper.refresh(system);
        }
        let place = keeper.ledger.next_used(place)?;
        Some((place, keeper.ledger.lines().get(place)?.entry))
    }

    /// A table's place is that of its app's line, plus [`LINES`].
    fn scores_from(&self, place: usize) -> Poll<Option<(usize, Entry)>> {
        let Keeper { flash, ledger, store, .. } = &mut *self.0.borrow_mut();
        if flash.is_busy() {
            return Poll::Pending;
        }
        let lines = (LINES..).zip(ledger.lines()).skip(place.saturating_sub(LINES));
        let mut apps = lines.filter(|(_, line)| line.entry.kind == kind::GAME);
        Poll::Ready(apps.find_map(|(place, line)| {
            let value = store.get(&keys::of_app(&line.entry.name, scores::KEY))?;
            let mut entry = Entry { kind: kind::SCORES, words: [0; _], ..line.entry };
            entry.words[scores::BYTES] = value.len() as u32;
            ledger::fill(entry.words[scores::VALUE..].as_mut_bytes(), value);
            Some((place, entry))
        }))
    }
}
