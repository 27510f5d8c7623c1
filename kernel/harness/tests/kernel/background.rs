//! The app that comes with the kernel and runs behind all the others.

use tockade_abi::manifest::Policy;
use tockade_abi::map::{APP_FLASH, NETWORK_SLOT};
use tockade_abi::status::State;
use tockade_abi::syscall::exit_kind;
use tockade_abi::{Driver, MAX_PROCESSES};
use tockade_exhibit::{Banner, Supervisor};
use tockade_harness::{APP_FLASH_WRITE, App, Harness, PROCESS_CONTROL, Setup, Step, Tbf};
use tockade_kernel::{FaultKind, Micros};

use crate::probe::{POST_LATER, PROBE, setup};

fn behind(setup: Setup) -> (Harness, App) {
    let harness = setup.background_app(Tbf::new("net")).service_app(Tbf::new("service")).boot();
    (harness.clone(), harness.app("net"))
}

fn arcade() -> Setup {
    let launcher = Policy { drivers: Driver::Launcher.into(), ..Policy::default() };
    setup().apps(&["menu", "game"]).policy("menu", launcher)
}

fn foreground(harness: &Harness) -> Option<String> {
    harness.context(|context| Some(context.process(context.shared.foreground()?)?.name().into()))
}

fn banner(harness: &Harness) -> Option<Banner> {
    harness.context(|context| context.shared.banner())
}

fn beat(harness: &Harness, app: &App, within_ms: u32) {
    let id = app.id();
    harness.context(|context| context.shared.heartbeat(id, Micros::from_millis(within_ms)));
}

#[test]
fn one_run_outlives_games_sleep_the_service_menu_and_an_install() {
    let (harness, net) = behind(arcade());
    let run = net.id();
    let expect = |name: Option<&str>| {
        harness.advance(10);
        assert_eq!(foreground(&harness).as_deref(), name);
        assert_eq!(net.command(PROBE, 0, 0, 0).map(|_| net.id()), Ok(run));
    };
    expect(Some("menu"));
    let game = harness.app("game").index();
    harness.supervisor(|it| it.boot(game)).unwrap();
    expect(Some("game"));
    harness.supervisor(|it| it.end_games());
    expect(Some("menu"));
    harness.context(|context| context.shared.sleep_now(PROCESS_CONTROL));
    expect(None);
    assert!(harness.supervisor(|it| it.open_service()));
    expect(Some("service"));
    harness.app("service").exit(exit_kind::TERMINATE, 0);
    expect(Some("menu"));

    harness.supervisor(|it| it.set_loading(Some(10)));
    let menu_time = harness.app("menu").run_time();
    expect(None);
    assert_eq!(harness.app("menu").run_time(), menu_time);
    harness.supervisor(|it| _ = it.unload_apps(APP_FLASH_WRITE));
    expect(None);
    harness.supervisor(|it| it.load_apps());
    harness.supervisor(|it| it.set_loading(None));
    expect(Some("menu"));
}

#[test]
fn it_never_makes_an_exhibit_look_in_order_or_out_of_it() {
    assert_eq!(banner(&behind(setup()).0), Some(Banner::OutOfOrder));

    let (harness, net) = behind(setup().apps(&["app"]));
    harness.app("app").exit(exit_kind::TERMINATE, 0);
    net.repeat(&[Step::Fault(FaultKind::Bus.into())]);
    harness.advance(100);
    assert_eq!((net.status().state, banner(&harness)), (State::Faulted, None));
    assert_eq!(harness.context(|context| context.shared.faults()), 0, "no play is refunded");
    assert_eq!(harness.apps(|apps| apps.faults()), net.status().faults);
}

#[test]
fn a_lost_launcher_falls_back_on_a_game_and_not_on_it() {
    let (harness, _) = behind(arcade());
    harness.app("menu").repeat(&[Step::Fault(FaultKind::Bus.into())]);
    harness.advance(10_000);
    assert_eq!(foreground(&harness).as_deref(), Some("game"));
}

