//! Radio boats pump water into the other team's goal.
//!
//! A [`helm`] steers the [`craft`] that was touched with the same key, and the [`admiral`] referees.
//! Each is a pure state machine that hears [`message`]s and is stepped every [`STEP_MS`]. The three
//! binaries join them to their devices.
#![no_std]
#![forbid(unsafe_code)]

pub mod admiral;
pub mod craft;
pub mod helm;
pub mod link;
pub mod message;
mod replies;
pub mod scoreboard;

pub use tockade_sdk::STEP_MS;

/// The heartbeat that paces all traffic.
pub const BEAT_MS: u32 = 200;
pub const STAND_DOWN_MS: u32 = 10_000;

/// Counts a timer down by a step, and says whether it has run out.
fn run_down(ms_left: &mut u32) -> bool {
    *ms_left = ms_left.saturating_sub(STEP_MS);
    *ms_left == 0
}
