//! The game loop, against the fake kernel.

use std::cell::RefCell;

use tockade_platform::fake::{self, Kernel};
use tockade_platform::gamepad::{A, Reading};
use tockade_platform::{Driver, ErrorCode};
use tockade_sdk::cabinet::Cabinet;
use tockade_sdk::{Button, Canvas, Game, Input, Random, rgb};

/// What happened to the game, and what a test does to the kernel after each step.
#[derive(Default)]
struct Record {
    first_random: i32,
    inputs: Vec<Input>,
    after_step: Option<fn(usize, &mut Kernel)>,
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
            fake::with(|kernel| record.after_step.unwrap()(record.inputs.len(), kernel));
        });
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.set(self.0, 1, rgb(0xFF0000));
    }
}

/// Runs the probe until `after_step` takes the screen away.
fn run(set_up: impl FnOnce(&mut Kernel), after_step: fn(usize, &mut Kernel)) -> (Record, Kernel) {
    fake::with(set_up);
    RECORD.set(Record { after_step: Some(after_step), ..Record::default() });
    assert_eq!(tockade_sdk::run::<Probe>(&mut Canvas::default()), Err(ErrorCode::NoDevice));
    (RECORD.take(), fake::with(std::mem::take))
}

fn stop_at<const LAST: usize>(step: usize, kernel: &mut Kernel) {
    if step == LAST {
        kernel.absent.push(Driver::Screen);
    }
}

/// The offsets of a frame's bytes that are not zero.
fn lit(frame: &[u8]) -> Vec<usize> {
    (0..frame.len()).filter(|&offset| frame[offset] != 0).collect()
}

#[test]
fn each_step_is_one_whole_frame_drawn_on_black_with_red_first() {
    let (_, kernel) = run(|_| {}, stop_at::<3>);
    assert_eq!(kernel.now_us, 60_000);
    assert!(kernel.frames.iter().all(|frame| frame.len() == 64 * 64 * 2));
    let lit: Vec<_> = kernel.frames.iter().map(|frame| lit(frame)).collect();
    assert_eq!(lit, [[128], [130], [132]]);
    assert_eq!(kernel.frames[0][128], 0xF8);
}

#[test]
fn a_frame_for_two_players_takes_ten_system_calls() {
    let two_pads = |kernel: &mut Kernel| kernel.pads = vec![Reading::default(); 2];
    assert_eq!(run(two_pads, stop_at::<6>).1.calls - run(two_pads, stop_at::<5>).1.calls, 10);
}

#[test]
fn the_heartbeat_goes_on_in_the_background_and_through_slow_frames() {
    let in_background = |kernel: &mut Kernel| kernel.in_background_until_us = 30_000_000;
    let (_, kernel) = run(in_background, |step, kernel| {
        kernel.periods_missed = if step > 500 { 100 } else { 0 };
        kernel.absent.extend((step >= 600).then_some(Driver::Screen));
    });
    assert!(kernel.now_us > 70_000_000 && !kernel.has_hung);
}

#[test]
fn an_update_that_does_not_return_misses_its_heartbeat() {
    let (_, kernel) = run(
        |_| {},
        |step, kernel| {
            kernel.now_us += if step == 2 { 3_000_000 } else { 0 };
            stop_at::<3>(step, kernel);
        },
    );
    assert!(kernel.has_hung);
}

#[test]
fn missed_periods_are_caught_up_but_a_press_counts_once() {
    let late_press = |kernel: &mut Kernel| {
        kernel.periods_missed = 2;
        kernel.pads = vec![Reading { x: -900, held: A, pressed: A, ..Reading::default() }];
    };
    let (record, kernel) = run(late_press, stop_at::<3>);
    assert_eq!(kernel.frames.len(), 1);
    let pads = record.inputs.iter().map(|input| input.pads[0]);
    let seen: Vec<_> =
        pads.map(|pad| (pad.dx(), pad.held(Button::A), pad.pressed(Button::A))).collect();
    assert_eq!(seen, [(-1, true, true), (-1, true, false), (-1, true, false)]);
}

#[test]
fn a_long_stall_is_not_caught_up() {
    let (record, _) = run(|kernel| kernel.periods_missed = u32::MAX, stop_at::<1>);
    assert_eq!(record.inputs.len(), 5);
}

#[test]
fn a_tap_between_two_frames_is_seen() {
    let tap =
        |kernel: &mut Kernel| kernel.pads = vec![Reading { pressed: A, ..Reading::default() }];
    let (record, _) = run(tap, stop_at::<2>);
    let held: Vec<_> = record.inputs.iter().map(|input| input.pads[0].held(Button::A)).collect();
    assert_eq!(held, [true, false]);
}

#[test]
fn each_typed_key_reaches_one_step() {
    let (record, _) = run(|kernel| kernel.typed.extend(b"pn"), stop_at::<6>);
    let keys: Vec<_> = record.inputs.iter().filter_map(|input| input.key).collect();
    assert_eq!(keys, b"pn");
}

#[test]
fn the_seed_comes_from_the_random_number_driver() {
    let first_random = |byte| run(|kernel| kernel.random_byte = byte, stop_at::<1>).0.first_random;
    assert_eq!(first_random(1), first_random(1));
    assert_ne!(first_random(1), first_random(2));
}

#[test]
fn a_game_plays_without_console_gamepads_or_random_numbers() {
    let bare =
        |kernel: &mut Kernel| kernel.absent = vec![Driver::Console, Driver::Gamepad, Driver::Rng];
    assert_eq!(run(bare, stop_at::<2>).0.inputs, [Input::default(); 2]);
}

#[test]
fn a_game_without_a_screen_says_so() {
    let (record, kernel) = run(|kernel| kernel.absent = vec![Driver::Screen], stop_at::<1>);
    assert!(record.inputs.is_empty());
    assert!(kernel.console.contains("needs the screen"), "{}", kernel.console);
}

#[test]
fn in_the_background_a_game_sleeps_and_then_carries_on_from_where_it_was() {
    let (record, kernel) = run(
        |_| {},
        |step, kernel| {
            if step == 2 {
                kernel.in_background_until_us = kernel.now_us + 1_000_000;
            }
            stop_at::<4>(step, kernel);
        },
    );
    let lit: Vec<_> = kernel.frames.iter().map(|frame| lit(frame)).collect();
    assert_eq!(lit, [[128], [130], [132], [134]]);
    assert_eq!(kernel.now_us, 1_080_000);
    assert!(record.inputs.iter().map(|input| input.has_resumed).eq([false, false, true, false]));
    assert!(kernel.calls < 110, "{} calls", kernel.calls);
}

#[test]
fn a_short_panel_shows_the_whole_picture_and_loses_no_lone_pixel() {
    let (_, kernel) = run(|kernel| kernel.half_height = true, stop_at::<1>);
    assert_eq!(kernel.frames[0].len(), 64 * 32 * 2);
    assert_eq!(lit(&kernel.frames[0]), [0]);
}

#[test]
fn small_text_keeps_every_row_on_a_short_panel() {
    let frame = |half_height, y| {
        fake::with(|kernel| kernel.half_height = half_height);
        let write = |canvas: &mut Canvas| canvas.text(0, y, rgb(0xFFFFFF), "SCORE 28");
        Cabinet::open().unwrap().show(&mut Canvas::default(), write).unwrap();
        let lit = lit(&fake::with(|kernel| kernel.frames.pop()).unwrap());
        lit.iter().map(|offset| offset - lit[0] / 128 * 128).collect::<Vec<_>>()
    };
    for y in [0, 7, 30, 59] {
        assert_eq!(frame(true, y), frame(false, y));
    }
}
