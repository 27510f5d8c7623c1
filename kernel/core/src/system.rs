//! What a capsule sees of the kernel: the time, the processes and what they have shared.

mod lifecycle;

use heapless::Vec;
use tockade_abi::{Driver, ErrorCode, MAX_PROCESSES, Span};

pub use self::lifecycle::StartError;
use crate::hil::Clock;
use crate::notice::Notices;
use crate::routes::{Routes, SlotKind};
use crate::{Instant, Memory, Notice, Process, ProcessId};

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
}

impl<'a> System<'a> {
    pub(crate) fn new(clock: &'a dyn Clock, memory: Memory<'a>, routes: Routes) -> Self {
        let (processes, notices) = Default::default();
        Self { clock, memory, routes, processes, notices, wake: None, changed: true }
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

    /// The process that owns the display and the controls: the first that has not ended for good.
    /// While that one waits to restart, nobody has them.
    pub fn foreground(&self) -> Option<ProcessId> {
        let owner = self.processes.iter().find(|process| process.is_resident())?;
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
