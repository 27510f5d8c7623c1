//! The launcher and session drivers.

use tockade_abi::driver::{launcher, session};
use tockade_abi::label::{self, Label};
use tockade_abi::manifest::{AppSetting, Manifest, Name, Policy, Role};
use tockade_abi::status::State;
use tockade_abi::text::{Language, Wording, words};
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_capsules_core::{Launcher, Session};
use tockade_harness::{App, Clock, Harness, Setup, Tbf};

const TITLE: &[u8] = b"FIRST GAME";

fn setup() -> Setup {
    let mut manifest = Manifest::new(Policy::default());
    manifest.idle_s = 45;
    manifest.wording = Wording::new(Language::German, [(words::LOADING, "Lädt")]).unwrap();
    manifest.apps[1].name = Name::new("game");
    manifest.app_settings[0] = AppSetting { app: 0, name: Name::new("lives"), value: 3 };
    manifest.app_settings[1] = AppSetting { app: 1, name: Name::new("lives"), value: 7 };
    manifest.roles[0] = Role { name: Name::new("prize"), driver: Driver::Servo.number(), index: 3 };
    Setup::new(&Clock::default())
        .capsule(Launcher::new(tockade_harness::PROCESS_CONTROL))
        .capsule(Session::new(Box::leak(Box::new(manifest))))
}

/// A menu, and two games that share their RAM. Only the first has a label.
fn arcade() -> (Harness, [App; 3]) {
    let mut labelled = Tbf::new("first").fixed_at(0x0804_0800, 0x2000_0000).bytes();
    let at = Tbf::PROTECTED_BYTES as usize + label::OFFSET;
    labelled[at..][..8].copy_from_slice(&label::MAGIC);
    labelled[at + std::mem::offset_of!(Label, title)..][..TITLE.len()].copy_from_slice(TITLE);
    let setup = setup().app(Tbf::new("menu").in_slot(0)).trust("menu").flash(&labelled);
    let harness = setup.app(Tbf::new("second").in_slot(4)).app(Tbf::new("third").in_slot(7)).boot();
    let apps = ["menu", "second", "third"].map(|name| harness.app(name));
    (harness, apps)
}

fn launch(menu: &App, game: &App, as_demo: bool) -> Result<Reply, ErrorCode> {
    menu.command(Driver::Launcher, launcher::LAUNCH, game.index() as u32, as_demo.into())
}

fn is_in_front(harness: &Harness, app: &App) -> bool {
    harness.context(|context| context.shared.foreground()) == Some(app.id())
}

#[test]
fn a_word_comes_whole_or_not_at_all() {
    let harness = setup().app(Tbf::new("game")).boot();
    let game = harness.app("game");
    let ask = |number: usize| game.command(Driver::Session, session::WORD, number as u32, 0);
    game.allow_read_write(Driver::Session, session::ALLOW_RECALLED, game.buffer([0; 4]));
    assert_eq!(ask(words::LOADING.number()), Err(ErrorCode::Size));
    let buffer = game.buffer([0; 5]);
    game.allow_read_write(Driver::Session, session::ALLOW_RECALLED, buffer);
    assert_eq!(ask(words::LOADING.number()), Ok(Reply::One(5)));
    assert_eq!(game.read(buffer), "Lädt".as_bytes());
    for number in [words::PRESS_A.number(), words::ALL.len(), usize::MAX] {
        assert_eq!(ask(number), Err(ErrorCode::Invalid));
    }
}

#[test]
fn the_launcher_sees_nothing_of_the_background_app() {
    let setup = setup().background_app(Tbf::new("net")).apps(&["menu", "game"]).trust("menu");
    let harness = setup.boot();
    let [menu, game] = ["menu", "game"].map(|name| harness.app(name));
    assert_eq!(menu.command(Driver::Launcher, launcher::COUNT, 0, 0), Ok(Reply::One(2)));
    menu.subscribe(Driver::Launcher, launcher::UPCALL_RETURNED);
    menu.command(Driver::Launcher, launcher::LAUNCH, 1, 0).unwrap();
    assert!(is_in_front(&harness, &game));
    game.exit(0, 0);
    assert_eq!(menu.take_upcalls().len(), 1);
}

#[test]
fn only_the_launcher_runs_at_boot_and_then_one_game_at_a_time() {
    let (harness, [menu, second, third]) = arcade();
    assert!(is_in_front(&harness, &menu));
    assert_eq!([second.status().state, third.status().state], [State::Terminated; 2]);
    for (game, other) in [(&second, &third), (&third, &second)] {
        launch(&menu, game, false).unwrap();
        assert!(is_in_front(&harness, game));
        assert_eq!(other.status().state, State::Terminated);
    }
    assert_eq!(launch(&menu, &third, false), Err(ErrorCode::Already));
    assert_eq!(
        launch(&third, &second, false),
        Err(ErrorCode::NoDevice),
        "a guest has no such power"
    );
    assert_eq!(menu.command(Driver::Launcher, launcher::LAUNCH, 9, 0), Err(ErrorCode::Invalid));
}

