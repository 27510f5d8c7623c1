//! From the process's first instruction to its `main`, and what a panic does.
#![allow(unsafe_code)]

use core::arch::{asm, naked_asm};
use core::panic::PanicInfo;
use core::ptr;

use tockade_abi::driver::debug;
use tockade_abi::syscall::{class, exit_kind, memop};
use tockade_abi::{Driver, ErrorCode};

unsafe extern "C" {
    /// Defined by [`main!`](crate::main).
    fn tockade_main() -> !;
}

/// The kernel enters with r0 at the start-up words of app.ld, and only 32 bytes of RAM in reach:
/// enough for a system call's frame, but not for Rust.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn tockade_start() -> ! {
    naked_asm!(
        // Tells a debugger that a backtrace ends here.
        ".cfi_sections .debug_frame",
        ".cfi_startproc",
        ".cfi_undefined lr",

        // r4 where the binary belongs, r5 break, r6 stack top, r7 to r9 .data, r10 and r11 .bss.
        "ldm r0, {{r4-r11}}",
        "cmp r0, r4",
        "bne 4f",

        "movs r0, #{set_break}",
        "mov r1, r5",
        "svc {memop}",
        "mov sp, r6",
        "movs r0, #{hint_stack_top}",
        "mov r1, r6",
        "svc {memop}",
        "movs r0, #{hint_heap_start}",
        "mov r1, r5",
        "svc {memop}",

        "2: subs r7, #4",
        "itt hs",
        "ldrhs r0, [r8, r7]",
        "strhs r0, [r9, r7]",
        "bhi 2b",

        "movs r0, #0",
        "3: subs r10, #4",
        "it hs",
        "strhs r0, [r11, r10]",
        "bhi 3b",

        "bl {main}",

        // Linked for another slot: every absolute address in the binary is wrong.
        "4: movs r0, #{debug}",
        "movs r1, #{alert}",
        "movs r2, #{wrong_location}",
        "svc {command}",
        "movs r0, #{terminate}",
        "movs r1, #{fail}",
        "svc {exit}",
        ".cfi_endproc",
        memop = const class::MEMOP,
        command = const class::COMMAND,
        exit = const class::EXIT,
        set_break = const memop::SET_BREAK,
        hint_stack_top = const memop::HINT_STACK_TOP,
        hint_heap_start = const memop::HINT_HEAP_START,
        debug = const Driver::Debug.number(),
        alert = const debug::ALERT,
        wrong_location = const debug::ALERT_WRONG_LOCATION,
        terminate = const exit_kind::TERMINATE,
        fail = const ErrorCode::Fail as u32,
        main = sym tockade_main,
    )
}

/// Ends in a fault, so that the exhibit's restart policy applies and the crash log has the line.
#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let location = info.location();
    match location {
        Some(at) => crate::println!("panicked at {}:{}: {}", at.file(), at.line(), info.message()),
        None => crate::println!("panicked: {}", info.message()),
    }
    // SAFETY: the kernel ends the process at the call, or Tock's at the instruction after it.
    unsafe {
        asm!(
            "svc {exit}",
            "udf #0",
            exit = const class::EXIT,
            in("r0") exit_kind::PANIC,
            in("r1") location.map_or(ptr::null(), ptr::from_ref),
            options(noreturn, nostack),
        )
    }
}
