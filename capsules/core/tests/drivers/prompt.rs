//! Typing at the prompt.

use proptest::prelude::*;
use tockade_abi::status::State;
use tockade_harness::{Clock, Tbf, seeded};

use crate::board::{Board, boot, flood, start_write};

const UP: &str = "\x1B[A";
const DOWN: &str = "\x1BOB";

/// The lines as a terminal would show them.
fn screen(output: &str) -> Vec<String> {
    let draw = |mut line: String, piece: &str| {
        line.pop();
        line + piece
    };
    output.lines().map(|line| line.split("\x08 \x08").fold(String::new(), draw)).collect()
}

#[test]
fn boot_prints_a_banner_then_every_notice_then_one_prompt() {
    let disabled = Tbf { enabled: false, ..Tbf::new("old") };
    let board = Board::new(&Clock::default(), 256, |setup| {
        (0..5).fold(setup, |it, _| it.app(disabled.clone()))
    });
    let lines = screen(&board.output_after(100));
    assert!(lines[0].starts_with("Tockade "));
    assert!(lines[1..6].iter().all(|line| line.starts_with("skipped old at ")));
    assert_eq!(lines[6..], ["tock$ "]);
}

#[test]
fn line_ends_letter_case_and_spacing_make_no_difference() {
    for typed in ["stop app\r", "stop app\n", "stop app\r\n", "  STOP \t App  \r\n"] {
        let (board, _) = boot(["app"]);
        assert_eq!(screen(&board.type_in(typed))[1..], ["app stopped", "tock$ "]);
    }
}

#[test]
fn each_empty_line_gets_one_prompt() {
    let (board, _) = boot(["app"]);
    assert_eq!(board.type_in("\r\n\r\n\n\r"), "\r\ntock$ ".repeat(4));
}

#[test]
fn mistakes_can_be_rubbed_out() {
    let (board, _) = boot(["app"]);
    for typed in
        ["\x7Fstop apé\x7Fq\x08p\r", "reset\x15stop app\r", "st\x1B[D\x1B[1;5C\x1B[3~op\x1D app\r"]
    {
        assert_eq!(screen(&board.type_in(typed)), ["stop app", "app stopped", "tock$ "]);
        board.ask("start app");
    }
    assert_eq!(board.type_in("reset\x03"), "reset^C\r\ntock$ ");
}

#[test]
fn the_arrows_walk_through_the_last_ten_different_lines() {
    let (board, _) = boot(["app"]);
    (1..=12).for_each(|number| drop(board.type_in(format!("line{number}\rline{number}\r \r"))));
    let recall = |keys: &[&str]| screen(&board.type_in(keys.concat() + "\x03")).remove(0);
    assert_eq!(recall(&[UP]), "line12^C");
    assert_eq!(recall(&["x", UP, UP, UP, DOWN]), "line11^C");
    assert_eq!(recall(&[UP; 15]), "line3^C");
    assert_eq!(recall(&[UP, DOWN, DOWN]), "^C");
    assert!(board.type_in(format!("{UP}\r")).contains("unknown command \"line12\""));
}

#[test]
fn a_line_that_is_too_long_is_refused_rather_than_cut() {
    let (board, [app]) = boot(["app"]);
    let output = board.type_in(format!("stop app{}2\r", " ".repeat(100)));
    assert_eq!(screen(&output)[1..], ["that line is longer than 80 bytes", "tock$ "]);
    assert_eq!(app.status().state, State::Running);
}

#[test]
fn a_half_typed_line_is_shown_again_after_output_cuts_in() {
    let (board, [app]) = boot(["app"]);
    board.type_in("sto");
    start_write(&app, "hello\n");
    assert_eq!(board.output_after(10), "\r\nhello\n");
    assert_eq!(board.type_in("p"), "tock$ stop");
    app.crash();
    assert!(board.output_after(20).ends_with("restarting\r\ntock$ stop"));
}

#[test]
fn commands_typed_during_long_answers_all_run_in_order() {
    let (board, _) = boot(["app"]);
    board.serial.type_in("help\rstop app\rprocess app\rstart app\r".repeat(20));
    let output = board.output_after(3000);
    let news: Vec<_> = output.lines().filter(|line| line.starts_with("app ")).collect();
    assert_eq!(news, ["app stopped", "app resumed"].repeat(20));
}

#[test]
fn a_hundred_faults_thirty_milliseconds_apart_each_take_effect_during_a_flood() {
    for text in ["a line of log\n", "no line end "] {
        let (board, [game, logger]) = boot(["bubble-trouble", "logger"]);
        flood(&logger, &text.repeat(50));
        for count in 1..=100 {
            board.serial.type_in("\x1D\x15fault bubble-trouble\r");
            board.advance(30);
            assert_eq!(game.status().restarts, count);
        }
        assert_eq!(board.output_after(50).matches("\nbubble-trouble faulted: forced").count(), 100);
    }
}

fn keys() -> impl Strategy<Value = Vec<u8>> {
    let words = [
        "help",
        "list",
        "status",
        "process ",
        "stop ",
        "start ",
        "terminate ",
        "boot ",
        "fault ",
        "attach",
        "0",
        "1",
        "app",
        "\r",
        "\r",
        "\n",
        "\x1D",
        "\x15",
        "\x7F",
        "\x1B",
        UP,
        DOWN,
        "é",
    ];
    let word = prop::sample::select(words.to_vec()).prop_map(|word| word.as_bytes().to_vec());
    let piece = prop_oneof![4 => word, 1 => prop::collection::vec(any::<u8>(), 1..4)];
    prop::collection::vec(piece, 0..150).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn after_any_noise_the_output_is_clean_and_the_next_command_works(noise in keys()) {
        let (board, _) = boot(["app", "other"]);
        board.serial.type_in(noise);
        board.serial.type_in("\x1D\x15stop nobody\r");
        board.advance(2000);
        let output = String::from_utf8(board.serial.take_output())?;
        prop_assert!(!screen(&output).concat().contains(char::is_control));
        prop_assert!(output.contains("no process is called \"nobody\""));
        prop_assert!(output.ends_with("\r\ntock$ "));
    }
}

#[test]
fn the_prompt_comes_back_after_a_load() {
    let (board, _) = boot(["game"]);
    board.supervisor(|supervisor| supervisor.set_loading(Some(0)));
    assert_eq!(board.output_after(100), "");
    board.supervisor(|supervisor| supervisor.set_loading(None));
    assert_eq!(board.output_after(100), "tock$ ");
}
