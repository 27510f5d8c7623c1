//! A game's trial: what the board says of it, and what the exhibit goes back to.

use tockade_abi::ErrorCode;
use tockade_abi::driver::gallery::state;
use tockade_exhibit::Control;
use tockade_gallery_wire::command::{Action, Verdict};
use tockade_harness::PROCESS_CONTROL;
use tockade_kernel::{Exit, FaultKind, ProcessPolicy};

use crate::commanding::cabinet;
use crate::rig::{Board, MINUTE_MS};

const TRY: Action = Action::Try("pong");
const WITH_MENU: &[&str] = &["menu", "pong", "snake"];

fn board(apps: &[&str]) -> Board {
    let board = cabinet().on_with(apps);
    board.advance(1000);
    board
}

fn asleep(apps: &[&str]) -> Board {
    let board = board(apps);
    board.context(|context| context.shared.sleep_now(PROCESS_CONTROL));
    board.advance(1);
    assert_eq!(board.status().state, state::ASLEEP);
    board
}

fn press(board: &Board) {
    board.context(|context| {
        let now = context.now();
        context.shared.inputs.note(Control::Button(1), now);
    });
}

fn exit(board: &Board, code: u32) {
    let index = board.app("pong").index();
    board.context(|context| {
        let (processes, exhibit) = context.processes_mut(PROCESS_CONTROL);
        exhibit.on_exit(processes, index, Exit { code, wants_restart: false });
    });
}

fn crash(board: &Board) {
    let index = board.app("pong").index();
    board.supervisor(|supervisor| supervisor.fault(index, FaultKind::Hung.into())).unwrap();
}

/// The foreground app, and whether pong is running as a demo.
fn showing(board: &Board) -> (String, bool) {
    let is_demo = board.app("pong").record(|app| app.is_alive() && app.is_demo());
    (board.status().app.as_str().into(), is_demo)
}

#[test]
fn a_trial_is_a_demo_that_gives_way_to_the_menu_by_itself() {
    let board = board(WITH_MENU);
    assert_eq!(board.order(TRY), Verdict::Done);
    let run = board.app("pong").id();
    board.advance(8000);
    assert_eq!((board.order(TRY), board.app("pong").id()), (Verdict::Done, run));
    assert_eq!(showing(&board), ("pong".into(), true));
    board.advance(4000);
    assert_eq!(showing(&board), ("menu".into(), false));
}

#[test]
fn only_an_installed_app_can_be_tried() {
    let board = board(WITH_MENU);
    for name in ["network", "service", "tennis"] {
        assert_eq!(board.order(Action::Try(name)), Verdict::NoSuchGame);
    }
}

#[test]
fn a_launcher_can_be_tried_and_stays_for_a_visitor() {
    let board = asleep(WITH_MENU);
    let is_demo = || board.app("menu").record(|app| app.is_demo());
    assert_eq!((board.order(Action::Try("menu")), is_demo()), (Verdict::Done, true));
    board.advance(1000);
    press(&board);
    board.advance(12_000);
    assert_eq!((showing(&board), is_demo()), (("menu".into(), false), false));
}

#[test]
fn a_crash_or_an_error_fails_it_even_if_the_gallery_asks_late() {
    let lacks_a_device = ErrorCode::NoDevice as u32;
    let endings = [
        (None, Verdict::GameFailed),
        (Some(1), Verdict::GameFailed),
        (Some(lacks_a_device), Verdict::LacksDevice),
    ];
    for (exit_code, verdict) in endings {
        let board = board(WITH_MENU);
        assert_eq!(board.order(TRY), Verdict::Done);
        match exit_code {
            Some(code) => exit(&board, code),
            None => crash(&board),
        }
        assert_eq!(board.order(TRY), verdict);
        board.advance(MINUTE_MS);
        assert_eq!((board.order(TRY), showing(&board)), (verdict, ("menu".into(), false)));
    }
}

#[test]
fn a_visitor_comes_first_and_does_not_fail_the_game() {
    let board = board(WITH_MENU);
    assert_eq!(board.order(TRY), Verdict::Done);
    board.advance(1000);
    press(&board);
    exit(&board, 0);
    assert_eq!(board.order(TRY), Verdict::VisitorPlaying);

    board.start("snake");
    board.advance(11_000);
    assert_eq!(
        (board.order(TRY), showing(&board)),
        (Verdict::VisitorPlaying, ("snake".into(), false))
    );
    board.advance(11 * MINUTE_MS);
    assert_eq!((board.order(TRY), showing(&board)), (Verdict::Done, ("pong".into(), true)));
}

