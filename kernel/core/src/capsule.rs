//! The trait behind every driver.

use tockade_abi::{Driver, ErrorCode, Reply};

use crate::{ProcessId, System};

/// Owns some hardware on behalf of all processes. Work is split-phase: [`command`](Self::command)
/// starts it and returns at once, [`service`](Self::service) carries it on, and an upcall ends it.
pub trait Capsule {
    /// The drivers that it answers for. One that only works in the background has none.
    fn interfaces(&self) -> &'static [Interface] {
        &[]
    }

    /// The kernel has checked that the caller may use the driver.
    fn command(&mut self, _command: Command, _system: &mut System) -> Result<Reply, ErrorCode> {
        Err(ErrorCode::NoSupport)
    }

    /// Called at boot, and no later than the time asked for with [`System::wake_at`]. Every call
    /// cancels that request, and most calls find nothing to do.
    fn service(&mut self, _system: &mut System) {}

    /// Whether it is also to be serviced after any device's interrupt, and after a process starts,
    /// stops or ends. It is asked once.
    fn is_watchful(&self) -> bool {
        true
    }

    /// Whether a process that has faulted may run again a moment before this capsule is serviced.
    /// Not if it has hardware to make safe, or anything of the last run's to put away.
    fn can_wait_for_restart(&self) -> bool {
        false
    }
}

/// Any number of like capsules that answer for no driver, in the place of one. They are serviced
/// together, at the earliest time that any of them has asked for.
pub struct Group<'a, C, const N: usize>([&'a mut C; N]);

impl<'a, C: Capsule, const N: usize> Group<'a, C, N> {
    pub fn new(members: [&'a mut C; N]) -> Self {
        Self(members)
    }
}

impl<C: Capsule, const N: usize> Capsule for Group<'_, C, N> {
    fn service(&mut self, system: &mut System) {
        self.0.iter_mut().for_each(|member| member.service(system));
    }

    fn is_watchful(&self) -> bool {
        self.0.iter().any(|member| member.is_watchful())
    }

    fn can_wait_for_restart(&self) -> bool {
        self.0.iter().all(|member| member.can_wait_for_restart())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    pub caller: ProcessId,
    pub driver: Driver,
    pub number: u32,
    pub arguments: [u32; 2],
}

/// How many slots of each kind a driver has. The kernel keeps them for every process.
#[derive(Clone, Copy, Debug)]
pub struct Interface {
    pub driver: Driver,
    pub upcalls: u8,
    pub read_only: u8,
    pub read_write: u8,
    pub readable: u8,
}

impl Interface {
    /// A driver with commands and no slots.
    pub const fn new(driver: Driver) -> Self {
        Self { driver, upcalls: 0, read_only: 0, read_write: 0, readable: 0 }
    }
}
