//! Sets every driver of a guest's to work, and waits for none, so that a crash finds them busy.

use core::hint::black_box;

use tockade_platform::abi::driver::{adc, button, frames, key_value, rng};
use tockade_platform::abi::syscall::class::{ALLOW_READ_ONLY, ALLOW_READ_WRITE};
use tockade_platform::syscall::command;
use tockade_platform::{Driver, ErrorCode, alarm, gamepad, screen, session, sound, syscall};

use crate::checks::{Failure, Verdict};
use crate::machine::lend_for_good;

/// Turns of a short loop that last about as long as a frame takes to reach the panel.
const LONGEST_DELAY: u32 = 60_000;
const BLIP: u16 = u16::from_be_bytes([sound::STOCK_FOLDER, 1]);

/// Fails if a driver is still busy with the last run, or has an event left from it.
pub fn start_every_driver() -> Verdict {
    static mut BUFFER: [u8; 256] = [0; _];
    let (buffer, random) = (&raw mut BUFFER, alarm::now()?.wrapping_mul(0x9E37_79B1));
    let order = |driver, number, first, second| command::<()>(driver, number, first, second);

    let alarm = tockade_platform::abi::driver::alarm::CANCEL;
    if order(Driver::Alarm, alarm, 0, 0) != Err(ErrorCode::Already) || syscall::poll() {
        return Err(Failure::Untrue("nothing left of the last run"));
    }
    screen::fill(&random.to_be_bytes()[..3])?;
    alarm::fire_in_ms(20)?;
    session::promise(1000);
    gamepad::read(0)?;
    sound::play_effect(BLIP, 0)?;
    order(Driver::Button, button::ENABLE_EVENTS, 1, 0)?;
    order(Driver::Adc, adc::SAMPLE_REPEATEDLY, 0, 100)?;
    lend_for_good::<ALLOW_READ_WRITE>(Driver::Rng, rng::ALLOW_BUFFER, buffer)?;
    order(Driver::Rng, rng::FILL, 256, 0)?;
    lend_for_good::<ALLOW_READ_ONLY>(Driver::KeyValue, key_value::ALLOW_KEY, b"key")?;
    lend_for_good::<ALLOW_READ_ONLY>(Driver::KeyValue, key_value::ALLOW_VALUE, buffer)?;
    order(Driver::KeyValue, key_value::SET, 0, 0)?;
    order(Driver::Frames, frames::SHOW, 0, 0)?;
    // A third of the crashes come before the kernel has done any of it.
    for turn in 0..(random >> 8) % 3 * (random % LONGEST_DELAY) {
        black_box(turn);
    }
    Ok(())
}
