//! Subscribe and the three allows.

use tockade_abi::ErrorCode::{self, Invalid, NoDevice, NoSupport};
use tockade_abi::driver::SlotKind;
use tockade_abi::syscall::class::{ALLOW_READ_ONLY, ALLOW_READ_WRITE, ALLOW_READABLE, SUBSCRIBE};
use tockade_abi::{Driver, Span};
use tockade_harness::{App, Tbf};
use tockade_kernel::Process;

use crate::probe::{ABSENT, PROBE, SLOTS, boot};

const ALLOWS: [u8; 2] = [ALLOW_READ_WRITE, ALLOW_READ_ONLY];

/// The pair that was in the slot. Checks that a failure hands back the pair that was offered.
fn swap(
    app: &App,
    class: u8,
    driver: Driver,
    slot: u32,
    pair: [u32; 2],
) -> Result<[u32; 2], ErrorCode> {
    match app.call(class, [driver.number(), slot, pair[0], pair[1]]) {
        [130, first, second, untouched] if untouched == pair[1] => Ok([first, second]),
        [2, error, first, second] if [first, second] == pair => {
            Err(ErrorCode::from_number(error).expect("a known error"))
        }
        other => panic!("{other:x?} is neither variant"),
    }
}

fn accepts(app: &App, class: u8, start: u32, len: u32) -> bool {
    swap(app, class, PROBE, 0, [start, len])
        .inspect_err(|error| assert_eq!(*error, Invalid))
        .is_ok()
}

/// Its RAM below the break, and its flash after the protected region.
fn memory(app: &App) -> (Span, Span) {
    app.start();
    let (ram, flash) = (app.process(Process::ram), app.process(Process::flash));
    let binary = Span::new(flash.start + Tbf::PROTECTED_BYTES, flash.len - Tbf::PROTECTED_BYTES);
    (Span::new(ram.start, app.process(Process::program_break) - ram.start), binary)
}

#[test]
fn each_slot_of_each_kind_and_each_process_holds_its_own_pair() {
    let (_, apps) = boot(["one", "two"]);
    let mut held = Vec::new();
    for app in &apps {
        for class in [SUBSCRIBE].into_iter().chain(ALLOWS) {
            for slot in 0..SLOTS {
                let pair = [app.buffer([0; 4]).start, 4];
                assert_eq!(swap(app, class, PROBE, slot, pair), Ok([0, 0]));
                held.push((app, class, slot, pair));
            }
        }
    }
    for (app, class, slot, pair) in held {
        assert_eq!(swap(app, class, PROBE, slot, [0, 0]), Ok(pair));
    }
}

#[test]
fn a_failure_changes_nothing() {
    let (_, [app]) = boot(["app"]);
    let pair = [app.buffer([0; 4]).start, 4];
    for class in [SUBSCRIBE].into_iter().chain(ALLOWS) {
        assert_eq!(swap(&app, class, PROBE, 0, pair), Ok([0, 0]));
        assert_eq!(swap(&app, class, PROBE, 0, [4, 4]), Err(Invalid));
        assert_eq!(swap(&app, class, PROBE, 0, [0, 0]), Ok(pair));
    }
}

#[test]
fn subscribe_checks_the_function_then_the_driver_then_the_slot() {
    let (_, [app]) = boot(["app"]);
    let function = [app.upcall_function(PROBE), 7];
    assert_eq!(swap(&app, SUBSCRIBE, ABSENT, SLOTS, [4, 7]), Err(Invalid));
    assert_eq!(swap(&app, SUBSCRIBE, ABSENT, SLOTS, function), Err(NoDevice));
    for slot in [PROBE.slots(SlotKind::Upcall), 256, u32::MAX] {
        assert_eq!(swap(&app, SUBSCRIBE, PROBE, slot, function), Err(NoSupport));
    }
}

#[test]
fn allow_checks_the_driver_then_the_buffer_then_the_slot() {
    let (_, [app]) = boot(["app"]);
    let buffer = [app.buffer([0; 4]).start, 4];
    assert_eq!(swap(&app, ALLOW_READABLE, PROBE, 0, buffer), Err(NoSupport));
    for class in ALLOWS.into_iter().chain([ALLOW_READABLE]) {
        assert_eq!(swap(&app, class, ABSENT, SLOTS, [4, 4]), Err(NoDevice));
        assert_eq!(swap(&app, class, PROBE, SLOTS, [4, 4]), Err(Invalid));
        assert_eq!(swap(&app, class, PROBE, SLOTS, buffer), Err(NoSupport));
    }
}

