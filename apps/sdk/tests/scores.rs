//! High scores and audits round a game, against the real kernel.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use tockade_platform::abi::driver::key_value::{GET, SET};
use tockade_platform::abi::driver::session::REST;
use tockade_platform::gamepad::{A, B, Reading, START, STICK_X, STICK_Y, TILT};
use tockade_platform::session::Session;
use tockade_platform::{Driver, ErrorCode};
use tockade_sdk::{Canvas, Game, Input, Random, STEP_MS};
use tockade_testbed::{Board, Config, board};

const STICK: u8 = STICK_X | STICK_Y | A | B | START;
const KEY: &[u8] = b"scores";
const DEMO: Session = Session { is_demo: true, has_launcher: true, idle_s: 0 };

type Change = fn(&Board);

/// Two pads at each step to come.
#[derive(Default)]
struct Script {
    config: Config,
    fitted: u8,
    player: usize,
    steps: VecDeque<[Reading; 2]>,
    finals: [Option<u32>; 2],
    /// At so many steps from the end, something happens to the board.
    change: Option<(usize, Change)>,
}

thread_local!(static SCRIPT: RefCell<Script> = RefCell::default());

/// Draws nothing. A press starts it, a second later it is over, and a press then leads to its title.
struct Probe {
    played_ms: Option<u32>,
}

impl Game for Probe {
    const HIGH_SCORES: bool = true;

    fn new(_: Random) -> Self {
        Self { played_ms: None }
    }

    fn update(&mut self, input: &Input) {
        if input.has_resumed {
            tockade_sdk::log!("resumed");
        }
        self.played_ms = match (self.played_ms, input.pads[0].pressed_any()) {
            (None, true) => Some(0),
            (Some(1000..), true) => None,
            (played_ms, _) => played_ms.map(|ms| ms + STEP_MS),
        };
    }

    fn draw(&self, _: &mut Canvas) {}

    fn final_scores(&self) -> [Option<u32>; 2] {
        let finals = SCRIPT.with_borrow(|script| script.finals);
        if self.played_ms >= Some(1000) { finals } else { [None; 2] }
    }

    fn is_at_title(&self) -> bool {
        self.played_ms.is_none()
    }

    /// The one call that comes in every frame, whoever has the panel.
    fn scores(&self) -> Option<[u32; 2]> {
        SCRIPT.with_borrow_mut(|script| {
            match script.steps.pop_front() {
                Some(pads) => board().set_pads(pads),
                None => board().end_game(),
            }
            if let Some((_, change)) = script.change.filter(|it| it.0 == script.steps.len()) {
                change(&board());
            }
        });
        None
    }
}

impl Script {
    fn new(fitted: u8, finals: [Option<u32>; 2]) -> Self {
        Self { fitted, finals, ..Self::default() }.wait(100)
    }

    /// Up to where the first initial is listened for.
    fn game(fitted: u8, score: u32) -> Self {
        Self::new(fitted, [Some(score), None]).press(A).wait(4000)
    }

    fn keep(mut self, reading: Reading, ms: u32) -> Self {
        for step in 0..ms / STEP_MS {
            let mut pads = [Reading { fitted: self.fitted, ..Reading::default() }; 2];
            let pressed = if step == 0 { reading.held } else { 0 };
            pads[self.player] = Reading { fitted: self.fitted, pressed, ..reading };
            self.steps.push_back(pads);
        }
        self
    }

    fn wait(self, ms: u32) -> Self {
        self.keep(Reading::default(), ms)
    }

    fn hold(self, held: u8, ms: u32) -> Self {
        self.keep(Reading { held, ..Reading::default() }, ms).wait(60)
    }

    fn press(self, button: u8) -> Self {
        self.hold(button, 60)
    }

    fn lean(self, x: i16, y: i16, ms: u32) -> Self {
        self.keep(Reading { x, y, ..Reading::default() }, ms).wait(60)
    }

