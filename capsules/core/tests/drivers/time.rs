//! The `time` command, and the real-time clock behind it.

use std::cell::RefCell;
use std::rc::Rc;

use proptest::prelude::*;
use tockade_abi::schedule::Offset;
use tockade_abi::time::Time;
use tockade_capsules_core::Timekeeper;
use tockade_harness::Clock;
use tockade_hil::RealTimeClock;
use tockade_kernel::Instant;

use crate::board::Board;

const MINUTE_MS: u32 = 60_000;

/// Its crystal starts after two seconds, and gains 1 % on the kernel's clock.
#[derive(Clone)]
struct Rtc(Rc<RefCell<Calendar>>);

struct Calendar {
    clock: Clock,
    runs_from: Instant,
    set: Option<(Time, Instant)>,
}

impl RealTimeClock for Rtc {
    fn read(&mut self) -> Option<Time> {
        let Calendar { clock, runs_from, set } = &*self.0.borrow();
        let (time, at) = set.filter(|_| clock.now() >= *runs_from)?;
        Some(Time(time.0 + ((clock.now() - at).millis() * 101 / 100_000) as u32))
    }

    fn set(&mut self, time: Time) -> bool {
        let Calendar { clock, runs_from, set } = &mut *self.0.borrow_mut();
        *set = (clock.now() >= *runs_from).then_some((time, clock.now()));
        set.is_some()
    }
}

fn utc(fields: [u32; 6]) -> Time {
    Time::from_calendar(fields).unwrap()
}

fn with_rtc(calendar: impl FnOnce(&mut Calendar)) -> (Board, Rtc) {
    let clock = Clock::default();
    let mut state = Calendar { clock: clock.clone(), runs_from: Instant(2_000_000), set: None };
    calendar(&mut state);
    let rtc = Rtc(Rc::new(RefCell::new(state)));
    let board = Board::new(&clock, 256, |setup| setup.capsule(Timekeeper::new(rtc.clone())));
    board.output_after(100);
    (board, rtc)
}

fn time(board: &Board) -> Time {
    board.context(|context| context.shared.time()).unwrap()
}

/// St John's in 2027, which is three and a half hours behind UTC in winter.
fn in_newfoundland() -> Board {
    let changes = [
        ([2026, 1, 1, 0, 0, 0], -210),
        ([2027, 3, 14, 5, 30, 0], -150),
        ([2027, 11, 7, 4, 30, 0], -210),
    ];
    Board::with(|setup| {
        setup.manifest(|manifest| {
            for (entry, (from, minutes)) in manifest.time_zone.0.iter_mut().zip(changes) {
                *entry = Offset { from: utc(from).0.into(), minutes_east: i16::into(minutes) };
            }
        })
    })
}

#[test]
fn the_time_is_local_unless_it_ends_with_z() {
    let board = in_newfoundland();
    assert_eq!(board.ask("time"), ["time: not known"]);
    for (typed, shown) in [
        ("2027-01-31 09:30", "2027-01-31 09:30:00-03:30"),
        ("  2027-7-4   9:05:07 ", "2027-07-04 09:05:07-02:30"),
        ("2027-01-01T01:00:00Z", "2026-12-31 21:30:00-03:30"),
        ("2027-11-07t04:30 z", "2027-11-07 01:00:00-03:30"),
        ("2027-03-14 03:00", "2027-03-14 03:00:00-02:30"),
    ] {
        assert_eq!(board.ask(&format!("time {typed}")), [format!("time: {shown}, open")]);
    }
    board.advance(MINUTE_MS);
    assert_eq!(board.ask("time"), ["time: 2027-03-14 03:01:00-02:30, open"]);
}

