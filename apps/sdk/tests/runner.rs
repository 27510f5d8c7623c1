//! The game loop, against the real kernel.

use std::cell::RefCell;
use std::rc::Rc;

use tockade_platform::gamepad::{A, Reading};
use tockade_platform::{Driver, ErrorCode, rng};
use tockade_sdk::cabinet::Cabinet;
use tockade_sdk::{Button, Canvas, Game, Input, Random, rgb};
use tockade_testbed::{Board, Config, Display, board};

/// What happened to the game, and what a test does to the board after each step.
#[derive(Default)]
struct Record {
    first_random: i32,
    inputs: Vec<Input>,
    after_step: Option<fn(usize, &Board)>,
}

thread_local!(static RECORD: RefCell<Record> = RefCell::default());

/// Draws one red pixel on row 1, in the column that counts its steps.
struct Probe(i32);

impl Game for Probe {
    fn new(mut random: Random) -> Self {
        RECORD.with_borrow_mut(|record| record.first_random = random.between(0, i32::MAX));
        Self(0)
    }

    fn update(&mut self, input: &Input) {
        self.0 += 1;
        RECORD.with_borrow_mut(|record| {
            record.inputs.push(*input);
            record.after_step.unwrap()(record.inputs.len(), &board());
        });
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.set(self.0, 1, rgb(0xFF0000));
    }
}

/// Runs the probe on the board that was booted last, until `after_step` ends the game.
fn play(after_step: fn(usize, &Board)) -> Record {
    RECORD.set(Record { after_step: Some(after_step), ..Record::default() });
    assert_eq!(
        tockade_sdk::run::<Probe, _, _, _>(&mut Canvas::default()),
        Err(ErrorCode::NoDevice)
    );
    RECORD.take()
}

fn run(set_up: impl FnOnce(&Board), after_step: fn(usize, &Board)) -> (Record, Rc<Board>) {
    set_up(&Config::default().boot());
    (play(after_step), board())
}

fn stop_at<const LAST: usize>(step: usize, board: &Board) {
    if step == LAST {
        board.end_game();
    }
}

/// The offsets of a frame's bytes that are not zero.
fn lit(frame: &[u8]) -> Vec<usize> {
    (0..frame.len()).filter(|&offset| frame[offset] != 0).collect()
}

#[test]
fn each_step_is_one_whole_frame_drawn_on_black_with_red_first() {
    let (_, board) = run(|_| {}, stop_at::<3>);
    assert_eq!(board.now_ms(), 60);
    assert!(board.frames().iter().all(|frame| frame.len() == 64 * 64 * 2));
    let lit: Vec<_> = board.frames().iter().map(|frame| lit(frame)).collect();
    assert_eq!(lit, [[128], [130], [132]]);
    assert_eq!(board.frames()[0][128], 0xF8);
}

#[test]
fn a_frame_for_two_players_takes_ten_system_calls() {
    let calls = |after_step| run(|_| {}, after_step).1.system_calls();
    assert_eq!(calls(stop_at::<6>) - calls(stop_at::<5>), 10);
}

#[test]
fn the_heartbeat_goes_on_in_the_background_and_through_slow_frames() {
    let (_, board) = run(
        |board| board.send_to_background(30_000),
        |step, board| {
            // A late frame is followed by five steps.
            board.stall(if step > 500 && step % 5 == 1 { 2000 } else { 0 });
            stop_at::<600>(step, board);
        },
    );
    assert!(board.now_ms() > 70_000);
}

#[test]
#[should_panic = "hung"]
fn an_update_that_does_not_return_misses_its_heartbeat() {
    run(
        |_| {},
        |step, board| {
            board.stall(if step == 2 { 3000 } else { 0 });
            stop_at::<3>(step, board);
        },
    );
}

