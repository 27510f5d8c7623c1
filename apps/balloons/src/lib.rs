//! Hold three sinking balloons up with one laser for a minute. `game.rs` has the rules, and
//! `booth.rs` joins them to the devices.
#![no_std]
#![forbid(unsafe_code)]

mod balloon;
mod booth;
mod game;
mod laser;
mod outcome;
mod test_mode;

pub use balloon::Balloon;
pub use booth::Booth;
pub use game::{Game, Input, Phase, Shown};
pub use test_mode::Request;
