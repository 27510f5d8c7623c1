//! The kernel, as processes and capsules meet it.

mod background;
mod faults;
mod format;
mod lifecycle;
mod loader;
mod memory;
mod permissions;
mod probe;
mod scheduler;
mod slots;
mod supervision;
mod syscalls;
mod upcalls;
