//! An app is killed in the middle of each operation that ends later.

use tockade_abi::driver::{adc, alarm, button, buzzer, card, console, frames, key_value};
use tockade_abi::driver::{ninedof, radio, rng, screen, sensors, serial, stream};
use tockade_abi::syscall::class;
use tockade_abi::{Driver, Span};
use tockade_harness::{App, Step};
use tockade_kernel::{FaultKind, Micros, Process};

use crate::board::Board;

const BUFFER: [u8; 60] = [0xEE; _];
/// The slowest is a packet that the radio never reports on.
const LONGEST_OPERATION_MS: u32 = 1200;

const OPERATIONS: &[(Driver, u32, [u32; 2])] = &[
    (Driver::Alarm, alarm::SET_RELATIVE, [160, 0]),
    (Driver::Console, console::WRITE, [60, 0]),
    (Driver::Console, console::READ, [4, 0]),
    (Driver::Button, button::ENABLE_EVENTS, [1, 0]),
    (Driver::Adc, adc::SAMPLE, [0, 0]),
    (Driver::Adc, adc::SAMPLE_REPEATEDLY, [0, 100]),
    (Driver::Adc, adc::FILL_BUFFER, [0, 1000]),
    (Driver::Adc, adc::FILL_BUFFERS_IN_TURN, [0, 1000]),
    (Driver::Rng, rng::FILL, [60, 0]),
    (Driver::KeyValue, key_value::SET, [0, 0]),
    (Driver::KeyValue, key_value::GET, [0, 0]),
    (Driver::Ninedof, ninedof::READ_ACCELEROMETER, [0, 0]),
    (Driver::Screen, screen::WRITE, [60, 0]),
    (Driver::Screen, screen::FILL, [0, 0]),
    (Driver::Frames, frames::SHOW, [20_000, 0]),
    (Driver::Radio, radio::SEND_AND_CONFIRM, [2, 60]),
    (Driver::Radio, radio::LISTEN, [0, 0]),
    (Driver::Sensors, sensors::READ, [0, 0]),
    (Driver::Serial, serial::READ, [0, 0]),
    (Driver::Card, card::OPEN, [0, 0]),
    (Driver::Stream, stream::WRITE, [60, 0]),
    (Driver::Stream, stream::FINISH, [0, 0]),
    (Driver::Buzzer, buzzer::TONE, [440, 100]),
];

/// Offers one buffer to every slot of the driver's that takes one.
fn share(app: &App, driver: Driver) -> Span {
    let buffer = app.buffer(BUFFER);
    for class in [class::ALLOW_READ_ONLY, class::ALLOW_READ_WRITE] {
        for slot in 0..2 {
            app.call(class, [driver.number(), slot, buffer.start, buffer.len]);
        }
    }
    buffer
}

#[test]
fn no_event_or_write_reaches_the_next_run_and_the_driver_is_free_for_it() {
    let board = Board::new();
    let app = &board.suspect;
    board.bystander.park();
    let kill =
        || board.supervisor(|supervisor| supervisor.fault(0, FaultKind::Forced.into())).unwrap();
    let settle = || {
        board.stir();
        board.advance(LONGEST_OPERATION_MS);
    };
    for &(driver, number, [first, second]) in OPERATIONS {
        // Sensors and the serial port tell only those who subscribe, and the rest queue events regardless.
        let prepare = || {
            app.call(class::SUBSCRIBE, [driver.number(), 0, app.upcall_function(driver), 0]);
            share(app, driver)
        };
        for delay in [None, Some(Micros(0)), Some(Micros(1000))] {
            let case = format!("{driver:?} {number} after {delay:?}");
            prepare();
            app.begin(Step::command(driver, number, first, second));
            delay.into_iter().for_each(|delay| board.advance_by(delay));
            kill();

            // The next run sets the same stage, but asks for nothing.
            let buffer = share(app, driver);
            settle();
            assert_eq!(app.process(Process::queued_events), 0, "{case}: an event is left");
            assert_eq!(app.read(buffer), BUFFER, "{case}");

            kill();
            prepare();
            assert!(app.command(driver, number, first, second).is_ok(), "{case}");
            settle();
            assert_ne!(app.process(Process::queued_events), 0, "{case}: it never ends");
            kill();
        }
    }
}
