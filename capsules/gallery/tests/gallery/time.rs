//! What a time server, or a network app that lies, can do to the clock.

use tockade_abi::ErrorCode::{self, Busy, Invalid, NoSupport};
use tockade_abi::driver::gallery::{SET_TIME, Settings};
use tockade_abi::manifest::Name;
use tockade_abi::schedule::Opening;
use tockade_abi::time::{SECONDS_PER_DAY, Time};

use crate::rig::{Board, MINUTE_MS, settings};

/// Open on Mondays from 10:00 to 17:00.
fn museum() -> Board {
    let hours = Opening { start: 10 * 60, minutes: 7 * 60 };
    Board::with(settings(), |setup| setup.apps(&["game"]).manifest(|it| it.hours.0[0] = hours))
}

fn monday(hour: u32) -> u32 {
    Time::from_calendar([2027, 1, 4, hour, 0, 0]).unwrap().0
}

fn set(board: &Board, time: u32) -> Result<(), ErrorCode> {
    board.call(SET_TIME, time).map(drop)
}

fn move_by(board: &Board, seconds: i32) -> Result<(), ErrorCode> {
    set(board, board.status().time.strict_add_signed(seconds))
}

/// How often the clock chips have been told to set themselves.
fn settings_of_chips(board: &Board) -> u32 {
    board.context(|context| context.shared.time_revision())
}

#[test]
fn it_takes_a_time_server_in_the_file_and_a_time_in_range() {
    let without = Settings { time_server: Name::new(""), ..settings() };
    assert_eq!(set(&Board::with(without, |setup| setup), monday(12)), Err(NoSupport));
    let board = museum();
    for absurd in [0, Time::EARLIEST.0 - 1, Time::LATEST.0 + 1, u32::MAX] {
        assert_eq!(set(&board, absurd), Err(Invalid));
    }
    assert_eq!(board.status().time, 0);
    assert_eq!((set(&board, monday(12)), board.status().time), (Ok(()), monday(12)));
}

#[test]
fn a_right_clock_is_left_alone_and_a_drifting_one_is_nudged_now_and_then() {
    let board = museum();
    set(&board, monday(12)).unwrap();
    assert_eq!([2, -2].map(|error| move_by(&board, error)), [Ok(()); 2]);
    assert_eq!((board.status().time, settings_of_chips(&board)), (monday(12), 1));
    assert_eq!([-60, 3].map(|error| move_by(&board, error)), [Ok(()), Err(Busy)]);
    board.advance(10 * MINUTE_MS);
    assert_eq!(move_by(&board, 3), Ok(()));
    assert_eq!(board.status().time, monday(12) - 60 + 600 + 3);
    assert!(board.context(|context| context.shared.was_time_set_quietly()));
}

#[test]
fn a_nudge_never_crosses_an_opening_a_closing_or_midnight() {
    for edge in [0, 10, 17].map(monday) {
        for (own, given) in [(edge + 5, edge - 5), (edge - 5, edge + 5)] {
            let board = museum();
            assert_eq!([set(&board, own), set(&board, given)], [Ok(()), Err(Busy)]);
            board.advance(20_000);
            assert_eq!(set(&board, given + 20), Ok(()));
        }
    }
}

#[test]
fn a_day_of_lies_moves_the_clock_far_only_four_times() {
    let board = museum();
    set(&board, monday(12)).unwrap();
    for _ in 0..24 * 60 {
        // Whichever of these changes whether the exhibit is open.
        let is_closed = board.context(|context| context.shared.is_closed());
        set(&board, if is_closed { monday(10) } else { monday(10) + SECONDS_PER_DAY }).ok();
        board.advance(MINUTE_MS);
    }
    assert_eq!(settings_of_chips(&board), 1 + 4);
    assert_eq!(board.take_notices(), ["exhibit: asleep", "exhibit: awake"].repeat(2));
}
