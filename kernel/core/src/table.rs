//! The process table: loading apps from flash, and starting and ending their processes.
//!
//! These are mechanisms. The board's [`ProcessPolicy`](crate::ProcessPolicy) decides when to use
//! them, and a capsule can reach them only with a [`ProcessControl`](crate::ProcessControl). An
//! index names an app's entry in the table, and a [`ProcessId`] names one run of that app.

use heapless::Vec;
use tockade_abi::driver::SlotKind;
use tockade_abi::status::{self, State, Status};
use tockade_abi::tbf::{self, Header};
use tockade_abi::{Driver, DriverSet, HAS_BACKGROUND, MAX_PROCESSES, PROCESS_TABLE_LEN, Span};
use zerocopy::FromZeros;

use crate::admission::{CanProtect, Candidate, Layout};
use crate::cpu::Frame;
use crate::scheduler::Schedulable;
use crate::{AppFlashWrite, Fault, FaultKind, FaultReport, Memory, Process, ProcessId, SkipReason};

pub struct ProcessTable {
    pub(crate) memory: Memory,
    pub(crate) processes: Vec<Process, PROCESS_TABLE_LEN>,
    /// The entries of the debug probe's table that no process has. The next to be used is last.
    spare_statuses: Vec<&'static mut Status, PROCESS_TABLE_LEN>,
    /// The drivers that the board's capsules implement.
    board_drivers: DriverSet,
    can_protect: CanProtect,
    /// How many processes have been started since boot.
    runs: u32,
    generation: u32,
    is_paused: bool,
    /// Whether the first entry is the background app.
    has_background: bool,
    /// Whether the table has changed since the capsules were last serviced.
    pub(crate) has_changed: bool,
}

/// An entry in app flash that did not become a process.
#[derive(Clone, Copy, Debug)]
pub struct Skipped {
    pub address: u32,
    /// Where the app's name is, unless its header could not be read.
    pub name: Option<Span>,
    pub reason: SkipReason,
}

/// A process cannot start, because the live process at this index has some of its RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RamInUse(pub usize);

/// Loading and unloading.
impl ProcessTable {
    pub(crate) fn new(
        memory: Memory,
        status_table: &'static mut status::Table,
        board_drivers: DriverSet,
        can_protect: CanProtect,
    ) -> Self {
        status_table.zero();
        Self {
            memory,
            processes: Vec::new(),
            spare_statuses: status_table[..PROCESS_TABLE_LEN].iter_mut().rev().collect(),
            board_drivers,
            can_protect,
            runs: 0,
            generation: 0,
            is_paused: false,
            has_background: false,
            has_changed: true,
        }
    }

    /// Makes the [background app](crate::Flash::background) the first entry of an empty table, for
    /// good. Returns whether there is such an app that can run.
    pub fn load_background_app(&mut self, drivers: DriverSet) -> bool {
        let flash = &self.memory.flash.background;
        if HAS_BACKGROUND
            && self.processes.is_empty()
            && let Ok(Some(layout)) = self.admit_alone(flash.bytes, flash.address)
        {
            self.push(layout, &|_| drivers);
            self.has_background = true;
        }
        self.has_background
    }

    /// Replaces all but the background app with the apps in app flash, and starts none of them.
    /// `drivers_of` says which drivers an app of that name may use.
    pub fn load_apps(
        &mut self,
        drivers_of: &dyn Fn(&str) -> DriverSet,
        on_skip: &mut dyn FnMut(Skipped),
    ) {
        self.truncate(self.first_installed());
        let mut next = Some(self.memory.flash.installed.address);
        while let Some(address) = next {
            match self.admit_installed(address) {
                Ok(Some(layout)) => self.push(layout, drivers_of),
                Ok(None) => {}
                Err(skipped) => on_skip(skipped),
            }
            next = self.entry_after(address);
        }
    }

    /// Adds the [built-in app](crate::Flash::built_in) at the end of the table, and returns its
    /// index. The app may share its RAM with any installed app.
    pub fn load_built_in_app(&mut self, drivers: DriverSet) -> Option<usize> {
        let flash = &self.memory.flash.built_in;
        let layout = self.admit_alone(flash.bytes, flash.address).ok()??;
        let index = self.processes.len();
        self.push(layout, &|_| drivers);
        self.processes.get(index).and(Some(index))
    }

    /// Ends and forgets every process from index `len` on, except the background app.
    pub fn truncate(&mut self, len: usize) {
        while self.processes.len() > len.max(self.first_installed())
            && let Some(Process { status, .. }) = self.processes.pop()
        {
            status.zero();
            self.spare_statuses.push(status).ok();
        }
        (self.generation, self.has_changed) = (self.generation.wrapping_add(1), true);
    }

