//! The three yields, and the queue of events behind them.

use tockade_abi::Span;
use tockade_abi::status::State;
use tockade_abi::syscall::{class, yield_kind};
use tockade_harness::{App, Step};
use tockade_kernel::{Activity, Instant, Micros, Process};

use crate::probe::{PROBE, boot, post, post_later};

fn values(app: &App) -> Vec<u32> {
    app.take_upcalls().iter().map(|upcall| upcall.arguments[0]).collect()
}

fn no_wait(app: &App, flag: u32) {
    app.call(class::YIELD, [yield_kind::NO_WAIT, flag, 0, 0]);
}

#[test]
fn an_upcall_rewrites_the_frame_of_the_yield_in_place() {
    let (_, [app]) = boot(["app"]);
    let function = app.upcall_function(PROBE);
    app.call(class::SUBSCRIBE, [PROBE.number(), 1, function, 0xDA7A]);
    post(&app, 1, 40);
    let sp = app.execute(|context| context.registers.sp);
    app.begin_with(|context| {
        context.frame().xpsr.set(0x6100_0200);
        context.registers.r4_to_r11[5] = 0x607;
        Step::wait()
    });
    let entered = app.finish();
    assert_eq!(entered.frame.arguments(), [40, 41, 42, 0xDA7A]);
    assert_eq!(entered.frame.pc.get(), function & !1);
    assert_eq!(entered.frame.lr.get(), entered.return_address | 1);
    assert_eq!(entered.frame.xpsr.get(), 0x6100_0200);
    assert_eq!((entered.registers.sp, entered.registers.r4_to_r11[5]), (sp, 0x607));
}

#[test]
fn upcalls_run_only_inside_yield_one_at_a_time_and_oldest_first() {
    let (harness, [app]) = boot(["app"]);
    app.subscribe(PROBE, 0);
    app.subscribe(PROBE, 1);
    [(1, 10), (0, 20), (1, 30)].into_iter().for_each(|(slot, value)| post(&app, slot, value));
    harness.advance(50);
    for (left, expected) in [(3, (1, 10)), (2, (0, 20)), (1, (1, 30))] {
        assert_eq!(app.process(Process::queued_events), left);
        let upcall = app.wait();
        assert_eq!((upcall.slot, upcall.arguments[0]), expected);
    }
}

#[test]
fn an_upcall_may_yield_on_a_deeper_stack() {
    let (_, [app]) = boot(["app"]);
    app.subscribe(PROBE, 0);
    post(&app, 0, 1);
    post(&app, 0, 2);
    app.wait();
    let outer = Span::new(app.execute(|context| context.registers.sp), 32);
    app.execute(move |context| context.move_stack(outer.start - 32));
    app.write(outer.start, [0x77; 32]);
    assert_eq!(app.wait().arguments[0], 2);
    assert_eq!(app.read(outer), [0x77; 32]);
}

#[test]
fn wait_blocks_until_the_event() {
    let (harness, [app]) = boot(["app"]);
    app.subscribe(PROBE, 0);
    post_later(&app, 70_000);
    app.park();
    harness.advance(69);
    assert_eq!(app.status().state, State::Yielded);
    assert_eq!(app.finish().at, Instant(70_000));
}

#[test]
fn wait_discards_events_that_have_no_function_and_goes_on_blocking() {
    let (harness, [app]) = boot(["app"]);
    post(&app, 1, 10);
    post_later(&app, 1000);
    app.park();
    harness.advance(5);
    assert_eq!((app.status().state, app.process(Process::queued_events)), (State::Yielded, 0));
}

#[test]
fn no_wait_runs_at_most_one_upcall_and_says_whether_it_did() {
    let (_, [app]) = boot(["app"]);
    let flag = app.buffer([9, 9]);
    app.subscribe(PROBE, 0);
    post(&app, 0, 1);
    post(&app, 0, 2);
    for expected in [1, 1, 0] {
        no_wait(&app, flag.start);
        assert_eq!(app.read(flag), [expected, 9]);
    }
}

#[test]
fn no_wait_reports_nothing_run_when_no_event_has_a_function() {
    let (_, [app]) = boot(["app"]);
    let flag = app.buffer([9]);
    post(&app, 0, 1);
    no_wait(&app, flag.start);
    assert_eq!(app.read(flag), [0]);
}

