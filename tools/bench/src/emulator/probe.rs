//! What a debug probe can do to a chip, and learn of it, at no cost to the firmware.

use std::time::Duration;

use tockade_abi::Span;

/// The core's sixteen, and the STM32F429's interrupts.
pub const EXCEPTIONS: usize = 16 + 91;

/// The Thumb bit of a code address is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// Asks for a [`Hit`] each time that the instruction at this address runs, through resets.
    Watch(u32),
    /// Ends every watch, and any `PendAt` that still waits.
    Unwatch,
    /// Makes an exception pending, once, just before the instruction at `address` next runs.
    /// Interrupt `n` is exception `16 + n`.
    PendAt { address: u32, exception: u8 },
    /// Writes a word of RAM, of flash, or to a peripheral's register.
    Write { address: u32, value: u32 },
    /// Sets one of R0 to R15.
    SetRegister { number: u8, value: u32 },
    /// Asks for a [`Halt`](super::Halt) when the app in this flash next runs, or after 120 ms if it
    /// does not.
    Halt(Span),
}

/// A watched instruction began. One that an interrupt gets ahead of counts when it does run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub address: u32,
    /// How many were executed before it, since the load.
    pub instructions: u64,
    pub at: Duration,
}

/// Why the probe took a copy of a process's registers and stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crash {
    /// The processor refused an instruction, or found no room on the stack for an exception.
    Fault,
    Panic,
    /// It was interrupted long after its last system call, so the kernel may find that it has hung.
    Busy,
}

/// Each counts from the load, through resets and power cuts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counters {
    pub instructions: u64,
    /// The time spent in `wfi`. A core that waits for flash is not asleep.
    pub asleep: Duration,
    /// Words programmed and sectors erased, including any under way.
    pub flash_operations: u64,
    /// Grows whenever the contents of flash may have changed.
    pub flash_changes: u64,
    /// How often each exception was entered, by its number.
    pub exceptions: [u64; EXCEPTIONS],
}

impl Counters {
    /// Those from peripherals, all together.
    pub fn interrupts(&self) -> u64 {
        self.exceptions[16..].iter().sum()
    }
}
