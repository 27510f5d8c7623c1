//! A terminal that sends the console's output back to it.

use std::collections::VecDeque;

use proptest::prelude::*;
use tockade_abi::Driver::Console;
use tockade_abi::driver::console::{ALLOW_INPUT, READ};
use tockade_abi::status::State;
use tockade_harness::fake::linux_echo;
use tockade_harness::{App, seeded};

use crate::board::{Board, boot, flood, order, start_write};

#[derive(Clone, Copy, Debug)]
struct Loop {
    /// Whether it is a Linux port, or else a wire from TX to RX.
    is_linux: bool,
    /// Bytes come back in batches this far apart, each a batch late.
    batch_ms: u32,
}

const LINUX: Loop = Loop { is_linux: true, batch_ms: 1 };
const LOOPS: [Loop; 3] = [LINUX, Loop { batch_ms: 16, ..LINUX }, Loop { is_linux: false, ..LINUX }];

impl Loop {
    /// Gives all that the board printed.
    fn run(self, board: &Board, millis: u32) -> String {
        let (mut printed, mut in_flight) = (Vec::new(), VecDeque::from([Vec::new()]));
        for _ in 0..millis / self.batch_ms {
            board.advance(self.batch_ms);
            let batch = board.serial.take_output();
            printed.extend(&batch);
            in_flight.push_back(if self.is_linux { linux_echo(&batch) } else { batch });
            board.serial.type_in(in_flight.pop_front().unwrap());
        }
        String::from_utf8(printed).unwrap()
    }
}

/// The first key that the app has been given, if any.
fn first_key(board: &Board, app: &App) -> Option<char> {
    let buffer = app.buffer([0]);
    app.allow_read_write(Console, ALLOW_INPUT, buffer);
    order(app, Console, READ, 1, 0);
    board.advance(1);
    app.read(buffer).pop().filter(|&key| key != 0).map(char::from)
}

#[test]
fn each_command_runs_once_and_prints_just_what_it_would_with_no_echo() {
    let commands = ["help", "list", "process app", "fault app", "audit word", "", "what", "a\x7F"];
    for looped in LOOPS {
        let [board, plain] = [(); 2].map(|()| boot(["app"])).map(|(board, [app])| {
            app.park();
            board
        });
        for command in commands {
            board.advance(1000);
            plain.advance(1000);
            board.serial.type_in(format!("{command}\r\n"));
            let expected = plain.type_in(format!("{command}\r\n"));
            assert_eq!(looped.run(&board, 600), expected, "{command} on {looped:?}");
        }
    }
}

#[test]
fn what_an_app_prints_is_not_a_command() {
    for looped in LOOPS {
        for text in ["reset\r\n", "stop app\n", "\x1B[31mred\x1B[0m\r\nterminate app\r\n"] {
            let (board, [app]) = boot(["app"]);
            start_write(&app, text);
            assert_eq!(looped.run(&board, 600), format!("\r\n{text}"), "{looped:?}");
            assert_eq!(app.status().state, State::Running);
        }
    }
}

#[test]
fn an_attached_app_takes_no_echo_for_keys_and_still_gets_real_ones() {
    for looped in LOOPS {
        let (board, [app]) = boot(["app"]);
        board.advance(1000);
        board.serial.type_in("attach\r\n");
        looped.run(&board, 600);
        for text in ["balloons: Waiting\r\n", "g\r\n", "no line end", &"long ".repeat(60)] {
            start_write(&app, text);
            looped.run(&board, 600);
        }
        board.serial.type_in("g");
        looped.run(&board, 100);
        assert_eq!(first_key(&board, &app), Some('g'), "{looped:?}");
    }
}

#[test]
fn typing_that_looks_like_the_output_is_not_lost() {
    for line_end in ["\r", "\n", "\r\n"] {
        for gap_ms in [0, 1, 5, 25, 60, 400, 600] {
            let (board, [app]) = boot(["app"]);
            board.advance(1000);
            for _ in 0..5 {
                board.serial.type_in(format!("fault app{line_end}"));
                board.advance(gap_ms);
            }
            board.advance(100);
            assert_eq!(app.status().faults, 5, "{line_end:?} every {gap_ms} ms");
        }
    }
}

#[test]
fn no_line_of_help_or_of_an_audit_is_a_command_even_when_it_comes_back_late() {
    let (board, _) = boot(["app"]);
    for line in [board.ask("help"), board.ask("audit word")].concat() {
        board.advance(1000);
        let answer = board.ask(&line);
        let refusals = ["unknown command", "no process is called", " after it", "time was not set"];
        assert!(answer.len() == 1 && refusals.iter().any(|it| answer[0].contains(it)), "{line}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// The echo has more bytes than the output, so under a flood the computer has to drop some.
    #[test]
    fn a_flood_that_comes_back_with_pieces_missing_does_nothing(
        start_ms in 0..50_u32,
        cuts in prop::collection::vec((0..12_usize, 0..12_usize), 200),
    ) {
        let (board, [app, logger]) = boot(["app", "logger"]);
        flood(&logger, "do not reset the board\r\nnever stop app now\r\n");
        board.output_after(start_ms);
        let mut printed = LINUX.run(&board, 10);
        for (from, to) in cuts {
            let batch = board.output_after(1);
            let echo = linux_echo(batch.as_bytes());
            let kept = echo.iter().enumerate().filter(|(at, _)| !(from..to).contains(at));
            board.serial.type_in(kept.map(|(_, &byte)| byte).collect::<Vec<_>>());
            printed += &batch;
        }
        prop_assert!(!printed.contains("tock$"), "{}", printed);
        prop_assert_eq!(app.status().state, State::Running);
    }
}
