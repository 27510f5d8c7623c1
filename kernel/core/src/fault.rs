//! What went wrong in a process, in the terms that its author needs.

use core::fmt;

use tockade_abi::Span;

use crate::cpu::Frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The address that the process tried to reach, if the processor recorded it.
    pub address: Option<u32>,
}

impl From<FaultKind> for Fault {
    fn from(kind: FaultKind) -> Self {
        Self { kind, address: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    DataAccess,
    InstructionAccess,
    StackPointer,
    Bus,
    UndefinedInstruction,
    InvalidState,
    FloatingPoint,
    Unaligned,
    Breakpoint,
    UnknownSystemCall,
    Panic,
    /// The process has not sent a heartbeat that it promised.
    Hung,
    /// Someone has crashed the process on purpose, from the console.
    Forced,
    Other,
}

impl FaultKind {
    fn describe(self) -> &'static str {
        match self {
            Self::DataAccess => "data access violation",
            Self::InstructionAccess => "instruction access violation",
            Self::StackPointer => "bad stack pointer",
            Self::Bus => "bus error",
            Self::UndefinedInstruction => "undefined instruction",
            Self::InvalidState => "invalid processor state",
            Self::FloatingPoint => "floating-point instruction",
            Self::Unaligned => "unaligned access",
            Self::Breakpoint => "breakpoint",
            Self::UnknownSystemCall => "unknown system call",
            Self::Panic => "panic",
            Self::Hung => "hung",
            Self::Forced => "forced from the console",
            Self::Other => "hard fault",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stack {
    Ok,
    /// The stack grew past the bottom of the process's RAM.
    Overflowed,
    /// The stack pointer is not in the RAM below the break, and growth does not explain where it is.
    OutsideRam,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultReport {
    pub fault: Fault,
    /// The address of the faulting instruction. The processor saves that on the process's stack,
    /// so it is `None` if the stack was unusable. For a panic, this is the address of Rust's record
    /// of the file and line, since every panic ends at the same instruction.
    pub pc: Option<u32>,
    pub stack: Stack,
}

impl FaultReport {
    /// A stack pointer further than this below a process's RAM did not get there by growing.
    const FURTHEST_OVERFLOW: u32 = 128 * 1024;
    /// A `push` that faults leaves the stack pointer as it was, up to 14 words above the address.
    const LONGEST_PUSH: u32 = 14 * 4;

    /// `ram` runs up to the process's break.
    pub(crate) fn new(mut fault: Fault, pc: Option<u32>, sp: u32, ram: Span) -> Self {
        let just_below_ram =
            |address: u32| (1..=Self::FURTHEST_OVERFLOW).contains(&ram.start.wrapping_sub(address));
        let failed_push = |address| just_below_ram(address) && sp - address <= Self::LONGEST_PUSH;

        let stack = if !ram.contains(Span::new(sp, Frame::BYTES)) {
            if just_below_ram(sp) { Stack::Overflowed } else { Stack::OutsideRam }
        } else if fault.address.is_some_and(failed_push) {
            Stack::Overflowed
        } else {
            Stack::Ok
        };
        fault.address = fault.address.or(match fault.kind {
            FaultKind::StackPointer => Some(sp),
            FaultKind::InstructionAccess => pc,
            _ => None,
        });
        Self { fault, pc, stack }
    }
}

impl fmt::Display for FaultReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.fault.kind.describe())?;
        if let Some(address) = self.fault.address {
            write!(f, ", address {address:#010x}")?;
        }
        match self.pc {
            Some(pc) => write!(f, ", pc {pc:#010x}")?,
            None => f.write_str(", pc lost")?,
        }
        f.write_str(match self.stack {
            Stack::Ok => ", stack ok",
            Stack::Overflowed => ", stack overflowed",
            Stack::OutsideRam => ", stack outside its RAM",
        })
    }
}
