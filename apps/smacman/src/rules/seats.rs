//! Who plays each side, and who is ready to.

use core::ops::Index;

use tockade_sdk::STEP_MS;

use super::{Controls, Side};

/// How long a ready player waits for someone who has not joined, or whose pad is lost.
const EMPTY_SEAT_MS: u32 = 10_000;
/// How long they wait in a pause for someone who was playing, and may only be busy.
const SILENT_SEAT_MS: u32 = 30_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seat {
    pub bot: bool,
    pub ready: bool,
    pub pad_lost: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Seats {
    seats: [Seat; 2],
    wait: Option<Wait>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Wait {
    limit_ms: u32,
    left_ms: u32,
}

impl Index<Side> for Seats {
    type Output = Seat;

    fn index(&self, side: Side) -> &Seat {
        &self.seats[side as usize]
    }
}

impl Seats {
    /// While one player is ready and the other is not: the time until the bot steps in.
    pub fn bot_in_ms(&self) -> Option<u32> {
        self.wait.map(|wait| wait.left_ms)
    }

    /// A player whose pad is lost, and for whom the bot is not playing.
    pub fn missing(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self[side].pad_lost && !self[side].bot)
    }

    /// Notes lost pads, and gives the bot's seat to a player who presses. That uses the press up:
    /// returns whether anyone who already had a seat pressed.
    pub(super) fn attend(&mut self, controls: [Controls; 2]) -> bool {
        let mut pressed = false;
        for (seat, controls) in self.seats.iter_mut().zip(controls) {
            pressed |= controls.pressed && !seat.bot;
            seat.bot &= !controls.pressed;
            seat.pad_lost = controls.lost;
        }
        pressed
    }

    /// Asks both sides to say afresh that they are ready.
    pub(super) fn call(&mut self) {
        self.seats.iter_mut().for_each(|seat| seat.ready = false);
        self.wait = None;
    }

    /// One step of waiting. Returns whether both sides are ready.
    pub(super) fn gather(&mut self, controls: [Controls; 2], mid_game: bool) -> bool {
        for (seat, controls) in self.seats.iter_mut().zip(controls) {
            seat.ready = seat.bot || (seat.ready || controls.pressed) && !seat.pad_lost;
        }
        self.wait = match &mut self.seats {
            [waiting, awaited] | [awaited, waiting]
                if waiting.ready && !waiting.bot && !awaited.ready =>
            {
                let may_be_busy = mid_game && !awaited.pad_lost;
                let limit_ms = if may_be_busy { SILENT_SEAT_MS } else { EMPTY_SEAT_MS };
                // It begins again when the awaited pad is lost or found.
                let so_far = self.wait.filter(|wait| wait.limit_ms == limit_ms);
                let left_ms = so_far.map_or(limit_ms, |wait| wait.left_ms - STEP_MS);
                (awaited.bot, awaited.ready) = (left_ms == 0, left_ms == 0);
                (left_ms > 0).then_some(Wait { limit_ms, left_ms })
            }
            _ => None,
        };
        self.seats.iter().all(|seat| seat.ready)
    }
}
