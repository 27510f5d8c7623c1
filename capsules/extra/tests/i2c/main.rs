//! The accelerometer and the digits, through their system calls, on one bus.

mod bus;
mod digits;
mod tilt;
