//! Settings, status and audits, and who may ask for them.

use tockade_abi::driver::ethernet::ALLOW_FRAME;
use tockade_abi::driver::gallery::{self, Settings, state};
use tockade_abi::driver::service::{Entry, game, kind};
use tockade_abi::driver::{EXISTS, audit};
use tockade_abi::time::Time;
use tockade_abi::{Driver, ErrorCode};
use tockade_exhibit::{Adjustments, Control};
use tockade_harness::PROCESS_CONTROL;
use tockade_hil::Flash;
use zerocopy::IntoBytes;

use crate::rig::{BOARD_ID, Board, MINUTE_MS, settings};

#[test]
fn only_the_network_app_is_answered() {
    let board = Board::with(settings(), |setup| setup.apps(&["game"]).trust("game"));
    for number in EXISTS..=gallery::LOADER_REPLY {
        let reply = board.awake("game").command(Driver::Gallery, number, Time::EARLIEST.0, 0);
        assert_eq!(reply, Err(ErrorCode::NoDevice));
    }
    board.call(gallery::SETTINGS, 0).unwrap();
    assert_eq!(board.answer::<Settings>(), settings());
}

#[test]
fn a_buffer_that_is_too_small_gets_nothing() {
    let board = Board::new(&["game"]);
    let small = board.network.buffer([7; 64]);
    board.network.allow_read_write(Driver::Ethernet, ALLOW_FRAME, small);
    board.context(|context| context.shared.set_stuck(1, true));
    for number in gallery::SETTINGS..=gallery::FAULT {
        assert_eq!(board.call(number, 0), Err(ErrorCode::Size));
    }
    assert_eq!(board.network.read(small), [7; 64]);
}

#[test]
fn the_status_follows_the_exhibit() {
    let board = Board::new(&["menu", "game"]);
    let standing = || (board.status().state, board.status().app.as_str().to_owned());
    let status = board.status();
    assert_eq!((status.board, status.identity.exhibit.as_str()), (BOARD_ID, "Arcade"));
    assert_eq!((status.time, status.uptime_s), (0, 0));
    assert_eq!(standing(), (state::AWAKE, "menu".into()));

    board.start("game");
    board.context(|context| context.shared.set_time(Time::EARLIEST));
    board.supervisor(|it| it.adjust(Adjustments { volume_percent: 30, brightness_percent: 70 }));
    board.advance(5500);
    let status = board.status();
    assert_eq!((status.time, status.uptime_s), (Time::EARLIEST.0 + 5, 5));
    assert_eq!((status.volume_percent, status.brightness_percent), (30, 70));
    assert_eq!(standing(), (state::AWAKE, "game".into()));

    board.supervisor(|supervisor| supervisor.set_loading(Some(5)));
    assert_eq!(standing(), (state::LOADING, "".into()));
    board.supervisor(|supervisor| supervisor.set_loading(None));
    board.context(|context| context.shared.sleep_now(PROCESS_CONTROL));
    assert_eq!(standing(), (state::ASLEEP, "".into()));
    board.supervisor(|supervisor| supervisor.open_service());
    assert_eq!(standing(), (state::IN_SERVICE, "service".into()));
    assert_eq!(Board::new(&[]).status().state, state::OUT_OF_ORDER);
}

fn work(board: &Board, control: Control) {
    board.context(|context| context.shared.inputs.note(control, context.now()));
}

fn is_playing(board: &Board) -> bool {
    board.status().visitor_playing == 1
}

#[test]
fn someone_at_the_menu_is_a_visitor_for_ten_seconds_or_for_longer_if_they_have_paid() {
    for (is_in_a_demo, owed, stay_ms) in [(false, 0, 10_000), (true, 0, 10_000), (false, 1, 65_000)]
    {
        let board = Board::new(&["menu", "game"]);
        let game = board.app("game").index();
        if is_in_a_demo {
            board.supervisor(|supervisor| supervisor.boot_as_demo(game)).unwrap();
        }
        assert!(!is_playing(&board));
        work(&board, Control::Other);
        board.context(|context| context.shared.purse.owed = owed);
        board.advance(stay_ms - 100);
        assert!(is_playing(&board));
        board.advance(200);
        assert!(!is_playing(&board));
    }
}