#[test]
fn a_game_keeps_the_foreground_through_crashes_and_the_launcher_hears_of_its_end() {
    let (harness, [menu, game, _]) = arcade();
    launch(&menu, &game, true).unwrap();
    menu.crash();
    menu.subscribe(Driver::Launcher, launcher::UPCALL_RETURNED);
    game.crash();
    let flags = session::DEMO | session::HAS_LAUNCHER;
    assert_eq!(game.command(Driver::Session, session::DESCRIBE, 0, 0), Ok(Reply::Two(flags, 45)));
    assert!(is_in_front(&harness, &game) && menu.take_upcalls().is_empty());
    game.exit(0, 0);
    assert!(menu.take_upcalls().len() == 1 && is_in_front(&harness, &menu));

    launch(&menu, &game, false).unwrap();
    assert_eq!(
        game.command(Driver::Session, session::DESCRIBE, 0, 0),
        Ok(Reply::Two(session::HAS_LAUNCHER, 45))
    );
    menu.command(Driver::Launcher, launcher::END_GAME, 0, 0).unwrap();
    assert_eq!((menu.take_upcalls().len(), game.status().state), (1, State::Terminated));
}

#[test]
fn a_game_that_exits_for_want_of_a_device_is_neither_restarted_nor_offered() {
    let (harness, [menu, game, _]) = arcade();
    for (code, flags) in [(ErrorCode::Fail, 0), (ErrorCode::NoDevice, launcher::IS_WITHHELD)] {
        launch(&menu, &game, false).unwrap();
        game.exit(0, code as u32);
        harness.advance(60_000);
        assert_eq!((game.status().state, game.status().restarts), (State::Terminated, 0));
        menu.allow_read_write(Driver::Launcher, launcher::ALLOW_DESCRIPTION, menu.buffer([0; 100]));
        let described = menu.command(Driver::Launcher, launcher::DESCRIBE, game.index() as u32, 0);
        assert_eq!(described, Ok(Reply::One(flags)));
    }
}

#[test]
fn a_launch_is_no_restart() {
    let (_, [menu, game, _]) = arcade();
    for _ in 0..3 {
        launch(&menu, &game, false).unwrap();
        game.exit(0, 0);
    }
    launch(&menu, &game, true).unwrap();
    assert_eq!(game.status().restarts, 0);
    game.crash();
    assert_eq!(game.status().restarts, 1);
}

#[test]
fn a_game_that_hangs_as_it_starts_gives_way_to_the_menu_whatever_it_promised() {
    for (promise_ms, back_ms) in [(0, 3000), (10_000, 4000), (60_000, 4000)] {
        let (harness, [menu, ..]) = arcade();
        let game = harness.app("first");
        launch(&menu, &game, false).unwrap();
        game.command(Driver::Session, session::HEARTBEAT, promise_ms, 0).unwrap();
        harness.advance(back_ms - 20);
        assert!(is_in_front(&harness, &game));
        harness.advance(40);
        assert!(is_in_front(&harness, &menu));
        assert!(harness.take_notices()[0].ends_with("; set aside for 1 min"));
    }
}

#[test]
fn a_long_promise_holds_once_a_game_has_started_and_always_for_an_app_with_no_label() {
    for (name, after_ms) in [("first", 1000), ("second", 0)] {
        let (harness, [menu, ..]) = arcade();
        let app = harness.app(name);
        launch(&menu, &app, false).unwrap();
        harness.advance(after_ms);
        app.command(Driver::Session, session::HEARTBEAT, 10_000, 0).unwrap();
        harness.advance(9900);
        assert_eq!(app.status().faults, 0);
    }
}

#[test]
fn the_time_of_the_last_input_changes_only_with_an_input() {
    let harness = setup().apps(&["game"]).boot();
    let last_input = || harness.app("game").command(Driver::Session, session::LAST_INPUT, 0, 0);
    harness.advance(7);
    assert_eq!(last_input(), Ok(Reply::One(0)));
    let now_us = harness.now().0 as u32;
    harness.context(|context| {
        context.shared.inputs.note(tockade_exhibit::Control::Other, context.now())
    });
    harness.advance(7);
    assert_eq!(last_input(), Ok(Reply::One(now_us)));
}

