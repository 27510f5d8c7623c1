//! Asks every servo for every pulse width, most of which would break it.
#![cfg_attr(target_os = "none", no_std, no_main)]

use tockade_platform::abi::driver::servo;
use tockade_platform::syscall::command;
use tockade_platform::{Driver, ErrorCode, alarm, println};

tockade_platform::main!(flail, stack_bytes = 1024);

/// Longer than the time between pulses.
const PAUSE_MS: u32 = 25;
/// The time between one servo's first pulse and the next one's.
const START_GAP_MS: u32 = 120;

fn flail() -> Result<(), ErrorCode> {
    let servos = command::<u32>(Driver::Servo, servo::COUNT, 0, 0)?;
    alarm::sleep_ms(servos * START_GAP_MS)?;
    let ask = |how, width| {
        (0..servos).try_for_each(|servo| command::<()>(Driver::Servo, how, servo, width))
    };
    for width_us in 0..=u32::from(u16::MAX) {
        ask(servo::SET_PULSE_US, width_us)?;
        if width_us.is_multiple_of(if width_us < 3000 { 100 } else { 4096 }) {
            alarm::sleep_ms(PAUSE_MS)?;
        }
    }
    // Widths that would wrap round in a timer or a multiplication.
    for how in [servo::SET_PULSE_US, servo::SET_PULSE_NS] {
        for width in [0, u32::MAX, 1, 1 << 31, 1 << 16, u32::MAX / 1000 + 1] {
            ask(how, width)?;
            alarm::sleep_ms(PAUSE_MS)?;
        }
    }
    println!("flail: done with {servos} servos");
    Ok(())
}
