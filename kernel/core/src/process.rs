//! All that the kernel knows of one process. None of it is kept in the process's own RAM.

mod events;

use tockade_abi::driver::{SLOT_COUNT, SlotIndex, SlotKind};
use tockade_abi::manifest::Name;
use tockade_abi::status::{State, Status};
use tockade_abi::tbf::Permissions;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, Span};

use self::events::EventQueue;
use crate::Memory;
use crate::admission::Layout;
use crate::cpu::{Frame, Registers};
use crate::memory::{Flash, Ram};

/// Names one run of one app. A restart gives the app a new id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessId {
    index: u8,
    /// How many processes had been started, counting this one.
    run: u32,
}

impl ProcessId {
    /// The app's place in the process table, which a restart keeps.
    pub fn index(self) -> usize {
        self.index.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Running,
    /// Waiting for any upcall.
    Yielded,
    /// Waiting for an event in one slot. The numbers are those that the process gave.
    YieldedFor {
        driver: u32,
        slot: u32,
    },
    /// Not started yet, or ended.
    Ended,
}

/// An entry of the process table: an app, and its current run if it has one.
pub struct Process {
    id: ProcessId,
    pub(crate) layout: Layout,
    /// The drivers that the app may use and that the board has.
    drivers: DriverSet,
    /// The name, state and counters. They are in a table at a fixed address, for a debug probe.
    pub(crate) status: &'static mut Status,
    activity: Activity,
    /// A stopped process keeps its activity and collects events, but is not scheduled.
    is_stopped: bool,
    pub(crate) registers: Registers,
    /// The process's stack, data and heap. Its frame and the buffers that it shares must be here.
    pub(crate) ram_below_break: Span,
    /// The end of the highest buffer that the process has ever shared. As in Tock, the break may
    /// not fall below this.
    pub(crate) lowest_break: u32,
    events: EventQueue,
    /// A driver's *slot* is a numbered place for one upcall or one shared buffer. Each holds a
    /// function and its data, or a buffer's address and length.
    slots: [[u32; 2]; SLOT_COUNT],
}

impl Process {
    pub fn id(&self) -> ProcessId {
        self.id
    }

    pub fn name(&self) -> &str {
        self.status.name.as_str()
    }

    pub fn status(&self) -> &Status {
        self.status
    }

    pub fn activity(&self) -> Activity {
        self.activity
    }

    pub fn is_alive(&self) -> bool {
        self.activity != Activity::Ended
    }

    /// The whole app, with its header.
    pub fn flash(&self) -> Span {
        self.layout.flash
    }

    /// The app's code and constants.
    pub fn binary(&self) -> Span {
        self.layout.binary
    }

    /// Where the app's name is in its header.
    pub fn name_in_flash(&self) -> Span {
        self.layout.name
    }

    pub fn ram(&self) -> Span {
        self.layout.ram
    }

    /// Whether the app was linked for one address, as Rust apps are and C apps are not.
    pub fn has_fixed_address(&self) -> bool {
        self.layout.has_fixed_address
    }

    pub fn program_break(&self) -> u32 {
        self.ram_below_break.end()
    }

    pub fn stack_pointer(&self) -> u32 {
        self.registers.sp
    }

    pub fn queued_events(&self) -> usize {
        self.events.len()
    }
}

/// Starting and ending.
impl Process {
    pub(crate) fn new(
        index: usize,
        layout: Layout,
        name: &str,
        drivers: DriverSet,
        status: &'static mut Status,
    ) -> Self {
        (status.name, status.state) = (Name::new(name), State::Terminated);
        Self {
            id: ProcessId { index: index as u8, run: 0 },
            layout,
            drivers,
            status,
            activity: Activity::Ended,
            is_stopped: false,
            registers: Registers::default(),
            ram_below_break: Span::default(),
            lowest_break: 0,
            events: EventQueue::new(),
            slots: [[0; 2]; _],
        }
    }

