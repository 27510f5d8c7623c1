//! Plays by day, and the times of crashes.

use tockade_abi::Driver;
use tockade_abi::boot::Cause;
use tockade_abi::driver::audit::{ABANDON, PLAY};
use tockade_abi::driver::service::{DayCount, crash, game, kind};
use tockade_abi::schedule::Offset;
use tockade_abi::time::{SECONDS_PER_DAY, Time};
use tockade_capsules_core::Timekeeper;
use tockade_hil::RealTimeClock;
use tockade_kernel::Micros;

use crate::rig::{Board, Cabinet, MINUTE_MS};

/// Noon on 1 May 2027.
const NOON: Time = Time(1_809_172_800);

fn play(board: &Board, days_on: u32, plays: u32) {
    board.context(|context| context.shared.set_time(Time(NOON.0 + days_on * SECONDS_PER_DAY)));
    for _ in 0..plays {
        board.app("game").command(Driver::Audit, PLAY, 0, 0).unwrap();
    }
}

/// Each day's number from 1 May, and its plays.
fn days(board: &Board) -> Vec<(u32, u16)> {
    let words = board.entries(kind::DAYS).into_iter().flat_map(|entry| entry.words);
    let counts = words.filter_map(DayCount::from_word);
    counts.map(|count| (u32::from(count.day) - NOON.day(), count.plays)).collect()
}

#[test]
fn a_play_counts_on_its_local_day_and_on_none_if_the_date_is_not_known() {
    let mut cabinet = Cabinet::new(&["game"]);
    // Noon in UTC is one in the morning there.
    cabinet.more_capsules = |setup| {
        setup.manifest(|it| it.time_zone.0[0] = Offset { from: 1.into(), minutes_east: 780.into() })
    };
    let board = cabinet.on();
    board.app("game").command(Driver::Audit, PLAY, 0, 0).unwrap();
    play(&board, 0, 3);
    board.app("game").command(Driver::Audit, ABANDON, 0, 0).unwrap();
    play(&board, 2, 1);
    assert_eq!(days(&board), [(1, 3), (3, 1)]);
    board.advance(110);
    let board = board.off().on();
    play(&board, 2, 1);
    assert_eq!(days(&board), [(1, 3), (3, 2)]);
    assert_eq!(board.entry(kind::GAME, "game").words[game::PLAYS], 6);
}

#[test]
fn the_latest_hundred_finished_days_are_kept_even_when_only_brief_saves_are_made() {
    let board = Cabinet::new(&["game"]).on();
    for day in 0..105 {
        play(&board, day, day % 3 + 1);
        board.supervisor(|supervisor| supervisor.terminate(0)).unwrap();
        board.advance(5 * MINUTE_MS);
        board.supervisor(|supervisor| supervisor.boot(0)).unwrap();
    }
    let expected: Vec<_> = (4..105).map(|day| (day, day as u16 % 3 + 1)).collect();
    assert_eq!(days(&board.off().on()), expected);
}

#[test]
fn a_power_cut_as_a_day_is_filed_neither_loses_it_nor_counts_it_twice() {
    let board = Cabinet::new(&["game"]).on();
    play(&board, 0, 3);
    board.advance(110);
    let (cabinet, mut outcomes) = (board.off(), Vec::new());
    for cut_at_us in (199_000..203_000).step_by(100) {
        let board = cabinet.clone().on();
        board.advance(150);
        play(&board, 1, 1);
        board.advance_by(Micros(cut_at_us - board.now().0));
        let board = board.off().on();
        assert_eq!(days(&board)[0], (0, 3));
        play(&board, 1, 1);
        outcomes.push(days(&board));
    }
    outcomes.dedup();
    assert_eq!(outcomes, [[(0, 3), (1, 1)], [(0, 3), (1, 2)]]);
}

struct AtNoon;

impl RealTimeClock for AtNoon {
    fn read(&mut self) -> Option<Time> {
        Some(NOON)
    }

    fn set(&mut self, _: Time) -> bool {
        true
    }
}

#[test]
fn crashes_have_their_time_if_it_is_known() {
    let times = |board: &Board| -> Vec<_> {
        board.entries(kind::CRASH).iter().map(|entry| entry.words[crash::TIME]).collect()
    };
    let board = Cabinet::new(&["game"]).on();
    board.crash_storm("game", 1);
    let mut cabinet = board.off();
    cabinet.more_capsules = |setup| setup.capsule(Timekeeper::new(AtNoon));
    let board = cabinet.on();
    assert_eq!(times(&board), [0]);

    let board = board.off().because(Cause::Watchdog, 0).on();
    board.advance(7000);
    board.crash_storm("game", 1);
    assert_eq!(times(&board.off().on()), [0, NOON.0, NOON.0 + 7]);
}
