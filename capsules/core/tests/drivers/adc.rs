//! The ADC driver, as each of Tock's libraries uses it.

use tockade_abi::Driver::Adc;
use tockade_abi::ErrorCode::{Busy, Fail, Invalid, NoMemory, NoSupport, Reserve};
use tockade_abi::Reply::One;
use tockade_abi::Span;
use tockade_abi::driver::adc::{
    FILL_BUFFER, FILL_BUFFERS_IN_TURN, SAMPLE, SAMPLE_REPEATEDLY, STOP,
};
use tockade_harness::{App, Tbf};
use tockade_kernel::{Micros, Process};

use crate::board::{Board, boot, events, order};

fn with_signal() -> (Board, App) {
    let (board, [app]) = boot(["app"]);
    board.channels[1].set(0xABC);
    (board, app)
}

fn share(app: &App, slot: u32, bytes: usize) -> Span {
    let buffer = app.buffer(vec![0; bytes]);
    app.allow_read_write(Adc, slot, buffer);
    buffer
}

#[test]
fn it_describes_itself() {
    let (_, [_, app]) = boot(["front", "back"]);
    let answers = [0, 101, 102, 6].map(|number| app.command(Adc, number, 0, 0));
    assert_eq!(answers, [Ok(One(2)), Ok(One(12)), Ok(One(3300)), Err(NoSupport)]);
}

#[test]
fn a_blocking_c_app_gets_left_justified_samples_and_nothing_piles_up() {
    let (_, app) = with_signal();
    for _ in 0..20 {
        order(&app, Adc, SAMPLE, 1, 0);
        assert_eq!(app.wait_for(Adc, 0), [0, 1, 0xABC0]);
        assert_eq!(app.process(Process::queued_events), 0);
    }
}

#[test]
fn a_c_app_with_a_callback_on_either_slot_gets_each_sample_once() {
    for slot in [0, 1] {
        let (_, app) = with_signal();
        app.subscribe(Adc, slot);
        for _ in 0..20 {
            order(&app, Adc, SAMPLE, 1, 0);
            assert_eq!(app.wait().arguments, [0, 1, 0xABC0]);
            assert_eq!(app.process(Process::queued_events), 0);
        }
    }
}

#[test]
fn a_c_app_can_still_block_after_using_a_callback() {
    let (_, app) = with_signal();
    app.subscribe(Adc, 1);
    for _ in 0..20 {
        order(&app, Adc, SAMPLE, 1, 0);
        assert_eq!(app.wait_for(Adc, 0), [0, 1, 0xABC0]);
    }
}

#[test]
fn a_rust_app_finds_the_sample_in_the_first_argument_too() {
    let board = Board::with(|setup| setup.app(Tbf::new("rust").in_slot(0)));
    let app = board.app("rust");
    board.channels[0].set(0xFFF);
    app.subscribe(Adc, 0);
    order(&app, Adc, SAMPLE, 0, 0);
    assert_eq!(events(&app), [[0xFFF0, 0, 0xFFF0]]);
}

#[test]
fn a_stream_goes_on_until_it_is_stopped() {
    let (board, app) = with_signal();
    app.subscribe(Adc, 1);
    order(&app, Adc, SAMPLE_REPEATEDLY, 1, 100);
    board.channels[1].set(1);
    board.advance(25);
    assert_eq!(app.command(Adc, SAMPLE, 1, 0), Err(Busy));
    order(&app, Adc, STOP, 0, 0);
    board.advance(25);
    assert_eq!(app.process(Process::queued_events), 3);
    assert_eq!(events(&app), [[1, 1, 0xABC0], [1, 1, 0x10], [1, 1, 0x10]]);
}

#[test]
fn a_rate_that_is_no_whole_number_of_microseconds_does_not_drift() {
    let (board, app) = with_signal();
    share(&app, 0, 2 * 4411);
    let started = board.now();
    order(&app, Adc, FILL_BUFFER, 1, 44_100);
    app.wait_for(Adc, 0);
    assert_eq!(board.now() - started, Micros::from_millis(100));
}

#[test]
fn a_buffer_is_filled_once_in_whole_samples() {
    let (board, app) = with_signal();
    let buffer = share(&app, 0, 5);
    order(&app, Adc, FILL_BUFFER, 1, 1000);
    board.channels[1].set(0x123);
    assert_eq!(app.wait_for(Adc, 0), [2, 2 << 8 | 1, buffer.start]);
    board.advance(10);
    assert_eq!(app.read(buffer), [0xC0, 0xAB, 0x30, 0x12, 0]);
    assert_eq!(board.channels[1].conversions(), 2);
}

#[test]
fn two_buffers_take_turns_and_each_upcall_names_them_its_own_way() {
    let (board, app) = with_signal();
    let buffers = [share(&app, 0, 4), share(&app, 1, 6)].map(|buffer| buffer.start);
    app.subscribe(Adc, 0);
    app.subscribe(Adc, 1);
    order(&app, Adc, FILL_BUFFERS_IN_TURN, 1, 1000);
    board.advance(6);
    let first = [[3, 0x201, buffers[0]], [3, 0x201, 0]];
    assert_eq!(events(&app), [first, [[3, 0x301, buffers[1]], [3, 0x301, 1]], first].concat());
}

#[test]
fn a_request_that_cannot_be_met_is_refused_and_leaves_the_driver_free() {
    let (_, app) = with_signal();
    assert_eq!(app.command(Adc, SAMPLE, 2, 0), Err(Invalid));
    assert_eq!(app.command(Adc, SAMPLE, 0, 0), Err(Fail), "that converter is dead");
    assert_eq!([0, 48_001].map(|hz| app.command(Adc, SAMPLE_REPEATEDLY, 1, hz)), [Err(Invalid); 2]);
    assert_eq!(app.command(Adc, FILL_BUFFER, 1, 10), Err(NoMemory));
    share(&app, 0, 8);
    assert_eq!(app.command(Adc, FILL_BUFFERS_IN_TURN, 1, 10), Err(NoMemory));
    order(&app, Adc, FILL_BUFFER, 1, 48_000);
}

#[test]
fn a_converter_that_dies_ends_the_buffer_short_rather_than_never() {
    let (board, app) = with_signal();
    let buffer = share(&app, 0, 100);
    order(&app, Adc, FILL_BUFFER, 1, 1000);
    board.advance(2);
    board.channels[1].set(None);
    assert_eq!(app.wait_for(Adc, 0), [2, 3 << 8 | 1, buffer.start]);
}

#[test]
fn withdrawing_the_buffers_ends_the_sampling() {
    let (board, app) = with_signal();
    share(&app, 0, 100);
    share(&app, 1, 100);
    order(&app, Adc, FILL_BUFFERS_IN_TURN, 1, 1000);
    app.allow_read_write(Adc, 0, Span::default());
    board.advance(100);
    assert_eq!((app.wait_for(Adc, 0), board.channels[1].conversions()), ([3, 1, 0], 2));
}

#[test]
fn the_channels_belong_to_the_foreground() {
    let (board, [front, back]) = boot(["front", "back"]);
    board.channels[0].set(1);
    assert_eq!(back.command(Adc, SAMPLE, 0, 0), Err(Reserve));
    order(&front, Adc, SAMPLE_REPEATEDLY, 0, 10);
    order(&back, Adc, STOP, 0, 0);
    assert_eq!(front.command(Adc, SAMPLE, 0, 0), Err(Busy), "only its owner can stop it");

    board.ask("terminate front");
    order(&back, Adc, SAMPLE_REPEATEDLY, 0, 1000);
    board.ask("boot front");
    order(&front, Adc, SAMPLE, 0, 0);
}
