//! Numbers and layouts shared by the kernel, apps and tools.

#![no_std]
#![forbid(unsafe_code)]

pub mod boot;
pub mod canvas;
pub mod driver;
pub mod label;
pub mod manifest;
pub mod map;
pub mod menu;
pub mod need;
pub mod panel;
pub mod schedule;
pub mod selftest;
pub mod settings;
pub mod status;
pub mod syscall;
pub mod tbf;
pub mod text;
pub mod time;

pub use driver::{Driver, DriverSet};
pub use map::Span;
pub use syscall::{ErrorCode, Reply};

/// The release of Tock whose system calls and app format this kernel implements.
pub const TOCK_VERSION: (u16, u16) = (2, 2);

/// How many apps a kernel holds: one for each flash slot.
pub const MAX_PROCESSES: usize = 8;
/// Whether the kernel can run a built-in app behind the others. That takes a kibibyte of its RAM,
/// so a board must ask for it. The host has RAM to spare.
pub const HAS_BACKGROUND: bool = cfg!(any(feature = "background", not(target_os = "none")));
/// The installed apps, the service app and any background app.
pub const PROCESS_TABLE_LEN: usize = MAX_PROCESSES + 1 + HAS_BACKGROUND as usize;
