//! What each authentic command does.

use tockade_abi::driver::gallery::state;
use tockade_abi::driver::service::{board as board_word, kind};
use tockade_abi::time::Time;
use tockade_capsules_storage::budget::SETTING_DEBT_LIMIT;
use tockade_exhibit::Control;
use tockade_gallery_wire::command::{Action, Verdict};

use crate::commanding::cabinet;
use crate::rig::{Board, MINUTE_MS};

const APPS: &[&str] = &["menu", "pong", "snake"];

fn board() -> Board {
    let board = cabinet().on_with(APPS);
    board.advance(1000);
    board
}

fn play(board: &Board) {
    board.start("pong");
    board.context(|context| {
        let now = context.now();
        context.shared.inputs.note(Control::Button(1), now);
    });
}

fn settings(board: &Board) -> (u8, u8, Vec<&'static str>) {
    let status = board.status();
    let hidden = APPS.iter().filter(|name| board.app(name).record(|app| app.is_hidden()));
    (status.volume_percent, status.brightness_percent, hidden.copied().collect())
}

fn board_word(board: &Board, word: usize) -> u32 {
    board.entries().0.iter().find(|entry| entry.kind == kind::BOARD).unwrap().words[word]
}

#[test]
fn sleep_waits_for_the_visitor_and_wake_ends_it() {
    let board = board();
    play(&board);
    assert_eq!(board.order(Action::Sleep), Verdict::Done);
    board.advance(MINUTE_MS);
    assert_eq!(board.status().state, state::AWAKE);
    board.advance(10 * MINUTE_MS);
    assert_eq!(board.status().state, state::ASLEEP);
    assert_eq!(board.order(Action::Wake), Verdict::Done);
    assert_eq!(board.status().state, state::AWAKE);
    let said = [
        "gallery: sleeping once nobody is playing",
        "exhibit: asleep",
        "gallery: waking",
        "exhibit: awake",
    ];
    assert_eq!(board.take_notices(), said);
}

#[test]
fn settings_take_effect_at_once_and_outlast_a_power_cut() {
    let board = board();
    let hide = ["pong", "snake"].map(Action::Hide);
    for action in
        [Action::Volume(0), Action::Brightness(10), hide[0], hide[1], Action::Show("pong")]
    {
        assert_eq!(board.order(action), Verdict::Done);
    }
    assert_eq!(settings(&board), (0, 10, vec!["snake"]));
    let said = [
        "gallery: set the volume",
        "gallery: set the brightness",
        "pong: hidden by the gallery",
        "snake: hidden by the gallery",
        "pong: shown by the gallery",
    ];
    assert_eq!(board.take_notices(), said);
    board.advance(1000);
    assert_eq!(settings(&board.off().on_with(APPS)), (0, 10, vec!["snake"]));
}

#[test]
fn a_setting_that_is_wrong_or_is_no_change_writes_nothing() {
    let board = board();
    let operations = board.flash.operations();
    for (action, verdict) in [
        (Action::Volume(101), Verdict::OutOfRange),
        (Action::Brightness(9), Verdict::OutOfRange),
        (Action::Brightness(101), Verdict::OutOfRange),
        (Action::Hide("menu"), Verdict::NoSuchGame),
        (Action::Hide("network"), Verdict::NoSuchGame),
        (Action::Hide("pon"), Verdict::NoSuchGame),
        (Action::Show(""), Verdict::NoSuchGame),
        (Action::Volume(100), Verdict::Done),
        (Action::Show("pong"), Verdict::Done),
    ] {
        assert_eq!(board.order(action), verdict, "{action:?}");
    }
    board.advance(1000);
    assert_eq!((settings(&board), board.flash.operations()), ((100, 100, vec![]), operations));
}

#[test]
fn a_stream_of_settings_is_held_to_the_write_debt_and_the_last_is_stored_in_the_end() {
    let board = board();
    let mut saves = 0;
    for percent in (0..100).cycle().take(500) {
        let before = board.flash.operations();
        assert_eq!(board.order(Action::Volume(percent)), Verdict::Done);
        board.advance(200);
        saves += usize::from(board.flash.operations() > before);
    }
    assert!((200..300).contains(&saves), "{saves}");
    assert!(board_word(&board, board_word::WRITE_DEBT) < SETTING_DEBT_LIMIT + 256);
    board.advance(10 * MINUTE_MS);
    assert_eq!(board.off().on_with(APPS).status().volume_percent, 99);
}

#[test]
fn nothing_is_stored_or_restarted_while_the_service_menu_is_open_or_games_are_loading() {
    let (in_service, loading) = (board(), board());
    assert!(in_service.supervisor(|supervisor| supervisor.open_service()));
    in_service.app("service").park();
    loading.supervisor(|supervisor| supervisor.set_loading(Some(0)));
    for board in [in_service, loading] {
        for action in
            [Action::Volume(1), Action::Brightness(50), Action::Hide("pong"), Action::Restart]
        {
            assert_eq!(board.order(action), Verdict::Busy);
        }
        board.advance(10_000);
        assert_eq!(settings(&board), (100, 100, vec![]));
    }
}

#[test]
fn the_time_is_set_if_the_clocks_can_hold_it() {
    let board = board();
    for seconds in [0, Time::EARLIEST.0 - 1, Time::LATEST.0 + 1] {
        assert_eq!(board.order(Action::SetTime(seconds)), Verdict::OutOfRange);
    }
    assert_eq!(board.status().time, 0);
    assert_eq!(board.order(Action::SetTime(1_800_000_000)), Verdict::Done);
    assert_eq!(board.status().time, 1_800_000_000);
}

#[test]
fn a_restart_lets_its_outcome_leave_and_saves_the_counts() {
    let board = board();
    board.advance(MINUTE_MS);
    assert_eq!(board.order(Action::Restart), Verdict::Done);
    assert_eq!(board.order(Action::Volume(1)), Verdict::Busy);
    assert!(!board.resets_within(1800));
    assert!(board.resets_within(300));
    assert_eq!(board_word(&board.off().on_with(APPS), board_word::POWERED_S), 63);
}

#[test]
fn a_restart_is_refused_while_a_visitor_plays() {
    let board = board();
    play(&board);
    assert_eq!(board.order(Action::Restart), Verdict::VisitorPlaying);
    assert!(!board.resets_within(20 * MINUTE_MS));
}

#[test]
fn a_restart_waits_a_little_for_the_end_of_a_coin() {
    for (is_line_chattering, reset_ms) in [(false, 200), (true, 2100)] {
        let board = board();
        assert_eq!(board.order(Action::Restart), Verdict::Done);
        board.context(|context| context.shared.purse.is_coin_arriving = true);
        assert!(!board.resets_within(3000));
        board.context(|context| context.shared.purse.is_coin_arriving = is_line_chattering);
        assert!(board.resets_within(reset_ms));
    }
}