#[test]
fn a_games_word_makes_a_visitor_for_an_hour_at_most_however_it_is_timed() {
    let board = Board::new(&["game"]);
    let game = board.app("game").id();
    let claim = || board.context(|context| context.shared.claim_use(game)).unwrap();
    board.advance(MINUTE_MS);
    // Each claim has just lapsed when the next is made.
    for quarter_minute in 0..4 * 70 {
        claim();
        board.advance(9000);
        assert_eq!(is_playing(&board), quarter_minute < 4 * 60, "at {quarter_minute}");
        board.advance(6000);
        assert!(!is_playing(&board));
    }
    board.advance(5000);
    claim();
    assert!(is_playing(&board), "after a real pause");
}

#[test]
fn a_visitor_is_playing_a_game_for_as_long_as_its_controls_are_in_use() {
    let board = Board::new(&["menu", "game"]);
    work(&board, Control::Button(1));
    board.start("game");
    board.advance(MINUTE_MS);
    assert!(is_playing(&board));
    board.advance(6000);
    assert!(!is_playing(&board), "after the idle time");
    board.supervisor(|supervisor| supervisor.open_service());
    work(&board, Control::Button(1));
    assert!(!is_playing(&board), "in the service menu");
}

#[test]
fn with_no_launcher_a_visitor_is_playing_from_the_first_touch() {
    let board = Board::new(&["game"]);
    assert!(!is_playing(&board));
    work(&board, Control::Other);
    assert!(is_playing(&board));
}

#[test]
fn a_paid_play_may_pause_for_ten_minutes_but_not_for_ever() {
    let board = Board::new(&["game"]);
    work(&board, Control::Other);
    board.context(|context| context.shared.purse.is_play_under_way = true);
    board.advance(10 * MINUTE_MS);
    assert!(is_playing(&board));
    board.advance(6000);
    assert!(!is_playing(&board));
}

#[test]
fn one_control_that_never_rests_is_no_visitor_after_an_hour() {
    let board = Board::new(&["game"]);
    for minute in 0..70 {
        work(&board, Control::Other);
        assert_eq!(is_playing(&board), minute < 60, "in minute {minute}");
        board.advance(MINUTE_MS);
    }
    work(&board, Control::Button(1));
    assert!(is_playing(&board), "another control shows that somebody is there");
}

#[test]
fn a_sweep_gives_every_entry_with_fresh_counts() {
    let board = Board::new(&["game"]);
    board.awake("game").command(Driver::Audit, audit::PLAY, 0, 0).unwrap();
    board.context(|context| context.shared.wear.presses[1] = 9);
    let (entries, end) = board.entries();
    let find = |kind, name| {
        let is_it = |it: &&Entry| it.kind == kind && it.name.as_str() == name;
        entries.iter().find(is_it).unwrap().words
    };
    assert_eq!(end, ErrorCode::Invalid);
    assert_eq!((find(kind::GAME, "game")[game::PLAYS], find(kind::BUTTON, "fire")[0]), (1, 9));
    assert_eq!(find(kind::BOARD_ID, "")[..3].as_bytes(), BOARD_ID);
    assert_eq!(board.call(gallery::ENTRY, u32::MAX), Err(ErrorCode::Invalid));
}

#[test]
fn an_erase_is_never_waited_for_and_sweeps_write_nothing() {
    let board = Board::new(&["game"]);
    board.advance(1000);
    let (all, operations) = (board.entries().0.len(), board.flash.operations());
    for _ in 0..100 {
        board.entries();
        board.faults();
        board.advance(100);
    }
    assert_eq!(board.flash.operations(), operations);

    board.flash.erase(board.flash.region(&[0; 16 * 1024]));
    let (in_ram, end) = board.entries();
    assert_eq!((in_ram.len(), end), (all - 4, ErrorCode::Busy));
    assert_eq!((board.faults().len(), board.flash.stalls()), (0, 0));
}
