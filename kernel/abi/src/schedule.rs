//! A node's time zone and opening hours, as they are stored in the [manifest](crate::manifest).

use zerocopy::little_endian::{I16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::time::{MINUTES_PER_DAY, SECONDS_PER_DAY, Time};

pub const MAX_OPENINGS_PER_DAY: usize = 4;
const MINUTES_PER_WEEK: u32 = 7 * MINUTES_PER_DAY;
/// Two a year until 2099, and room for the zones whose clocks also change for Ramadan.
const MAX_OFFSETS: usize = 216;

/// Every offset from UTC that a zone will have, in order.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct TimeZone(pub [Offset; MAX_OFFSETS]);

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Offset {
    /// The [`Time`] from which this applies. It is 0 in unused entries.
    pub from: U32,
    pub minutes_east: I16,
}

impl TimeZone {
    pub const UTC: Self = Self([Offset { from: U32::ZERO, minutes_east: I16::ZERO }; _]);

    pub fn minutes_east(&self, time: Time) -> i32 {
        let begun = self.0.iter().take_while(|offset| (1..=time.0).contains(&offset.from.get()));
        begun.last().map_or(0, |offset| offset.minutes_east.get().into())
    }

    pub fn to_local(&self, time: Time) -> Time {
        time.plus_seconds(60 * self.minutes_east(time))
    }

    /// `None` for a local time that the clocks skip or repeat as they change.
    pub fn to_utc(&self, local: Time) -> Option<Time> {
        // Only the offsets of the day before and the day after can apply.
        let [before, after] = [-1, 1].map(|days| {
            let minutes = self.minutes_east(local.plus_seconds(days * SECONDS_PER_DAY as i32));
            Some(local.plus_seconds(-60 * minutes)).filter(|&time| self.to_local(time) == local)
        });
        if before == after { before } else { before.xor(after) }
    }
}

/// The times of the week at which an exhibit is open.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct Hours(pub [Opening; 7 * MAX_OPENINGS_PER_DAY]);

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Opening {
    /// Minutes since Monday began.
    pub start: u16,
    /// An opening may run on into the next week. This is 0 in unused entries, which come last.
    pub minutes: u16,
}

impl Hours {
    /// Those of an exhibit that never closes.
    pub const ALWAYS: Self = Self([Opening { start: 0, minutes: 0 }; _]);

    pub fn are_given(&self) -> bool {
        self.0[0].minutes != 0
    }

    pub fn is_open_at(&self, local: Time) -> bool {
        let minute = local.minute_of_week() + MINUTES_PER_WEEK;
        let covers = |it: &Opening| {
            (minute - u32::from(it.start)) % MINUTES_PER_WEEK < u32::from(it.minutes)
        };
        !self.are_given() || self.0.iter().any(covers)
    }
}
