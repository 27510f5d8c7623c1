//! What a capsule sees of the kernel: the time, the processes and what they have shared.

mod lifecycle;

use heapless::Vec;
use tockade_abi::{Driver, ErrorCode, MAX_PROCESSES, Span};

pub use self::lifecycle::StartError;
use crate::hil::Clock;
use crate::notice::Notices;
use crate::routes::{Routes, SlotKind};
use crate::{Instant, Memory, Notice, Process, ProcessId};

const MAX_TALLIES: usize = 12;

/// A [`ProcessId`] whose process has ended is harmless here: it has no buffers and gets no upcalls.
pub struct System<'a> {
    pub(crate) clock: &'a dyn Clock,
    pub(crate) memory: Memory<'a>,
    pub(crate) routes: Routes,
    pub(crate) processes: Vec<Process<'a>, MAX_PROCESSES>,
    pub(crate) notices: Notices<'a>,
    /// What the capsule now running has asked for.
    pub(crate) wake: Option<Instant>,
    /// A process has started or ended since the capsules were last serviced.
    pub(crate) changed: bool,
    pub(crate) foreground_address: u32,
    last_input: Instant,
    tallies: Vec<(&'static str, u32), MAX_TALLIES>,
}

impl<'a> System<'a> {
    pub(crate) fn new(clock: &'a dyn Clock, memory: Memory<'a>, routes: Routes) -> Self {
        Self {
            clock,
            memory,
            routes,
            processes: Vec::new(),
            notices: Notices::default(),
            wake: None,
            changed: true,
            foreground_address: 0,
            last_input: Instant(0),
            tallies: Vec::new(),
        }
    }

    pub fn now(&self) -> Instant {
        self.clock.now()
    }

    /// Has the calling capsule serviced no later than `deadline`.
    pub fn wake_at(&mut self, deadline: Instant) {
        self.wake = Some(self.wake.map_or(deadline, |asked| asked.min(deadline)));
    }

    /// In flash order, alive or not.
    pub fn processes(&self) -> &[Process<'a>] {
        &self.processes
    }

    pub fn is_alive(&self, process: ProcessId) -> bool {
        self.live(process).is_some()
    }

    /// The process that owns the display, the controls and the sound: the first game that has not
    /// ended for good, or else the launcher. While that one waits to restart, nobody has them.
    pub fn foreground(&self) -> Option<ProcessId> {
        let residents = self.processes.iter().filter(|process| process.is_resident());
        let owner = residents
            .min_by_key(|it| (it.is_launcher(), it.flash().start != self.foreground_address))?;
        owner.is_alive().then(|| owner.id())
    }

    pub fn require_foreground(&self, process: ProcessId) -> Result<(), ErrorCode> {
        if self.foreground() == Some(process) { Ok(()) } else { Err(ErrorCode::Reserve) }
    }

    /// Queues an event, whether or not the process has subscribed to it.
    pub fn upcall(&mut self, process: ProcessId, driver: Driver, slot: u32, arguments: [u32; 3]) {
        if self.is_alive(process)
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
    pub fn binary(&self, index: usize) -> &'a [u8] {
        self.processes.get(index).map_or(&[], |process| self.memory.flash(process.app.binary()))
    }

    /// Someone has worked a control.
    pub fn note_input(&mut self) {
        self.last_input = self.now();
    }

    pub fn last_input(&self) -> Instant {
        self.last_input
    }

    /// Tells the console of a change in a device's health.
    pub fn announce(&mut self, device: &'static str, news: &'static str) {
        self.notices.post(Notice::Device { device, news });
    }

    /// Adds to a tally that the console's `status` shows, such as of things dropped.
    pub fn count(&mut self, what: &'static str, more: u32) {
        if more == 0 {
            return;
        }
        if let Some((_, tally)) = self.tallies.iter_mut().find(|(name, _)| *name == what) {
            *tally = tally.saturating_add(more);
        } else {
            self.tallies.push((what, more)).ok();
        }
    }

    pub fn tallies(&self) -> &[(&'static str, u32)] {
        &self.tallies
    }

    /// The oldest message for the console.
    pub fn take_notice(&mut self) -> Option<Notice<'a>> {
        self.notices.take()
    }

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