#[test]
fn a_time_that_is_wrong_or_ambiguous_changes_nothing() {
    let board = in_newfoundland();
    let malformed = [
        "2027-02-29 10:00",
        "2027-01-01 24:00",
        "2025-12-31 10:00",
        "2100-01-01 10:00",
        "2027-01-01",
        "2027-01-01 10",
        "2027-01-01 10:00:",
        "2027-01-01 5:00 pm",
        "2027-01-01 10:00+01:00",
        "01-02-2027 10:00",
        "10:00",
    ];
    for typed in malformed {
        assert!(board.ask(&format!("time {typed}"))[0].contains("give a date from"), "{typed}");
    }
    for typed in ["2027-03-14 02:30", "2027-11-07 01:30"] {
        assert!(board.ask(&format!("time {typed}"))[0].contains("skip or repeat"), "{typed}");
    }
    assert_eq!(board.ask("time"), ["time: not known"]);
}

proptest! {
    #![proptest_config(tockade_harness::seeded(64))]

    #[test]
    fn any_numbers_set_that_very_time_or_none(
        fields in "(20[2-9][0-9]|[0-9]{4})(-([01][0-9]|[0-9]{2,4})){2} ([0-2][0-9]|[0-9]{4})(:[0-6][0-9]){2}"
    ) {
        let board = Board::with(|setup| setup);
        let numbers = |text: &str| -> Vec<u32> {
            text.split(['-', ' ', ':']).map(|it| it.parse().unwrap()).collect()
        };
        let answer = board.ask(&format!("time {fields}")).remove(0);
        match answer.strip_prefix("time: ").and_then(|it| it.strip_suffix("+00:00, open")) {
            Some(shown) => prop_assert_eq!(numbers(shown), numbers(&fields)),
            None => prop_assert!(answer.starts_with("the time was not set")),
        }
    }
}

#[test]
fn a_clock_that_ran_through_a_reset_gives_the_time_at_boot() {
    let before = utc([2027, 5, 1, 12, 0, 0]);
    let (board, _) =
        with_rtc(|it| (it.runs_from, it.set) = (Instant(0), Some((before, Instant(0)))));
    assert_eq!(time(&board), before);
}

#[test]
fn a_time_that_is_set_before_the_crystal_has_started_reaches_the_clock_afterwards() {
    let (board, mut rtc) = with_rtc(|_| ());
    board.ask("time 2027-05-01 12:00");
    assert_eq!(rtc.read(), None);
    assert_eq!(board.output_after(5000), "");
    assert!(rtc.read().unwrap().0.abs_diff(time(&board).0) <= 1);
}

#[test]
fn the_crystal_corrects_the_drift_of_the_kernels_clock() {
    let (board, mut rtc) = with_rtc(|_| ());
    board.ask("time 2027-05-01 12:00");
    board.advance(30 * MINUTE_MS);
    assert!(rtc.read().unwrap() >= utc([2027, 5, 1, 12, 30, 16]));
    assert!(rtc.read().unwrap().0.abs_diff(time(&board).0) <= 2);
}

#[test]
fn a_dead_crystal_is_reported_only_once_the_time_is_set_and_the_time_runs_on() {
    let (board, mut rtc) = with_rtc(|it| it.runs_from = Instant::NEVER);
    assert_eq!(board.output_after(2 * MINUTE_MS), "");
    board.ask("time 2027-05-01 12:00");
    assert_eq!(board.output_after(2 * MINUTE_MS).matches("its crystal is not running").count(), 1);
    assert_eq!(time(&board), utc([2027, 5, 1, 12, 2, 0]));
    assert!(board.troubles().concat().starts_with("clock: its crystal is not running"));
    rtc.0.borrow_mut().runs_from = Instant(0);
    assert!(board.output_after(500).contains("clock: working again"));
    assert_eq!(board.troubles(), [""; 0]);
    assert_eq!(rtc.read(), Some(time(&board)));
}

#[test]
fn a_clock_that_jumps_is_not_believed_and_is_set_again() {
    let (board, mut rtc) = with_rtc(|it| it.runs_from = Instant(0));
    board.ask("time 2027-05-01 12:00");
    rtc.set(utc([2027, 5, 1, 11, 0, 0]));
    board.advance(MINUTE_MS + 500);
    assert_eq!([time(&board), rtc.read().unwrap()], [utc([2027, 5, 1, 12, 1, 0]); 2]);
}
