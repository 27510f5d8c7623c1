//! The safe system calls, against the fake kernel.

use std::panic;

use tockade_platform::abi::driver::alarm::{NOW, SET_RELATIVE, UPCALL_FIRED};
use tockade_platform::syscall::{self, Mailbox};
use tockade_platform::{Driver, ErrorCode, alarm, console, fake, println, rng, screen};

fn loans() -> usize {
    fake::with(|kernel| kernel.loans())
}

#[test]
fn a_buffer_is_lent_only_inside_its_scope() {
    assert_eq!(syscall::share(Driver::Screen, 0, &[1, 2], || Ok(loans())), Ok(1));
    assert_eq!(loans(), 0);
}

#[test]
fn a_buffer_comes_back_when_the_driver_refuses() {
    fake::with(|kernel| kernel.in_background_until_us = 1);
    assert_eq!(screen::write(&[1, 2]), Err(ErrorCode::Reserve));
    assert_eq!(loans(), 0);
}

#[test]
fn a_buffer_comes_back_when_its_scope_unwinds() {
    let lend_and_panic = || syscall::share_mut::<()>(Driver::Rng, 0, &mut [0], || panic!("out"));
    assert!(panic::catch_unwind(lend_and_panic).is_err());
    assert_eq!(loans(), 0);
}

#[test]
fn a_scope_does_not_run_without_its_loan() {
    fake::with(|kernel| kernel.absent = vec![Driver::Rng]);
    let outcome = syscall::share_mut(Driver::Rng, 0, &mut [0], || Ok("ran"));
    assert_eq!(outcome, Err(ErrorCode::NoDevice));
}

#[test]
fn an_event_reaches_its_mailbox_only_while_subscribed() {
    let mailbox = Mailbox::new(None);
    let set_alarm = || syscall::command::<u32>(Driver::Alarm, SET_RELATIVE, 16, 0);
    syscall::subscribe(Driver::Alarm, UPCALL_FIRED, &mailbox, || {
        set_alarm()?;
        syscall::wait();
        assert_eq!(mailbox.take(), Some([16, 16, 0]));
        set_alarm()
    })
    .unwrap();
    assert!(!syscall::poll());
    assert_eq!(mailbox.take(), None);
}

#[test]
fn a_reply_of_the_wrong_shape_is_an_error() {
    assert_eq!(syscall::command::<()>(Driver::Alarm, NOW, 0, 0), Err(ErrorCode::Fail));
    assert_eq!(syscall::command::<u32>(Driver::Alarm, 99, 0, 0), Err(ErrorCode::NoSupport));
}

#[test]
fn a_sleep_too_long_for_the_clock_is_refused_rather_than_cut_short() {
    assert_eq!(alarm::sleep_ms(u32::MAX), Err(ErrorCode::Invalid));
    alarm::sleep_ms(250).unwrap();
    assert_eq!(fake::with(|kernel| kernel.now_us), 250_000);
}

#[test]
fn the_kernel_fills_a_lent_buffer() {
    fake::with(|kernel| kernel.random_byte = 7);
    let mut bytes = [0; 5];
    rng::fill(&mut bytes[1..4]).unwrap();
    assert_eq!(bytes, [0, 7, 7, 7, 0]);
}

#[test]
fn a_short_line_is_one_write_and_a_long_one_is_whole() {
    let (word, number) = ("pieces", 3);
    println!("in {word}, {number} of them");
    assert_eq!(fake::with(|kernel| kernel.calls), 4);

    let long = "0123456789".repeat(30);
    println!("{long}");
    let expected = format!("in pieces, 3 of them\r\n{long}\r\n");
    assert_eq!(fake::with(|kernel| kernel.console.clone()), expected);
}

#[test]
fn keys_come_once_each_and_in_order_without_blocking() {
    fake::with(|kernel| kernel.typed.extend(b"pi"));
    let polls = console::with_keys(|keys| Ok([(); 5].map(|()| keys.poll())));
    assert_eq!(polls, Ok([None, Some(b'p'), Some(b'i'), None, None]));
    assert_eq!(loans(), 0);
}
