//! What apps and the kernel print, and how they share the wire.

use tockade_abi::Driver::{Alarm, Console, Debug};
use tockade_abi::ErrorCode::{Busy, NoSupport};
use tockade_abi::Span;
use tockade_abi::driver::alarm::SET_RELATIVE;
use tockade_abi::driver::console::{ALLOW_OUTPUT, UPCALL_WRITTEN, WRITE};
use tockade_abi::driver::debug::{ALERT, PRINT_1, PRINT_2};
use tockade_abi::syscall::{class, exit_kind};
use tockade_harness::{App, Clock, Step, Tbf};
use tockade_kernel::FaultKind;

use crate::board::{Board, boot, flood, order, start_write};

fn write(app: &App, bytes: impl AsRef<[u8]>) -> [u32; 3] {
    start_write(app, bytes);
    app.wait_for(Console, UPCALL_WRITTEN)
}

#[test]
fn output_is_passed_as_it_is_whatever_the_size_of_the_ports_queue() {
    let bytes: Vec<u8> = (0..=255).cycle().take(3000).collect();
    for queue_bytes in [1, 16, 256, 4096] {
        let board = Board::new(&Clock::default(), queue_bytes, |setup| setup.apps(&["app"]));
        assert!(board.output_after(100).ends_with("\r\ntock$ "));
        assert_eq!(write(&board.app("app"), &bytes), [3000, 3000, 0]);
        board.advance(30);
        assert_eq!(board.serial.take_output(), [b"\r\n", &bytes[..]].concat());
    }
}

#[test]
fn a_write_is_cut_to_its_buffer_and_an_empty_one_still_completes() {
    let (board, [app]) = boot(["app"]);
    order(&app, Console, 0, 0, 0);
    order(&app, Console, WRITE, 5, 0);
    assert_eq!(app.wait_for(Console, UPCALL_WRITTEN), [0; 3]);
    app.allow_read_only(Console, ALLOW_OUTPUT, app.buffer("abc"));
    for (asked, written) in [(2, 2), (u32::MAX, 3)] {
        order(&app, Console, WRITE, asked, 0);
        assert_eq!(app.wait_for(Console, UPCALL_WRITTEN)[0], written);
    }
    assert_eq!(board.output_after(10), "\r\nababc");
    assert_eq!(app.command(Console, 4, 0, 0), Err(NoSupport));
}

#[test]
fn a_write_ends_early_if_its_buffer_is_withdrawn() {
    let (board, [app]) = boot(["app"]);
    start_write(&app, [b'x'; 5000]);
    assert_eq!(app.command(Console, WRITE, 1, 0), Err(Busy));
    app.allow_read_only(Console, ALLOW_OUTPUT, Span::default());
    let [written, ..] = app.wait_for(Console, UPCALL_WRITTEN);
    assert_eq!((written, board.output_after(100).matches('x').count()), (128, 128));
}

#[test]
fn last_words_come_out_before_the_notice_of_the_exit() {
    let (board, [app]) = boot(["app"]);
    write(&app, "goodbye");
    app.exit(exit_kind::TERMINATE, 0);
    assert_eq!(board.output_after(50), "\r\ngoodbye\r\napp exited with code 0\r\ntock$ ");
}

#[test]
fn writers_take_turns_a_line_each() {
    let (board, apps) = boot(["a", "b", "c"]);
    let lines = ["a".repeat(100), "b".into(), "c".repeat(30)];
    for (app, line) in apps.iter().zip(&lines) {
        flood(app, &format!("{line}\n").repeat(20));
    }
    board.output_after(100);
    let output = board.output_after(1000);
    let whole = output.lines().skip(1).take(200).collect::<Vec<_>>();
    assert!(whole.iter().all(|line| lines.contains(&line.to_string())), "{output}");
    let counts = lines.map(|line| whole.iter().filter(|it| **it == line).count());
    assert!(counts.iter().all(|count| (60..75).contains(count)), "{counts:?}");
}

#[test]
fn a_line_made_of_several_writes_stays_whole() {
    let (board, [app, other]) = boot(["app", "other"]);
    flood(&other, "noise\n");
    for piece in ["score", ": ", "12", "\n"] {
        write(&app, piece);
        board.advance(2);
    }
    assert!(board.output_after(50).contains("\nscore: 12\nnoise\n"));
}

