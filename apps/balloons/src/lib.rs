//! Hold three sinking balloons up with one laser for a minute. These are the rules; `main.rs` joins
//! them to the devices.
#![no_std]
#![forbid(unsafe_code)]

mod balloon;
mod game;
mod laser;
mod outcome;
mod test_mode;

pub use balloon::Balloon;
pub use game::{Game, Input, Phase, STEP_MS, Shown};
pub use test_mode::Request;
