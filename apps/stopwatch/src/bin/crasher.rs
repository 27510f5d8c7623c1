//! Looks at the first button five times a second, and faults if the button is down.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![allow(unsafe_code, reason = "the app's job is to fault")]

use tockade_platform::abi::Driver;
use tockade_platform::abi::driver::button;
use tockade_platform::{ErrorCode, alarm, syscall};

// With its data, this makes a block of 4 KiB.
tockade_platform::main!(run, stack_bytes = 2048);

fn run() -> Result<(), ErrorCode> {
    loop {
        alarm::sleep_ms(200)?;
        if syscall::command::<u32>(Driver::Button, button::READ, 1, 0)? == 1 {
            // SAFETY: the MPU refuses the store, and the kernel ends the process there.
            unsafe { core::ptr::without_provenance_mut::<u32>(4).write_volatile(0) };
        }
    }
}
