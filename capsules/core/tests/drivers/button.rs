//! The button driver, and the debouncing behind it.

use tockade_abi::Driver::Button;
use tockade_abi::ErrorCode::{Invalid, NoSupport, Reserve};
use tockade_abi::Reply::{One, Two};
use tockade_abi::driver::button::{COUNT_PRESSES, DISABLE_EVENTS, ENABLE_EVENTS, NEXT_PRESS, READ};
use tockade_harness::App;
use tockade_kernel::Micros;

use crate::board::{Board, boot, events, order};

fn listen(app: &App, button: u32) {
    app.subscribe(Button, 0);
    order(app, Button, ENABLE_EVENTS, button, 0);
}

fn tap(board: &Board, button: usize) {
    for is_down in [true, false] {
        board.buttons[button].set(is_down);
        board.advance(30);
    }
}

#[test]
fn buttons_are_counted_and_read() {
    let (board, [app]) = boot(["app"]);
    assert_eq!(app.command(Button, 0, 0, 0), Ok(One(3)));
    board.buttons[2].set(true);
    board.advance(5);
    assert_eq!(
        [0, 1, 2].map(|it| app.command(Button, READ, it, 0)),
        [0, 0, 1].map(|it| Ok(One(it)))
    );
    for number in [ENABLE_EVENTS, DISABLE_EVENTS, READ] {
        assert_eq!(app.command(Button, number, 3, 0), Err(Invalid));
    }
    assert_eq!(app.command(Button, 4, 0, 0), Err(NoSupport));
}

#[test]
fn both_edges_are_announced_while_events_are_enabled() {
    let (board, [app]) = boot(["app"]);
    listen(&app, 1);
    tap(&board, 1);
    tap(&board, 2);
    order(&app, Button, DISABLE_EVENTS, 1, 0);
    tap(&board, 1);
    assert_eq!(events(&app), [[1, 1, 0], [1, 0, 0]]);
}

#[test]
fn a_press_is_seen_within_five_milliseconds_whenever_it_comes() {
    let (board, [app]) = boot(["app"]);
    listen(&app, 1);
    for round in 0..40 {
        board.advance_by(Micros(20_000 + round * 107));
        board.buttons[1].set(round % 2 == 0);
        let changed = board.now();
        app.wait();
        assert!((Micros(1000)..=Micros(5000)).contains(&(board.now() - changed)));
    }
}

#[test]
fn a_spike_is_no_press_even_while_other_interrupts_pour_in() {
    let (board, [app]) = boot(["app"]);
    listen(&app, 1);
    board.serial.type_in([0; 5000]);
    for _ in 0..40 {
        board.buttons[1].set(true);
        board.advance_by(Micros(900));
        board.buttons[1].set(false);
        board.advance_by(Micros(9200));
    }
    assert_eq!(app.take_upcalls(), []);
}

#[test]
fn the_contact_is_ignored_while_it_bounces_and_not_lost_track_of() {
    let (board, [app]) = boot(["app"]);
    listen(&app, 1);
    board.buttons[1].set(true);
    assert_eq!(app.wait().arguments, [1, 1, 0]);
    board.buttons[1].set(false);
    board.advance(9);
    board.buttons[1].set(true);
    board.advance(30);
    assert_eq!(app.take_upcalls(), []);

    board.buttons[1].set(false);
    assert_eq!(app.wait().arguments, [1, 0, 0]);
    board.buttons[1].set(true);
    board.advance(30);
    assert_eq!(events(&app), [[1, 1, 0]], "a change that outlasts the bounce counts");
}

#[test]
fn the_user_button_is_for_everyone_and_the_controls_for_the_foreground() {
    let (board, [front, back]) = boot(["front", "back"]);
    assert_eq!([READ, ENABLE_EVENTS].map(|it| back.command(Button, it, 1, 0)), [Err(Reserve); 2]);
    listen(&front, 0);
    listen(&back, 0);
    tap(&board, 0);
    assert_eq!([events(&front), events(&back)], [[[0, 1, 0], [0, 0, 0]]; 2]);
}

#[test]
fn a_process_that_loses_the_foreground_stops_hearing_the_controls() {
    let (board, [_, back]) = boot(["front", "back"]);
    board.ask("terminate front");
    listen(&back, 1);
    board.ask("boot front");
    tap(&board, 1);
    assert_eq!(back.take_upcalls(), []);
}

#[test]
fn presses_are_counted_between_two_looks() {
    let (board, [app, background]) = boot(["app", "background"]);
    board.advance(5);
    (0..3).for_each(|_| tap(&board, 1));
    assert_eq!(app.command(Button, COUNT_PRESSES, 1, 0), Ok(One(3)));
    assert_eq!(background.command(Button, COUNT_PRESSES, 1, 0), Err(Reserve));
}

#[test]
fn presses_are_queued_for_the_foreground_from_its_first_call() {
    let (board, [app, other]) = boot(["app", "other"]);
    let next = |app: &App| app.command(Button, NEXT_PRESS, 0, 0);
    board.advance(10);
    tap(&board, 1);
    assert_eq!(next(&app), Ok(Two(0, 0)));
    [2, 0, 1].into_iter().for_each(|button| tap(&board, button));
    assert_eq!(next(&other), Err(Reserve));
    let (Ok(Two(2, first_ms)), Ok(Two(1, second_ms))) = (next(&app), next(&app)) else {
        panic!("the exhibit's buttons come in the order of their presses");
    };
    assert!((117..=120).contains(&(second_ms - first_ms)));
    assert_eq!(next(&app), Ok(Two(0, 0)));
}
