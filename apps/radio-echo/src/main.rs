//! Sends whatever the radio hears back to its sender, to test a link.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

use tockade_platform::Driver::Radio;
use tockade_platform::abi::driver::radio::*;
use tockade_platform::syscall::{command, share, share_mut, wait_for};
use tockade_platform::{ErrorCode, alarm};

tockade_platform::main!(echo, stack_bytes = 1024);

fn echo() -> Result<(), ErrorCode> {
    let mut buffer = [0; MAX_PAYLOAD_BYTES];
    command::<()>(Radio, LISTEN, 0, 0)?;
    loop {
        let receive = || command::<[u32; 3]>(Radio, RECEIVE, 0, 0);
        match share_mut(Radio, ALLOW_INCOMING, &mut buffer, receive)? {
            [0, _, _] => _ = wait_for(Radio, UPCALL_ARRIVED),
            [len, sender, _] => share(Radio, ALLOW_OUTGOING, &buffer, || send(sender, len))?,
        }
    }
}

fn send(to: u32, len: u32) -> Result<(), ErrorCode> {
    loop {
        match command(Radio, SEND, to, len) {
            Err(ErrorCode::Busy | ErrorCode::Off) => alarm::sleep_ms(1)?,
            outcome => return outcome,
        }
    }
}
