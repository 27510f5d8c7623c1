//! Every driver at once, under processes that die at the worst moment or call at random.

use proptest::prelude::*;
use tockade_abi::driver::{adc, alarm, button, console, rng};
use tockade_abi::syscall::class;
use tockade_abi::{Driver, Reply, Span};
use tockade_harness::{App, Step, seeded};
use tockade_kernel::{FaultKind, Micros, Process};

use crate::board::{boot, order};

/// Offers one new buffer of zeros to every slot that takes one.
fn share_everywhere(app: &App) -> Span {
    let buffer = app.buffer([0; 4000]);
    app.allow_read_only(Driver::Console, console::ALLOW_OUTPUT, buffer);
    for (driver, slot) in
        [(Driver::Console, 1), (Driver::Adc, 0), (Driver::Adc, 1), (Driver::Rng, 0)]
    {
        app.allow_read_write(driver, slot, buffer);
    }
    buffer
}

#[test]
fn no_operation_outlives_a_process_that_is_killed_in_the_middle_of_it() {
    let operations = [
        (Driver::Alarm, alarm::SET_RELATIVE, 160, 0),
        (Driver::Console, console::WRITE, 4000, 0),
        (Driver::Console, console::READ, 8, 0),
        (Driver::Button, button::ENABLE_EVENTS, 1, 0),
        (Driver::Adc, adc::SAMPLE, 0, 0),
        (Driver::Adc, adc::SAMPLE_REPEATEDLY, 0, 100),
        (Driver::Adc, adc::FILL_BUFFER, 0, 10_000),
        (Driver::Adc, adc::FILL_BUFFERS_IN_TURN, 0, 10_000),
        (Driver::Rng, rng::FILL, 4000, 0),
    ];
    for (driver, number, first, second) in operations {
        for delay in [None, Some(Micros(0)), Some(Micros(2000))] {
            let (board, [app]) = boot(["app"]);
            board.channels[0].set(0xFFF);
            board.type_in("attach\r");
            share_everywhere(&app);
            app.begin(Step::command(driver, number, first, second));
            delay.into_iter().for_each(|delay| board.advance_by(delay));
            assert_eq!(
                board.supervisor(|supervisor| supervisor.fault(0, FaultKind::Forced.into())),
                Ok(())
            );

            // Its successor sets the same stage, but asks for nothing.
            let buffer = share_everywhere(&app);
            board.buttons[1].set(true);
            let output = board.type_in("12345678");
            let case = format!("{driver:?} {number} after {delay:?}");
            assert!(output.ends_with("restarting\r\n"), "{case}");
            assert_eq!(app.process(Process::queued_events), 0, "{case}");
            assert_eq!(app.read(buffer), [0; 4000], "{case}");
            assert!(app.command(driver, number, first, second).is_ok(), "{case}");
        }
    }
}

/// An offset into the caller's RAM, or a number to be taken as it is.
#[derive(Clone, Copy, Debug)]
enum Argument {
    InRam(u32),
    Plain(u32),
}

fn argument() -> impl Strategy<Value = Argument> {
    prop_oneof![
        3 => (0..0x4100_u32).prop_map(Argument::InRam),
        4 => (0..4_u32).prop_map(Argument::Plain),
        3 => (0..3000_u32).prop_map(Argument::Plain),
        1 => (u32::MAX - 64..=u32::MAX).prop_map(Argument::Plain),
        1 => any::<u32>().prop_map(Argument::Plain),
    ]
}

fn call() -> impl Strategy<Value = (u8, u32, u32, [Argument; 2])> {
    let class =
        prop_oneof![3 => Just(class::COMMAND), 2 => Just(class::ALLOW_READ_WRITE), 3 => 0..9_u8];
    let numbers = Driver::ALL.iter().map(|driver| driver.number()).collect::<Vec<_>>();
    let number = prop_oneof![4 => 0..2_u32, 4 => 0..7_u32, 1 => any::<u32>()];
    (class, prop::sample::select(numbers), number, [argument(), argument()])
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn random_calls_harm_nobody_but_their_caller(calls in prop::collection::vec(call(), 400)) {
        let (board, [wild, victim]) = boot(["wild", "victim"]);
        board.channels.iter().for_each(|channel| channel.set(0xFFF));
        board.type_in(format!("attach\r{}", "x".repeat(200)));
        victim.subscribe(Driver::Button, 0);
        order(&victim, Driver::Button, button::ENABLE_EVENTS, 0, 0);
        let (own, secret) = (wild.process(Process::ram), victim.buffer([0x5E; 15_000]));
        victim.park();

        for (class, driver, number, arguments) in calls {
            let [first, second] = arguments.map(|argument| match argument {
                Argument::InRam(offset) => own.start + offset,
                Argument::Plain(value) => value,
            });
            wild.begin(Step::Call(class, [driver, number, first, second]));
            if wild.finish_within(Micros(1000)).is_none() {
                // It has exited or is waiting for something that will never come.
                let _ = board.supervisor(|supervisor| supervisor.terminate(0));
                prop_assert_eq!(board.supervisor(|supervisor| supervisor.boot(0)), Ok(()));
            }
            board.advance_by(Micros(200));
        }

        board.serial.type_in("\x1Dterminate wild\r");
        board.advance(500);
        let output = board.serial.take_output();
        prop_assert!(!output.windows(8).any(|bytes| bytes == [0x5E; 8]));
        prop_assert!(String::from_utf8_lossy(&output).ends_with("tock$ "));
        board.buttons[0].set(true);
        prop_assert_eq!(victim.finish().frame.arguments(), [0, 1, 0, 0]);
        prop_assert_eq!(victim.read(secret), [0x5E; 15_000]);
        prop_assert_eq!(victim.command(Driver::Adc, adc::SAMPLE, 0, 0), Ok(Reply::Done));
    }
}