    /// Lends app flash to be rewritten. Its apps are ended first, so none can run from it.
    pub fn unload_apps(&mut self, _: AppFlashWrite) -> &mut [u8] {
        if self.processes.len() > self.first_installed() {
            self.truncate(self.first_installed());
        }
        self.memory.flash.installed.bytes
    }

    /// Whether the app at the start of `bytes` could run at `address`, if no other were installed.
    pub fn check_app(&self, bytes: &[u8], address: u32) -> Result<(), SkipReason> {
        self.admit_alone(bytes, address).map(drop)
    }

    /// Returns `None` for padding, and at the end of the apps.
    fn admit_installed(&self, address: u32) -> Result<Option<Layout>, Skipped> {
        let bytes = self.app_flash_from(address);
        let header = match Header::parse(bytes) {
            Ok(Some(header)) => header,
            Ok(None) | Err(tbf::Error::NotTbf) => return Ok(None),
            Err(error) => {
                return Err(Skipped { address, name: None, reason: SkipReason::Malformed(error) });
            }
        };
        let app = self.candidate(&header, bytes, address);
        let layout = if !header.enabled {
            Err(SkipReason::Disabled)
        } else if self.processes.len() == self.first_installed() + MAX_PROCESSES {
            Err(SkipReason::TableFull)
        } else {
            app.admit(self.can_protect, &|block| self.find_ram_taken_in(block))
        };
        layout.map(Some).map_err(|reason| Skipped { address, name: Some(app.name()), reason })
    }

    /// Returns `None` for padding.
    fn admit_alone(&self, bytes: &[u8], address: u32) -> Result<Option<Layout>, SkipReason> {
        let header = Header::parse(bytes).map_err(SkipReason::Malformed)?;
        let admit =
            |header| self.candidate(header, bytes, address).admit(self.can_protect, &|_| None);
        header.as_ref().map(admit).transpose()
    }

    fn candidate<'f>(&self, header: &'f Header, bytes: &'f [u8], address: u32) -> Candidate<'f> {
        let background_ram = self.background().map(Process::ram).unwrap_or_default();
        let reserved_ram = [self.memory.ram.gap(), background_ram];
        let is_name_taken = self.background().is_some_and(|app| app.name() == header.name);
        let app_ram = self.memory.ram.span();
        Candidate { header, bytes, address, app_ram, reserved_ram, is_name_taken }
    }

    /// Finds RAM in `block` that another app needs. An app that was linked for a fixed address has
    /// first claim to its RAM, even if it comes later in flash.
    fn find_ram_taken_in(&self, block: Span) -> Option<Span> {
        let first = self.memory.flash.installed.address;
        let addresses = core::iter::successors(Some(first), |&address| self.entry_after(address));
        let fixed_ram = |address| {
            let bytes = self.app_flash_from(address);
            let header = Header::parse(bytes).ok()?.filter(|header| header.enabled)?;
            self.candidate(&header, bytes, address).fixed_ram()
        };
        let mut taken =
            self.processes.iter().map(Process::ram).chain(addresses.filter_map(fixed_ram));
        taken.find(|ram| ram.overlaps(block))
    }

    fn app_flash_from(&self, address: u32) -> &[u8] {
        let offset = address - self.memory.flash.installed.address;
        self.app_flash().get(offset as usize..).unwrap_or_default()
    }

    fn entry_after(&self, address: u32) -> Option<u32> {
        let (entry, _) = tbf::split_first(self.app_flash_from(address)).ok()?;
        Some(address + entry.len() as u32)
    }

    fn push(&mut self, layout: Layout, drivers_of: &dyn Fn(&str) -> DriverSet) {
        let Some(status) = self.spare_statuses.pop() else { return };
        let name = name_at(&self.memory, layout.name);
        let drivers = drivers_of(name) & self.board_drivers;
        let name = if name.is_empty() { "unnamed" } else { name };
        self.processes.push(Process::new(self.processes.len(), layout, name, drivers, status)).ok();
        self.generation = self.generation.wrapping_add(1);
    }
}

/// Starting and ending.
impl ProcessTable {
    /// Begins a new run of an app, ending any run that is under way.
    pub fn start(&mut self, index: usize) -> Result<(), RamInUse> {
        self.end(index, State::Terminated);
        let ram = self.processes[index].ram();
        let is_in_the_way = |other: &Process| other.is_alive() && other.ram().overlaps(ram);
        if let Some(other) = self.processes.iter().position(is_in_the_way) {
            return Err(RamInUse(other));
        }
        self.runs = self.runs.wrapping_add(1);
        self.processes[index].start(self.runs, &mut self.memory);
        Ok(())
    }