#[test]
fn it_is_restarted_for_ever_after_faults_or_exits_even_during_an_install() {
    let exit = Step::Call(tockade_abi::syscall::class::EXIT, [exit_kind::RESTART, 0, 0, 0]);
    for (end, percent) in [(Step::Fault(FaultKind::Bus.into()), None), (exit, Some(10))] {
        let (harness, net) = behind(arcade());
        harness.app("menu").park();
        harness.supervisor(|it| it.set_loading(percent));
        net.repeat(&[end]);
        harness.advance(4000);
        assert_eq!(net.status().restarts, 7);
        harness.advance(3_600_000);
        assert_eq!(net.status().restarts, 7 + 360);
    }
}

#[test]
fn a_late_heartbeat_restarts_it_but_not_during_an_install() {
    let (harness, net) = behind(arcade());
    beat(&harness, &net, 500);
    harness.supervisor(|it| it.set_loading(Some(10)));
    harness.advance(3000);
    harness.supervisor(|it| it.set_loading(None));
    harness.advance(400);
    assert_eq!(net.status().faults, 0);
    harness.advance(200);
    assert_eq!((net.status().faults, net.status().state), (1, State::Running));
}

#[test]
fn ending_and_booting_it_disturbs_no_other_app() {
    let (harness, net) = behind(arcade());
    let game = harness.app("game");
    harness.supervisor(|it| it.boot(game.index())).unwrap();
    let run = game.id();
    harness.supervisor(|it| it.terminate(0)).unwrap();
    harness.advance(60_000);
    assert_eq!(net.status().state, State::Terminated);
    harness.supervisor(|it| Supervisor::boot(it, 0)).unwrap();
    assert_eq!(net.status().state, State::Running);
    assert_eq!((game.id(), foreground(&harness).as_deref()), (run, Some("game")));
}

#[test]
fn when_it_spins_it_delays_no_other_apps_upcall() {
    let (harness, net) = behind(setup().apps(&["game"]));
    let game = harness.app("game");
    for _ in 0..20 {
        game.command(PROBE, POST_LATER, 3000, 0).unwrap();
        let due = harness.now() + Micros(3000);
        game.wait_for(PROBE, 0);
        assert_eq!(harness.now(), due);
        // The game spins through the rest of its frame.
        let before = net.run_time();
        harness.advance(17);
        assert_eq!(net.run_time(), before);
    }
    assert_eq!(net.run_time().millis(), 20 * 3);
}

#[test]
fn beside_apps_that_spin_it_gets_a_few_hundredths_of_the_time() {
    for names in [&["one"][..], &["one", "two"]] {
        let (harness, net) = behind(setup().apps(names));
        harness.advance(10_000);
        assert!((300..400).contains(&net.run_time().millis()), "{:?}", net.run_time());
    }
}

#[test]
fn it_takes_no_entry_from_the_installed_apps_and_none_can_have_its_ram() {
    let small = |setup: Setup, number| setup.app(Tbf::new(&format!("{number}")).with_ram(8000));
    let thief = Tbf::new("thief").fixed_at(APP_FLASH.start, NETWORK_SLOT.ram.start);
    let (harness, _) = behind((0..MAX_PROCESSES).fold(setup().app(thief), small));
    assert!(harness.take_notices().concat().contains("skipped thief"));
    assert!(harness.supervisor(|it| it.open_service()));
    harness.apps(|apps| {
        assert_eq!(apps.in_front().count(), MAX_PROCESSES + 1);
        assert!(apps.in_front().all(|app| !app.ram().overlaps(NETWORK_SLOT.ram)));
    });
}

#[test]
fn no_installed_app_can_have_its_name_where_it_runs() {
    let (harness, _) = behind(setup().apps(&["net", "game"]));
    let notices = harness.take_notices().concat();
    assert!(notices.contains("a built-in app has its name"), "{notices}");
    assert_eq!(harness.apps(|apps| apps.in_front().count()), 1);
    assert!(setup().apps(&["net"]).boot().app("net").record(|app| app.is_installed()));
}
