//! Apps that keep failing or that hang, the service app, and a new set of apps.

use tockade_abi::manifest::{Policy, Restart};
use tockade_abi::status::State;
use tockade_abi::syscall::exit_kind;
use tockade_abi::{Driver, DriverSet};
use tockade_exhibit::{Banner, Supervisor};
use tockade_harness::{App, Harness, Step, Tbf};
use tockade_kernel::{FaultKind, Micros};

use crate::probe::{boot, setup};

const MINUTE_MS: u32 = 60_000;

fn arcade() -> (Harness, [App; 3]) {
    let launcher = Policy { drivers: DriverSet::only(Driver::Launcher), ..Policy::default() };
    let setup = setup().apps(&["menu", "one", "two"]).policy("menu", launcher);
    let harness = setup.service_app(Tbf::new("service")).boot();
    (harness.clone(), ["menu", "one", "two"].map(|name| harness.app(name)))
}

fn always_crash(app: &App) {
    app.repeat(&[Step::Fault(FaultKind::Bus.into())]);
}

fn beat(harness: &Harness, app: &App, within_ms: u32) {
    let id = app.id();
    harness.context(|context| context.shared.heartbeat(id, Micros::from_millis(within_ms)));
}

fn foreground(harness: &Harness) -> Option<usize> {
    harness.context(|context| context.shared.foreground()).map(|process| process.index())
}

fn banner(harness: &Harness) -> Option<Banner> {
    harness.context(|context| context.shared.banner())
}

#[test]
fn an_app_that_keeps_failing_is_set_aside_for_longer_and_longer_but_never_for_good() {
    let (harness, [app]) = boot(["app"]);
    always_crash(&app);
    let mut verdicts = Vec::new();
    for _ in 0..200 {
        harness.advance(MINUTE_MS);
        let notices = harness.take_notices();
        verdicts.extend(notices.iter().map(|it| it.rsplit("; ").next().unwrap().to_owned()));
    }
    let paused = [250, 500, 1000, 2000].map(|ms| format!("restarting in {ms} ms"));
    let aside = [1, 2, 4, 8, 16, 32, 64, 64, 64].map(|min| format!("set aside for {min} min"));
    assert_eq!(verdicts[..3], ["restarting"; 3]);
    assert_eq!((&verdicts[3..7], &verdicts[7..]), (&paused[..], &aside[..]));
    assert_eq!((app.status().state, banner(&harness)), (State::SetAside, Some(Banner::OutOfOrder)));
    assert_eq!(app.status().restarts as usize, verdicts.len() - 1);
}

#[test]
fn a_game_that_is_set_aside_gives_way_to_the_launcher_and_is_later_offered_again() {
    let (harness, [menu, one, _]) = arcade();
    menu.park();
    always_crash(&one);
    harness.supervisor(|supervisor| supervisor.boot(1)).unwrap();
    harness.advance(5000);
    assert!(one.record(|it| it.is_withheld()));
    assert_eq!((foreground(&harness), banner(&harness)), (Some(0), None));

    harness.advance(MINUTE_MS);
    assert!(!one.record(|it| it.is_withheld()));
    assert_eq!((one.status().state, foreground(&harness)), (State::Terminated, Some(0)));
}

#[test]
fn a_game_that_hangs_in_its_first_second_is_not_restarted_under_a_launcher_but_later_it_is() {
    for (restart, ran_ms, state) in [
        (Restart::BackOff, 0, State::SetAside),
        (Restart::Always, 0, State::Faulted),
        (Restart::BackOff, 1000, State::Running),
    ] {
        let launcher = Policy { drivers: DriverSet::only(Driver::Launcher), ..Policy::default() };
        let setup = setup().apps(&["menu", "game"]).policy("menu", launcher);
        let harness = setup.policy("game", Policy { restart, ..Policy::default() }).boot();
        let game = harness.app("game");
        harness.supervisor(|supervisor| supervisor.boot(1)).unwrap();
        harness.advance(ran_ms);
        beat(&harness, &game, 3000);
        harness.advance(3001);
        assert_eq!((game.status().state, game.status().faults), (state, 1));
        assert_eq!(foreground(&harness), Some(usize::from(state == State::Running)));
    }
}

