//! Ending, restarting and stopping processes, and who is in the foreground meanwhile.

use tockade_abi::manifest::{Policy, Restart};
use tockade_abi::status::State;
use tockade_abi::syscall::{class, exit_kind};
use tockade_abi::{ErrorCode, Reply};
use tockade_exhibit::StartError;
use tockade_harness::{App, Harness, Step, Tbf};
use tockade_kernel::{FaultKind, Grant, Instant, Micros, Process};

use crate::probe::{COUNT, PROBE, boot, post, post_later, setup};

fn with_policy(restart: Restart) -> (Harness, App) {
    let harness =
        setup().apps(&["app"]).policy("app", Policy { restart, ..Policy::default() }).boot();
    let app = harness.app("app");
    (harness, app)
}

/// Crashes it, and says how many milliseconds pass before it runs again.
fn pause_after_crash(harness: &Harness, app: &App) -> u64 {
    app.crash();
    let crashed = harness.now();
    app.start();
    (harness.now() - crashed).0 / 1000
}

fn foreground(harness: &Harness) -> Option<usize> {
    harness.context(|context| context.shared.foreground()).map(|process| process.index())
}

#[test]
fn exit_ends_a_process_for_good_and_keeps_its_code() {
    let (harness, [app]) = boot(["app"]);
    app.exit(exit_kind::TERMINATE, 7);
    harness.advance(60_000);
    assert_eq!((app.status().state, app.status().restarts), (State::Terminated, 0));
    assert_eq!(app.record(|it| it.exit_code()), Some(7));
    assert_eq!(harness.take_notices(), ["app exited with code 7"]);
}

#[test]
fn exit_with_restart_bypasses_the_fault_policy_and_gives_a_new_id() {
    let (harness, app) = with_policy(Restart::Never);
    let (id, ram) = (app.id(), app.process(Process::ram));
    app.exit(exit_kind::RESTART, 0);
    assert_eq!((app.status().restarts, app.status().faults), (1, 0));
    assert_ne!(app.id(), id);
    assert_eq!((app.id().index(), app.process(Process::ram)), (id.index(), ram));
    assert_eq!(harness.take_notices(), ["app exited with code 0; restarting"]);
}

#[test]
fn nothing_that_a_process_held_outlives_it_however_it_ends() {
    let endings: [fn(&Harness, &App); 3] = [
        |_, app| app.crash(),
        |_, app| app.exit(exit_kind::RESTART, 0),
        |harness, _| {
            assert_eq!(harness.supervisor(|it| (it.terminate(0), it.boot(0))), (Ok(()), Ok(())));
        },
    ];
    for end in endings {
        let (harness, [app]) = boot(["app"]);
        let (old, buffer) = (app.id(), app.buffer([1; 4]));
        app.subscribe(PROBE, 1);
        app.allow_read_write(PROBE, 1, buffer);
        post(&app, 1, 1);
        post_later(&app, 5000);
        assert_eq!(app.command(PROBE, COUNT, 0, 0), Ok(Reply::One(1)));

        end(&harness, &app);
        for class in [class::SUBSCRIBE, class::ALLOW_READ_WRITE] {
            assert_eq!(app.call(class, [PROBE.number(), 1, 0, 0]), [130, 0, 0, 0]);
        }
        app.allow_read_write(PROBE, 1, buffer);
        harness.context(|context| {
            context.upcall(old, PROBE, 1, [0; 3]);
            assert!(context.read_write(old, PROBE, 1).is_empty());
        });
        harness.advance(10);
        assert_eq!(app.process(Process::queued_events), 0);
        assert_eq!(app.command(PROBE, COUNT, 0, 0), Ok(Reply::One(1)));
    }
}

#[test]
fn a_grant_starts_afresh_for_a_new_process_even_if_its_capsule_never_sweeps_it() {
    let (_, [app, other]) = boot(["app", "other"]);
    let mut grant = Grant::<u32>::default();
    *grant.enter(app.id()) = 1;
    *grant.enter(other.id()) = 2;
    app.crash();
    assert_eq!([&app, &other].map(|it| *grant.enter(it.id())), [0, 2]);
}

#[test]
fn a_queued_event_does_not_reach_the_next_process() {
    let (_, [app]) = boot(["app"]);
    post(&app, 0, 1);
    app.crash();
    app.begin(Step::wait_for(PROBE, 0));
    assert!(app.finish_within(Micros::from_millis(50)).is_none());
}

#[test]
fn always_restarts_at_once_every_time() {
    let (harness, app) = with_policy(Restart::Always);
    assert_eq!([(); 300].map(|()| pause_after_crash(&harness, &app)), [0; 300]);
    assert_eq!((app.status().restarts, app.status().faults), (300, 300));
}

