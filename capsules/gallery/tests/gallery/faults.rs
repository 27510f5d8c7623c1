//! Standing faults begin and end. Each device's own are tested with its capsule.

use std::iter;

use tockade_abi::driver::key_value::{self, ALLOW_KEY, ALLOW_VALUE, UPCALL_DONE};
use tockade_abi::manifest::{Policy, Restart};
use tockade_abi::schedule::Opening;
use tockade_abi::time::Time;
use tockade_abi::{Driver, ErrorCode};
use tockade_exhibit::{Inputs, Trouble};
use tockade_harness::{APP_FLASH_WRITE, Tbf};
use tockade_kernel::FaultKind;

use crate::rig::{Board, IS_SUPPLY_LOW, MINUTE_MS, settings};

const NONE: [&str; 0] = [];
const SILENT: Option<Trouble> = Some(Trouble("not answering"));
const NO_CARD: Option<Trouble> = Some(Trouble("no card"));

#[test]
fn a_devices_fault_stands_however_full_the_consoles_queue_is() {
    let board = Board::new(&["game"]);
    let report = |was, is| board.context(|it| it.shared.report_health("mp3", was, is));
    board.context(|it| (0..100).for_each(|input| it.shared.set_stuck(input / 2, input % 2 == 0)));
    report(None, SILENT);
    assert_eq!(board.faults(), ["mp3: not answering"]);
    report(SILENT, NO_CARD);
    board.context(|context| context.shared.announce("mp3", "restarted by itself"));
    assert_eq!(board.faults(), ["mp3: no card"]);
    report(NO_CARD, None);
    assert_eq!(board.faults(), NONE);
    assert!(!board.take_notices().iter().any(|notice| notice.starts_with("mp3")));
}

#[test]
fn faults_that_do_not_fit_the_list_are_owned_up_to_until_the_last_is_mended() {
    let board = Board::new(&["game"]);
    let names: Vec<&str> = (0..20).map(|number| &*format!("light{number}").leak()).collect();
    let report = |name, was, is| board.context(|it| it.shared.report_health(name, was, is));
    names.iter().for_each(|name| report(*name, None, SILENT));
    names.iter().for_each(|name| report(*name, SILENT, NO_CARD));
    names[..19].iter().for_each(|name| report(*name, NO_CARD, None));
    assert_eq!(board.faults(), ["exhibit: more devices have failed than can be listed"]);
    report(names[19], NO_CARD, None);
    assert_eq!(board.faults(), NONE);
}

#[test]
fn a_long_text_is_cut_between_characters() {
    let board = Board::new(&["game"]);
    let long = &*format!("x{}", "é".repeat(60)).leak();
    board.context(|context| context.shared.report_health(long, None, Some(Trouble(long))));
    assert_eq!(board.faults(), [format!("{}: {}", &long[..47], &long[..95])]);
}

#[test]
fn stuck_controls_a_low_supply_and_an_unknown_time() {
    let board = Board::with(settings(), |setup| {
        let hours = Opening { start: 0, minutes: 6 * 24 * 60 };
        setup.apps(&["game"]).manifest(|manifest| manifest.hours.0[0] = hours)
    });
    let break_all = |is_broken| {
        IS_SUPPLY_LOW.set(is_broken);
        for input in [0, 1, Inputs::FIRST_STICK_BIT + 3] {
            board.context(|context| context.shared.set_stuck(input, is_broken));
        }
    };
    assert_eq!(board.faults(), NONE);
    break_all(true);
    board.advance(2 * MINUTE_MS);
    let expected = [
        "supply: it is under 2.8 V, so nothing can be saved",
        "clock: the time is not known, so the exhibit never closes",
        "button 0: stuck, so ignored",
        "fire: stuck, so ignored",
        "stick 2 Y: stuck, so ignored",
    ];
    assert_eq!(board.faults(), expected);
    break_all(false);
    board.context(|context| context.shared.set_time(Time::EARLIEST));
    assert_eq!(board.faults(), NONE);
}

