//! Shows a few whole RGB565 frames, and then leaves a still picture of all 256 greys.
#![cfg_attr(target_os = "none", no_std, no_main)]

use core::hint::black_box;

use tockade_platform::abi::driver::screen::FORMAT_RGB888;
use tockade_platform::{ErrorCode, alarm, println, screen, syscall};

tockade_platform::main!(run, stack_bytes = 12 * 1024);

const FRAMES: u8 = 11;

/// As the SDK's canvas is.
#[repr(align(4))]
struct Frame([u8; 64 * 64 * 2]);

/// Called before a frame is written, and again once the panel has it.
// The bench watches its address, so it must stay a function.
#[inline(never)]
fn mark() {
    black_box(());
}

fn run() -> Result<(), ErrorCode> {
    println!("marks: {}", mark as fn() as usize);
    let mut frame = Frame([0; _]);
    for seed in 1..=FRAMES {
        for (byte, at) in frame.0.iter_mut().zip(0_u32..) {
            *byte = (at * at / 7) as u8 ^ seed;
        }
        alarm::sleep_ms(20)?;
        mark();
        screen::write(&frame.0)?;
        mark();
    }

    alarm::sleep_ms(20)?;
    screen::set_format(FORMAT_RGB888)?;
    screen::set_window(0, 0, 16, 16)?;
    let (greys, _) = frame.0.as_chunks_mut::<3>();
    greys.iter_mut().zip(0..=u8::MAX).for_each(|(pixel, grey)| *pixel = [grey; 3]);
    screen::write(greys[..256].as_flattened())?;
    loop {
        syscall::wait();
    }
}