#[test]
fn a_line_that_is_never_finished_holds_the_others_up_only_briefly() {
    let (board, [app, other]) = boot(["app", "other"]);
    write(&app, "name? ");
    app.park();
    start_write(&other, "next\n");
    assert_eq!(board.output_after(26), "\r\nname? next\n");
}

#[test]
fn news_of_a_device_is_printed_when_nothing_else_is_happening() {
    let (board, [app]) = boot(["app"]);
    app.park();
    board.context(|context| context.shared.announce("lamp", "not answering"));
    assert!(board.output_after(10).contains("lamp: not answering"));
    board.buttons[1].set(true);
    assert!(board.output_after(30_100).contains("button 1: stuck, so ignored"));
}

#[test]
fn a_notice_comes_promptly_on_its_own_line_during_a_flood() {
    let board = Board::new(&Clock::default(), 4096, |setup| setup.apps(&["game", "flood"]));
    flood(&board.app("flood"), &"x".repeat(10_000));
    board.app("game").park();
    board.output_after(500);
    assert_eq!(board.supervisor(|supervisor| supervisor.fault(0, FaultKind::Bus.into())), Ok(()));
    let output = board.output_after(30);
    assert!(output.contains("x\r\ngame faulted: bus error, pc 0x"), "{output}");
    assert!(output.contains("; restarting\r\n"));
}

#[test]
fn a_flood_of_notices_silences_neither_apps_nor_commands() {
    let (board, [looper, app]) = boot(["looper", "app"]);
    assert!(app.command(Alarm, SET_RELATIVE, 16 * 300, 0).is_ok());
    app.begin(Step::wait_for(Alarm, 0));
    looper.repeat(&[Step::Call(class::EXIT, [exit_kind::RESTART, 0, 0, 0])]);
    board.advance(100);
    assert!(board.output_after(200).contains("more messages came too fast to print"));

    start_write(&app, "still here\n");
    assert!(board.output_after(200).contains("\nstill here\n"));
    assert!(board.type_in("terminate looper\r").contains("looper terminated"));
}

#[test]
fn debug_messages_name_their_app() {
    let (board, [_, app]) = boot(["front", "app"]);
    order(&app, Debug, 0, 0, 0);
    for (number, first) in [(ALERT, 1), (ALERT, 2), (ALERT, 77), (PRINT_1, 0x45), (PRINT_2, 1)] {
        order(&app, Debug, number, first, u32::MAX);
    }
    assert_eq!(app.command(Debug, 4, 0, 0), Err(NoSupport));
    assert_eq!(
        board.output_after(50).lines().collect::<Vec<_>>(),
        [
            "",
            "app panicked",
            "app is not at the address that it was linked for",
            "app raised alert 0x4d",
            "app prints 0x45",
            "app prints 0x1 0xffffffff",
        ]
    );
}

#[test]
fn an_alert_outlives_the_process_that_raised_it() {
    let (board, [app]) = boot(["app"]);
    start_write(&app, [b'x'; 1000]);
    order(&app, Debug, ALERT, 1, 0);
    app.exit(exit_kind::TERMINATE, 1);
    assert!(
        board.output_after(50).ends_with("x\r\napp panicked\r\napp exited with code 1\r\ntock$ ")
    );
}

#[test]
fn debug_messages_that_come_too_fast_are_counted() {
    let (board, [app]) = boot(["app"]);
    (0..100).for_each(|value| order(&app, Debug, PRINT_1, value, 0));
    let output = board.output_after(200);
    let dropped = 100 - output.matches("app prints").count();
    assert!(
        output.ends_with(&format!("\n{dropped} more debug messages came too fast to print\r\n"))
    );
}

#[test]
fn control_characters_in_a_name_never_reach_the_terminal() {
    let name = "a\x1B[2J\r\n\x07\u{9B}z";
    let board = Board::new(&Clock::default(), 256, |setup| {
        setup.apps(&[name]).app(Tbf { enabled: false, ..Tbf::new(name) })
    });
    order(&board.app(name), Debug, ALERT, 1, 0);
    let output = board.type_in("list\rprocess 0\rfault 0\rstop 0\rboot 0\rattach\r");
    assert_eq!(output.matches("a?[2J????z").count(), 8, "{output}");
    assert!(!output.replace("\r\n", "").contains(char::is_control));
}