fn crash(board: &Board, app: &str) {
    let index = board.app(app).index();
    board.supervisor(|supervisor| {
        supervisor.boot(index).ok();
        supervisor.fault(index, FaultKind::Bus.into()).unwrap();
    });
}

#[test]
fn a_game_is_at_fault_while_it_is_set_aside() {
    let board = Board::new(&["menu", "game"]);
    (0..7).for_each(|_| crash(&board, "game"));
    assert_eq!(board.faults(), NONE);
    crash(&board, "game");
    assert_eq!(board.faults(), ["game: keeps crashing, so it is set aside"]);
    board.advance(MINUTE_MS + 1);
    assert_eq!(board.faults(), NONE);
}

#[test]
fn an_app_that_has_failed_is_at_fault_unless_the_menu_still_offers_it() {
    let never = Policy { restart: Restart::Never, ..Policy::default() };
    for (apps, is_offered) in [(&["game"][..], false), (&["menu", "game"], true)] {
        let board = Board::with(settings(), |setup| setup.apps(apps).policy("game", never));
        let unless_offered = |fault| Vec::from_iter(iter::once(fault).filter(|_| !is_offered));
        crash(&board, "game");
        assert_eq!(board.faults(), unless_offered("game: has crashed, and is not restarted"));
        for (code, faults) in [
            (0, vec![]),
            (3, unless_offered("game: exited with code 3")),
            (ErrorCode::NoDevice as u32, vec!["game: needs a device that it does not have"]),
        ] {
            board.start("game");
            assert_eq!(board.faults(), NONE);
            board.awake("game").exit(0, code);
            assert_eq!(board.faults(), faults);
        }
    }
}

#[test]
fn an_app_whose_ram_is_taken_is_at_fault_until_it_is_free() {
    let board = Board::with(settings(), |setup| {
        setup.app(Tbf::new("first").in_slot(1)).app(Tbf::new("second").in_slot(4))
    });
    assert_eq!(board.faults(), ["second: not started: first is using its RAM"]);
    board.supervisor(|supervisor| supervisor.open_service());
    assert_eq!(board.faults(), NONE);
}

#[test]
fn an_app_skipped_at_boot_is_at_fault_until_the_apps_are_changed() {
    let board = Board::with(settings(), |setup| {
        setup.app(Tbf { enabled: false, ..Tbf::new("off") }).app(Tbf::new("huge").with_ram(1 << 20))
    });
    let skipped = ["huge: skipped: it needs 2097152 bytes of RAM, which are not free"];
    assert_eq!(board.faults(), skipped);
    board.supervisor(|supervisor| supervisor.load_apps());
    assert_eq!(board.faults(), skipped);
    board.supervisor(|supervisor| supervisor.unload_apps(APP_FLASH_WRITE).fill(0xFF));
    assert_eq!(board.faults(), NONE);
}

#[test]
fn a_game_is_at_fault_from_a_refused_save_until_its_next_good_one() {
    let board = Board::new(&["game"]);
    let game = board.awake("game");
    let (key, value) = (game.buffer([0]), game.buffer([0; 256]));
    game.allow_read_only(Driver::KeyValue, ALLOW_KEY, key);
    game.allow_read_only(Driver::KeyValue, ALLOW_VALUE, value);
    let saves = |number: u8| {
        board.awake("game").write(key.start, [number]);
        game.command(Driver::KeyValue, key_value::SET, 0, 0).unwrap();
        game.wait_for(Driver::KeyValue, UPCALL_DONE)[0] == 0
    };
    assert!(!(1..20).all(saves), "the quota is smaller than that");
    assert_eq!(board.faults(), ["game: its last save failed, so scores may be lost"]);
    assert!(saves(1));
    assert_eq!(board.faults(), NONE);
}