    /// `state` is what the process's status shows until its next start.
    pub fn end(&mut self, index: usize, state: State) {
        self.processes[index].end(state);
        self.has_changed = true;
    }

    /// Counts a fault of a process that has not been ended yet, and works out where it happened.
    pub fn diagnose(&mut self, index: usize, fault: Fault) -> FaultReport {
        let process = &mut self.processes[index];
        process.status.faults = process.status.faults.wrapping_add(1);
        let pc = process.frame(&mut self.memory).map(|frame| match fault.kind {
            // The panic handler passes the address of the panic's location in r1.
            FaultKind::Panic => frame.arguments()[1],
            _ => frame.pc.get(),
        });
        FaultReport::new(fault, pc, process.registers.sp, process.ram_below_break)
    }

    pub fn count_restart(&mut self, index: usize) {
        let status = &mut self.processes[index].status;
        status.restarts = status.restarts.wrapping_add(1);
    }

    /// Suspends or resumes one live process.
    pub fn set_stopped(&mut self, index: usize, is_stopped: bool) {
        if self.processes[index].is_alive() {
            self.processes[index].set_stopped(is_stopped);
            self.has_changed = true;
        }
    }

    /// While the table is paused, only the background app runs.
    pub fn set_paused(&mut self, is_paused: bool) {
        (self.is_paused, self.has_changed) = (is_paused, true);
    }

    pub(crate) fn schedulable(&mut self) -> Schedulable<'_> {
        let first = self.first_installed();
        let is_background_ready = self.background().is_some_and(Process::is_runnable);
        let end = if self.is_paused { first } else { self.processes.len() };
        Schedulable { processes: &mut self.processes[..end], first, is_background_ready }
    }
}

/// Looking things up.
impl ProcessTable {
    /// Every app, alive or not: the background app, the installed apps in the order of flash, and
    /// then the built-in app.
    pub fn all(&self) -> &[Process] {
        &self.processes
    }

    /// The index at which the installed apps begin: 1 behind a background app, or else 0.
    #[inline]
    pub fn first_installed(&self) -> usize {
        (HAS_BACKGROUND && self.has_background).into()
    }

    #[inline]
    pub fn background(&self) -> Option<&Process> {
        self.processes.first().filter(|_| self.first_installed() > 0)
    }

    /// A number that changes whenever an app joins or leaves the table.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    pub fn app_flash(&self) -> &[u8] {
        self.memory.flash.installed.bytes
    }

    /// A part of an app, such as its [binary](Process::binary).
    pub fn bytes(&self, span: Span) -> &[u8] {
        self.memory.bytes(span)
    }

    /// The app's name that is at `span` in flash.
    pub fn name_at(&self, span: Span) -> &str {
        name_at(&self.memory, span)
    }

    pub(crate) fn live(&self, id: ProcessId) -> Option<&Process> {
        self.processes.get(id.index()).filter(|process| process.id() == id && process.is_alive())
    }

    pub(crate) fn live_mut(&mut self, id: ProcessId) -> Option<(&mut Process, &mut Memory)> {
        self.live(id)?;
        Some(self.process_and_memory(id.index()))
    }

    pub(crate) fn process_and_memory(&mut self, index: usize) -> (&mut Process, &mut Memory) {
        (&mut self.processes[index], &mut self.memory)
    }

    /// Makes a process's frame safe to resume from. Call this whenever the kernel may have written
    /// to an address that the process chose, as a capsule or a yield does.
    pub(crate) fn frame_to_resume(&mut self, index: usize) -> Option<&mut Frame> {
        let frame = self.processes[index].frame(&mut self.memory)?;
        frame.force_thread_mode();
        Some(frame)
    }

    pub(crate) fn buffer(&self, id: ProcessId, driver: Driver, kind: SlotKind, slot: u32) -> Span {
        let [start, len] = self.live(id).map_or([0; 2], |process| process.slot(driver, kind, slot));
        Span::new(start, len)
    }

    pub(crate) fn post_event(&mut self, id: ProcessId, driver: Driver, slot: u32, data: [u32; 3]) {
        if let Some((process, memory)) = self.live_mut(id) {
            process.post_event(driver, slot, data, memory);
        }
    }
}

fn name_at(memory: &Memory, span: Span) -> &str {
    str::from_utf8(memory.bytes(span)).unwrap_or_default()
}
