//! The key-value driver.

use tockade_abi::driver::key_value::{ADD, COLLECT_GARBAGE, DELETE, GET, SET, UPCALL_DONE, UPDATE};
use tockade_abi::driver::service::{board, flag, game, kind};
use tockade_abi::driver::{EXISTS, audit};
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_capsules_storage::budget::APP_DEBT_LIMIT;
use tockade_harness::Step;
use tockade_hil::Flash;
use tockade_kernel::Micros;
use tockade_store::checksum;

use crate::rig::{Board, Cabinet, MINUTE_MS, Values, change_store, nearly_full};

/// Sets as many big values as it is let, and says how many and what stopped it.
fn fill(values: &Values) -> (u8, ErrorCode) {
    (0..).find_map(|key| Some((key, values.set([key], [key; 240]).err()?))).unwrap()
}

/// Writes records of 64 bytes until one is refused, and says how many bytes were taken.
fn flood(board: &Board, app: &str) -> usize {
    let (values, value) = (board.values(app), vec![0; 51 - app.len()]);
    64 * (0..).take_while(|_| values.set("key", &value).is_ok()).count()
}

#[test]
fn each_command_answers_as_stock_apps_expect() {
    let board = Cabinet::new(&["game"]).on();
    let game = board.values("game");
    assert_eq!(game.app.command(Driver::KeyValue, EXISTS, 0, 0), Ok(Reply::Done));
    assert_eq!(game.app.command(Driver::KeyValue, 7, 0, 0), Err(ErrorCode::NoSupport));
    for command in [GET, DELETE, UPDATE] {
        assert_eq!(game.run(command, "key", "value"), Err(ErrorCode::NoSupport));
    }
    assert_eq!(game.run(ADD, "key", "one"), Ok(()));
    assert_eq!(game.run(ADD, "key", "two"), Err(ErrorCode::NoSupport));
    assert_eq!(game.get("key"), Ok("one".into()));
    assert_eq!(game.run(UPDATE, "key", "three"), Ok(()));
    assert_eq!(game.get_into("key", 5), (Ok(()), 5, "three".into()));
    assert_eq!(game.get_into("key", 2), (Err(ErrorCode::Size), 5, "th".into()));
    assert_eq!(game.set("key", ""), Ok(()));
    assert_eq!(game.get("key"), Ok(Vec::new()));
    assert_eq!(game.run(DELETE, "key", ""), Ok(()));
    assert_eq!(game.run(COLLECT_GARBAGE, "", ""), Ok(()));
    assert_eq!(game.get("key"), Err(ErrorCode::NoSupport));
}

#[test]
fn the_longest_name_key_and_value_fit_and_longer_ones_are_refused() {
    let name = "n".repeat(48);
    let board = Cabinet::new(&[&name]).on();
    let game = board.values(&name);
    assert_eq!(game.set("", "value"), Err(ErrorCode::Invalid));
    assert_eq!(game.set([1; 65], "value"), Err(ErrorCode::Size));
    assert_eq!(game.set("key", [1; 257]), Err(ErrorCode::Size));
    assert_eq!(game.set([1; 64], [2; 256]), Ok(()));
    assert_eq!(board.off().on().values(&name).get([1; 64]), Ok(vec![2; 256]));
}

#[test]
fn an_app_sees_only_what_is_filed_under_its_name_wherever_it_is_put() {
    let board = Cabinet::new(&["ab", "a"]).on();
    board.values("ab").set("c", "long name").unwrap();
    assert_eq!(board.values("a").get("bc"), Err(ErrorCode::NoSupport));
    board.values("a").set("c", "short name").unwrap();

    let board = board.off().with(&["stranger", "a", "ab"]).on();
    assert_eq!(board.values("stranger").get("c"), Err(ErrorCode::NoSupport));
    assert_eq!(board.values("a").get("c"), Ok("short name".into()));
    assert_eq!(board.values("ab").get("c"), Ok("long name".into()));
}

#[test]
fn a_quota_holds_bytes_and_keys_and_a_full_app_can_still_change_and_delete() {
    let board = Cabinet::new(&["big", "many"]).on();
    assert_eq!(fill(&board.values("big")), (8, ErrorCode::NoMemory));
    let many = board.values("many");
    assert_eq!((0..).find(|&key: &u8| many.set([key], "").is_err()), Some(32));

    let board = board.off().on();
    let big = board.values("big");
    assert_eq!(big.set("more", ""), Err(ErrorCode::NoMemory));
    assert_eq!(big.set([0], [9; 240]), Ok(()));
    assert_eq!(big.run(DELETE, [1], ""), Ok(()));
    assert_eq!(big.set("more", ""), Ok(()));
}

