//! What a process starts with, and the memory operations.

use proptest::prelude::*;
use tockade_abi::ErrorCode::{Fail, NoMemory, NoSupport};
use tockade_abi::Reply::{Done, One};
use tockade_abi::map::APP_FLASH;
use tockade_abi::syscall::class;
use tockade_abi::syscall::memop::{MOVE_BREAK, SET_BREAK};
use tockade_abi::{ErrorCode, Span};
use tockade_harness::{Step, Tbf, seeded};
use tockade_kernel::Process;

use crate::probe::{PROBE, boot, setup};

#[test]
fn a_process_starts_as_tocks_runtimes_expect() {
    let app = setup().apps(&["before", "app"]).without_runtime().boot().app("app");
    let (binary, ram) = (APP_FLASH.start + 2048 + Tbf::PROTECTED_BYTES, 0x2000_4000);
    let start = app.start();
    assert_eq!(start.frame.arguments(), [binary, ram, 16 * 1024, ram + 32]);
    assert_eq!([start.frame.pc, start.frame.xpsr].map(u32::from), [binary + 0x20, 0x0100_0000]);
    assert_eq!((start.registers.r4_to_r11, start.registers.sp), ([0; 8], ram));
    assert_eq!(app.memop(MOVE_BREAK, 0), Ok(One(ram + 32)), "the first call fits in 32 bytes");
}

#[test]
fn nothing_of_the_last_run_is_left_in_ram_or_registers() {
    let (_, [app, neighbour]) = boot(["app", "neighbour"]);
    let (first, theirs) = (app.start(), neighbour.buffer([7; 8]));
    assert!(first.ram[32..].iter().all(|&byte| byte == 0));

    let ram = app.process(Process::ram);
    app.begin_with(move |context| {
        context.memory(ram).fill(0xEE);
        context.registers.r4_to_r11 = [0xEE; 8];
        Step::Call(99, [0xEE; 4])
    });
    let second = app.start();
    assert_eq!(app.status().restarts, 1);
    assert_eq!((second.ram, second.registers.r4_to_r11), (first.ram, [0; 8]));
    assert_eq!(neighbour.read(theirs), [7; 8]);
}

#[test]
fn memop_describes_the_process() {
    let app = Tbf::new("app").in_slot(2).with_record(2, &[0x400, 0x100, 0x600, 0x80]);
    let app = setup().app(app).boot().app("app");
    let (ram, flash) = (0x2000_8000, 0x0805_0000);
    let answers = [2, 3, 4, 5, 6, 7].map(|operation| app.memop(operation, 0));
    let expected = [ram, ram + 0x8000, flash, flash + 2048, ram + 0x8000, 2];
    assert_eq!(answers, expected.map(|value| Ok(One(value))));

    assert_eq!(
        [app.memop(8, 1), app.memop(9, 1)],
        [Ok(One(flash + 0x600)), Ok(One(flash + 0x680))]
    );
    assert_eq!([app.memop(8, 2), app.memop(9, u32::MAX)], [Err(Fail); 2]);
    assert_eq!([app.memop(10, 0), app.memop(11, u32::MAX)], [Ok(Done); 2]);
    assert_eq!([app.memop(12, 0), app.memop(u32::MAX, 0)], [Err(NoSupport); 2]);
}

#[test]
fn moving_the_break_gives_the_old_one() {
    let (_, [app]) = boot(["app"]);
    let middle = app.process(Process::ram).start + 0x1000;
    assert_eq!(app.memop(SET_BREAK, middle), Ok(Done));
    assert_eq!(app.memop(MOVE_BREAK, 16), Ok(One(middle)));
    assert_eq!(app.memop(MOVE_BREAK, (-20_i32).cast_unsigned()), Ok(One(middle + 16)));
    assert_eq!(app.process(Process::program_break), middle - 4);
}

#[test]
fn the_break_stays_inside_the_processs_ram() {
    let (_, [_, app]) = boot(["before", "app"]);
    let ram = app.process(Process::ram);
    assert_eq!(app.memop(SET_BREAK, ram.end() - 1), Ok(Done));
    for address in [0, ram.start - 1, ram.end(), u32::MAX] {
        assert_eq!(app.memop(SET_BREAK, address), Err(NoMemory));
    }
    for step in [1, i32::MAX, i32::MIN, -ram.len.cast_signed()] {
        assert_eq!(app.memop(MOVE_BREAK, step.cast_unsigned()), Err(NoMemory));
    }
    assert_eq!(app.process(Process::program_break), ram.end() - 1);
}

#[test]
fn the_break_never_drops_below_a_buffer_that_was_once_shared() {
    for class in [class::ALLOW_READ_WRITE, class::ALLOW_READ_ONLY] {
        let (_, [app]) = boot(["app"]);
        let buffer = app.buffer([0; 64]);
        app.call(class, [PROBE.number(), 0, buffer.start, buffer.len]);
        app.call(class, [PROBE.number(), 0, buffer.end() + 64, 0]);
        assert_eq!(app.memop(SET_BREAK, buffer.end() - 1), Err(NoMemory));
        assert_eq!(app.memop(SET_BREAK, buffer.end()), Ok(Done));
        app.crash();
        assert_eq!(app.memop(SET_BREAK, buffer.start), Ok(Done), "a restart forgets the mark");
    }
}

fn near_a_boundary() -> impl Strategy<Value = u32> {
    let edges = [0, 0x0804_0800, 0x0804_0900, 0x0804_1000, 0x2000_4000, 0x2000_7F80, 0x2000_8000];
    (prop::sample::select(edges.to_vec()), -8..8)
        .prop_map(|(edge, by)| u32::wrapping_add_signed(edge, by))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_buffer_is_accepted_exactly_when_every_byte_is_the_apps_own(
        offers in prop::collection::vec((near_a_boundary(), near_a_boundary()), 200),
    ) {
        let (_, [_, app, _]) = boot(["before", "app", "after"]);
        for (start, end) in offers {
            let buffer = Span::new(start, end.wrapping_sub(start));
            let within = |low, high| low <= start && start <= end && end <= high;
            let is_own = within(0x2000_4000, 0x2000_7F80) || within(0x0804_0900, 0x0804_1000);
            let [variant, error, ..] =
                app.call(class::ALLOW_READ_ONLY, [PROBE.number(), 0, buffer.start, buffer.len]);
            if buffer.len == 0 || is_own {
                prop_assert_eq!(variant, 130);
            } else {
                prop_assert_eq!([variant, error], [2, ErrorCode::Invalid as u32]);
            }
        }
    }
}

#[test]
fn the_break_can_reach_all_the_ram_that_the_header_asks_for() {
    let harness = setup().app(Tbf::new("app").with_ram(4096)).boot();
    let app = harness.app("app");
    let asked_for = app.process(|process| process.ram().start) + 4096;
    assert_eq!(app.memop(SET_BREAK, asked_for), Ok(Done));
}