    fn right(self) -> Self {
        self.lean(2000, 0, 60)
    }

    fn by(self, player: usize) -> Self {
        Self { player, ..self }
    }

    fn during(mut self, session: Session) -> Self {
        self.config.session = session;
        self
    }

    fn run(self, set_up: impl FnOnce(&Board)) -> Rc<Board> {
        let board = self.config.clone().boot();
        set_up(&board);
        SCRIPT.set(self);
        let outcome = tockade_sdk::run::<Probe, _, _, _>(&mut Canvas::default());
        assert!(matches!(outcome, Ok(()) | Err(ErrorCode::NoDevice)));
        board
    }

    fn table(self) -> String {
        table(&self.run(|_| {}))
    }
}

fn table(board: &Board) -> String {
    let value = board.stored(KEY).unwrap_or_default();
    let records = value.get(1..).unwrap_or_default().chunks(7);
    let score = |record: &[u8]| u32::from_le_bytes(record[3..].try_into().unwrap());
    let line = |record: &[u8]| format!("{} {}", record[..3].escape_ascii(), score(record));
    records.filter(|record| score(record) != 0).map(line).collect::<Vec<_>>().join(", ")
}

/// Five scores, from 50 down to 10.
fn full(board: &Board) {
    let records = [50, 40, 30, 20, 10].map(|score| [b'O', b'L', b'D', score, 0, 0, 0]);
    board.preload(KEY, &[&[1], records.as_flattened()].concat()).unwrap();
}

fn use_up_the_quota(board: &Board) {
    let refusal = (0..).find_map(|key| board.preload(&[key], &[]).err());
    assert_eq!(refusal, Some(ErrorCode::NoMemory));
}

fn writes(board: &Board) -> usize {
    board.times_ms(Driver::KeyValue, SET).len()
}

/// The seconds in which the SDK drew anything, at their middles.
fn seconds_shown(board: &Board) -> Vec<usize> {
    let is_lit =
        |second: &usize| board.frames()[second * 50 + 25][..1024].iter().any(|&it| it != 0);
    (0..board.frames().len() / 50).filter(is_lit).collect()
}

#[test]
fn the_stored_bytes_are_those_that_boards_in_the_field_hold() {
    let board = Script::game(STICK, 0x0102_0304).right().press(A).press(A).press(A).run(full);
    let bytes = b"\x01BAA\x04\x03\x02\x01OLD\x32\0\0\0OLD\x28\0\0\0OLD\x1E\0\0\0OLD\x14\0\0\0";
    assert_eq!((board.stored(KEY).unwrap(), writes(&board)), (bytes.into(), 2));
}

#[test]
fn a_stick_picks_both_ways_and_repeats_and_b_goes_back() {
    let script = Script::game(STICK, 7).lean(0, 2000, 720).press(A).right().press(A).press(B);
    let script = script.right().press(START).lean(-2000, 0, 60).lean(0, -2000, 60).press(A);
    assert_eq!(script.table(), "ECZ 7");
}

#[test]
fn a_tilt_and_one_button_are_enough() {
    let script = Script::game(TILT | A, 7).lean(400, 0, 60).press(A).press(A);
    assert_eq!(script.lean(-400, 0, 420).press(A).table(), "BAZ 7");
}

#[test]
fn so_is_one_button_alone() {
    let script = Script::game(A, 7).press(A).press(A).hold(A, 3000).hold(A, 800);
    assert_eq!(script.press(A).hold(A, 800).table(), "CAB 7");
}

#[test]
fn mashing_and_leaning_that_spill_past_the_end_spell_nothing() {
    let mut script = Script::new(STICK, [Some(7), None]).press(A).wait(900);
    for _ in 0..30 {
        script = script.keep(Reading { x: 2000, held: A, ..Reading::default() }, 240);
    }
    let script = script.lean(2000, 0, 2000).press(A).right().press(A).right().right().press(A);
    assert_eq!(script.table(), "ABC 7");
}

