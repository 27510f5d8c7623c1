//! Starts well, and panics a second later.
#![cfg_attr(target_os = "none", no_std, no_main)]

use tockade_platform::{ErrorCode, alarm};

tockade_platform::main!(stumble, stack_bytes = 1024);

fn stumble() -> Result<(), ErrorCode> {
    alarm::sleep_ms(1000)?;
    panic!("tripped");
}
