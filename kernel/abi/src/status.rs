//! The table of processes that the kernel keeps at a fixed address, for a debug probe to read
//! without disturbing it.

use zerocopy::{FromZeros, Immutable, IntoBytes, KnownLayout};

use crate::manifest::Name;

/// The last kibibyte of kernel RAM.
pub const TABLE_ADDRESS: u32 = crate::map::KERNEL_RAM.end() - 1024;

/// In the order of the process table, with [`State::Absent`] for unused entries. It has room for
/// the service app and a background app in every kernel, so that a probe can read any of them.
pub type Table = [Status; crate::MAX_PROCESSES + 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromZeros, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Status {
    pub name: Name,
    pub state: State,
    /// Starts that followed a fault, or that the app asked for as it exited. A launch is not one.
    pub restarts: u32,
    pub faults: u32,
    pub syscalls: u32,
    /// Times that it used up a whole time slice.
    pub expired_slices: u32,
    /// Events lost because its queue was full.
    pub dropped_upcalls: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromZeros, IntoBytes, Immutable, KnownLayout)]
#[repr(u32)]
pub enum State {
    Absent = 0,
    Running,
    Yielded,
    /// Suspended from the console.
    Stopped,
    Faulted,
    /// Not started yet, or ended without a fault.
    Terminated,
    /// It kept failing, and will be tried again later.
    SetAside,
}

impl State {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Absent => "absent",
            Self::Running => "running",
            Self::Yielded => "yielded",
            Self::Stopped => "stopped",
            Self::Faulted => "faulted",
            Self::Terminated => "terminated",
            Self::SetAside => "set-aside",
        }
    }
}
