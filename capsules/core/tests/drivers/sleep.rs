//! Falling asleep and waking: by the hours, from the console and by the blue button.

use tockade_abi::manifest::Policy;
use tockade_abi::schedule::Opening;
use tockade_abi::status::State;
use tockade_abi::{Driver, DriverSet};
use tockade_exhibit::Banner;
use tockade_harness::{PROCESS_CONTROL, Step, Tbf};
use tockade_kernel::FaultKind;

use crate::board::Board;

const SECOND_MS: u32 = 1000;
const MINUTE_MS: u32 = 60 * SECOND_MS;
const BLUE: usize = 0;
const FIRE: usize = 1;

/// A menu and a game, open on Mondays from 10:00 to 17:00. 4 January 2027 is a Monday.
fn museum(idle_s: u32) -> Board {
    let launcher = Policy { drivers: DriverSet::only(Driver::Launcher), ..Policy::default() };
    let board = Board::with(|setup| {
        let setup = setup.apps(&["menu", "game"]).policy("menu", launcher);
        setup.service_app(Tbf::new("service")).manifest(|manifest| {
            manifest.hours.0[0] = Opening { start: 10 * 60, minutes: 7 * 60 };
            manifest.idle_s = idle_s;
        })
    });
    for name in ["menu", "game"] {
        board.app(name).repeat(&[Step::wait_for(Driver::Alarm, 0)]);
    }
    board
}

fn at_night() -> Board {
    let board = museum(20);
    board.ask("time 2027-01-04 22:00");
    assert!(board.output_after(26 * SECOND_MS).contains("exhibit: asleep"));
    board
}

fn tap(board: &Board, button: usize) {
    for is_down in [true, false] {
        board.buttons[button].set(is_down);
        board.advance(50);
    }
}

/// Also checks that a sleeping exhibit is dark, and runs nothing.
fn is_asleep(board: &Board) -> bool {
    let (is_asleep, banner) = board.context(|it| (it.shared.is_asleep(), it.shared.banner()));
    assert_eq!(banner == Some(Banner::Asleep), is_asleep);
    assert!(!is_asleep || board.apps(|apps| apps.iter().all(|app| !app.is_resident())));
    is_asleep
}

#[track_caller]
fn assert_falls_asleep_in(board: &Board, millis: u32) {
    board.advance(millis - SECOND_MS);
    assert!(!is_asleep(board), "too soon");
    board.advance(2 * SECOND_MS);
    assert!(is_asleep(board), "too late");
}

#[test]
fn a_board_that_does_not_know_the_time_stays_open() {
    let board = museum(20);
    board.advance(30 * MINUTE_MS);
    assert!(!is_asleep(&board));
}

#[test]
fn a_visitor_plays_on_past_closing_until_the_game_is_abandoned() {
    let board = museum(20);
    board.ask("time 2027-01-04 16:59:50");
    board.ask("boot game");
    let run = board.app("game").id();
    for _ in 0..20 {
        board.advance(19 * SECOND_MS);
        tap(&board, FIRE);
    }
    assert!(board.context(|context| context.is_alive(run)));
    assert_falls_asleep_in(&board, 25 * SECOND_MS);
}

#[test]
fn a_game_that_says_that_it_is_in_use_plays_on_past_closing_for_an_hour_at_most() {
    for (claims, ms_left) in [(60, 5 * SECOND_MS), (718, 4 * SECOND_MS)] {
        let board = museum(20);
        board.ask("boot game");
        let run = board.app("game").id();
        board.context(|context| context.shared.sleep_when_idle(PROCESS_CONTROL));
        board.advance(6 * SECOND_MS);
        for _ in 0..claims {
            board.context(|context| context.shared.claim_use(run)).unwrap();
            board.advance(5 * SECOND_MS);
        }
        assert_falls_asleep_in(&board, ms_left);
    }
}

#[test]
fn where_games_are_never_abandoned_the_wait_is_ten_minutes() {
    for idle_s in [0, 86_400] {
        let board = museum(idle_s);
        board.ask("time 2027-01-04 22:00");
        assert_falls_asleep_in(&board, 605 * SECOND_MS);
    }
}

#[test]
fn only_the_blue_button_wakes_it_and_then_it_stays_awake_for_an_hour() {
    let board = at_night();
    tap(&board, FIRE);
    assert!(is_asleep(&board));
    tap(&board, BLUE);
    assert!(board.app("menu").process(|it| it.is_alive()));
    board.advance(5 * MINUTE_MS);
    tap(&board, FIRE);
    assert_falls_asleep_in(&board, 55 * MINUTE_MS + 25 * SECOND_MS);
}

