//! The real images, with the console on a Linux port that has been left to echo.

use std::path::Path;
use std::time::Duration;

use tockade_bench::{Action, Bench};
use tockade_config::Exhibit;
use tockade_harness::fake::linux_echo;
use tockade_image::Overrides;

use crate::{Script, rig};

/// Types each line, as `echo` would beside `cat`, and gives all that was printed for each. Also gives
/// how often a servo was sent somewhere new.
fn type_lines(exhibit: &str, lines: &[&str], is_echoing: bool) -> (Vec<String>, usize) {
    let exhibit = Exhibit::load(Path::new(exhibit)).unwrap();
    let images = rig::BUILDER.build(&exhibit, &Overrides::default()).unwrap();
    let mut emulator = rig::emulator();
    let mut bench = Bench::new(&mut emulator, &exhibit, images).unwrap();
    let (mut answers, mut moves) = (Vec::new(), 0);
    for line in [None].into_iter().chain(lines.iter().map(Some)) {
        if let Some(line) = line {
            bench.apply("main", &Action::console(format!("{line}\r\n"))).unwrap();
        }
        for _ in 0..30 {
            let trace = bench.advance(Duration::from_millis(10)).unwrap();
            moves += trace.iter().filter(|it| it.change["pulse_us"].is_number()).count();
            let printed = bench.take_console_bytes("main").unwrap();
            if is_echoing && !printed.is_empty() {
                bench.apply("main", &Action::console(linux_echo(&printed))).unwrap();
            }
        }
        answers.push(bench.take_console("main").unwrap());
    }
    (answers, moves)
}

#[test]
fn the_prompt_the_game_and_every_page_behave_just_as_they_do_with_no_echo() {
    #[rustfmt::skip]
    let lines = [
        "help", "fault balloons", "attach", "t", "d", "x\x1D", "service", "help", "brightness",
        "games", "balloons", "reset", "inputs", "outputs", "audits", "wear", "crashes", "1",
        "reset", "2", "no", "what", "exit",
    ];
    let (answers, moves) = type_lines("balloons", &lines, true);
    for text in ["balloon1 at", "== outputs ==", "== crash ==", "Type `yes`", "service: closed"] {
        assert!(answers.concat().contains(text), "no {text} in {answers:#?}");
    }
    assert_eq!((answers, moves), type_lines("balloons", &lines, false));
}

#[test]
fn the_top_page_changes_nothing_when_it_is_pasted_back_later() {
    let page = [
        "== service ==",
        " 1  volume        100%",
        " 2  brightness    100%",
        " 3  games",
        " 4  inputs",
        " 5  outputs",
        " 6  audits",
        " 7  crashes",
        " 8  reset scores",
        " 9  exit",
        "Type a number or a word, or several, as in `audits wear`",
    ];
    let mut script = Script::default();
    script.wait(300).line("service").wait(600);
    for line in page {
        script.step(&format!("console = '{line}'")).wait(20);
    }
    script.wait(200).step("expect_no_console = '== games =='").line("help");

    let outcome = script.play("arcade");
    let (_, last_page) = outcome.node.console.rsplit_once("service> help\n\n").unwrap();
    assert_eq!(last_page, page.join("\n") + "\nservice> ");
}
