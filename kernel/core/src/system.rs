//! What a capsule sees of the kernel: the time, the processes and what they have shared.

mod input;
mod lifecycle;
mod supervision;
mod table;
mod upkeep;

use core::mem;

use heapless::Vec;
use tockade_abi::manifest::Manifest;
use tockade_abi::status::{self, State, Status};
use tockade_abi::{Driver, ErrorCode, PROCESS_TABLE_LEN, Span};
use zerocopy::FromZeros;

pub use self::input::Control;
use self::input::Inputs;
pub use self::lifecycle::StartError;
use self::upkeep::Upkeep;
pub use self::upkeep::{Adjustments, Banner, Wear};
use crate::app::CanFence;
use crate::hil::Clock;
use crate::notice::Notices;
use crate::routes::{Routes, SlotKind};
use crate::{Instant, Memory, Process, ProcessId};

/// One spell of one process in charge of the actuators. When it ends, they go to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tenant {
    process: ProcessId,
    rests: u32,
}

/// A [`ProcessId`] whose process has ended is harmless here: it has no buffers and gets no upcalls.
// Small and busy fields first: a near offset is a shorter instruction.
#[repr(C)]
pub struct System<'a> {
    /// Since the capsules were last serviced, a process has started or ended, or one of them has
    /// left news for the rest.
    pub(crate) changed: bool,
    /// Whether the capsule now running has asked for a time, which is `wake`.
    pub(crate) wants_wake: bool,
    /// The launcher was set aside behind a game, which will exit expecting to find it.
    owes_a_game: bool,
    pub(crate) loading: Option<u8>,
    loads: u32,
    /// Where in flash the app is that comes first for the foreground.
    foreground_address: u32,
    pub(crate) wake: Instant,
    round_began: Instant,
    pub(crate) next_supervision: Instant,
    pub(crate) clock: &'a dyn Clock,
    pub(crate) memory: Memory<'a>,
    manifest: &'a Manifest,
    can_fence: CanFence,
    /// How many have been started. It makes their ids differ, even from one set of apps to the next.
    runs: u32,
    faults: u32,
    /// How often a process has asked for its actuators to go to rest. It wraps.
    rests: u32,
    /// The entries of the status table that no process has, the first of them last.
    spare_statuses: Vec<&'a mut Status, PROCESS_TABLE_LEN>,
    pub(crate) routes: Routes,
    inputs: Inputs,
    upkeep: Upkeep,
    notices: Notices,
    pub(crate) processes: Vec<Process<'a>, PROCESS_TABLE_LEN>,
}

impl<'a> System<'a> {
    pub(crate) fn new(
        clock: &'a dyn Clock,
        memory: Memory<'a>,
        routes: Routes,
        manifest: &'a Manifest,
        status_table: &'a mut status::Table,
        can_fence: CanFence,
    ) -> Self {
        status_table.zero();
        Self {
            clock,
            memory,
            routes,
            processes: Vec::new(),
            wants_wake: false,
            wake: Instant::NEVER,
            changed: true,
            owes_a_game: false,
            loading: None,
            manifest,
            can_fence,
            spare_statuses: status_table.iter_mut().rev().collect(),
            runs: 0,
            round_began: Instant(0),
            loads: 0,
            foreground_address: 0,
            faults: 0,
            rests: 0,
            next_supervision: Instant::NEVER,
            notices: Notices::default(),
            inputs: Inputs::default(),
            upkeep: Upkeep::default(),
        }
    }

    #[inline(never)]
    pub fn now(&self) -> Instant {
        self.clock.now()
    }

    /// A little before [`now`](Self::now), and cheaper to ask. Any deadline that this round of
    /// services is for has passed by then.
    #[inline(always)]
    pub fn round_began(&self) -> Instant {
        self.round_began
    }

    pub(crate) fn begin_round(&mut self) -> Instant {
        self.round_began = self.clock.now();
        self.round_began
    }

    /// Has the calling capsule serviced no later than `deadline`.
    #[inline(never)]
    pub fn wake_at(&mut self, deadline: Instant) {
        if !mem::replace(&mut self.wants_wake, true) || deadline < self.wake {
            self.wake = deadline;
        }
    }

