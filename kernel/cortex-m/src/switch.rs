//! The context switch between the kernel and a process.
//!
//! The kernel is a privileged thread on the main stack, and a process an unprivileged thread on
//! the process stack. Three handlers move between them, and **no other handler ever does**:
//!
//! | Handler | Interrupting the kernel | Interrupting a process |
//! |---|---|---|
//! | `SVCall` | Enters the process | Returns to the kernel with a system call |
//! | `PendSV` | Nothing | Returns to the kernel, because a device asked |
//! | Faults | Calls the board's `kernel_fault` | Returns to the kernel with a fault |
//!
//! Each reads its direction from `lr`, which is sound only because of the priorities. A device
//! interrupt that arrives round an `svc` returns to where it came from, so the `SVCall` chained
//! behind it still sees its caller's `lr`. `PendSV` is the least urgent of all, so it cannot
//! overtake an `SVCall` and leave it pending for the kernel to trip over.

use core::arch::{global_asm, naked_asm};
use core::mem::offset_of;

use tockade_kernel::cpu::{Frame, Registers};

use crate::wake::PENDING;

/// Why a process stopped, unless it was for a system call, whose class is below these.
pub(crate) mod cause {
    pub const INTERRUPT: u32 = 0x100;
    pub const FAULT: u32 = 0x101;
}

/// Runs a process until it traps.
///
/// # Safety
/// The MPU must confine unprivileged code to memory that it may change, all of it in `app_ram`.
/// `registers` may hold anything. The processor pops the frame at `sp` with the process's own
/// rights, and reports a frame that is out of reach or malformed as a fault of the process.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn run(registers: &mut Registers, app_ram: *mut u8) -> u32 {
    naked_asm!(
        "push {{r3-r11, lr}}", // r3 only keeps the stack aligned
        "ldm r0, {{r4-r12}}",
        "msr psp, r12",
        "mov r1, #{interrupt}",
        // The process runs in here. Our r0 and r1 wait on the main stack, where a handler
        // replaces r1 if the cause was anything else.
        "svc #0",
        "mrs r12, psp",
        "stm r0, {{r4-r12}}",
        "mov r0, r1",
        "pop {{r3-r11, pc}}",
        interrupt = const cause::INTERRUPT,
    )
}

global_asm!(
    ".section .text.switch, \"ax\"",
    ".macro handler name",
    "    .global \\name",
    "    .type \\name, %function",
    "    .thumb_func",
    "\\name:",
    ".endm",
    //
    "handler SVCall",
    "    tst lr, #{from_process}",
    "    bne 1f",
    // An interrupt since the kernel last looked has already spent its PendSV, on the kernel.
    // Go back, or its work would wait for the next one. Any later PendSV finds the process.
    "    ldr r0, ={pending}",
    "    ldr r0, [r0]",
    "    cbnz r0, 4f",
    "    movs r0, #{unprivileged}",
    "    msr control, r0",
    "    ldr pc, 7f",
    // The class is the low byte of the `svc`. The processor has only just stacked this frame, past
    // the MPU, so it is the process's own and its pc is true.
    "1:  mrs r0, psp",
    "    ldr r0, [r0, #{stacked_pc}]",
    "    ldrb r0, [r0, #-2]",
    "2:  str r0, [sp, #4]", // the kernel's stacked r1
    "3:  movs r0, #0",
    "    msr control, r0",
    // Returning from an exception also does the work of an `isb` after the write to CONTROL.
    "    ldr pc, 6f",
    "4:  bx lr",
    //
    "handler PendSV",
    "    tst lr, #{from_process}",
    "    bne 3b",
    "    bx lr",
    //
    "handler HardFault",
    "handler MemoryManagement",
    "handler BusFault",
    "handler UsageFault",
    "    tst lr, #{from_process}",
    "    beq 5f",
    // If the fault was in stacking another exception, that one is still pending. It belongs to
    // the dead process, and must not be taken as the kernel's.
    "    ldr r1, ={shcsr}",
    "    ldr r0, [r1]",
    "    bic r0, #{pending_exceptions}",
    "    str r0, [r1]",
    "    dsb",
    "    mov r0, #{fault}",
    "    b 2b",
    // The fault may be that the kernel's stack has overflowed, and nothing on it is needed again.
    "5:  ldr r1, =_stack_end",
    "    movs r0, #0",
    "    cmp sp, r1",
    "    it hs",
    "    ldrhs r0, [sp, #{stacked_pc}]",
    "    ldr r1, =_stack_start",
    "    mov sp, r1",
    "    b {kernel_fault}",
    ".balign 4",
    "6:  .word {to_kernel}",
    "7:  .word {to_process}",
    ".ltorg",
    from_process = const 1 << 2,
    unprivileged = const 1,
    to_process = const 0xFFFF_FFFD_u32,
    to_kernel = const 0xFFFF_FFF9_u32,
    shcsr = const 0xE000_ED24_u32,
    pending_exceptions = const 0b1111 << 12,
    stacked_pc = const offset_of!(Frame, pc),
    fault = const cause::FAULT,
    pending = sym PENDING,
    kernel_fault = sym kernel_fault,
);

unsafe extern "C" {
    /// The board's last resort. `pc` is 0 if it was lost with the stack.
    fn kernel_fault(pc: u32) -> !;
}
