//! What radio pads and their main node say to each other.

#![no_std]
#![forbid(unsafe_code)]

pub mod polled;
pub mod stream;