#[test]
fn a_score_is_stored_before_the_initials_are_asked_for() {
    let board = Script::new(STICK, [Some(35), Some(45)]).press(A).wait(1100).run(full);
    assert_eq!(table(&board), "OLD 50, --- 45, OLD 40, --- 35, OLD 30");
    assert_eq!(seconds_shown(&board), []);
}

#[test]
fn actuators_rest_as_the_pages_suspend_a_game_and_it_is_told_when_it_resumes() {
    let board = Script::game(STICK, 7).wait(25_000).run(|_| {});
    let first_page = board.frames().iter().position(|frame| frame.iter().any(|&byte| byte != 0));
    assert_eq!(
        board.times_ms(Driver::Session, REST),
        [first_page.unwrap() as u64 * u64::from(STEP_MS)]
    );
    assert_eq!(board.take_console().matches("resumed").count(), 1);

    let unplaced = Script::game(STICK, 7).wait(25_000).run(full);
    assert_eq!(unplaced.times_ms(Driver::Session, REST), []);
    assert!(!unplaced.take_console().contains("resumed"));
}

#[test]
fn holding_left_to_pick_a_letter_does_not_leave_for_the_menu() {
    let script = Script::game(STICK_X | A, 7).lean(-2000, 0, 3000).press(A).press(A).press(A);
    let table = script.during(Session { has_launcher: true, ..Session::default() }).table();
    assert!(table.ends_with("AA 7"), "{table}");
}

#[test]
fn a_visitor_who_walks_away_keeps_their_place_and_what_they_spelt() {
    assert_eq!(Script::game(STICK, 7).wait(15_000).table(), "--- 7");
    assert_eq!(Script::game(STICK, 7).press(A).right().wait(15_000).table(), "AB- 7");
    let put_down = Script::game(TILT | A, 7).keep(Reading { x: 900, ..Reading::default() }, 22_000);
    assert!(put_down.table().ends_with("-- 7"));
}

#[test]
fn leaving_for_the_menu_or_a_short_idle_time_loses_no_score() {
    let launched = |idle_s| Session { is_demo: false, has_launcher: true, idle_s };
    assert_eq!(Script::game(STICK, 7).hold(START, 2500).during(launched(60)).table(), "A-- 7");
    assert_eq!(Script::game(STICK, 7).during(launched(2)).table(), "--- 7");
}

#[test]
fn two_players_sign_on_their_own_pads_the_better_first() {
    let script = Script::new(STICK, [Some(35), Some(45)]).press(A).wait(4000).right().press(A);
    let script = script.by(1).press(A).press(A).right().press(A).wait(800);
    let board = script.by(0).right().press(A).press(A).press(A).run(full);
    assert_eq!(
        (table(&board).as_str(), writes(&board)),
        ("OLD 50, AAB 45, OLD 40, BAA 35, OLD 30", 3)
    );
}

#[test]
fn a_score_that_earns_no_place_is_not_asked_about() {
    for board in [Script::game(STICK, 10).run(full), Script::game(STICK, 0).run(|_| {})] {
        assert_eq!((seconds_shown(&board), writes(&board)), (vec![], 0));
    }
}

#[test]
fn rude_initials_are_not_kept() {
    // The gamepad capsule would take thirty flicks with no pause for a loose wire.
    let k = |script: Script| (0..10).fold(script, |script, _| script.right().wait(300)).press(A);
    assert_eq!(k(k(k(Script::game(STICK, 7)))).table(), "--- 7");
}

