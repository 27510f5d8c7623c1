//! The kernel's [`Cpu`] trait, on an ARMv7-M processor.
//!
//! The trait's methods are safe, so no use of them may give a process any of the kernel's memory.
//! A [`Processor`] is told once which flash is for apps, and refuses to map any other. It runs a
//! process only if the caller lends it the RAM that is mapped.

use core::ptr;
use core::sync::atomic::Ordering;

use cortex_m::peripheral::scb::{Exception, SystemHandler};
use cortex_m::peripheral::{MPU, SCB};
use cortex_m::{asm, interrupt};
use tockade_abi::Span;
use tockade_kernel::cpu::{Cpu, Registers, Trap};
use tockade_kernel::{Fault, Flash, Interrupts, Ram};

use crate::fault::FaultStatus;
use crate::mpu::{self, REGIONS, Region};
use crate::switch::{self, cause};
use crate::wake::{PENDING, priority};

const MPU_ENABLE: u32 = 1 << 0;
/// The kernel sees the default memory map wherever no region applies.
const MPU_PRIVILEGED_DEFAULT: u32 = 1 << 2;

pub struct Processor {
    scb: SCB,
    mpu: MPU,
    app_flash: [Span; 3],
    /// The RAM that the MPU now lets a process change.
    mapped_ram: Span,
}

/// Regions, and the RAM that they cover. Only a [`Processor`] can make one.
pub struct MpuConfig([Region; REGIONS], Span);

impl Processor {
    /// The FPU stays off, as it is after reset. No frame holds its state, and using it faults.
    ///
    /// Processes can be given no other flash than this.
    pub fn new(mut scb: SCB, mpu: MPU, flash: &Flash) -> Self {
        for fault in [Exception::MemoryManagement, Exception::BusFault, Exception::UsageFault] {
            scb.enable(fault);
        }
        // SAFETY: no critical section relies on priorities, and these are what the switch needs.
        unsafe {
            scb.set_priority(SystemHandler::SVCall, priority::SVC);
            scb.set_priority(SystemHandler::PendSV, priority::PEND_SV);
        }
        let Flash { installed, built_in, background } = flash;
        let app_flash =
            [span_of(installed.bytes), span_of(built_in.bytes), span_of(background.bytes)];
        let none = Span::default();
        let mut processor = Self { scb, mpu, app_flash, mapped_ram: none };
        let no_access = mpu::regions(none, none).expect("empty spans need no region");
        processor.configure_mpu(&MpuConfig(no_access, none));
        processor
    }
}

fn span_of(bytes: &[u8]) -> Span {
    Span::new(ptr::from_ref(bytes).addr() as u32, bytes.len() as u32)
}

impl Cpu for Processor {
    type MpuConfig = MpuConfig;

    fn can_protect(flash: Span, ram: Span) -> bool {
        mpu::regions(flash, ram).is_some()
    }

    fn mpu_config(&self, flash: Span, ram: Span) -> Option<MpuConfig> {
        let is_app_flash = self.app_flash.iter().any(|region| region.contains(flash));
        mpu::regions(flash, ram).filter(|_| is_app_flash).map(|regions| MpuConfig(regions, ram))
    }

    fn configure_mpu(&mut self, config: &MpuConfig) {
        // SAFETY: only the kernel runs while the MPU is off. It is off so that no half-written
        // region, with a new base and an old size, ever applies.
        unsafe {
            self.mpu.ctrl.write(0);
            for region in &config.0 {
                self.mpu.rbar.write(region.rbar);
                self.mpu.rasr.write(region.rasr);
            }
            self.mpu.ctrl.write(MPU_ENABLE | MPU_PRIVILEGED_DEFAULT);
        }
        asm::dsb();
        asm::isb();
        self.mapped_ram = config.1;
    }

    fn run(&mut self, registers: &mut Registers, app_ram: &mut Ram) -> Trap {
        let [low, high] = app_ram.banks();
        let holds_it = |bank: &[u8]| span_of(bank).contains(self.mapped_ram);
        // With the check in the second branch, the usual case takes 14 instructions fewer.
        let bank = if holds_it(low) {
            low
        } else {
            assert!(holds_it(high), "the caller must have the process's RAM to lend");
            high
        };
        // SAFETY: the MPU has been on since `new`, with only an `MpuConfig` in it. So the process
        // can write nothing but `mapped_ram`, and the caller has just lent all of that.
        match unsafe { switch::run(registers, bank.as_mut_ptr()) } {
            class @ ..cause::INTERRUPT => Trap::SystemCall(class as u8),
            cause::INTERRUPT => Trap::Interrupt,
            _ => Trap::Fault,
        }
    }

    fn take_fault(&mut self) -> Fault {
        let scb = &self.scb;
        let status = FaultStatus {
            mmfar: scb.mmfar.read(),
            bfar: scb.bfar.read(),
            cfsr: scb.cfsr.read(),
            hfsr: scb.hfsr.read(),
        };
        // SAFETY: writing these bits back only clears them.
        unsafe {
            scb.cfsr.write(status.cfsr);
            scb.hfsr.write(status.hfsr);
        }
        status.into()
    }

    fn take_interrupts(&mut self) -> Interrupts {
        Interrupts(PENDING.swap(0, Ordering::Acquire) as u16)
    }

    fn sleep(&mut self) {
        // `wfi` wakes for an interrupt that is masked, so none can slip in after the test.
        interrupt::free(|_| {
            if PENDING.load(Ordering::Relaxed) == 0 {
                // Once a debug probe has set DBG_SLEEP, an STM32F4 can run the instructions after
                // `wfi` wrongly. Its errata (ES0206) ask for three that do nothing.
                // SAFETY: none of the four touches memory or a register.
                unsafe {
                    core::arch::asm!("wfi", "nop", "nop", "nop", options(nostack, preserves_flags))
                };
            }
        });
    }
}
