//! A light sensor's latest readings, and the shape of any rise in them.

use tockade_sdk::STEP_MS;

const READINGS: usize = (300 / STEP_MS) as usize;
/// A laser in the hand crosses the edge of a sensor within this many readings.
const EDGE_READINGS: usize = (40 / STEP_MS) as usize;

/// In 12-bit counts, oldest first.
#[derive(Clone, Debug)]
pub struct History([u16; READINGS]);

impl History {
    pub fn steady(counts: u32) -> Self {
        Self([counts as u16; READINGS])
    }

    pub fn push(&mut self, counts: u32) {
        self.0.copy_within(1.., 0);
        self.0[READINGS - 1] = counts as u16;
    }

    /// How far the reading has just risen, within the time of one edge.
    pub fn jump(&self) -> u32 {
        rise_over(&self.0[READINGS - 1 - EDGE_READINGS..])
    }

    /// How far the latest reading is above the lowest.
    pub fn rise(&self) -> u32 {
        rise_over(&self.0)
    }

    /// Whether most of the rise came in one edge. Light that fades up has no such edge.
    pub fn rose_in_one_step(&self) -> bool {
        self.0.windows(EDGE_READINGS + 1).any(|edge| 2 * rise_over(edge) > self.rise())
    }
}

fn rise_over(readings: &[u16]) -> u32 {
    readings.last().zip(readings.iter().min()).map_or(0, |(last, least)| (last - least).into())
}
