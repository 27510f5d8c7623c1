//! Chooses the boards whose clocks the gallery should set.

use std::collections::HashMap;
use std::mem;

use super::boards::Status;
use crate::view::{Id, Time};

const TOLERANCE_S: u64 = 60;
/// A board with no battery forgets the time at each power cut.
const BETWEEN_TRIES_IF_UNSET_S: Time = 60;
/// A clock that keeps going wrong is not fought over.
const BETWEEN_TRIES_IF_WRONG_S: Time = 60 * 60;

#[derive(Default)]
pub struct Clocks(HashMap<Id, Clock>);

struct Clock {
    /// Of the latest status, by which a new one is known.
    uptime_s: u32,
    is_wrong: bool,
    last_try: Option<Time>,
}

impl Clocks {
    /// Call this every second or so. A status has no date, so only one that has just come shows how
    /// far out a clock is.
    pub fn is_due(&mut self, board: Id, status: &Status, now: Time) -> bool {
        let first = Clock { uptime_s: status.uptime_s, is_wrong: false, last_try: None };
        let clock = self.0.entry(board).or_insert(first);
        if mem::replace(&mut clock.uptime_s, status.uptime_s) != status.uptime_s {
            clock.is_wrong =
                status.time.is_some_and(|time| now.abs_diff(time.into()) > TOLERANCE_S);
        }
        let has_rested =
            |seconds| clock.last_try.is_none_or(|then| !(then..then + seconds).contains(&now));
        match status.time {
            None => has_rested(BETWEEN_TRIES_IF_UNSET_S),
            Some(_) => clock.is_wrong && has_rested(BETWEEN_TRIES_IF_WRONG_S),
        }
    }

    pub fn last_try(&self, board: Id) -> Option<Time> {
        self.0.get(&board)?.last_try
    }

    pub fn note_try(&mut self, board: Id, now: Time) {
        self.0
            .entry(board)
            .and_modify(|clock| (clock.is_wrong, clock.last_try) = (false, Some(now)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulated::Board;

    const NOON: u32 = 1_800_000_000;

    /// Each look is at so many seconds after noon, at a status with an uptime and a time.
    fn tries(looks: &[(u32, u32, Option<u32>)]) -> Vec<u32> {
        let (mut clocks, board) = (Clocks::default(), Board::new(1, "Arcade", None));
        let is_tried = |&(after_s, uptime_s, time): &(u32, u32, Option<u32>)| {
            let (status, now) =
                (Status { uptime_s, time, ..board.status.clone() }, (NOON + after_s).into());
            clocks.is_due(board.id, &status, now).then(|| clocks.note_try(board.id, now))?;
            Some(after_s)
        };
        looks.iter().filter_map(is_tried).collect()
    }

    #[test]
    fn a_board_with_no_time_is_tried_at_once_and_then_once_a_minute() {
        assert_eq!(tries(&[(0, 5, None), (59, 64, None), (60, 65, None)]), [0, 60]);
    }

    #[test]
    fn an_old_status_does_not_make_a_clock_wrong() {
        assert_eq!(
            tries(&[(100, 5, Some(NOON)), (200, 5, Some(NOON)), (201, 206, Some(NOON + 201))]),
            [0; 0]
        );
    }

    #[test]
    fn a_clock_that_is_over_a_minute_out_is_set_once_an_hour() {
        let ahead = |after_s, by_s| (after_s, after_s, Some(NOON + after_s + by_s));
        let looks = [ahead(0, 60), ahead(1, 60), ahead(2, 61), ahead(3601, 61), ahead(3602, 61)];
        assert_eq!(tries(&looks), [2, 3602]);
    }
}
