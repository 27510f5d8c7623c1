//! A moving picture, to bring up the path from an app to the panel.
#![cfg_attr(target_os = "none", no_std, no_main)]

use tockade_platform::{ErrorCode, gamepad, println, screen};

tockade_platform::main!(draw, stack_bytes = 10 * 1024);

fn draw() -> Result<(), ErrorCode> {
    println!("bubble-trouble started");
    let mut pixels = [[0; 2]; 64 * 64];
    for frame in 0u16.. {
        let stick = gamepad::read(0).map_or(32, |pad| (pad.x + 2048) as u16 / 64);
        for (i, pixel) in (0u16..).zip(&mut pixels) {
            let (x, y) = (i % 64, i / 64);
            let lit = x == stick || y == frame % 64;
            *pixel = if lit { 0xFFFF } else { (x / 2) << 11 | y << 5 | 8 }.to_be_bytes();
        }
        screen::set_window(0, 0, 64, 64)?;
        screen::write(pixels.as_flattened())?;
        screen::show(20_000)?;
    }
    Ok(())
}