#[test]
fn a_launcher_that_was_terminated_comes_back_however_the_game_ends() {
    let endings: [fn(&Harness, &App); 3] = [
        |_, app| app.exit(exit_kind::TERMINATE, 0),
        |harness, _| harness.supervisor(|supervisor| supervisor.terminate(1)).unwrap(),
        |_, app| always_crash(app),
    ];
    for end in endings {
        let (harness, [menu, one, _]) = arcade();
        harness.supervisor(|supervisor| supervisor.terminate(0)).unwrap();
        harness.advance(1000);
        assert_eq!(menu.status().state, State::Terminated);
        harness.supervisor(|supervisor| supervisor.boot(1)).unwrap();
        end(&harness, &one);
        harness.advance(5000);
        assert_eq!((foreground(&harness), banner(&harness)), (Some(0), None));
    }
}

#[test]
fn a_healthy_run_wipes_the_strikes_however_it_ends() {
    let endings: [fn(&Harness, &App); 3] = [
        |harness, _| harness.supervisor(|supervisor| supervisor.end_games()),
        |harness, _| harness.supervisor(|supervisor| supervisor.terminate(1)).unwrap(),
        |_, app| app.exit(exit_kind::TERMINATE, 0),
    ];
    for end in endings {
        let (harness, [menu, one, _]) = arcade();
        menu.park();
        for _ in 0..10 {
            harness.supervisor(|supervisor| supervisor.boot(1)).unwrap();
            harness.take_notices();
            one.crash();
            assert!(harness.take_notices()[0].ends_with("; restarting"));
            harness.advance(10_100);
            end(&harness, &one);
        }
    }
}

#[test]
fn an_only_app_that_exits_with_an_error_is_out_of_order() {
    let (harness, [app]) = boot(["app"]);
    app.exit(exit_kind::TERMINATE, 1);
    assert_eq!(banner(&harness), Some(Banner::OutOfOrder));
}

#[test]
fn a_game_stands_in_for_a_launcher_that_is_set_aside() {
    let (harness, [menu, ..]) = arcade();
    always_crash(&menu);
    harness.advance(5000);
    assert_eq!(foreground(&harness), Some(1));
    assert!(!harness.context(|context| context.shared.has_launcher()));

    menu.repeat(&[Step::wait()]);
    harness.advance(MINUTE_MS);
    assert_eq!(foreground(&harness), Some(0));
}

#[test]
fn a_game_that_outlives_the_launcher_is_followed_by_a_stand_in_but_not_over_and_over() {
    let (harness, [menu, one, two]) = arcade();
    harness.supervisor(|supervisor| supervisor.boot(2)).unwrap();
    always_crash(&menu);
    harness.advance(5000);
    assert_eq!((menu.status().state, foreground(&harness)), (State::SetAside, Some(2)));

    two.exit(exit_kind::TERMINATE, 0);
    assert_eq!(foreground(&harness), Some(1));
    one.exit(exit_kind::TERMINATE, 0);
    assert_eq!(foreground(&harness), None);
}

#[test]
fn a_stand_in_that_is_set_aside_too_gives_way_to_the_next_game() {
    let (harness, [menu, one, _]) = arcade();
    always_crash(&menu);
    always_crash(&one);
    harness.advance(10_000);
    assert_eq!((one.status().state, foreground(&harness)), (State::SetAside, Some(2)));
}

#[test]
fn an_app_hangs_when_its_heartbeat_is_late_whether_it_spins_or_waits() {
    for waits in [false, true] {
        let (harness, [app]) = boot(["app"]);
        app.start();
        for _ in 0..5 {
            beat(&harness, &app, 100);
            harness.advance(99);
        }
        if waits {
            app.park();
        }
        assert_eq!(app.status().faults, 0);
        harness.advance(2);
        assert_eq!((app.status().faults, app.status().restarts), (1, 1));
        assert!(harness.take_notices()[0].starts_with("app faulted: hung, pc 0x"));

        // Its new run has made no promise.
        harness.advance(MINUTE_MS);
        assert_eq!(app.status().faults, 1);
    }
}

#[test]
fn waiting_for_a_heartbeat_does_not_make_a_run_healthy() {
    let (harness, [app]) = boot(["app"]);
    for _ in 0..8 {
        app.start();
        beat(&harness, &app, 30_000);
        harness.advance(33_000);
    }
    assert_eq!(app.status().state, State::SetAside);
}

