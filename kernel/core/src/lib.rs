//! The portable heart of the kernel: processes, system calls, grants and scheduling.
//!
//! [`Kernel`] takes turns between [`Capsule`]s and processes on one thread. It has no heap, never
//! blocks, and reaches a process's memory only through slices, so it needs no `unsafe`.

#![no_std]
#![forbid(unsafe_code)]
// The firmware is built for size, but for the few functions that every call goes through.
#![cfg_attr(target_os = "none", feature(optimize_attribute))]

mod agenda;
mod app;
mod capsule;
pub mod cpu;
mod fault;
mod grant;
pub mod hil;
mod kernel;
mod memory;
mod notice;
mod process;
mod restart;
mod routes;
mod syscall;
mod system;
mod time;
mod turn;

pub use agenda::MAX_CAPSULES;
pub use app::SkipReason;
pub use capsule::{Capsule, Command, Group, Interface};
pub use fault::{Fault, FaultKind, FaultReport, Stack};
pub use grant::Grant;
pub use kernel::{Kernel, TIME_SLICE};
pub use memory::{AppRam, Memory};
pub use process::{Activity, Process, ProcessId};
pub use system::{Adjustments, Banner, Control, StartError, System, Tenant, Wear};
pub use time::{Instant, Micros, divide};
