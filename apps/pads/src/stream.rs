//! A pad that streams its stick and its button.

use tockade_pad_wire::stream::{PERIOD_MS, Sample};
use tockade_platform::gamepad::{A, Reading};

pub const PERIOD: u32 = crate::ticks(PERIOD_MS);

/// A tap that was over before the reading still goes out.
pub fn byte_for(reading: Reading) -> u8 {
    Sample { x: reading.x, fire: (reading.held | reading.pressed) & A != 0 }.encode()
}

/// The latest beat, given one that was `due`. Lateness never adds up, and missed beats are skipped.
pub fn latest_beat(due: u32, now: u32) -> u32 {
    now.wrapping_sub(now.wrapping_sub(due) % PERIOD)
}
