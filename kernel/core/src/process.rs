//! All that the kernel knows of one process. None of it is in the process's own RAM.

mod events;

use core::num::NonZeroU32;

use heapless::Vec;
use tockade_abi::driver::session::KEEPSAKE_BYTES;
use tockade_abi::manifest::{Name, Policy};
use tockade_abi::map::{APP_FLASH, SERVICE_FLASH};
use tockade_abi::status::{State, Status};
use tockade_abi::tbf::Permissions;
use tockade_abi::{Driver, DriverSet, PROCESS_TABLE_LEN, Span};
use zerocopy::FromZeros;

use self::events::Queue;
use crate::app::App;
use crate::cpu::{Frame, Registers};
use crate::memory::AppFlash;
use crate::restart::Strikes;
use crate::routes::{MAX_SLOTS, SlotIndex};
use crate::{AppRam, FaultReport, Instant, Memory, Micros, memory};

/// Names one run of one app: a restart gives it a new id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessId(NonZeroU32);

impl ProcessId {
    const INDEXES: u32 = PROCESS_TABLE_LEN.next_power_of_two() as u32;

    fn new(run: u32, index: usize) -> Self {
        const NEVER_ZERO: NonZeroU32 = NonZeroU32::new(1 << 31).unwrap();
        Self(NEVER_ZERO | (run.wrapping_mul(Self::INDEXES) + index as u32))
    }

    /// Its place in the process table, which a restart keeps.
    pub fn index(self) -> usize {
        (self.0.get() % Self::INDEXES) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Running,
    Yielded,
    YieldedFor {
        driver: u32,
        slot: u32,
    },
    /// Starts again at this time, which may be never.
    Faulted {
        restart_at: Instant,
    },
    /// It kept failing, and is left alone until this time.
    SetAside {
        until: Instant,
    },
    Terminated,
}

#[derive(Clone, Copy)]
pub(crate) struct Pulse {
    pub last: Instant,
    next_within: Micros,
}

// Small and busy fields first: a near offset is a shorter instruction.
#[repr(C)]
pub struct Process<'a> {
    pub(crate) registers: Registers,
    id: ProcessId,
    stopped: bool,
    /// What ends [`Activity::YieldedFor`]; nothing can if the driver has no such slot.
    awaited: Option<SlotIndex>,
    pub(crate) is_demo: bool,
    pub(crate) is_hidden: bool,
    activity: Activity,
    pub(crate) status: &'a mut Status,
    /// Its RAM up to the break.
    pub(crate) heap_and_stack: Span,
    /// The end of the highest buffer that it has shared. The break may not fall below this.
    pub(crate) shared_up_to: u32,
    /// Those of its policy that the board has.
    drivers: DriverSet,
    pub(crate) policy: Policy,
    pub(crate) app: App,
    pub(crate) started_at: Option<Instant>,
    pub(crate) strikes: Strikes,
    /// `None` until its first heartbeat.
    pub(crate) pulse: Option<Pulse>,
    pub(crate) completion_code: Option<u32>,
    pub(crate) last_fault: Option<FaultReport>,
    events: Queue,
    pub(crate) keepsake: Vec<u8, KEEPSAKE_BYTES>,
    /// A function and its data, or a buffer's address and length.
    pub(crate) slots: [[u32; 2]; MAX_SLOTS],
}

impl<'a> Process<'a> {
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

    pub fn policy(&self) -> Policy {
        self.policy
    }

    pub fn flash(&self) -> Span {
        self.app.flash
    }

    pub fn ram(&self) -> Span {
        self.app.ram
    }

    /// Whether it was linked for where it lies, as Rust apps are and C apps are not.
    pub fn has_fixed_address(&self) -> bool {
        self.app.has_fixed_address
    }

    pub fn program_break(&self) -> u32 {
        self.heap_and_stack.end()
    }

    pub fn stack_pointer(&self) -> u32 {
        self.registers.sp
    }

    pub fn queued_events(&self) -> usize {
        self.events.len()
    }

    pub fn completion_code(&self) -> Option<u32> {
        self.completion_code
    }

    pub fn last_fault(&self) -> Option<FaultReport> {
        self.last_fault
    }

    pub fn is_alive(&self) -> bool {
        matches!(self.activity, Activity::Running | Activity::Yielded | Activity::YieldedFor { .. })
    }

    pub fn is_launcher(&self) -> bool {
        self.policy.drivers.contains(Driver::Launcher)
    }

