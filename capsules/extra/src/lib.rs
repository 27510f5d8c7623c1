//! Capsules for exhibit devices.

#![no_std]
#![forbid(unsafe_code)]
// The firmware is optimised for size, except for the displays' loops over pixels.

pub mod buzzer;
pub mod coin;
mod display;
pub mod ds3231;
pub mod encoder;
pub mod ethernet;
pub mod gamepad;
mod health;
pub mod ht16k33;
mod i2c;
pub mod ibutton;
pub mod matrix;
pub mod max7219;
pub mod mma8452q;
pub mod mp3;
pub mod nes_pad;
pub mod nt35510;
pub mod output;
mod owner_watch;
pub mod pwm;
pub mod radio;
pub mod radio_pads;
pub mod sd_card;
pub mod sensors;
pub mod serial;
pub mod servo;
mod spi;
pub mod vs1053;
mod wait;
pub mod ws2812;
pub mod xbee;