#[test]
fn a_clean_exit_may_be_a_flick_that_the_kernel_missed_but_two_in_a_row_are_not() {
    for (is_touch_noted_late, verdict) in [(false, Verdict::GameFailed), (true, Verdict::Done)] {
        let board = board(WITH_MENU);
        for is_second in [false, true] {
            assert_eq!(board.order(TRY), Verdict::Done);
            assert_eq!(showing(&board), ("pong".into(), true));
            exit(&board, 0);
            assert_eq!(board.order(TRY), Verdict::VisitorPlaying);
            if is_second && is_touch_noted_late {
                press(&board);
            }
            board.advance(11_000);
        }
        assert_eq!(board.order(TRY), verdict);
    }
}

#[test]
fn a_failure_from_before_the_trial_does_not_count() {
    let failures: [fn(&Board); 2] = [crash, |board| exit(board, 1)];
    for (apps, fail) in [WITH_MENU, &["pong"]].into_iter().flat_map(|it| failures.map(|f| (it, f)))
    {
        let board = board(apps);
        if apps == WITH_MENU {
            board.start("pong");
        }
        fail(&board);
        board.supervisor(|supervisor| supervisor.end_games());
        assert_eq!(board.order(TRY), Verdict::Done);
        board.advance(8000);
        assert_eq!((board.order(TRY), showing(&board)), (Verdict::Done, ("pong".into(), true)));
    }
}

#[test]
fn an_install_that_changes_nothing_still_earns_a_new_trial() {
    let board = board(WITH_MENU);
    assert_eq!(board.order(TRY), Verdict::Done);
    crash(&board);
    assert_eq!(board.order(TRY), Verdict::GameFailed);
    board.order(Action::Loader(&[0; 32]));
    assert_eq!((board.order(TRY), showing(&board)), (Verdict::Done, ("pong".into(), true)));
}

#[test]
fn on_a_sleeping_node_with_no_launcher_only_the_demo_runs_until_the_node_is_woken() {
    let board = asleep(&["pump", "pong"]);
    let running = || ["pump", "pong"].map(|name| board.app(name).record(|app| app.is_alive()));
    let pump = board.app("pump").id();
    assert_eq!((board.order(TRY), showing(&board)), (Verdict::Done, ("pong".into(), true)));
    board.advance(12_100);
    assert_eq!((running(), board.app("pump").id()), ([false; 2], pump), "it never started");

    let wakings: [fn(&Board); 2] = [|board| _ = board.order(Action::Wake), press];
    for wake in wakings {
        board.context(|context| context.shared.sleep_now(PROCESS_CONTROL));
        board.advance(1);
        assert_eq!((board.order(TRY), running()), (Verdict::Done, [false, true]));
        board.advance(100);
        wake(&board);
        board.advance(12_000);
        assert_eq!((running(), showing(&board)), ([true; 2], ("pump".into(), false)));
    }
}

#[test]
fn a_failure_at_night_leads_straight_back_to_sleep_and_not_to_the_menu() {
    let board = asleep(WITH_MENU);
    assert_eq!(board.order(TRY), Verdict::Done);
    exit(&board, 1);
    assert_eq!(board.status().state, state::ASLEEP);
    assert_eq!(board.order(TRY), Verdict::GameFailed);
}

#[test]
fn a_sleeping_exhibit_goes_back_to_sleep() {
    for apps in [WITH_MENU, &["pong"]] {
        let board = asleep(apps);
        assert_eq!((board.order(TRY), showing(&board)), (Verdict::Done, ("pong".into(), true)));
        board.advance(12_100);
        assert_eq!(board.status().state, state::ASLEEP);
    }
}

#[test]
fn an_order_to_wake_is_not_undone_by_the_end_of_a_trial() {
    for (apps, foreground) in [(WITH_MENU, "menu"), (&["pong"], "pong")] {
        let board = asleep(apps);
        assert_eq!([TRY, Action::Wake].map(|it| board.order(it)), [Verdict::Done; 2]);
        board.advance(MINUTE_MS);
        assert_eq!(
            (board.status().state, showing(&board)),
            (state::AWAKE, (foreground.into(), false))
        );
    }
}

#[test]
fn with_no_launcher_the_running_game_is_only_watched() {
    let board = board(&["pong"]);
    let run = board.app("pong").id();
    assert_eq!(board.order(TRY), Verdict::Done);
    board.advance(MINUTE_MS);
    assert_eq!((board.app("pong").id(), showing(&board)), (run, ("pong".into(), false)));
    crash(&board);
    assert_eq!(board.order(TRY), Verdict::GameFailed);
}