#[test]
fn a_quiet_title_and_a_demo_take_turns_with_a_table_that_has_something_in_it() {
    let title = || Script::new(STICK, [None; 2]).wait(20_000);
    assert_eq!(seconds_shown(&title().run(full)), [6, 7, 8, 9, 16, 17, 18, 19]);
    assert_eq!(seconds_shown(&title().run(|_| {})), []);
    let touched = Script::new(STICK, [None; 2]).wait(7000).right().wait(3000);
    assert_eq!(seconds_shown(&touched.run(full)), [6]);
    let demo = title().during(DEMO).run(full);
    assert_eq!(seconds_shown(&demo), [16, 17, 18, 19]);
}

#[test]
fn a_demo_writes_nothing_and_is_no_play() {
    struct Winner(u32);
    impl Game for Winner {
        const HIGH_SCORES: bool = true;
        fn new(_: Random) -> Self {
            Self(0)
        }
        fn update(&mut self, _: &Input) {
            self.0 += 1;
            if self.0 == 1200 {
                board().end_game();
            }
        }
        fn draw(&self, _: &mut Canvas) {}
        fn final_scores(&self) -> [Option<u32>; 2] {
            [(self.0 > 10).then_some(99), None]
        }
    }
    let board = Config { session: DEMO, ..Config::default() }.boot();
    tockade_sdk::run::<Winner, _, _, _>(&mut Canvas::default()).unwrap_err();
    assert_eq!((writes(&board), board.commands(Driver::Audit)), (0, vec![]));
}

#[test]
fn the_table_is_shown_only_if_the_store_has_taken_it_or_the_exhibit_withholds_the_store() {
    let script = || {
        let script = Script::game(STICK, 7).press(A).press(A).press(A).wait(4200).press(A);
        // The push clears the table, if that is showing.
        script.wait(7000).right().wait(100).press(A).wait(200)
    };
    let config = Config { withheld: Driver::KeyValue.into(), ..Config::default() };
    let withheld = Script { config, ..script() }.run(|_| {});
    // With a full store, the last page to be seen is the one that asks for initials.
    for (board, last_second) in [(withheld, 15), (script().run(use_up_the_quota), 3)] {
        assert_eq!((seconds_shown(&board).last(), board.plays().0), (Some(&last_second), 2));
    }
}

#[test]
fn a_store_that_is_busy_for_a_while_loses_neither_old_scores_nor_new() {
    let mut script = Script::game(STICK, 45).press(A).press(A).press(A).wait(20_000);
    script.change = Some((400, Board::stop_refusing));
    let board = script.run(|board| {
        full(board);
        board.refuse(Driver::KeyValue, SET, ErrorCode::Busy);
    });
    assert_eq!(table(&board), "OLD 50, AAA 45, OLD 40, OLD 30, OLD 20");
}

#[test]
fn a_table_that_cannot_be_read_is_not_written_over_and_no_place_in_it_is_offered() {
    let board =
        Script::game(STICK, 45).run(|board| board.refuse(Driver::KeyValue, GET, ErrorCode::Fail));
    assert_eq!((seconds_shown(&board), writes(&board)), (vec![], 0));
}

#[test]
fn a_later_versions_table_is_left_alone_and_a_broken_one_is_replaced() {
    for (value, is_kept) in [(vec![2; 90], true), (vec![2; 3], true), (vec![1; 9], false)] {
        let script = Script::game(STICK, 7).press(A).press(A).press(A);
        let board = script.run(|board| board.preload(KEY, &value).unwrap());
        assert_eq!(board.stored(KEY) == Some(value), is_kept);
    }
}

#[test]
fn each_start_is_a_play_and_only_one_left_unfinished_is_abandoned() {
    let audits = |script: Script| {
        script.wait(5000).during(Session { idle_s: 3, ..Session::default() }).run(|_| {}).plays()
    };
    let finishing = || Script::new(STICK, [Some(0), None]);
    assert_eq!(audits(finishing().right()), (0, 0));
    assert_eq!(audits(finishing().press(A).wait(1200).press(A).press(A)), (2, 0));
    assert_eq!(audits(Script::new(STICK, [None; 2]).press(A)), (1, 1));
}
