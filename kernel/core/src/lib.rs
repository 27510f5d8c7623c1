//! The portable part of the kernel: processes, system calls, grants and scheduling.
//!
//! A *process* is one run of an app, isolated by the MPU. A [`Capsule`] is a driver, which owns
//! some hardware on behalf of all processes. The [`Kernel`] runs capsules and processes in turn on
//! one thread. It has no heap and never blocks. Start reading at [`Kernel::step`].
//!
//! A board supplies what this crate does not know:
//!
//! | What | Decides |
//! |---|---|
//! | [`Cpu`](cpu::Cpu) and [`Clock`] | How to protect and run a process, and what time it is |
//! | [`Memory`] | Where apps and their RAM are |
//! | [`ProcessPolicy`] | Which processes run, and what follows when one faults or exits |
//! | The capsules | Which drivers there are |
//!
//! The crate reaches a process's memory only through slices, so it has no `unsafe` block.

#![no_std]

mod admission;
mod capability;
mod capsule;
mod context;
pub mod cpu;
mod fault;
mod grant;
mod kernel;
mod memory;
mod policy;
mod process;
mod scheduler;
mod syscall;
mod table;
mod time;

pub use admission::SkipReason;
pub use capability::{AppFlashWrite, ProcessControl};
pub use capsule::{Capsule, CapsuleEntry, Command, Interrupts, Triggers};
pub use context::Context;
pub use fault::{Fault, FaultKind, FaultReport, Stack};
pub use grant::Grant;
pub use kernel::Kernel;
pub use memory::{Flash, Memory, Ram, Region};
pub use policy::{Exit, ProcessPolicy};
pub use process::{Activity, Process, ProcessId};
pub use scheduler::TIME_SLICE;
pub use table::{ProcessTable, RamInUse, Skipped};
pub use time::{Clock, Instant, Micros};