#[test]
fn missed_periods_are_caught_up_but_a_press_counts_once() {
    let (record, board) = run(
        |_| {},
        |step, board| {
            if step == 1 {
                board.stall(45);
                board.pad(0).set(Reading { x: -900, held: A, pressed: A, ..Reading::default() });
            }
            stop_at::<4>(step, board);
        },
    );
    assert_eq!(board.frames().len(), 2);
    let pads = record.inputs[1..].iter().map(|input| input.pads[0]);
    let seen: Vec<_> =
        pads.map(|pad| (pad.dx(), pad.held(Button::A), pad.pressed(Button::A))).collect();
    assert_eq!(seen, [(-1, true, true), (-1, true, false), (-1, true, false)]);
}

#[test]
fn a_long_stall_is_not_caught_up() {
    let (record, _) = run(
        |_| {},
        |step, board| {
            board.stall(if step == 1 { 2000 } else { 0 });
            stop_at::<2>(step, board);
        },
    );
    assert_eq!(record.inputs.len(), 1 + 5);
}

#[test]
fn a_tap_between_two_frames_is_seen() {
    let tap = |board: &Board| board.pad(0).set(Reading { pressed: A, ..Reading::default() });
    let (record, _) = run(tap, stop_at::<2>);
    let held: Vec<_> = record.inputs.iter().map(|input| input.pads[0].held(Button::A)).collect();
    assert_eq!(held, [true, false]);
}

#[test]
fn each_typed_key_reaches_one_step() {
    let (record, _) = run(|board| board.type_in("pn"), stop_at::<6>);
    let keys: Vec<_> = record.inputs.iter().filter_map(|input| input.key).collect();
    assert_eq!(keys, b"pn");
}

#[test]
fn the_seed_comes_from_the_random_number_driver() {
    let first_random = |bytes_used: usize| {
        run(|_| rng::fill(&mut vec![0; bytes_used]).unwrap(), stop_at::<1>).0.first_random
    };
    assert_eq!(first_random(4), first_random(4));
    assert_ne!(first_random(4), first_random(8));
}

#[test]
fn a_game_plays_without_console_gamepads_or_random_numbers() {
    let withheld = Driver::Console | Driver::Gamepad | Driver::Rng;
    Config { withheld, ..Config::default() }.boot();
    assert_eq!(play(stop_at::<2>).inputs, [Input::default(); 2]);
}

#[test]
fn a_game_without_a_screen_says_so() {
    let board = Config { withheld: Driver::Screen.into(), ..Config::default() }.boot();
    assert!(play(stop_at::<1>).inputs.is_empty());
    assert!(board.take_console().contains("needs the screen"));
}

#[test]
fn in_the_background_a_game_sleeps_and_then_carries_on_from_where_it_was() {
    let (record, board) = run(
        |_| {},
        |step, board| {
            if step == 2 {
                board.send_to_background(1000);
            }
            stop_at::<4>(step, board);
        },
    );
    let lit: Vec<_> = board.frames().iter().map(|frame| lit(frame)).collect();
    assert_eq!(lit, [[128], [130], [132], [134]]);
    assert_eq!(board.now_ms(), 1080);
    assert!(record.inputs.iter().map(|input| input.has_resumed).eq([false, false, true, false]));
    assert!(board.system_calls() < 130, "{} calls", board.system_calls());
}

#[test]
fn a_short_panel_shows_the_whole_picture_and_loses_no_lone_pixel() {
    let board = Config { display: Display::SHORT_PANEL, ..Config::default() }.boot();
    play(stop_at::<1>);
    assert_eq!(board.frames()[0].len(), 64 * 32 * 2);
    assert_eq!(lit(&board.frames()[0]), [0]);
}

#[test]
fn small_text_keeps_every_row_on_a_short_panel() {
    let frame = |display, y| {
        let board = Config { display, ..Config::default() }.boot();
        let write = |canvas: &mut Canvas| canvas.text(0, y, rgb(0xFFFFFF), "SCORE 28");
        Cabinet::open().unwrap().show(&mut Canvas::default(), write).unwrap();
        let lit = lit(&board.frames()[0]);
        lit.iter().map(|offset| offset - lit[0] / 128 * 128).collect::<Vec<_>>()
    };
    for y in [0, 7, 30, 59] {
        assert_eq!(frame(Display::SHORT_PANEL, y), frame(Display::Panel, y));
    }
}