    pub fn is_service(&self) -> bool {
        self.app.flash.start == SERVICE_FLASH.start
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// Visitors should not be offered it.
    pub fn is_withheld(&self) -> bool {
        self.is_hidden || self.status.state == State::SetAside
    }

    /// It was launched to play itself, and still is after a restart.
    pub fn is_demo(&self) -> bool {
        self.is_demo
    }

    /// What it has asked to be given back after a crash.
    pub fn keepsake(&self) -> &[u8] {
        &self.keepsake
    }

    /// Alive, or about to be: it keeps its RAM and its claim to the foreground.
    #[inline(never)]
    pub fn is_resident(&self) -> bool {
        match self.activity {
            Activity::Faulted { restart_at } => restart_at != Instant::NEVER,
            _ => self.is_alive(),
        }
    }

    /// When its pause ends or, if it is alive, when it will count as hung.
    pub(crate) fn deadline(&self) -> Instant {
        match (self.activity, self.pulse) {
            (Activity::Faulted { restart_at: at } | Activity::SetAside { until: at }, _) => at,
            (_, Some(Pulse { last, next_within })) if !self.stopped => last + next_within,
            _ => Instant::NEVER,
        }
    }

    #[inline]
    pub(crate) fn is_runnable(&self) -> bool {
        self.status.state == State::Running
    }

    pub(crate) fn new(
        index: usize,
        app: App,
        name: &str,
        policy: Policy,
        present: DriverSet,
        status: &'a mut Status,
    ) -> Self {
        status.name = Name::new(name);
        status.state = State::Terminated;
        Self {
            app,
            policy,
            drivers: policy.drivers.intersection(present),
            status,
            registers: Registers::default(),
            heap_and_stack: Span::default(),
            shared_up_to: 0,
            slots: [[0; 2]; MAX_SLOTS],
            started_at: None,
            strikes: Strikes::default(),
            pulse: None,
            is_hidden: false,
            completion_code: None,
            last_fault: None,
            is_demo: false,
            keepsake: Vec::new(),
            id: ProcessId::new(0, index),
            activity: Activity::Terminated,
            awaited: None,
            stopped: false,
            events: Vec::new(),
        }
    }

    /// Begins a new run, with nothing left of the last one or of any other app's.
    pub(crate) fn start(&mut self, run: u32, memory: &mut Memory, now: Instant) {
        self.started_at = Some(now);
        self.id = ProcessId::new(run, self.id.index());
        let App { binary, ram, entry, .. } = self.app;
        memory.bytes_mut(ram).fill(0);
        self.slots.zero();
        self.completion_code = None;
        self.shared_up_to = ram.start;
        // Tock's runtimes count on this: the break just covers the first frame.
        self.heap_and_stack = Span::new(ram.start, Frame::BYTES);
        self.registers = Registers { r4_to_r11: [0; 8], sp: ram.start };

        let arguments = [binary.start, ram.start, ram.len, self.program_break()];
        if let Some(frame) = memory.any_frame(ram.start) {
            frame.enter(entry, arguments);
        }
        self.set_activity(Activity::Running);
    }

    pub(crate) fn count_restart(&mut self) {
        self.status.restarts = self.status.restarts.wrapping_add(1);
    }

    pub(crate) fn end(&mut self, how: Activity) {
        self.events.clear();
        (self.stopped, self.pulse) = (false, None);
        self.set_activity(how);
    }

    /// Says when the next is due.
    pub(crate) fn beat(&mut self, now: Instant, next_within: Micros) -> Instant {
        self.pulse = Some(Pulse { last: now, next_within });
        now + next_within
    }

    /// For a process that has been kept from running.
    pub(crate) fn excuse_silence(&mut self, now: Instant) {
        if let Some(pulse) = &mut self.pulse {
            pulse.last = now;
        }
    }

    pub(crate) fn set_stopped(&mut self, stopped: bool) {
        self.stopped = stopped;
        self.set_activity(self.activity);
    }

    fn set_activity(&mut self, activity: Activity) {
        self.activity = activity;
        self.status.state = match activity {
            _ if self.stopped => State::Stopped,
            Activity::Running => State::Running,
            Activity::Yielded | Activity::YieldedFor { .. } => State::Yielded,
            Activity::Faulted { .. } => State::Faulted,
            Activity::SetAside { .. } => State::SetAside,
            Activity::Terminated => State::Terminated,
        };
    }

    /// `None` if its stack pointer has left its RAM.
    #[inline]
    pub(crate) fn frame<'m>(&self, memory: &'m mut Memory) -> Option<&'m mut Frame> {
        memory.frame(self.registers.sp, self.app.ram)
    }

    /// The frame that it has just trapped with, which must be below its break.
    #[inline(always)]
    pub(crate) fn trap_frame<'m>(&self, ram: &'m mut AppRam) -> Option<&'m mut Frame> {
        let sp = self.registers.sp;
        let is_own = self.heap_and_stack.contains(Span::new(sp, Frame::BYTES));
        memory::frame_at(ram, sp).filter(|_| is_own)
    }

    /// A driver that the exhibit does not give to the app is as good as absent.
    #[inline(always)]
    pub(crate) fn driver(&self, number: u32) -> Option<Driver> {
        #[inline(never)]
        fn search(number: u32) -> Option<Driver> {
            Driver::from_number(number)
        }
        // Tock's first six numbers are their drivers' places, so those need no search.
        let driver = if number < 6 {
            Driver::from_number(number)?
        } else {
            core::hint::cold_path();
            search(number)?
        };
        self.drivers.contains(driver).then_some(driver)
    }

    /// Whether its own header, if that lists permissions at all, lists this one.
    #[inline(always)]
    pub(crate) fn asked_for(&self, flash: &AppFlash, driver: u32, command: Option<u32>) -> bool {
        #[cold]
        #[inline(never)]
        fn is_listed(flash: &AppFlash, list: &Span, driver: u32, command: Option<u32>) -> bool {
            let list = flash.get(memory::range(*list, APP_FLASH)).unwrap_or_default();
            Permissions(list.as_chunks().0).allow(driver, command)
        }
        self.app.permissions.as_ref().is_none_or(|list| is_listed(flash, list, driver, command))
    }
}
