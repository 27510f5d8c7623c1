//! What the exhibit knows of each app, beyond what the kernel knows of its process.

use core::ops::Deref;

use heapless::Vec;
use tockade_abi::driver::session::RECOVERY_BYTES;
use tockade_abi::label::Label;
use tockade_abi::manifest::Policy;
use tockade_abi::status::State;
use tockade_abi::{Driver, HAS_BACKGROUND, Span};
use tockade_kernel::{FaultReport, Instant, Micros, Process, ProcessControl, ProcessTable};

use crate::restart::BackOff;
use crate::{Context, Exhibit};

/// For this long after its launch, a game counts as starting.
pub(crate) const START_UP: Micros = Micros::from_millis(1000);
/// The longest that a starting game may promise to take. That outlasts an erase of the store, and
/// has the menu back within 5 s of a visitor's press.
const LONGEST_START: Micros = Micros::from_millis(4000);

/// Why an app that has faulted is not running yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// The app will be restarted, and keeps its RAM and the foreground meanwhile.
    Restart { at: Instant },
    /// The app kept failing, and is left alone for a while.
    SetAside { until: Instant },
}

#[derive(Clone, Copy)]
pub(crate) struct Heartbeat {
    pub at: Instant,
    next_within: Micros,
}

/// Where an app comes from, which decides the rules that it runs under.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Installed,
    Service,
    Background,
}

pub(crate) struct Record {
    /// Where the app's name is in flash.
    pub name: Span,
    pub policy: Policy,
    pub role: Role,
    /// An app with a label is a game, which the launcher shows with a title and an icon.
    has_label: bool,
    pub is_demo: bool,
    pub is_hidden: bool,
    pub started_at: Instant,
    pub back_off: BackOff,
    pub pause: Option<Pause>,
    /// The latest of the current run. An app that has sent none cannot count as hung.
    pub heartbeat: Option<Heartbeat>,
    pub exit_code: Option<u32>,
    pub last_fault: Option<FaultReport>,
    pub recovery_data: Vec<u8, RECOVERY_BYTES>,
}

impl Record {
    pub fn new(process: &Process, processes: &ProcessTable, policy: Policy, role: Role) -> Self {
        Self {
            name: process.name_in_flash(),
            policy,
            role,
            has_label: Label::find(processes.bytes(process.binary())).is_some(),
            is_demo: false,
            is_hidden: false,
            started_at: Instant(0),
            back_off: BackOff::default(),
            pause: None,
            heartbeat: None,
            exit_code: None,
            last_fault: None,
            recovery_data: Vec::new(),
        }
    }

    pub fn is_launcher(&self) -> bool {
        self.policy.drivers.contains(Driver::Launcher)
    }

    pub fn is_background(&self) -> bool {
        HAS_BACKGROUND && self.role == Role::Background
    }

    /// Returns when the next heartbeat is due. A visitor is waiting to see a game that has just
    /// been launched, so such a game may not promise to be long. Other apps may.
    pub fn note_heartbeat(&mut self, now: Instant, within: Micros, has_launcher: bool) -> Instant {
        let is_launched_game = self.has_label && has_launcher && !self.is_launcher();
        let is_awaited = is_launched_game && now - self.started_at < START_UP;
        let next_within = if is_awaited { within.min(LONGEST_START) } else { within };
        self.heartbeat = Some(Heartbeat { at: now, next_within });
        now + next_within
    }

    /// Starts the wait for a heartbeat afresh, for a process that has been kept from running.
    pub fn excuse_silence(&mut self, now: Instant) {
        if let Some(heartbeat) = &mut self.heartbeat {
            heartbeat.at = now;
        }
    }
}

/// One app: the kernel's [`Process`], to which this dereferences, and the exhibit's record of it.
#[derive(Clone, Copy)]
pub struct App<'a> {
    process: &'a Process,
    record: &'a Record,
}

impl Deref for App<'_> {
    type Target = Process;

    fn deref(&self) -> &Process {
        self.process
    }
}

