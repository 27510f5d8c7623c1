//! What the kernel asks of the processor.

use tockade_abi::syscall::variant;
use tockade_abi::{ErrorCode, Reply, Span};
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::{Fault, Interrupts, Ram};

pub trait Cpu {
    /// The settings of the memory protection unit (MPU) for one process.
    type MpuConfig;

    /// Whether the MPU can cover exactly these spans, given its rules of size and alignment.
    fn can_protect(flash: Span, ram: Span) -> bool;

    /// Settings that let a process read and execute exactly `flash`, and read and write exactly
    /// `ram`. `None` if the MPU cannot do that, or if the flash is not meant for apps.
    fn mpu_config(&self, flash: Span, ram: Span) -> Option<Self::MpuConfig>;

    /// Applies `config` to every later [`run`](Self::run).
    fn configure_mpu(&mut self, config: &Self::MpuConfig);

    /// Runs a process, unprivileged, from the [`Frame`] at its stack pointer until it traps. If an
    /// interrupt has not been [taken](Self::take_interrupts) yet, the process traps at once.
    ///
    /// `app_ram` is all of app RAM. It is borrowed because the process changes its own part of it.
    fn run(&mut self, registers: &mut Registers, app_ram: &mut Ram) -> Trap;

    /// What went wrong, after a run that ended in [`Trap::Fault`].
    fn take_fault(&mut self) -> Fault;

    /// Acknowledges all interrupts so far, and returns those that came from devices.
    fn take_interrupts(&mut self) -> Interrupts;

    /// Returns when there is an interrupt to take.
    fn sleep(&mut self);
}

/// Why a process stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// The number is the call's class, which is the immediate of the `svc` instruction.
    SystemCall(u8),
    Interrupt,
    Fault,
}

/// The registers that are not in a process's [`Frame`]. The context switch relies on this layout.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Registers {
    pub r4_to_r11: [u32; 8],
    pub sp: u32,
}

/// What the processor pushes on a process's stack when it traps, and pops to resume it.
#[derive(Clone, Debug, Default, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Frame {
    pub r0_to_r3: [U32; 4],
    pub r12: U32,
    pub lr: U32,
    pub pc: U32,
    pub xpsr: U32,
}

impl Frame {
    pub const BYTES: u32 = size_of::<Self>() as u32;
    const THUMB_ADDRESS: u32 = 1;
    const XPSR_THUMB: u32 = 1 << 24;
    const XPSR_EXCEPTION_NUMBER: u32 = 0x1FF;

    /// Turns a frame of zeros into the one that starts a process at `function`.
    pub(crate) fn enter(&mut self, function: u32, arguments: [u32; 4]) {
        self.set(arguments);
        self.pc = U32::new(function & !Self::THUMB_ADDRESS);
        self.xpsr = U32::new(Self::XPSR_THUMB);
    }

    pub fn arguments(&self) -> [u32; 4] {
        self.r0_to_r3.map(U32::get)
    }

    pub(crate) fn reply(&mut self, result: Result<Reply, ErrorCode>) {
        match result {
            Ok(Reply::Done) => self.set([variant::SUCCESS]),
            Ok(Reply::One(a)) => self.set([variant::SUCCESS_U32, a]),
            Ok(Reply::Two(a, b)) => self.set([variant::SUCCESS_2_U32, a, b]),
            Ok(Reply::Three(a, b, c)) => self.set([variant::SUCCESS_3_U32, a, b, c]),
            Err(error) => self.set([variant::FAILURE, error as u32]),
        }
    }

    /// Sets r0 onwards and leaves the rest alone, as libtock-c and libtock-rs require.
    pub(crate) fn set<const N: usize>(&mut self, values: [u32; N]) {
        self.r0_to_r3[..N].copy_from_slice(&values.map(U32::new));
    }

    /// Makes it look as if the process had called `function` from where it stands.
    pub(crate) fn call(&mut self, function: u32, arguments: [u32; 4]) {
        self.set(arguments);
        self.lr = self.pc | Self::THUMB_ADDRESS;
        self.pc = U32::new(function & !Self::THUMB_ADDRESS);
    }

    /// A process can have a driver write over its frame, by sharing that memory. The process must
    /// not be able to pose as an interrupted exception handler that way.
    pub(crate) fn force_thread_mode(&mut self) {
        self.xpsr &= !Self::XPSR_EXCEPTION_NUMBER;
    }
}
