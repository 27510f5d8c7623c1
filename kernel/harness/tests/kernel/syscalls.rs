//! What holds for every class of call: the return variants, and the registers left alone.

use tockade_abi::ErrorCode::{NoDevice, NoSupport};
use tockade_abi::status::State;
use tockade_harness::Step;
use tockade_kernel::{FaultKind, Process};

use crate::probe::{ABSENT, FAULT_CALLER, PROBE, REPLY, boot, post};

const DRIVER: u32 = PROBE.number();

// These tests spell out Tock's numbers, so that a slip in the constants cannot hide.

#[test]
fn a_command_writes_only_the_registers_of_its_variant() {
    let (_, [app]) = boot(["app"]);
    assert_eq!(app.call(2, [DRIVER, REPLY, 0, 7]), [128, REPLY, 0, 7]);
    assert_eq!(app.call(2, [DRIVER, REPLY, 1, 7]), [129, 11, 1, 7]);
    assert_eq!(app.call(2, [DRIVER, REPLY, 2, 7]), [130, 11, 22, 7]);
    assert_eq!(app.call(2, [DRIVER, REPLY, 3, 7]), [132, 11, 22, 33]);
    assert_eq!(app.call(2, [DRIVER, 99, 6, 7]), [0, 10, 6, 7]);
}

#[test]
fn a_driver_that_is_unknown_or_not_fitted_is_no_device() {
    let (_, [app]) = boot(["app"]);
    assert_eq!(app.call(2, [0x1234, 0, 6, 7]), [0, 11, 6, 7]);
    assert_eq!(app.command(ABSENT, 0, 0, 0), Err(NoDevice));
}

#[test]
fn memop_and_wait_for_leave_the_registers_that_libraries_rely_on() {
    let (_, [app]) = boot(["app"]);
    assert_eq!(app.call(5, [2, 5, 6, 7]), [129, app.process(Process::ram).start, 6, 7]);
    assert_eq!(app.call(5, [10, 5, 6, 7]), [128, 5, 6, 7]);
    post(&app, 1, 40);
    assert_eq!(app.call(0, [2, DRIVER, 1, 7]), [40, 41, 42, 7]);
}

#[test]
fn no_call_disturbs_the_other_registers_or_the_flags() {
    const XPSR: u32 = 0xF900_0200;
    let (_, [app, _spinner]) = boot(["app", "spinner"]);
    let sp = app.execute(|context| context.registers.sp);
    for class in 0..8 {
        // A yield that does not wait, and an exit of no known kind.
        let first = match class {
            0 => 0,
            6 => 2,
            _ => DRIVER,
        };
        app.begin_with(move |context| {
            context.registers.r4_to_r11 = [4, 5, 6, 7, 8, 9, 10, 11];
            let frame = context.frame();
            (frame.r12, frame.lr, frame.xpsr) = (12.into(), 14.into(), XPSR.into());
            Step::Call(class, [first, 0, 0, 0])
        });
        let after = app.finish();
        assert_eq!(after.registers.r4_to_r11, [4, 5, 6, 7, 8, 9, 10, 11]);
        assert_eq!(after.registers.sp, sp);
        let frame = [after.frame.r12, after.frame.lr, after.frame.xpsr, after.frame.pc];
        assert_eq!(frame.map(u32::from), [12, 14, XPSR, after.return_address], "class {class}");
    }
}

#[test]
fn any_other_svc_number_faults_the_process() {
    for class in [8, 9, 0x80, 0xFF] {
        let (_, [app]) = boot(["app"]);
        app.begin(Step::Call(class, [0; 4]));
        let report = app.record(|it| it.last_fault()).expect("it faulted");
        assert_eq!(report.fault.kind, FaultKind::UnknownSystemCall);
    }
}

#[test]
fn an_unknown_kind_of_yield_returns_at_once_and_touches_nothing() {
    let (_, [app]) = boot(["app"]);
    app.subscribe(PROBE, 0);
    post(&app, 0, 1);
    assert_eq!(app.call(0, [3, 5, 6, 7]), [3, 5, 6, 7]);
    assert_eq!(app.process(Process::queued_events), 1);
}

#[test]
fn an_unknown_kind_of_exit_fails_and_the_process_goes_on() {
    let (_, [app]) = boot(["app"]);
    assert_eq!(app.call(6, [2, 5, 6, 7]), [0, NoSupport as u32, 6, 7]);
    assert_eq!(app.status().state, State::Running);
}

#[test]
fn a_command_that_ends_its_caller_does_not_answer_the_next_process() {
    let (_, [app]) = boot(["app"]);
    let first = app.start().frame.arguments();
    app.begin(Step::command(PROBE, FAULT_CALLER, 0, 0));
    assert_eq!(app.status().restarts, 1);
    assert_eq!(app.start().frame.arguments(), first);
}

#[test]
fn every_call_is_counted() {
    let (_, [app]) = boot(["app"]);
    app.start();
    let before = app.status().syscalls;
    for class in 0..8 {
        app.call(class, [99, 0, 0, 0]);
    }
    assert_eq!(app.status().syscalls, before + 8);
}
