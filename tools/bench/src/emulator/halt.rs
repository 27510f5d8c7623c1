//! A chip that has halted for a debugger, and how it is to go on.

use std::collections::BTreeSet;

use tockade_image::CoreDump;

/// Follows a [`Probe::Halt`](super::Probe::Halt). No time passes on any node until it is answered.
#[derive(Clone, Debug, Default)]
pub struct Halt {
    pub cause: HaltCause,
    /// The flash that was named in the request, as it is now.
    pub code: Vec<u8>,
    /// The chip goes on with any change that is made here to R0 to R15, or to the RAM.
    pub dump: CoreDump,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HaltCause {
    #[default]
    Request,
    Breakpoint,
    Step,
    /// The app has crashed, and the kernel has yet to hear of it.
    Fault,
    Panic,
}

/// The default lets the chip run as if it had never halted.
#[derive(Clone, Debug, Default)]
pub struct Resume {
    pub motion: Motion,
    /// These replace any others, and last through resets. One at the next instruction halts the
    /// chip again at once.
    pub breakpoints: BTreeSet<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Motion {
    /// Not even a crash halts the chip.
    #[default]
    Detach,
    Continue,
    /// Halts after one instruction of the app's own, however much the kernel does meanwhile.
    Step,
}
