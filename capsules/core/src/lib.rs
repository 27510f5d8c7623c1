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
mod session;
mod stuck;
mod switch;
mod timekeeper;
mod watchdog;

pub use adc::Adc;
pub use alarm::Alarm;
pub use button::Buttons;
pub use console::{Console, SelfTest};
pub use launcher::Launcher;
pub use led::Leds;
pub use rng::Rng;
pub use session::Session;
pub use stuck::{Observation, Pace, StuckWatch};
pub use switch::{Contact, Switch};
pub use timekeeper::Timekeeper;
pub use watchdog::Watchdog;

fn flag(bit: u32, is_set: bool) -> u32 {
    if is_set { bit } else { 0 }
}