#[test]
fn never_leaves_it_faulted_until_it_is_booted() {
    let (harness, app) = with_policy(Restart::Never);
    app.crash();
    harness.advance(60_000);
    assert_eq!(app.status().state, State::Faulted);
    assert!(harness.take_notices()[0].ends_with("; not restarting"));
    assert_eq!(harness.supervisor(|supervisor| supervisor.boot(0)), Ok(()));
    assert_eq!(app.command(PROBE, 0, 0, 0), Ok(Reply::Done));
}

#[test]
fn back_off_doubles_and_is_forgotten_after_a_healthy_run() {
    let (harness, app) = with_policy(Restart::BackOff);
    let pauses = [(); 6].map(|()| pause_after_crash(&harness, &app));
    assert_eq!(pauses, [0, 0, 0, 250, 500, 1000]);
    harness.advance(9000);
    assert_eq!(pause_after_crash(&harness, &app), 2000);
    harness.advance(10_000);
    assert_eq!([(); 5].map(|()| pause_after_crash(&harness, &app)), [0, 0, 0, 0, 250]);

    harness.advance(1000);
    assert_eq!(
        harness.supervisor(|supervisor| supervisor.fault(0, FaultKind::Forced.into())),
        Ok(())
    );
    assert_eq!([(); 4].map(|()| pause_after_crash(&harness, &app)), [0, 0, 0, 250]);
}

#[test]
fn terminate_cancels_a_restart_that_is_pending() {
    let (harness, [app]) = boot(["app"]);
    (0..4).for_each(|_| app.crash());
    assert_eq!(harness.supervisor(|supervisor| supervisor.terminate(0)), Ok(()));
    harness.advance(1000);
    assert_eq!((app.status().state, app.status().restarts), (State::Terminated, 3));
    assert_eq!(harness.supervisor(|supervisor| supervisor.terminate(0)), Err(ErrorCode::Off));
}

#[test]
fn a_stopped_process_does_not_run_but_keeps_its_events() {
    let (harness, [app]) = boot(["app"]);
    post_later(&app, 1000);
    app.begin(Step::wait_for(PROBE, 0));
    assert_eq!(harness.supervisor(|supervisor| supervisor.set_stopped(0, true)), Ok(()));
    harness.advance(50);
    assert_eq!((app.status().state, app.run_time()), (State::Stopped, Micros(0)));
    assert_eq!(harness.supervisor(|supervisor| supervisor.set_stopped(0, false)), Ok(()));
    assert_eq!(app.finish().at, Instant(50_000));
}

#[test]
fn the_first_app_keeps_the_foreground_across_restarts_and_loses_it_by_ending() {
    let (harness, [first, _]) = boot(["first", "second"]);
    first.crash();
    assert_eq!(foreground(&harness), Some(0));
    (0..3).for_each(|_| first.crash());
    assert_eq!(foreground(&harness), None, "nobody has it during the pause");
    first.exit(exit_kind::TERMINATE, 0);
    assert_eq!(foreground(&harness), Some(1));
    assert_eq!(harness.supervisor(|supervisor| supervisor.boot(0)), Ok(()));
    assert_eq!(foreground(&harness), Some(0));
}

#[test]
fn no_process_starts_in_ram_that_another_is_using_or_will_restart_in() {
    let harness = setup().app(Tbf::new("one").in_slot(1)).app(Tbf::new("two").in_slot(4)).boot();
    let (one, two) = (harness.app("one"), harness.app("two"));
    assert_eq!(harness.take_notices(), ["two was not started: one is using its RAM"]);
    (0..4).for_each(|_| one.crash());
    assert_eq!(
        harness.supervisor(|supervisor| supervisor.boot(1)),
        Err(StartError::RamInUse { by: tockade_abi::manifest::Name::new("one") })
    );

    one.buffer([0xEE; 64]);
    one.exit(exit_kind::TERMINATE, 0);
    assert_eq!(harness.supervisor(|supervisor| supervisor.boot(1)), Ok(()));
    assert!(two.start().ram[32..].iter().all(|&byte| byte == 0));
    assert_eq!(harness.supervisor(|supervisor| supervisor.boot(1)), Err(StartError::AlreadyAlive));
    assert_eq!(harness.supervisor(|supervisor| supervisor.boot(2)), Err(StartError::NoSuchProcess));
}

#[test]
fn the_manifest_can_put_a_later_app_in_the_foreground() {
    let harness = setup().apps(&["first", "second"]).foreground_at(0x0804_0800).boot();
    assert_eq!(
        harness.context(|context| context.shared.foreground()),
        Some(harness.app("second").id())
    );
}

#[test]
fn a_guest_below_the_exhibits_first_app_does_not_take_the_foreground() {
    let harness = setup().apps(&["guest", "listed"]).trust("listed").boot();
    assert_eq!(foreground(&harness), Some(1));
}
