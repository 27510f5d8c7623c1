//! What the pads decide, apart from their system calls. Times are the alarm's ticks, which wrap.
#![no_std]
#![forbid(unsafe_code)]

pub mod polled;
pub mod stream;

const fn ticks(ms: u32) -> u32 {
    ms * (tockade_platform::alarm::TICKS_PER_SECOND / 1000)
}
