//! A minimal kernel for QEMU's `netduinoplus2`, an STM32F405, with only a console and an alarm.
//!
//! This is all that a board must supply: memory, a clock, a list of capsules and `kernel_fault`.
//! The manifest and the apps are at the Nucleo's addresses, so they need no rebuilding. The drivers
//! suit QEMU's models only: a real chip would also need its clocks, pins and baud rate set up.

#![no_std]
#![no_main]
#![allow(unsafe_code)]

mod clock;
#[allow(dead_code, reason = "build.rs uses the rest")]
mod map;
mod usart;

use core::fmt::Write;
use core::{ptr, slice};

use cortex_m::peripheral::SCB;
use cortex_m::singleton;
use cortex_m_rt::entry;
use tockade_abi::manifest::Manifest;
use tockade_abi::map::{APP_FLASH, MANIFEST_FLASH};
use tockade_abi::{Span, status};
use tockade_capsules_core::{Alarm, Console};
use tockade_cortex_m::Processor;
use tockade_exhibit::{Exhibit, Supervisor};
use tockade_kernel::{
    CapsuleEntry, Flash, Interrupts, Kernel, Memory, ProcessControl, Ram, Region,
};
use zerocopy::FromZeros;

use crate::clock::Clock;
use crate::map::APP_RAM;
use crate::usart::Usart;

// SAFETY: this is the board. Of its capsules, only the console is given the capability.
const PROCESS_CONTROL: ProcessControl = unsafe { ProcessControl::new() };

#[entry]
fn main() -> ! {
    let core = cortex_m::Peripherals::take().expect("this runs once");
    // SAFETY: these spans are on the chip and do not overlap. The linker puts nothing in them, and
    // `main` runs once.
    let (manifest, app_flash, ram) =
        unsafe { (claim(MANIFEST_FLASH), claim(APP_FLASH), claim(APP_RAM)) };
    let manifest = Manifest::read(manifest.bytes).expect("the image has a manifest");
    let memory = Memory { flash: Flash::new(app_flash), ram: Ram::new(ram) };

    let processor = Processor::new(core.SCB, core.MPU, &memory.flash);
    let clock = &*singleton!(: Clock = Clock::start(core.SYST)).expect("this runs once");
    let status = singleton!(: status::Table = FromZeros::new_zeroed()).expect("this runs once");
    let exhibit = Exhibit::new(manifest, clock, PROCESS_CONTROL);

    let mut alarm = Alarm::default();
    let mut console = Console::new(Usart::start(), SCB::sys_reset, PROCESS_CONTROL);
    let mut capsules = [
        CapsuleEntry::new(&mut alarm, Interrupts::NONE),
        CapsuleEntry::new(&mut console, Interrupts::ALL),
    ];

    let mut kernel = Kernel::new(processor, clock, memory, status, exhibit, &mut capsules);
    Supervisor::new(kernel.context(), PROCESS_CONTROL).load_apps();
    kernel.run_for_ever()
}

/// # Safety
/// `span` must be memory that nothing else refers to.
unsafe fn claim(span: Span) -> Region<&'static mut [u8]> {
    let start = ptr::with_exposed_provenance_mut(span.start as usize);
    // SAFETY: the caller has promised that.
    let bytes = unsafe { slice::from_raw_parts_mut(start, span.len as usize) };
    Region { address: span.start, bytes }
}

/// Every panic and every fault in the kernel ends here, on a fresh stack.
#[unsafe(no_mangle)]
extern "C" fn kernel_fault(pc: u32) -> ! {
    write!(Usart::start(), "\r\nkernel panic, pc {pc:#010x}\r\n").ok();
    SCB::sys_reset()
}

/// The fault that this raises leads to [`kernel_fault`].
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::asm::udf()
}