#[test]
fn no_wait_stores_its_flag_only_below_the_callers_own_break() {
    let (_, [app, other]) = boot(["app", "other"]);
    let theirs = other.buffer([9]);
    app.start();
    let limit = app.process(Process::program_break);
    app.write(limit - 1, [9, 9]);
    for flag in [0, app.process(Process::flash).start, theirs.start, limit - 1, limit, u32::MAX] {
        no_wait(&app, flag);
    }
    assert_eq!(app.read(Span::new(limit - 1, 2)), [0, 9]);
    assert_eq!((other.read(theirs), app.status().faults), (vec![9], 0));
}

#[test]
fn wait_for_takes_the_oldest_match_runs_no_function_and_keeps_the_rest_in_order() {
    let (_, [app]) = boot(["app"]);
    app.subscribe(PROBE, 0);
    app.subscribe(PROBE, 1);
    [(0, 10), (1, 20), (0, 30), (1, 40)].into_iter().for_each(|(slot, it)| post(&app, slot, it));
    app.begin(Step::wait_for(PROBE, 1));
    let returned = app.finish();
    assert_eq!(returned.frame.pc.get(), returned.return_address);
    assert_eq!(returned.frame.arguments()[..3], [20, 21, 22]);
    assert_eq!(values(&app), [10, 30, 40]);
}

#[test]
fn wait_for_needs_no_subscription_and_sleeps_through_other_events() {
    let (harness, [app]) = boot(["app"]);
    app.subscribe(PROBE, 0);
    post_later(&app, 1000);
    app.begin(Step::wait_for(PROBE, 1));
    harness.advance(5);
    let waiting = Activity::YieldedFor { driver: PROBE.number(), slot: 1 };
    assert_eq!(app.process(Process::activity), waiting);

    let id = app.id();
    harness.context(|context| context.upcall(id, PROBE, 1, [7, 8, 9]));
    assert_eq!(app.finish().frame.arguments()[..3], [7, 8, 9]);
    assert_eq!(app.take_upcalls().len(), 1);
}

#[test]
fn waiting_for_a_slot_that_does_not_exist_blocks_only_the_caller() {
    let (_, [app, other]) = boot(["app", "other"]);
    post_later(&app, 1000);
    app.begin(Step::wait_for(PROBE, 256));
    assert!(app.finish_within(Micros::from_millis(100)).is_none());
    assert_eq!(other.run_time(), Micros::from_millis(100));
}

#[test]
fn the_queue_holds_nine_events_then_drops_and_counts_the_new_ones() {
    let (_, [app]) = boot(["app"]);
    app.subscribe(PROBE, 0);
    (1..=12).for_each(|value| post(&app, 0, value));
    assert_eq!(values(&app), [1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert_eq!(app.status().dropped_upcalls, 3);
}

#[test]
fn a_full_queue_cannot_strand_a_process_that_is_waiting() {
    let (_, [app]) = boot(["app"]);
    (1..=9).for_each(|value| post(&app, 1, value));
    post_later(&app, 1000);
    assert_eq!(app.wait_for(PROBE, 0), [0; 3]);
    assert_eq!(app.status().dropped_upcalls, 0);
}

#[test]
fn a_full_queue_cannot_strand_a_process_that_is_about_to_wait() {
    let (_, [app]) = boot(["app"]);
    app.subscribe(PROBE, 1);
    (1..=9).for_each(|value| post(&app, 1, value));
    post(&app, 0, 50);
    post(&app, 1, 10);
    assert_eq!(app.wait_for(PROBE, 0), [50, 51, 52]);
    assert_eq!(values(&app), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(app.status().dropped_upcalls, 2);
}

#[test]
fn subscribing_purges_the_events_of_that_slot_alone() {
    let (_, [app]) = boot(["app"]);
    app.subscribe(PROBE, 1);
    [(0, 10), (1, 20), (0, 30)].into_iter().for_each(|(slot, value)| post(&app, slot, value));
    app.subscribe(PROBE, 0);
    assert_eq!(values(&app), [20]);

    post(&app, 1, 40);
    app.call(class::SUBSCRIBE, [PROBE.number(), 1, 4, 0]);
    assert_eq!(values(&app), [40], "a subscribe that fails purges nothing");
}