#[test]
fn an_order_to_sleep_lasts_until_the_next_opening() {
    let board = museum(20);
    board.ask("time 2027-01-04 16:58");
    tap(&board, FIRE);
    assert_eq!(board.ask("sleep"), ["sleeping once nobody is playing"]);
    assert_falls_asleep_in(&board, 25 * SECOND_MS);
    board.advance(5 * MINUTE_MS);
    board.type_in("time 2027-01-11 09:59:58\r");
    assert!(is_asleep(&board));
    assert!(board.output_after(2 * SECOND_MS).contains("exhibit: awake"));
    board.advance(2 * MINUTE_MS);
    assert!(!is_asleep(&board));
}

#[test]
fn wake_cancels_an_order_to_sleep_and_neither_needs_the_time() {
    let board = museum(20);
    board.type_in("SLEEP  Now\r");
    assert!(is_asleep(&board));
    board.type_in("wake\r");
    board.advance(70 * MINUTE_MS);
    assert!(!is_asleep(&board));
    assert_eq!(board.ask("sleep later"), ["sleep takes only now after it"]);
}

#[test]
fn a_waking_just_before_closing_does_not_put_closing_off() {
    let board = museum(20);
    board.ask("time 2027-01-04 16:59");
    board.ask("wake");
    assert_falls_asleep_in(&board, MINUTE_MS + 25 * SECOND_MS);
}

#[test]
fn a_technician_is_never_cut_off_and_the_exhibit_sleeps_again_afterwards() {
    let board = at_night();
    board.type_in("service\r");
    board.advance(2 * MINUTE_MS);
    assert!(!is_asleep(&board));
    board.type_in("\x1Dterminate service\r");
    assert_falls_asleep_in(&board, 25 * SECOND_MS);

    board.type_in("boot game\r");
    assert!(["menu", "game"].iter().all(|name| board.app(name).process(|it| it.is_alive())));
    assert_falls_asleep_in(&board, 25 * SECOND_MS);
}

#[test]
fn a_backup_leaves_it_asleep_and_new_apps_wake_it() {
    let board = at_night();
    for percent in [Some(0), None] {
        board.supervisor(|supervisor| supervisor.set_loading(percent));
        board.advance(10);
    }
    assert!(is_asleep(&board));
    board.supervisor(|supervisor| supervisor.load_apps());
    assert_falls_asleep_in(&board, 25 * SECOND_MS);
}

#[test]
fn an_app_that_was_set_aside_is_not_tried_again_in_the_night() {
    let board = Board::with(|setup| setup.apps(&["game"]));
    let game = board.app("game");
    game.repeat(&[Step::Fault(FaultKind::Bus.into())]);
    board.advance(10 * SECOND_MS);
    assert_eq!(game.status().state, State::SetAside);
    board.type_in("sleep now\r");
    let faults = game.status().faults;
    board.advance(2 * MINUTE_MS);
    assert!(is_asleep(&board));
    assert_eq!(game.status().faults, faults);
}

#[test]
fn whatever_wakes_it_ends_an_order_to_sleep() {
    let wakings: [fn(&Board); _] = [
        |board| _ = board.type_in("boot game\r"),
        |board| _ = board.type_in("service\r\x1Dterminate service\r"),
        |board| board.supervisor(|supervisor| supervisor.load_apps()),
    ];
    for wake in wakings {
        let board = museum(20);
        board.type_in("sleep now\r");
        assert!(is_asleep(&board));
        wake(&board);
        board.advance(MINUTE_MS);
        assert!(!is_asleep(&board));

        let board = at_night();
        board.type_in("sleep now\r");
        wake(&board);
        assert_falls_asleep_in(&board, 25 * SECOND_MS);
    }
}

#[test]
fn the_service_menu_holds_off_sleep_now() {
    let board = museum(20);
    board.type_in("service\r");
    board.type_in("\x1Dsleep now\r");
    board.advance(MINUTE_MS);
    assert!(!is_asleep(&board));
    board.type_in("terminate service\r");
    board.advance(SECOND_MS);
    assert!(is_asleep(&board));
}

#[test]
fn the_wait_counts_from_closing_or_the_order_even_if_no_control_was_seen() {
    for command in ["time 2027-01-04 17:00", "sleep"] {
        let board = museum(20);
        board.advance(MINUTE_MS);
        board.ask(command);
        assert_falls_asleep_in(&board, 25 * SECOND_MS);
    }
}

#[test]
fn a_control_that_never_rests_puts_sleep_off_for_an_hour_at_most() {
    let board = museum(600);
    board.ask("time 2027-01-04 17:00");
    for _ in 0..11 {
        board.advance(5 * MINUTE_MS - 100);
        tap(&board, FIRE);
    }
    assert_falls_asleep_in(&board, 5 * MINUTE_MS);
}
