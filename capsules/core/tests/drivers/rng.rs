//! The random number driver.

use tockade_abi::Driver::Rng;
use tockade_abi::ErrorCode::{Busy, Fail, NoSupport};
use tockade_abi::Span;
use tockade_abi::driver::rng::FILL;
use tockade_harness::App;
use tockade_kernel::Micros;

use crate::board::{boot, order};

fn request(app: &App, buffer_bytes: usize, wanted: u32) -> Span {
    let buffer = app.buffer(vec![0; buffer_bytes]);
    app.allow_read_write(Rng, 0, buffer);
    order(app, Rng, FILL, wanted, 0);
    buffer
}

#[test]
fn it_fills_exactly_the_bytes_asked_for() {
    let (_, [app]) = boot(["app"]);
    order(&app, Rng, 0, 0, 0);
    let buffer = request(&app, 8, 6);
    assert_eq!(app.wait_for(Rng, 0), [0, 6, 0]);
    assert_eq!(app.read(buffer), [1, 2, 3, 4, 5, 6, 0, 0]);
    assert_eq!(app.command(Rng, 2, 0, 0), Err(NoSupport));
}

#[test]
fn a_request_is_cut_to_the_buffer() {
    let (_, [app]) = boot(["app"]);
    for len in [0, 5] {
        request(&app, len, u32::MAX);
        assert_eq!(app.wait_for(Rng, 0), [0, len as u32, 0]);
    }
}

#[test]
fn a_large_request_is_met_in_small_rounds_without_a_gap_or_a_repeat() {
    let (board, [app]) = boot(["app"]);
    board.serial.type_in([0; 100]);
    let buffer = request(&app, 10_000, 10_000);
    assert_eq!(app.command(Rng, FILL, 1, 0), Err(Busy));
    board.advance_by(Micros(999));
    assert_eq!(board.entropy.polls(), 4 * 64);
    assert_eq!(app.wait_for(Rng, 0), [0, 10_000, 0]);
    assert!(app.read(buffer).into_iter().eq((1..=255).cycle().take(10_000)));
}

#[test]
fn two_processes_are_served_side_by_side_with_different_bytes() {
    let (board, [large, small]) = boot(["large", "small"]);
    board.entropy.set_broken(true);
    let theirs = request(&large, 15_000, 15_000);
    large.park();
    let ours = request(&small, 4, 4);
    board.entropy.set_broken(false);
    let asked = board.now();
    small.wait_for(Rng, 0);
    assert!(board.now() - asked <= Micros(250));
    let both = small.execute(move |it| [it.memory(ours).to_vec(), it.memory(theirs).to_vec()]);
    assert!(!both[1].windows(4).any(|bytes| bytes == both[0]));
}

#[test]
fn a_buffer_that_is_withdrawn_is_left_alone() {
    let (board, [app]) = boot(["app"]);
    let buffer = request(&app, 1000, 1000);
    app.allow_read_write(Rng, 0, Span::default());
    let before = app.read(buffer);
    board.advance(10);
    assert_eq!((app.wait_for(Rng, 0), app.read(buffer)), ([0; 3], before));
}

#[test]
fn a_broken_generator_is_reported_and_may_recover() {
    let (board, [app]) = boot(["app"]);
    board.entropy.set_broken(true);
    request(&app, 4, 4);
    assert_eq!(app.wait_for(Rng, 0), [Fail as u32, 0, 0]);
    board.entropy.set_broken(false);
    request(&app, 4, 4);
    assert_eq!(app.wait_for(Rng, 0), [0, 4, 0]);
}
