//! The trait that every driver implements.

use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};

use crate::{Context, Instant, ProcessId};

/// Owns some hardware on behalf of all processes. `S` is the state that the board's capsules
/// [share](Context::shared).
///
/// No method may wait. [`command`](Self::command) starts a job and returns at once,
/// [`service`](Self::service) carries the job on, and an [upcall](Context::upcall) tells the
/// process that the job is done.
pub trait Capsule<S> {
    /// The system call drivers that the capsule implements. The kernel asks once, at boot.
    fn drivers(&self) -> DriverSet {
        DriverSet::empty()
    }

    /// The events after which the capsule is serviced. The kernel asks once, at boot.
    fn triggers(&self) -> Triggers {
        Triggers::ALL
    }

    /// Answers a `command` system call. The kernel has checked that the caller may use the driver.
    fn command(&mut self, _: Command, _: &mut Context<S>) -> Result<Reply, ErrorCode> {
        Err(ErrorCode::NoSupport)
    }

    /// Called at boot, after any of the capsule's [`triggers`](Self::triggers), and at the time
    /// that the capsule asked for with [`Context::wake_at`]. Each call of `service` cancels that
    /// request, so a capsule that is still waiting must ask again.
    fn service(&mut self, _: &mut Context<S>) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    pub caller: ProcessId,
    pub driver: Driver,
    pub number: u32,
    pub arguments: [u32; 2],
}

/// The kinds of event that have a capsule serviced before the time that it asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triggers {
    /// A device has interrupted. The capsule must ask its own hardware whether that was the one.
    pub interrupt: bool,
    /// A process has started, stopped or ended, or the shared state
    /// [has news](crate::ProcessPolicy::has_news).
    /// The capsule is serviced before any process runs again, so it can make its hardware safe.
    pub change: bool,
}

impl Triggers {
    pub const NONE: Self = Self { interrupt: false, change: false };
    pub const CHANGE: Self = Self { interrupt: false, change: true };
    pub const ALL: Self = Self { interrupt: true, change: true };

    pub(crate) fn overlap(self, other: Self) -> bool {
        (self.interrupt && other.interrupt) || (self.change && other.change)
    }
}

/// A capsule, and what the kernel remembers about it. The board owns the list of these, so the
/// kernel reserves no room for capsules that a board lacks.
pub struct CapsuleEntry<'c, S> {
    pub(crate) capsule: &'c mut dyn Capsule<S>,
    pub(crate) triggers: Triggers,
    /// When the capsule has asked to be serviced.
    pub(crate) due: Instant,
}

impl<'c, S> CapsuleEntry<'c, S> {
    pub fn new(capsule: &'c mut dyn Capsule<S>) -> Self {
        Self { triggers: capsule.triggers(), capsule, due: Instant(0) }
    }
}