    /// In flash order, alive or not.
    pub fn processes(&self) -> &[Process<'a>] {
        &self.processes
    }

    #[cfg_attr(target_os = "none", optimize(speed))]
    #[inline(never)]
    pub fn is_alive(&self, process: ProcessId) -> bool {
        self.live(process).is_some()
    }

    /// The process that owns the display, the controls and the sound: the first game that has not
    /// ended for good, or else the launcher. While that one waits to restart, nobody has them.
    pub fn foreground(&self) -> Option<ProcessId> {
        let rank = |it: &Process| (it.is_launcher(), it.flash().start != self.foreground_address);
        let mut owner: Option<&Process> = None;
        for process in self.processes.iter().filter(|process| process.is_resident()) {
            if owner.is_none_or(|owner| rank(process) < rank(owner)) {
                owner = Some(process);
            }
        }
        owner.filter(|owner| owner.is_alive() && self.loading.is_none()).map(Process::id)
    }

    pub fn require_foreground(&self, process: ProcessId) -> Result<(), ErrorCode> {
        if self.foreground() == Some(process) { Ok(()) } else { Err(ErrorCode::Reserve) }
    }

    /// The foreground process, unless the console has stopped it.
    pub fn tenant(&self) -> Option<Tenant> {
        let is_stopped = |it: &ProcessId| self.processes[it.index()].status.state == State::Stopped;
        let process = self.foreground().filter(|it| !is_stopped(it))?;
        Some(Tenant { process, rests: self.rests })
    }

    /// Makes the foreground process a new [`Tenant`]. Every actuator's capsule sees that before the
    /// process runs again.
    pub fn rest_actuators(&mut self) {
        self.rests = self.rests.wrapping_add(1);
        self.changed = true;
    }

    /// Queues an event, whether or not the process has subscribed to it.
    #[cfg_attr(target_os = "none", optimize(speed))]
    pub fn upcall(&mut self, process: ProcessId, driver: Driver, slot: u32, arguments: [u32; 3]) {
        if self.live(process).is_some()
            && let Some(slot) = self.routes.slot(driver, SlotKind::Upcall, slot)
        {
            self.processes[process.index()].post(slot, arguments, &mut self.memory);
        }
    }

    pub fn is_subscribed(&self, process: ProcessId, driver: Driver, slot: u32) -> bool {
        self.slot(process, driver, SlotKind::Upcall, slot).start != 0
    }

    /// The buffer shared now, which may not be the one shared a moment ago. Empty if there is none.
    pub fn read_only(&self, process: ProcessId, driver: Driver, slot: u32) -> &[u8] {
        self.memory.bytes(self.slot(process, driver, SlotKind::ReadOnly, slot))
    }

    /// As [`read_only`](Self::read_only). Buffers may overlap, so only one is lent at a time.
    pub fn read_write(&mut self, process: ProcessId, driver: Driver, slot: u32) -> &mut [u8] {
        self.memory.bytes_mut(self.read_write_span(process, driver, slot))
    }

    /// Where the process sees that buffer.
    pub fn read_write_span(&self, process: ProcessId, driver: Driver, slot: u32) -> Span {
        self.slot(process, driver, SlotKind::ReadWrite, slot)
    }

    /// As [`read_write`](Self::read_write), for a buffer that the process may go on reading.
    pub fn readable(&mut self, process: ProcessId, driver: Driver, slot: u32) -> &mut [u8] {
        self.memory.bytes_mut(self.slot(process, driver, SlotKind::Readable, slot))
    }

    /// An app's flash, after its header.
    pub fn binary(&self, index: usize) -> &[u8] {
        self.processes.get(index).map_or(&[], |process| self.memory.bytes(process.app.binary))
    }

    #[inline(always)]
    fn live(&self, id: ProcessId) -> Option<&Process<'a>> {
        self.processes.get(id.index()).filter(|process| process.id() == id && process.is_alive())
    }

    fn slot(&self, process: ProcessId, driver: Driver, kind: SlotKind, number: u32) -> Span {
        let held = self.live(process).zip(self.routes.slot(driver, kind, number));
        let [start, len] =
            held.map_or([0, 0], |(process, slot)| process.slots[usize::from(slot.0)]);
        Span::new(start, len)
    }
}