#[test]
fn a_flood_of_writes_is_slowed_and_no_restart_reload_or_reset_helps_it() {
    let board = Cabinet::new(&["fragile"]).on();
    let allowed = APP_DEBT_LIMIT as usize;
    assert!((allowed * 9 / 10..allowed).contains(&flood(&board, "fragile")));
    assert_eq!(board.values("fragile").set("key", [1; 44]), Err(ErrorCode::Busy));
    assert_eq!(board.values("fragile").get("key"), Ok(vec![0; 44]));
    board.app("fragile").crash();
    assert_eq!(flood(&board, "fragile"), 0);
    board.supervisor(|supervisor| supervisor.load_apps());
    assert_eq!(flood(&board, "fragile"), 0);
    let board = board.off().on();
    assert_eq!(flood(&board, "fragile"), 0);
    board.advance(100 * MINUTE_MS);
    assert!((64 * 100..80 * 100).contains(&flood(&board, "fragile")));
}

#[test]
fn one_apps_floods_and_crashes_take_nothing_from_anothers_allowance() {
    let names = ["fragile", "quiet"];
    let undisturbed = flood(&Cabinet::new(&names).on(), "quiet");
    let board = Cabinet::new(&names).on();
    flood(&board, "fragile");
    board.crash_storm("fragile", 300);
    assert_eq!(flood(&board.off().on(), "quiet"), undisturbed);
}

#[test]
fn a_write_that_is_refused_is_reported_once_until_the_app_saves_again() {
    let board = Cabinet::new(&["game"]).on();
    flood(&board, "game");
    flood(&board, "game");
    board.advance(100);
    let said = board.serial.take_text();
    assert_eq!(said.matches("game: cannot save: it has written too much lately").count(), 1);
    assert_eq!(board.entry(kind::BOARD, "").words[board::FAILED_SAVES], 1);
    board.advance(20 * MINUTE_MS);
    board.values("game").set("key", "").unwrap();
    board.advance(100);
    assert!(board.serial.take_text().contains("game: saving again"));
    assert_eq!(board.off().on().entry(kind::BOARD, "").words[board::FAILED_SAVES], 0);
}

#[test]
fn whatever_is_acknowledged_outlasts_a_cut_at_any_write_or_erase() {
    let cabinet = nearly_full(Cabinet::new(&["game"]), 1);
    let mut erases = 0;
    for cut_at in (0..420).step_by(3).chain(140..160) {
        let board = cabinet.clone().on();
        board.flash.cut_at(cut_at, cut_at as u8);
        let game = board.values("game");
        let acknowledged = (1..).take_while(|&it| game.set("best", [it; 100]).is_ok()).last();
        assert!(board.flash.is_cut());
        erases = erases.max(board.flash.erases());

        let found = board.off().on().values("game").get("best").ok();
        let allowed = [acknowledged, Some(acknowledged.unwrap_or(0) + 1)];
        assert!(allowed.map(|it| it.map(|it| vec![it; 100])).contains(&found), "{cut_at}");
    }
    assert!(erases >= 4);
}

#[test]
fn a_request_waits_out_anyones_erase_and_dies_with_its_process() {
    let board = Cabinet::new(&["fragile"]).on();
    let game = board.values("fragile");
    board.flash.erase(&mut vec![0; 128 * 1024]);
    assert_eq!(game.begin(SET, b"key", b"value"), Ok(Reply::Done));
    assert_eq!(game.begin(SET, b"key", b"value"), Err(ErrorCode::Busy));
    game.app.crash();
    assert_eq!(board.values("fragile").get("key"), Err(ErrorCode::NoSupport));
    assert!(!board.flash.is_busy());
    assert_eq!(game.app.take_upcalls(), []);
    board.off();
}

#[test]
fn a_game_that_is_blocked_by_an_erase_has_its_actuators_put_to_rest() {
    let board = Cabinet::new(&["game"]).on();
    let (game, driving) = (board.values("game"), || board.context(|it| it.shared.driving()));
    let before = driving();
    game.set("quick", "").unwrap();
    board.advance(500);
    assert_eq!(driving(), before);

    board.flash.erase(&mut vec![0; 128 * 1024]);
    game.begin(SET, b"slow", b"").unwrap();
    game.app.begin(Step::wait_for(Driver::KeyValue, UPCALL_DONE));
    board.advance(120);
    assert!(board.flash.is_busy() && driving() != before);
}

