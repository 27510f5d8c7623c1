//! Tock's standard drivers and the process console.

#![no_std]
#![forbid(unsafe_code)]

mod adc;
mod alarm;
mod button;
mod console;
mod launcher;
mod led;
mod rng;
mod switch;

pub use adc::Adc;
pub use alarm::Alarm;
pub use button::Buttons;
pub use console::Console;
pub use launcher::Launcher;
pub use led::Leds;
pub use rng::Rng;
pub use switch::{Contact, Switch};
