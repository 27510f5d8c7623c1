//! The safe system calls, against the real kernel.

use std::panic;

use tockade_platform::abi::driver::alarm::{NOW, SET_RELATIVE, UPCALL_FIRED};
use tockade_platform::syscall::{self, Mailbox};
use tockade_platform::{Driver, ErrorCode, alarm, console, println, rng, screen};
use tockade_testbed::Config;

#[test]
fn with_no_kernel_every_driver_is_absent_and_a_line_is_dropped() {
    println!("as a game's own tests may");
    assert_eq!(alarm::now(), Err(ErrorCode::NoDevice));
}

#[test]
fn a_buffer_is_lent_only_inside_its_scope() {
    let board = Config::default().boot();
    assert_eq!(syscall::share(Driver::Screen, 0, &[1, 2], || Ok(board.loans())), Ok(1));
    assert_eq!(board.loans(), 0);
}

#[test]
fn a_buffer_comes_back_when_the_driver_refuses() {
    let board = Config::default().boot();
    board.send_to_background(1);
    assert_eq!(screen::write(&[1, 2]), Err(ErrorCode::Reserve));
    assert_eq!(board.loans(), 0);
}

#[test]
fn a_buffer_comes_back_when_its_scope_unwinds() {
    let board = Config::default().boot();
    let lend_and_panic = || syscall::share_mut::<()>(Driver::Rng, 0, &mut [0], || panic!("out"));
    assert!(panic::catch_unwind(lend_and_panic).is_err());
    assert_eq!(board.loans(), 0);
}

#[test]
fn a_scope_does_not_run_without_its_loan() {
    Config { withheld: Driver::Rng.into(), ..Config::default() }.boot();
    let outcome = syscall::share_mut(Driver::Rng, 0, &mut [0], || Ok("ran"));
    assert_eq!(outcome, Err(ErrorCode::NoDevice));
}

#[test]
fn an_event_reaches_its_mailbox_only_while_subscribed() {
    let board = Config::default().boot();
    let mailbox = Mailbox::new(None);
    let set_alarm = || syscall::command::<u32>(Driver::Alarm, SET_RELATIVE, 16, 0);
    syscall::subscribe(Driver::Alarm, UPCALL_FIRED, &mailbox, || {
        let due = set_alarm()?;
        syscall::wait();
        assert_eq!(mailbox.take(), Some([due, due, 0]));
        set_alarm().map(|_| board.stall(2))
    })
    .unwrap();
    assert!(!syscall::poll());
    assert_eq!(mailbox.take(), None);
}

#[test]
fn a_reply_of_the_wrong_shape_is_an_error() {
    Config::default().boot();
    assert_eq!(syscall::command::<()>(Driver::Alarm, NOW, 0, 0), Err(ErrorCode::Fail));
    assert_eq!(syscall::command::<u32>(Driver::Alarm, 99, 0, 0), Err(ErrorCode::NoSupport));
}

#[test]
fn a_sleep_too_long_for_the_clock_is_refused_rather_than_cut_short() {
    let board = Config::default().boot();
    assert_eq!(alarm::sleep_ms(u32::MAX), Err(ErrorCode::Invalid));
    alarm::sleep_ms(250).unwrap();
    assert_eq!(board.now_ms(), 250);
}

#[test]
fn the_kernel_fills_a_lent_buffer() {
    Config::default().boot();
    let mut bytes = [0; 5];
    rng::fill(&mut bytes[1..4]).unwrap();
    assert_eq!(bytes, [0, 1, 2, 3, 0]);
}

#[test]
fn a_short_line_is_one_write_and_a_long_one_is_whole() {
    let board = Config::default().boot();
    let (word, number) = ("pieces", 3);
    println!("in {word}, {number} of them");
    assert_eq!(board.system_calls(), 4);

    let long = "0123456789".repeat(30);
    println!("{long}");
    let expected = format!("in pieces, 3 of them\r\n{long}\r\n");
    assert_eq!(board.take_console(), expected);
}

#[test]
fn keys_come_once_each_and_in_order_without_blocking() {
    let board = Config::default().boot();
    board.type_in("pi");
    board.stall(100);
    let polls = console::with_keys(|keys| Ok([(); 5].map(|()| keys.poll())));
    assert_eq!(polls, Ok([None, Some(b'p'), Some(b'i'), None, None]));
    assert_eq!(board.loans(), 0);
}
