//! The parts on an I2C bus: the accelerometer, the digits and the clock.

mod bus;
mod clock;
mod digits;
mod tilt;
