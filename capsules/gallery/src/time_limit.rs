//! Limits what a time server can do to the clock. Its answers are not signed, and the network app
//! that brings them is not trusted.
//!
//! Each setting writes the clock chips. Each change of date costs a write to flash at the next play,
//! and each opening or closing wakes the exhibit or puts it to sleep. So the clock may be *nudged*
//! now and then, if that does neither, but may seldom *jump*.

use tockade_abi::ErrorCode;
use tockade_abi::time::Time;
use tockade_exhibit::{Context, Exhibit};
use tockade_kernel::{Instant, Micros};

/// A clock that is this close is left alone. Both readings drop their fraction, and one is late.
const CLOSE_ENOUGH_S: u32 = 2;
/// More than the internal oscillator drifts in an hour.
const LARGEST_NUDGE_S: u32 = 60;
const BETWEEN_NUDGES: Micros = Micros::from_millis(10 * 60 * 1000);
const BETWEEN_JUMPS: Micros = Micros::from_millis(6 * 60 * 60 * 1000);

#[derive(Default)]
pub struct TimeLimit {
    next_nudge: Instant,
    next_jump: Instant,
}

impl TimeLimit {
    pub fn set_time(&mut self, seconds: u32, context: &mut Context) -> Result<(), ErrorCode> {
        let (time, now, exhibit) = (Time(seconds), context.now(), &mut context.shared);
        if !(Time::EARLIEST..=Time::LATEST).contains(&time) {
            return Err(ErrorCode::Invalid);
        }
        if let Some(own) = exhibit.time() {
            let (next, wait) = match own.0.abs_diff(time.0) {
                ..=CLOSE_ENOUGH_S => return Ok(()),
                error_s if error_s > LARGEST_NUDGE_S => (&mut self.next_jump, BETWEEN_JUMPS),
                _ if standing(own, exhibit) != standing(time, exhibit) => {
                    return Err(ErrorCode::Busy);
                }
                _ => (&mut self.next_nudge, BETWEEN_NUDGES),
            };
            if now < *next {
                return Err(ErrorCode::Busy);
            }
            *next = now + wait;
        }
        exhibit.set_time_quietly(time);
        Ok(())
    }
}

/// What a nudge must not change: the local date, and whether the exhibit is closed.
fn standing(time: Time, exhibit: &Exhibit) -> (u32, bool) {
    (exhibit.time_zone().to_local(time).day(), exhibit.is_closed_at(time))
}