#[test]
fn a_suspended_app_is_not_taken_to_have_hung() {
    let suspensions: [fn(&mut Supervisor, bool); 2] = [
        |supervisor, on| supervisor.set_stopped(0, on).unwrap(),
        |supervisor, on| supervisor.set_loading(on.then_some(0)),
    ];
    for suspend in suspensions {
        let (harness, [app]) = boot(["app"]);
        app.start();
        beat(&harness, &app, 100);
        harness.supervisor(|supervisor| suspend(supervisor, true));
        let ran = app.run_time();
        harness.advance(5000);
        assert_eq!(app.run_time(), ran);
        harness.supervisor(|supervisor| suspend(supervisor, false));
        harness.advance(99);
        assert_eq!(app.status().faults, 0);
        harness.advance(2);
        assert_eq!(app.status().faults, 1);
    }
}

#[test]
fn only_failure_or_no_app_at_all_is_out_of_order() {
    assert_eq!(banner(&setup().boot()), Some(Banner::OutOfOrder));

    let (harness, [app]) = boot(["app"]);
    app.exit(exit_kind::TERMINATE, 0);
    assert_eq!(banner(&harness), None);

    let never = Policy { restart: Restart::Never, ..Policy::default() };
    let harness = setup().apps(&["app"]).policy("app", never).boot();
    harness.app("app").crash();
    assert_eq!(banner(&harness), Some(Banner::OutOfOrder));
}

#[test]
fn the_service_app_runs_alone_and_the_launcher_returns_however_it_ends() {
    let endings: [fn(&App); 2] = [App::crash, |app| app.exit(exit_kind::TERMINATE, 0)];
    for end in endings {
        let (harness, [menu, one, _]) = arcade();
        harness.supervisor(|supervisor| supervisor.boot(1)).unwrap();
        assert!(harness.supervisor(|supervisor| supervisor.open_service()));
        assert_eq!([menu.status().state, one.status().state], [State::Terminated; 2]);
        assert_eq!(foreground(&harness), Some(3));

        end(&harness.app("service"));
        harness.advance(1);
        assert_eq!(harness.apps(|apps| apps.count()), 3);
        assert_eq!(foreground(&harness), Some(0));
    }
}

#[test]
fn booting_a_game_ends_the_service_app_and_brings_the_launcher_back_behind_it() {
    let (harness, [menu, ..]) = arcade();
    harness.supervisor(|supervisor| supervisor.open_service());
    harness.supervisor(|supervisor| supervisor.boot(2)).unwrap();
    assert_eq!((foreground(&harness), menu.status().state), (Some(2), State::Running));
}

#[test]
fn a_new_set_of_apps_has_new_ids_and_its_own_fences() {
    let (harness, [old]) = boot(["old"]);
    old.start();
    let old_id = old.id();
    let new = Tbf::new("new").in_slot(0).bytes();
    harness.supervisor(|supervisor| {
        supervisor.unload_apps(tockade_harness::APP_FLASH_WRITE)[..new.len()].copy_from_slice(&new);
        supervisor.load_apps();
    });
    let new = harness.app("new");
    assert_eq!(new.start().registers.sp, tockade_abi::map::SLOTS[0].ram.start);
    assert!(new.id() != old_id && !harness.context(|context| context.is_alive(old_id)));
}

#[test]
fn an_app_that_fails_its_sha_256_is_skipped_whatever_its_flags() {
    let flip = |bytes: &mut [u8], flags: u8| {
        bytes[8] ^= flags;
        Tbf::seal(bytes);
    };
    for (hashed_with, changed) in [(0, 0), (0, 2), (2, 2), (1, 1), (3, 3)] {
        let mut bytes = Tbf { footer_bytes: 64, ..Tbf::new("app") }.bytes();
        flip(&mut bytes, hashed_with);
        Tbf::hash(&mut bytes, 64);
        flip(&mut bytes, changed);
        assert_eq!(setup().flash(&bytes).boot().app("app").status().state, State::Running);

        bytes[1000] ^= 1;
        let harness = setup().flash(&bytes).boot();
        assert_eq!(harness.take_notices(), ["skipped app at 0x08040000: it fails its SHA-256"]);
        assert!(harness.apps(|apps| apps.count() == 0));
    }
}