impl App<'_> {
    pub fn policy(self) -> Policy {
        self.record.policy
    }

    pub fn is_launcher(self) -> bool {
        self.record.is_launcher()
    }

    pub fn is_service(self) -> bool {
        self.record.role == Role::Service
    }

    /// Whether the app runs behind the others, whatever they do, and never has the foreground.
    pub fn is_background(self) -> bool {
        self.record.is_background()
    }

    /// Whether the app is in app flash, and so did not come with the kernel.
    pub fn is_installed(self) -> bool {
        self.record.role == Role::Installed
    }

    /// Whether the launcher started the app to play itself. A restart does not change that.
    pub fn is_demo(self) -> bool {
        self.record.is_demo
    }

    /// Whether the technician has taken the app off the menu.
    pub fn is_hidden(self) -> bool {
        self.record.is_hidden
    }

    /// Whether visitors should not be offered the app.
    pub fn is_withheld(self) -> bool {
        self.is_hidden() || matches!(self.pause(), Some(Pause::SetAside { .. }))
    }

    /// Whether the app is alive or about to be restarted, and so needs its RAM.
    pub fn is_resident(self) -> bool {
        self.is_alive() || matches!(self.pause(), Some(Pause::Restart { .. }))
    }

    pub fn pause(self) -> Option<Pause> {
        self.record.pause
    }

    /// `None` unless the last run ended by calling `exit`.
    pub fn exit_code(self) -> Option<u32> {
        self.record.exit_code
    }

    pub fn last_fault(self) -> Option<FaultReport> {
        self.record.last_fault
    }

    pub(crate) fn is_stopped(self) -> bool {
        self.status().state == State::Stopped
    }

    pub(crate) fn has_failed(self) -> bool {
        matches!(self.status().state, State::Faulted | State::SetAside)
            || self.exit_code().is_some_and(|code| code != 0)
    }

    /// When the app's pause ends or, if the app is alive, when it will count as hung.
    pub(crate) fn deadline(self) -> Instant {
        match (self.pause(), self.record.heartbeat) {
            (Some(Pause::Restart { at } | Pause::SetAside { until: at }), _) => at,
            (None, Some(Heartbeat { at, next_within })) if !self.is_stopped() => at + next_within,
            _ => Instant::NEVER,
        }
    }
}

/// A view of every app, alive or not, in the order of the process table.
#[derive(Clone, Copy)]
pub struct Apps<'a> {
    pub(crate) processes: &'a ProcessTable,
    pub(crate) exhibit: &'a Exhibit,
}

impl<'a> Apps<'a> {
    pub fn new(context: &'a Context, capability: ProcessControl) -> Self {
        Self { processes: context.processes(capability), exhibit: &context.shared }
    }

    pub fn processes(self) -> &'a ProcessTable {
        self.processes
    }

    pub fn count(self) -> usize {
        self.exhibit.records.len()
    }

    pub fn get(self, index: usize) -> Option<App<'a>> {
        let (process, record) =
            (self.processes.all().get(index)?, self.exhibit.records.get(index)?);
        Some(App { process, record })
    }

    pub fn iter(self) -> impl Iterator<Item = App<'a>> {
        let pairs = self.processes.all().iter().zip(&self.exhibit.records);
        pairs.map(|(process, record)| App { process, record })
    }

    /// Every app that can have the foreground, which is all but the background app.
    pub fn in_front(self) -> impl Iterator<Item = App<'a>> {
        self.iter().filter(|app| !app.is_background())
    }

    /// The index of the `nth` app [in front](Self::in_front). Drivers number the apps that way.
    pub fn index_of_nth(self, nth: u32) -> usize {
        self.processes.first_installed().saturating_add(nth as usize)
    }

    /// The title and icon that a game has for the launcher's menu.
    pub fn label(self, index: usize) -> Option<&'a Label> {
        Label::find(self.processes.bytes(self.processes.all().get(index)?.binary()))
    }

    /// How many faults there have been since boot, the background app's too. The count wraps.
    pub fn faults(self) -> u32 {
        let behind = self.processes.background().map_or(0, |process| process.status().faults);
        self.exhibit.faults.wrapping_add(behind)
    }
}
