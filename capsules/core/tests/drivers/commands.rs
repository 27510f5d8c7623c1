//! What each command of the process console does and says.

use std::panic::{self, AssertUnwindSafe};

use tockade_abi::Driver;
use tockade_abi::status::State;
use tockade_abi::syscall::exit_kind;
use tockade_harness::{Step, Tbf};

use crate::board::{Board, Reset, boot, flood};

#[test]
fn help_lists_every_command() {
    let (board, []) = boot([]);
    let help = board.ask("help");
    let names: Vec<_> = help.iter().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(
        names.join(" "),
        "help list status process stop start terminate boot fault attach service audit selftest time sleep wake reset APP"
    );
}

#[test]
fn list_shows_every_process() {
    let (board, [game, logger]) = boot(["bubble-trouble", "logger"]);
    game.crash();
    game.park();
    logger.exit(exit_kind::TERMINATE, 0);
    board.output_after(50);
    assert_eq!(
        board.ask("list"),
        [
            "#  name            state       restarts  faults    syscalls",
            "0  bubble-trouble  yielded            1       1           3  foreground",
            "1  logger          terminated         0       0           2",
        ]
    );
}

#[test]
fn the_longest_list_comes_out_whole() {
    let apps = (0..8).map(|number| Tbf::new(&number.to_string().repeat(48)).with_ram(512));
    let board = Board::with(|setup| apps.fold(setup, |setup, app| setup.app(app)));
    let list = board.ask("list");
    assert_eq!(list.len(), 9);
    assert!(list[8].starts_with(&format!("7  {}  running", "7".repeat(48))));
}

#[test]
fn status_gives_the_totals() {
    let (board, [one, two]) = boot(["one", "two"]);
    one.crash();
    one.exit(exit_kind::TERMINATE, 0);
    two.park();
    board.output_after(61_000);
    let expired = one.status().expired_slices + two.status().expired_slices;
    assert_eq!(
        board.ask("status").join("\n"),
        format!(
            "up for          0:01:01\n\
             processes       2\n\
             active          1\n\
             faults          1\n\
             expired slices  {expired}"
        )
    );
}

#[test]
fn process_shows_what_an_author_needs() {
    let (board, [app]) = boot(["app"]);
    app.crash();
    app.begin(Step::wait_for(Driver::Rng, 0));
    board.output_after(50);
    let report = board.ask("process app");
    for line in [
        "state           yielded  foreground",
        "waiting for     driver 0x40001, upcall 0",
        "flash           0x08040000..0x08040800",
        "RAM             0x20000000..0x20004000",
        "break           0x20003f80",
        "restart policy  always",
        "restarts        1",
        "last fault      undefined instruction, pc 0x0804020c, stack ok",
    ] {
        assert!(report.contains(&line.into()), "{line} is not in {report:#?}");
    }
}

#[test]
fn process_says_when_a_restart_is_due() {
    let board = Board::with(|setup| setup.apps(&["app"]));
    (0..6).for_each(|_| board.app("app").crash());
    board.output_after(100);
    assert!(board.ask("process 0").contains(&"restarts in     899 ms".into()));
}

#[test]
fn a_process_is_stopped_resumed_ended_and_booted() {
    let (board, [app]) = boot(["app"]);
    let ended = "app has ended; boot runs it afresh";
    for (command, answer, state) in [
        ("start app", "app is not stopped", State::Running),
        ("stop app", "app stopped", State::Stopped),
        ("stop app", "app is already stopped", State::Stopped),
        ("start app", "app resumed", State::Running),
        ("boot app", "app was not booted: it has not ended", State::Running),
        ("terminate app", "app terminated", State::Terminated),
        ("terminate app", ended, State::Terminated),
        ("stop app", ended, State::Terminated),
        ("start app", ended, State::Terminated),
        ("fault app", ended, State::Terminated),
        ("attach", "no app is in the foreground", State::Terminated),
        ("boot app", "app booted", State::Running),
    ] {
        assert_eq!((board.ask(command), app.status().state), (vec![answer.into()], state));
    }
}

#[test]
fn fault_is_answered_by_the_kernels_report() {
    let (board, [app]) = boot(["app"]);
    let [report] = &board.ask("fault app")[..] else { panic!("it is one line") };
    assert!(report.starts_with("app faulted: forced from the console, pc 0x0804"));
    assert_eq!(app.status().restarts, 1);
}

#[test]
fn a_process_goes_by_its_name_or_its_number() {
    let (board, _) = boot(["Pong", "pong", "my café", "1"]);
    for (typed, meant) in [("pong", "pong"), ("0", "Pong"), ("MY café", "my café"), ("1", "1")] {
        assert_eq!(board.ask(&format!("stop {typed}")), [format!("{meant} stopped")]);
    }
    assert_eq!(board.ask("stop PONG"), ["more than one process is called \"PONG\"; try list"]);
}

#[test]
fn a_mistake_is_named() {
    let (board, []) = boot([]);
    for (command, answer) in [
        ("selftest panic", "this board has no self-test"),
        ("selftest a b", "selftest takes one word after it"),
        ("lsit", "unknown command \"lsit\"; try help"),
        ("fault", "fault needs a process's name or number; try list"),
        ("fault 0", "no process is called \"0\"; try list"),
        (
            "fault 99999999999999999999999",
            "no process is called \"99999999999999999999999\"; try list",
        ),
        ("reset app", "reset takes nothing after it"),
        ("list", "there are no apps"),
    ] {
        assert_eq!(board.ask(command), [answer]);
    }
}

#[test]
fn reset_waits_for_its_last_byte_to_leave_the_wire_but_not_for_a_flood() {
    let (board, [app]) = boot(["app"]);
    flood(&app, &"noise\n".repeat(100));
    board.serial.type_in("help\rreset\r");
    let unwound = panic::catch_unwind(AssertUnwindSafe(|| board.advance(200)));
    assert!(unwound.is_err_and(|cause| cause.is::<Reset>()));
    let output = board.serial.take_text();
    assert!(output.contains("APP is a name") && output.ends_with("reset\r\nresetting\r\n"));
}