#[test]
fn an_app_is_described_by_its_name_and_its_label() {
    let (_, [menu, ..]) = arcade();
    let describe = |index| menu.command(Driver::Launcher, launcher::DESCRIBE, index, 0);
    menu.allow_read_write(Driver::Launcher, launcher::ALLOW_DESCRIPTION, menu.buffer([0; 100]));
    assert_eq!(describe(0), Ok(Reply::One(launcher::IS_LAUNCHER | launcher::IS_RESIDENT)));
    assert_eq!(
        (describe(1), describe(2), describe(4)),
        (Err(ErrorCode::Size), Ok(Reply::One(0)), Err(ErrorCode::Invalid))
    );

    let buffer = menu.buffer([0xEE; size_of::<Name>() + size_of::<Label>()]);
    menu.allow_read_write(Driver::Launcher, launcher::ALLOW_DESCRIPTION, buffer);
    assert_eq!(describe(1), Ok(Reply::One(launcher::HAS_LABEL)));
    let bytes = menu.read(buffer);
    assert!(bytes.starts_with(b"first\0") && bytes[size_of::<Name>() + 16..].starts_with(TITLE));
}

#[test]
fn devices_and_settings_are_found_by_their_whole_names() {
    let game = setup().apps(&["game"]).boot().app("game");
    let found = Ok(Reply::Two(Driver::Servo.number(), 3));
    for (name, expected) in
        [("prize", found), ("priz", Err(ErrorCode::NoDevice)), ("", Err(ErrorCode::NoDevice))]
    {
        game.allow_read_only(Driver::Session, session::ALLOW_GIVEN, game.buffer(name));
        assert_eq!(game.command(Driver::Session, session::FIND_DEVICE, 0, 0), expected);
    }
    for (name, expected) in [("lives", Ok(Reply::One(7))), ("prize", Err(ErrorCode::Invalid))] {
        game.allow_read_only(Driver::Session, session::ALLOW_GIVEN, game.buffer(name));
        assert_eq!(game.command(Driver::Session, session::SETTING, 0, 0), expected);
    }
}

#[test]
fn recovery_data_outlives_a_crash_and_nothing_else() {
    let harness = setup().apps(&["game", "other"]).boot();
    let game = harness.app("game");
    let keep = |bytes: &[u8]| {
        game.allow_read_only(Driver::Session, session::ALLOW_GIVEN, game.buffer(bytes));
        game.command(Driver::Session, session::KEEP, 0, 0)
    };
    let recall = |app: &App| {
        let buffer = app.buffer([0; 16]);
        app.allow_read_write(Driver::Session, session::ALLOW_RECALLED, buffer);
        let Ok(Reply::One(len)) = app.command(Driver::Session, session::RECALL, 0, 0) else {
            panic!("no length")
        };
        app.read(buffer)[..len as usize].to_vec()
    };
    keep(b"score").unwrap();
    assert_eq!(keep(&[0; session::RECOVERY_BYTES + 1]), Err(ErrorCode::Size));
    game.crash();
    assert_eq!((recall(&game), recall(&harness.app("other"))), (b"score".to_vec(), vec![]));

    let losses: [&dyn Fn(); 3] =
        [&|| (0..3).for_each(|_| game.crash()), &|| game.exit(1, 0), &|| {
            harness.supervisor(|supervisor| {
                assert!(supervisor.terminate(0).is_ok() && supervisor.boot(0).is_ok())
            })
        }];
    for lose in losses {
        keep(b"score").unwrap();
        lose();
        assert_eq!(recall(&game), b"");
    }
}

#[test]
fn only_a_real_game_in_front_can_say_that_it_is_in_use() {
    let (harness, [menu, game, _]) = arcade();
    let say = |app: &App| {
        let reply = app.command(Driver::Session, session::IN_USE, 0, 0);
        (reply, harness.context(|context| context.shared.is_visitor_playing()))
    };
    assert_eq!(say(&menu), (Ok(Reply::Done), false));
    launch(&menu, &game, true).unwrap();
    assert_eq!(say(&game), (Ok(Reply::Done), false));
    game.exit(0, 0);
    launch(&menu, &game, false).unwrap();
    assert_eq!(say(&menu), (Err(ErrorCode::Reserve), false));
    harness.advance(500);
    assert_eq!(say(&game), (Ok(Reply::Done), true));
    let Ok(Reply::One(idle_ms)) = menu.command(Driver::Launcher, launcher::IDLE_MS, 0, 0) else {
        panic!("no idle time")
    };
    assert!(idle_ms >= 500, "a game cannot put off the launcher's timeout");
}