    /// Begins a new run. Nothing is left of the last run, or of another app that used this RAM.
    pub(crate) fn start(&mut self, run: u32, memory: &mut Memory) {
        let Layout { binary, ram, entry, .. } = self.layout;
        self.id.run = run;
        memory.ram_mut(ram).fill(0);
        self.slots.fill([0; 2]);
        self.lowest_break = ram.start;
        // Tock's runtimes expect the break to cover the first frame and no more.
        self.ram_below_break = Span::new(ram.start, Frame::BYTES);
        self.registers = Registers { r4_to_r11: [0; 8], sp: ram.start };

        let arguments = [binary.start, ram.start, ram.len, self.program_break()];
        if let Some(frame) = self.frame(memory) {
            frame.enter(entry, arguments);
        }
        self.set_activity(Activity::Running);
    }

    /// `state` is what the status table shows until the next start.
    pub(crate) fn end(&mut self, state: State) {
        self.events.clear();
        (self.activity, self.is_stopped, self.status.state) = (Activity::Ended, false, state);
    }

    pub(crate) fn set_stopped(&mut self, is_stopped: bool) {
        self.is_stopped = is_stopped;
        self.set_activity(self.activity);
    }

    /// Only for a process that is alive.
    fn set_activity(&mut self, activity: Activity) {
        self.activity = activity;
        self.status.state = match activity {
            _ if self.is_stopped => State::Stopped,
            Activity::Running => State::Running,
            _ => State::Yielded,
        };
    }

    pub(crate) fn is_runnable(&self) -> bool {
        self.activity == Activity::Running && !self.is_stopped
    }

    pub(crate) fn count_expired_slice(&mut self) {
        self.status.expired_slices = self.status.expired_slices.wrapping_add(1);
    }
}

/// What system calls need.
impl Process {
    pub(crate) fn count_system_call(&mut self) {
        self.status.syscalls = self.status.syscalls.wrapping_add(1);
    }

    /// The registers that the processor saved on the process's stack. `None` if the stack pointer
    /// has left the process's RAM.
    pub(crate) fn frame<'m>(&self, memory: &'m mut Memory) -> Option<&'m mut Frame> {
        memory.ram.frame(self.registers.sp, self.layout.ram)
    }

    /// The stricter check that Tock makes when a process enters the kernel.
    pub(crate) fn frame_below_break<'m>(&self, ram: &'m mut Ram) -> Option<&'m mut Frame> {
        ram.frame(self.registers.sp, self.ram_below_break)
    }

    pub(crate) fn reply(&self, memory: &mut Memory, result: Result<Reply, ErrorCode>) {
        if let Some(frame) = self.frame(memory) {
            frame.reply(result);
        }
    }

    /// To an app, a driver that it may not use looks the same as one that the board lacks.
    pub(crate) fn driver(&self, number: u32) -> Option<Driver> {
        Driver::from_number(number).filter(|&driver| self.drivers.contains(driver))
    }

    /// An app's header may list the drivers and commands that the app will use. If the header has
    /// such a list, the app is held to it.
    pub(crate) fn has_declared(&self, flash: &Flash, driver: u32, command: Option<u32>) -> bool {
        let is_listed = |list| Permissions(flash.bytes(list).as_chunks().0).allow(driver, command);
        self.layout.permissions.is_none_or(is_listed)
    }

    /// Zeros if the slot is empty, or if the driver has no such slot.
    pub(crate) fn slot(&self, driver: Driver, kind: SlotKind, number: u32) -> [u32; 2] {
        driver.slot_index(kind, number).map_or([0; 2], |slot| self.slots[usize::from(slot)])
    }

    pub(crate) fn swap_slot(&mut self, slot: SlotIndex, pair: [u32; 2]) -> [u32; 2] {
        core::mem::replace(&mut self.slots[usize::from(slot)], pair)
    }
}
