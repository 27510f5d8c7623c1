//! At 64x64, as every process starts.

use tockade_abi::driver::screen::*;
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_harness::tft::WIDTH;
use tockade_kernel::Micros;

use crate::{BLACK, BLUE, RED, Rig, WHITE, covers, magnified, only};

#[test]
fn an_app_that_knows_only_panels_is_shown_seven_times_as_large_in_the_middle() {
    let rig = Rig::new();
    assert_eq!(rig.call(RESOLUTION, 0, 0), Ok(Reply::Two(64, 64)));
    // Once, and before the display has started.
    rig.fill([0, 0, 64, 64], BLUE);
    rig.fill([63, 2, 1, 3], RED);
    rig.harness.advance(400);
    let background = only(magnified([0, 0, 64, 64]), BLUE);
    rig.glass.assert_shows(|x, y| {
        if covers(magnified([63, 2, 1, 3]), x, y) { RED } else { background(x, y) }
    });
}

#[test]
fn only_what_changed_is_sent_and_only_once_it_is_shown() {
    let rig = Rig::new();
    rig.show();
    rig.fill([10, 10, 2, 2], RED);
    rig.show();
    rig.glass.take_pixels_written();

    rig.fill([0, 0, 64, 64], BLACK);
    rig.fill([11, 10, 2, 2], RED);
    rig.harness.advance(100);
    assert_eq!(rig.glass.take_pixels_written(), 0);
    rig.show();
    assert_eq!(rig.glass.take_pixels_written(), 3 * 2 * 49);
    rig.glass.assert_shows(only(magnified([11, 10, 2, 2]), RED));
    rig.show();
    assert_eq!(rig.glass.take_pixels_written(), 0);
}

#[test]
fn a_whole_new_picture_in_every_frame_keeps_fifty_a_second() {
    let rig = Rig::new();
    rig.show();
    rig.show();
    let began = rig.harness.now();
    for colour in [RED, BLUE].repeat(5) {
        rig.fill([0, 0, 64, 64], colour);
        assert_eq!(rig.show(), [0, 0]);
    }
    assert_eq!(((rig.harness.now() - began).0 + 500) / 1000, 200);
}

#[test]
fn an_app_that_never_stops_drawing_is_shown_in_full_and_no_more_than_once_a_refresh() {
    let rig = Rig::new();
    rig.harness.app("other").park();
    rig.harness.advance(400);
    let scribble_for_50_ms = |window| {
        rig.set_window(window);
        for colour in 1..=500 {
            rig.share(&[colour]);
            rig.order(FILL, 0, 0);
            rig.harness.advance_by(Micros(100));
        }
    };
    rig.glass.take_pixels_written();
    scribble_for_50_ms([0, 0, 1, 1]);
    assert!((3..=5).contains(&(rig.glass.take_pixels_written() / 49)));

    scribble_for_50_ms([0, 0, 64, 64]);
    let [x, y, ..] = magnified([0, 63, 1, 1]);
    assert!(rig.glass.chip.borrow().memory[y * WIDTH + x] > 200, "the last row is left behind");
}

#[test]
fn rotation_and_the_wider_format_work_as_on_a_panel() {
    let rig = Rig::new();
    rig.order(SET_FORMAT, FORMAT_RGB888, 0);
    rig.order(SET_ROTATION, 2, 0);
    rig.game.allow_read_only(Driver::Screen, ALLOW_PIXELS, rig.game.buffer([0xFF, 0x80, 0x08]));
    rig.order(WRITE, 3, 0);
    rig.show();
    rig.glass.assert_shows(only(magnified([63, 63, 1, 1]), 0xFC01));
}

#[test]
fn the_last_whole_frame_outlasts_a_crash() {
    let rig = Rig::new();
    rig.fill([1, 1, 5, 5], RED);
    rig.show();
    rig.fill([0, 0, 64, 64], WHITE);
    rig.game.crash();
    rig.harness.advance(100);
    rig.glass.assert_shows(only(magnified([1, 1, 5, 5]), RED));
}

#[test]
fn only_the_foreground_draws() {
    let rig = Rig::new();
    let other = rig.harness.app("other");
    for number in [SET_RESOLUTION, FILL, SET_POWER] {
        assert_eq!(other.command(Driver::Screen, number, 480, 800), Err(ErrorCode::Reserve));
    }
    assert_eq!(other.command(Driver::Screen, RESOLUTION, 0, 0), Ok(Reply::Two(64, 64)));
}