#[test]
fn the_slowest_move_delays_a_write_by_under_three_seconds_and_other_apps_hardly_at_all() {
    let mut cabinet = Cabinet::new(&["game", "other"]);
    change_store(&mut cabinet, |store| {
        (0..350_u16).for_each(|key| {
            store.put(&[&[0x7E][..], &key.to_le_bytes()].concat(), Some(&[0; 60])).unwrap()
        });
        while store.generation() < 2 || store.state() == tockade_store::State::Ready {
            store.make_room();
            store.put(&[0x7F], Some(&[0; 500])).ok();
        }
    });
    let board = cabinet.on();
    let (game, other) = (board.values("game"), board.app("other"));
    game.begin(SET, b"key", b"value").unwrap();
    let (began, ran) = (board.now(), other.run_time());
    assert_eq!(game.finish().0, Ok(()));
    let took = board.now() - began;
    assert!((Micros::from_millis(2000)..Micros::from_millis(3000)).contains(&took), "{took:?}");
    assert!(other.run_time().0 - ran.0 > took.0 * 9 / 10);
    board.off();
}

#[test]
fn when_the_pool_is_full_the_departed_game_that_was_used_longest_ago_loses_its_values() {
    let mut cabinet = Cabinet::new(&[]);
    let names: Vec<_> = (0..10).map(|number| format!("g{number}")).collect();
    for name in &names {
        // The first stays installed, though nobody plays it.
        let board = cabinet.with(&[name, "g0"][..if name == "g0" { 1 } else { 2 }]).on();
        board.advance(2000);
        let game = board.values(name);
        assert_eq!(fill(&game), (8, ErrorCode::NoMemory));
        game.app.command(Driver::Audit, audit::PLAY, 0, 0).unwrap();
        board.advance(200);
        cabinet = board.off();
    }
    for name in &names {
        let board = cabinet.clone().with(&[name]).on();
        let game = board.values(name);
        let kept = (0..8).filter(|&key| game.get([key]) == Ok(vec![key; 240])).count();
        assert_eq!(kept, if ["g1", "g2"].contains(&&**name) { 0 } else { 8 }, "{name}");
        assert_eq!(board.entry(kind::GAME, name).words[game::PLAYS], 1);
    }
}

#[test]
fn hundreds_of_games_can_come_and_go() {
    let mut cabinet = Cabinet::new(&[]);
    for number in 0..120 {
        let name = format!("game {number}");
        let board = cabinet.with(&[&name]).on();
        // Long enough to pay for the boot's own writes.
        board.advance(4 * MINUTE_MS);
        assert_eq!(board.values(&name).set("best", [number]), Ok(()));
        board.advance(MINUTE_MS + 500);
        cabinet = board.off();
    }
    let board = cabinet.with(&["game 0", "game 60"]).on();
    assert_eq!(board.values("game 0").get("best"), Err(ErrorCode::NoSupport));
    assert_eq!(board.values("game 60").get("best"), Ok(vec![60]));
    assert!(board.entries(kind::GAME).len() >= 60);
}

#[test]
fn a_later_releases_store_is_never_touched() {
    let mut cabinet = Cabinet::new(&["game"]);
    let header = [*b"TKDS", 2_u32.to_le_bytes(), 7_u32.to_le_bytes()].concat();
    cabinet.flash[..16].copy_from_slice(&[&header[..], &checksum(&header).to_le_bytes()].concat());
    let board = cabinet.on();
    let game = board.values("game");
    assert_eq!(
        (game.set("key", ""), game.get("key")),
        (Err(ErrorCode::Fail), Err(ErrorCode::Fail))
    );
    game.app.crash();
    board.advance(61 * MINUTE_MS);
    assert_eq!(board.entry(kind::BOARD, "").flags, flag::STORE_IS_NEWER);
    assert_eq!(board.troubles(), ["storage: cannot save: a later release has written the store"]);
    assert_eq!((board.entries(kind::CRASH).len(), board.flash.operations()), (1, 0));
}

#[test]
fn dead_flash_fails_writes_and_is_reported() {
    let board = nearly_full(Cabinet::new(&["game"]), 1).on();
    let game = board.values("game");
    (0..2).for_each(|key| game.set([key], [1; 200]).unwrap());
    // From here on nothing changes the flash.
    board.flash.cut_at(board.flash.operations(), 0);
    assert_eq!(game.set("key", [1; 200]), Err(ErrorCode::Fail));
    assert_eq!(game.get([1]), Ok(vec![1; 200]));
    board.advance(11 * MINUTE_MS);
    let (whole, said) = (board.entry(kind::BOARD, ""), board.serial.take_text());
    assert_eq!((whole.flags, whole.words[board::FAILED_SAVES]), (flag::STORE_FAILED, 2));
    for news in ["game: cannot save: the store has failed", "storage: cannot save: the flash"] {
        assert_eq!(said.matches(news).count(), 1, "{said}");
    }
    assert_eq!(board.troubles(), ["storage: cannot save: the flash or its supply has failed"]);

    // It was only a dip in the supply.
    board.flash.cut_at(u64::MAX, 0);
    board.advance(70 * MINUTE_MS);
    assert!(board.serial.take_text().contains("storage: working again"));
    assert_eq!(board.troubles(), [""; 0]);
}
