//! Apps reading the console, through `attach`.

use tockade_abi::Driver::Console;
use tockade_abi::ErrorCode::{Busy, Cancel, Invalid, Size};
use tockade_abi::Span;
use tockade_abi::driver::console::{ABORT_READ, ALLOW_INPUT, READ, UPCALL_READ};
use tockade_harness::App;

use crate::board::{boot, order};

fn start_read(app: &App, len: usize) -> Span {
    let buffer = app.buffer(vec![b'.'; len]);
    app.allow_read_write(Console, ALLOW_INPUT, buffer);
    order(app, Console, READ, buffer.len, 0);
    buffer
}

fn read(app: &App, len: usize) -> Vec<u8> {
    let buffer = start_read(app, len);
    assert_eq!(app.wait_for(Console, UPCALL_READ), [0, buffer.len, 0]);
    app.read(buffer)
}

#[test]
fn commands_never_reach_an_app() {
    let (board, [app]) = boot(["app"]);
    let buffer = start_read(&app, 4);
    board.ask("help");
    assert_eq!(app.read(buffer), b"....");
}

#[test]
fn attach_hands_every_byte_over_unechoed_until_the_detach_key() {
    for line_end in ["\r", "\n", "\r\n"] {
        let (board, [app]) = boot(["app"]);
        let output = board.type_in(format!("attach{line_end}reset\r\n\x03\x15\x1B"));
        assert_eq!(output, "attach\r\nattached to app; Ctrl-] comes back\r\n");
        assert_eq!(read(&app, 10), b"reset\r\n\x03\x15\x1B");
        assert_eq!(board.type_in("\x1D"), "tock$ ");
        assert_eq!(board.ask("stop app"), ["app stopped"]);
    }
}

#[test]
fn bytes_typed_between_reads_are_kept_in_order() {
    let (board, [app]) = boot(["app"]);
    let typed: Vec<u8> = (32..=255).collect();
    board.type_in([b"attach\r", &typed[..]].concat());
    assert_eq!(typed.iter().flat_map(|_| read(&app, 1)).collect::<Vec<_>>(), typed);
}

#[test]
fn the_detach_key_gets_through_to_an_app_that_never_reads_and_leaves_it_nothing() {
    let (board, [app]) = boot(["app"]);
    board.type_in(format!("attach\r{}\x1D", "x".repeat(2000)));
    board.type_in("attach\rnew");
    assert_eq!(read(&app, 3), b"new");
}

#[test]
fn the_attachment_survives_a_restart() {
    let (board, [app]) = boot(["app"]);
    board.type_in("attach\r");
    start_read(&app, 8);
    app.crash();
    assert!(board.type_in("hi").ends_with("restarting\r\n"));
    assert_eq!(read(&app, 2), b"hi");
}

#[test]
fn only_the_foreground_gets_input() {
    let (board, [front, back]) = boot(["front", "back"]);
    let theirs = start_read(&back, 2);
    board.type_in("attach\rhi");
    assert_eq!((read(&front, 2), back.read(theirs)), (b"hi".into(), b"..".into()));
}

#[test]
fn abort_gives_what_has_arrived() {
    let (board, [app]) = boot(["app"]);
    order(&app, Console, ABORT_READ, 0, 0);
    let buffer = start_read(&app, 4);
    assert_eq!(app.command(Console, READ, 1, 0), Err(Busy));
    board.type_in("attach\rhi");
    order(&app, Console, ABORT_READ, 0, 0);
    assert_eq!(app.wait_for(Console, UPCALL_READ), [Cancel as u32, 2, 0]);
    assert_eq!(app.read(buffer), b"hi..");
}

#[test]
fn a_read_is_cut_to_its_buffer_and_limited_to_64_bytes() {
    let (board, [app]) = boot(["app"]);
    assert_eq!(read(&app, 0), b"");
    let buffer = app.buffer([0; 65]);
    app.allow_read_write(Console, ALLOW_INPUT, buffer);
    assert_eq!(app.command(Console, READ, 65, 0), Err(Invalid));
    app.allow_read_write(Console, ALLOW_INPUT, Span::new(buffer.start, 64));
    order(&app, Console, READ, 1000, 0);
    board.type_in(format!("attach\r{}", "x".repeat(70)));
    assert_eq!(app.wait_for(Console, UPCALL_READ), [0, 64, 0]);
}

#[test]
fn a_read_whose_buffer_shrinks_ends_short_and_loses_nothing() {
    let (board, [app]) = boot(["app"]);
    let buffer = start_read(&app, 4);
    app.allow_read_write(Console, ALLOW_INPUT, Span::new(buffer.start, 1));
    board.type_in("attach\rabc");
    assert_eq!(app.wait_for(Console, UPCALL_READ), [Size as u32, 1, 0]);
    assert_eq!((app.read(buffer), read(&app, 2)), (b"a...".into(), b"bc".into()));
}
