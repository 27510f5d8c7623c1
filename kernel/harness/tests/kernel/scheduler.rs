//! Turns, pre-emption and sleep.

use tockade_abi::manifest::{Policy, Restart};
use tockade_abi::syscall::{class, exit_kind};
use tockade_harness::{App, Clock, Setup, Step};
use tockade_kernel::{FaultKind, Instant, Micros};

use crate::probe::{POST, POST_LATER, PROBE, Probe, boot, post_later, setup};

fn millis_run(app: &App) -> u64 {
    app.run_time().0 / 1000
}

#[test]
fn spinning_processes_take_turns_of_ten_milliseconds() {
    let (harness, apps) = boot(["one", "two", "three"]);
    harness.advance(15);
    assert_eq!(apps.each_ref().map(millis_run), [10, 5, 0]);
    harness.advance(285);
    assert_eq!(apps.each_ref().map(millis_run), [100; 3]);
    assert_eq!(apps.each_ref().map(|app| app.status().expired_slices), [10; 3]);
}

#[test]
fn a_flood_of_calls_earns_no_more_time_than_a_spin() {
    let floods: [&[Step]; 3] = [
        &[Step::command(PROBE, 0, 0, 0)],
        &[Step::command(PROBE, POST_LATER, 0, 0)],
        &[Step::command(PROBE, POST, 0, 0), Step::wait_for(PROBE, 0)],
    ];
    for flood in floods {
        let (harness, apps) = boot(["flood", "spinner"]);
        apps[0].repeat(flood);
        harness.advance(200);
        assert!(apps[0].status().syscalls > 10_000);
        assert_eq!(apps.each_ref().map(millis_run), [100; 2]);
    }
}

#[test]
fn interrupts_neither_shorten_nor_lengthen_a_turn() {
    let clock = Clock::default();
    let line = clock.interrupt_line();
    (1..100).for_each(|count| line.raise_at(Instant(count * 333)));
    let harness = Setup::new(&clock).apps(&["one", "two"]).boot();
    harness.advance(25);
    assert_eq!(["one", "two"].map(|name| millis_run(&harness.app(name))), [15, 10]);
}

#[test]
fn a_process_that_restarts_without_end_goes_to_the_back_of_the_line() {
    let exit = Step::Call(class::EXIT, [exit_kind::RESTART, 0, 0, 0]);
    for ending in [exit, Step::Fault(FaultKind::Bus.into())] {
        let always = Policy { restart: Restart::Always, ..Policy::default() };
        let harness = setup().apps(&["looper", "other"]).policy("looper", always).boot();
        harness.app("looper").repeat(&[ending]);
        harness.advance(100);
        assert_eq!(harness.app("looper").status().restarts, 10);
        assert_eq!(millis_run(&harness.app("other")), 99);
    }
}

#[test]
fn a_woken_process_waits_for_one_turn_of_a_spinner_at_most() {
    let (_, [app, _]) = boot(["app", "spinner"]);
    post_later(&app, 13_000);
    app.begin(Step::wait_for(PROBE, 0));
    assert_eq!(app.finish().at, Instant(20_000));
    assert_eq!(app.status().expired_slices, 0);
}

#[test]
fn the_kernel_sleeps_when_nobody_is_ready_and_wakes_on_time() {
    let (harness, [app]) = boot(["app"]);
    post_later(&app, 5_000_001);
    app.wait_for(PROBE, 0);
    assert_eq!((harness.now(), harness.sleep_time()), (Instant(5_000_001), Micros(5_000_001)));
}

#[test]
fn a_later_request_does_not_put_off_a_capsules_earlier_wake_up() {
    let (_, [soon, late]) = boot(["soon", "late"]);
    post_later(&soon, 1000);
    soon.begin(Step::wait_for(PROBE, 0));
    post_later(&late, 900_000);
    late.park();
    assert_eq!(soon.finish().at, Instant(1000));
}

#[test]
fn a_wake_up_survives_the_services_that_come_before_it() {
    let clock = Clock::default();
    clock.interrupt_line().raise_at(Instant(500));
    let app = Setup::new(&clock).capsule(Probe::default()).apps(&["app"]).boot().app("app");
    post_later(&app, 1000);
    app.begin(Step::wait_for(PROBE, 0));
    assert_eq!(app.finish().at, Instant(1000));
}

#[test]
fn a_kernel_with_no_apps_only_sleeps() {
    let harness = setup().boot();
    harness.advance(1000);
    assert_eq!(harness.sleep_time(), Micros::from_millis(1000));
}
