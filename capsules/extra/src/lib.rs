//! Capsules for exhibit devices.

#![no_std]
#![forbid(unsafe_code)]

mod gamepad;

pub use gamepad::{Gamepads, Pad, WiredPad};

pub mod matrix;
