//! Makes each kind of system call to every driver, and then waits for upcalls. The app says where
//! each call is, and `tockade bench` does the counting.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![allow(unsafe_code, reason = "each call must be one instruction at a known address")]

use core::sync::atomic::AtomicU8;

use tockade_platform::abi::Driver;
use tockade_platform::abi::driver::{EXISTS, alarm::UPCALL_FIRED, console};
#[cfg(target_os = "none")]
use tockade_platform::abi::syscall::class;
use tockade_platform::{ErrorCode, alarm, println, syscall};

tockade_platform::main!(run, stack_bytes = 2048);

const CALLS_PER_DRIVER: usize = 11;
const ALARMS: usize = 101;

type Call = unsafe extern "C" fn(usize, usize, usize, usize);

/// A function of one instruction and a return. Apps are also compiled for the host, to be linted.
macro_rules! one_instruction {
    ($name:ident, $($instruction:tt)*) => {
        #[cfg_attr(target_os = "none", unsafe(naked))]
        unsafe extern "C" fn $name(_: usize, _: usize, _: usize, _: usize) {
            #[cfg(target_os = "none")]
            core::arch::naked_asm!($($instruction)*)
        }
    };
}

one_instruction!(command, "svc {}", "bx lr", const class::COMMAND);
one_instruction!(allow_read_only, "svc {}", "bx lr", const class::ALLOW_READ_ONLY);
one_instruction!(allow_read_write, "svc {}", "bx lr", const class::ALLOW_READ_WRITE);
one_instruction!(subscribe, "svc {}", "bx lr", const class::SUBSCRIBE);
one_instruction!(upcall, "nop", "bx lr");

fn run() -> Result<(), ErrorCode> {
    let marks = [command as Call, allow_read_only, allow_read_write, subscribe, upcall];
    let [c, r, w, s, function] = marks.map(|it| it as usize);
    println!("marks: {c} {r} {w} {s} {function}");
    alarm::sleep_ms(20)?;

    static BUFFER: [AtomicU8; 16] = [const { AtomicU8::new(0) }; _];
    let buffer = [BUFFER.as_ptr().expose_provenance(), BUFFER.len()];
    let call = |call: Call, driver: Driver, number: u32, [first, second]: [usize; 2]| {
        // SAFETY: the buffer is static and may change at any time, and the upcall does nothing.
        unsafe { call(driver.number() as usize, number as usize, first, second) }
    };
    for &driver in Driver::ALL {
        for _ in 0..CALLS_PER_DRIVER {
            call(command, driver, EXISTS, [0, 0]);
            call(allow_read_only, driver, 0, buffer);
            call(allow_read_write, driver, 0, buffer);
            call(subscribe, driver, 0, [function, 0]);
        }
        call(subscribe, driver, 0, [0, 0]);
    }

    call(subscribe, Driver::Alarm, UPCALL_FIRED, [function, 0]);
    for _ in 0..ALARMS {
        alarm::fire_in_ms(1)?;
        syscall::wait();
    }

    call(allow_read_write, Driver::Console, console::ALLOW_INPUT, buffer);
    call(subscribe, Driver::Console, console::UPCALL_READ, [function, 0]);
    loop {
        syscall::command::<()>(Driver::Console, console::READ, 1, 0)?;
        syscall::wait();
    }
}