#[test]
fn a_function_lies_in_the_apps_own_binary_or_below_its_break() {
    let (_, [_, app, _]) = boot(["before", "app", "after"]);
    let (ram, binary) = memory(&app);
    for span in [ram, binary] {
        let addresses = [span.start - 1, span.start, span.end() - 4, span.end() - 3];
        assert_eq!(addresses.map(|it| accepts(&app, SUBSCRIBE, it, 0)), [false, true, true, false]);
    }
    assert!(accepts(&app, SUBSCRIBE, 0, 7));
    assert!(!accepts(&app, SUBSCRIBE, u32::MAX, 0));
}

#[test]
fn a_buffer_in_ram_lies_wholly_below_the_break() {
    let (_, [_, app, _]) = boot(["before", "app", "after"]);
    let (ram, _) = memory(&app);
    for class in ALLOWS {
        assert!(accepts(&app, class, ram.start, ram.len));
        assert!(accepts(&app, class, ram.end() - 1, 1));
        assert!(!accepts(&app, class, ram.start - 1, 2));
        assert!(!accepts(&app, class, ram.start, ram.len + 1));
        assert!(!accepts(&app, class, ram.end(), 1));
        assert!(!accepts(&app, class, ram.start + 8, u32::MAX - 3), "the end wraps into its RAM");
        assert!(!accepts(&app, class, 0, 1));
    }
}

#[test]
fn only_a_read_only_buffer_may_be_in_flash_and_never_in_the_header() {
    let (_, [app, _]) = boot(["app", "after"]);
    let (_, binary) = memory(&app);
    let whole = ALLOWS.map(|class| accepts(&app, class, binary.start, binary.len));
    assert_eq!(whole, [false, true]);
    assert!(!accepts(&app, ALLOW_READ_ONLY, binary.start - 1, 2));
    assert!(!accepts(&app, ALLOW_READ_ONLY, binary.start, binary.len + 1));
}

#[test]
fn an_empty_buffer_may_have_any_address_which_comes_back_later() {
    let (harness, [app]) = boot(["app"]);
    let id = app.id();
    for class in ALLOWS {
        assert_eq!(swap(&app, class, PROBE, 0, [0xDEAD_BEEF, 0]), Ok([0, 0]));
        assert!(harness.context(|context| context.read_write(id, PROBE, 0).is_empty()));
        assert_eq!(swap(&app, class, PROBE, 0, [0, 0]), Ok([0xDEAD_BEEF, 0]));
    }
}

#[test]
fn a_capsule_sees_the_bytes_that_are_shared_now_even_if_they_overlap() {
    let (harness, [app]) = boot(["app"]);
    let (id, buffer) = (app.id(), app.buffer([1, 2, 3, 4]));
    app.allow_read_only(PROBE, 0, buffer);
    app.allow_read_write(PROBE, 0, Span::new(buffer.start + 1, 2));
    app.allow_read_write(PROBE, 1, Span::new(buffer.start + 3, 1));
    harness.context(|context| {
        context.read_write(id, PROBE, 0).fill(8);
        context.read_write(id, PROBE, 1).fill(9);
        assert_eq!(context.read_only(id, PROBE, 0), [1, 8, 8, 9]);
    });
    assert_eq!(app.read(buffer), [1, 8, 8, 9]);

    let svc_table = memory(&app).1.start + 0x100;
    app.allow_read_only(PROBE, 0, Span::new(svc_table, 4));
    harness.context(|context| assert_eq!(context.read_only(id, PROBE, 0), [0, 0xDF, 1, 0xDF]));
}

#[test]
fn a_driver_that_writes_over_the_frame_cannot_make_the_process_a_handler() {
    let (harness, [app]) = boot(["app"]);
    let (id, sp) = (app.id(), app.execute(|context| context.registers.sp));
    app.allow_read_write(PROBE, 0, Span::new(sp + 28, 4));
    harness.context(|context| context.read_write(id, PROBE, 0).fill(0xFF));
    assert_eq!(app.execute(|context| context.frame().xpsr.get()), 0xFFFF_FE00);
}
