//! Notices a module that has died or lost its settings, which it has no way to report.

use core::mem;

use tockade_kernel::{Instant, Micros};

const WINDOW: Micros = Micros::from_millis(2000);
/// A transparent radio is checked after 1, 2, 4 and 8 bad windows, and then after this many more.
const MAX_WINDOWS_UNCHECKED: u32 = 16;
/// A radio that only sends is checked after this many windows, once the controls are idle.
const SENDER_WINDOWS: u32 = 5;
const STILL_TIME: Micros = Micros::from_millis(4000);

/// What came from the module in one window of time.
#[derive(Default)]
pub struct Traffic {
    pub bytes: u32,
    pub garbled_bytes: u32,
    pub frames: u32,
}

pub enum Remedy {
    /// Ask an API module something, to hear it answer.
    Ping,
    Check,
    SetUp,
}

#[derive(Default)]
pub struct Watch {
    pub traffic: Traffic,
    window_ends: Instant,
    /// The windows in a row that had no sign of a working module.
    bad_windows: u32,
}

impl Watch {
    pub fn begin_window(&mut self, now: Instant) -> Traffic {
        self.window_ends = now + WINDOW;
        mem::take(&mut self.traffic)
    }

    pub fn window_ends(&self) -> Instant {
        self.window_ends
    }

    /// A module at the wrong rate gives framing errors, and one on the wrong channel gives nothing.
    pub fn judge_listener(&mut self, now: Instant) -> Option<Remedy> {
        let Traffic { bytes, garbled_bytes, .. } = self.begin_window(now);
        let bad = self.tally(bytes > garbled_bytes.saturating_mul(4));
        let is_due = bad.is_power_of_two() || bad > 0 && bad.is_multiple_of(MAX_WINDOWS_UNCHECKED);
        is_due.then_some(Remedy::Check)
    }

    /// A transparent module says nothing of what it sends, so only a check shows that it is alive.
    /// A check loses no bytes but delays them, so it waits until nobody is playing.
    pub fn judge_sender(&mut self, last_input: Instant, now: Instant) -> Option<Remedy> {
        self.begin_window(now);
        let is_due = self.bad_windows + 1 >= SENDER_WINDOWS && now - last_input >= STILL_TIME;
        self.tally(is_due);
        is_due.then_some(Remedy::Check)
    }

    /// On a line that is flooded with noise, the lack of an answer would prove nothing.
    pub fn judge_api(&mut self, byte_time: Micros, now: Instant) -> Option<Remedy> {
        let Traffic { bytes, frames, .. } = self.begin_window(now);
        let is_flooded = u64::from(bytes) * byte_time.0 > WINDOW.0 / 2;
        match self.tally(frames > 0 || is_flooded) {
            0 => None,
            bad if bad % 2 == 1 => Some(Remedy::Ping),
            _ => Some(Remedy::SetUp),
        }
    }

    /// Says how many windows in a row have been bad.
    fn tally(&mut self, is_good: bool) -> u32 {
        self.bad_windows = if is_good { 0 } else { self.bad_windows.wrapping_add(1) };
        self.bad_windows
    }
}
