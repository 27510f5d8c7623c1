//! The byte port.

use tockade_abi::driver::serial::*;
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_capsules_extra::serial::SerialPort;
use tockade_harness::fake::Serial;
use tockade_harness::{App, Clock, Harness, Setup};
use tockade_hil::Reception;

use crate::boot;

fn rig() -> (Harness, App, Serial) {
    let clock = Clock::default();
    let wire = Serial::new(&clock, 0);
    let (harness, game) = boot(Setup::new(&clock).capsule(SerialPort::new(wire.clone())));
    game.start();
    (harness, game, wire)
}

fn read_all(app: &App) -> Vec<u8> {
    let read = || match app.command(Driver::Serial, READ, 0, 0) {
        Ok(Reply::Two(1, byte)) => Some(byte as u8),
        Ok(Reply::Two(0, 0)) => None,
        other => panic!("{other:?}"),
    };
    std::iter::from_fn(read).collect()
}

#[test]
fn every_value_of_byte_comes_through_in_order() {
    let (harness, game, wire) = rig();
    assert_eq!(read_all(&game), []);
    let bytes: Vec<u8> = (0..=255).collect();
    wire.type_in(&bytes);
    harness.advance(30);
    assert_eq!(read_all(&game), bytes);
}

#[test]
fn there_is_one_upcall_until_the_port_has_been_emptied() {
    let (harness, game, wire) = rig();
    game.subscribe(Driver::Serial, UPCALL_ARRIVED);
    for _ in 0..2 {
        wire.type_in("abc");
        harness.advance(1);
        assert_eq!(game.take_upcalls().len(), 1);
        assert_eq!(read_all(&game), b"abc");
    }
}

#[test]
fn bytes_are_for_the_foreground_and_never_reach_its_next_run() {
    let (harness, game, wire) = rig();
    wire.type_in("old");
    harness.advance(1);
    assert_eq!(harness.app("other").command(Driver::Serial, READ, 0, 0), Err(ErrorCode::Reserve));
    game.crash();
    game.start();
    wire.type_in("new");
    harness.advance(1);
    assert_eq!(read_all(&game), b"new");
}

#[test]
fn garbled_bytes_are_a_trouble_until_the_line_has_been_clean_for_a_second() {
    let (harness, _, wire) = rig();
    for (clean, garbled, news) in [
        (0, 2, "serial: bytes arrive garbled; check the sender's baud rate"),
        (4, 0, "serial: working again"),
    ] {
        wire.note_reception(Reception { clean, garbled });
        harness.advance(1100);
        assert_eq!(harness.take_device_news(), [news]);
    }
}
