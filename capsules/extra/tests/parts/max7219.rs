//! The MAX7219 chain.

use std::cell::RefCell;
use std::rc::Rc;

use tockade_abi::driver::screen::*;
use tockade_abi::{Driver, ErrorCode, Reply, settings};
use tockade_capsules_extra::max7219::{Max7219, buffer_bytes};
use tockade_harness::{App, Clock, Harness, Setup};
use tockade_hil::OutputPin;

use crate::boot;
use crate::fakes::{Sent, Spi};

/// Each register that has been latched, with its value for each module from the left.
type Latched = Rc<RefCell<Vec<(u8, Vec<u8>)>>>;

struct Load {
    clock: Clock,
    sent: Sent,
    is_high: bool,
    latched: Latched,
}

impl OutputPin for Load {
    fn set_high(&mut self, high: bool) {
        if high && !self.is_high {
            let (done, words) = self.sent.borrow().last().cloned().unwrap();
            assert!(self.clock.now() >= done, "LOAD rose in mid-word");
            assert!(words.iter().step_by(2).all(|&register| register == words[0]));
            self.latched
                .borrow_mut()
                .push((words[0], words.into_iter().skip(1).step_by(2).collect()));
        }
        self.is_high = high;
    }
}

fn rig() -> (Harness, App, Latched) {
    let (clock, latched) = (Clock::default(), Latched::default());
    let settings = settings::Max7219 { modules: 4, brightness: 8 };
    let (spi, sent) = Spi::new(&clock, buffer_bytes(settings));
    let load = Load { clock: clock.clone(), sent, is_high: false, latched: latched.clone() };
    let (harness, game) = boot(Setup::new(&clock).capsule(Max7219::new(spi, load, settings)));
    (harness, game, latched)
}

fn last(latched: &Latched, register: u8) -> Vec<u8> {
    latched.borrow().iter().rfind(|(other, _)| *other == register).unwrap().1.clone()
}

#[test]
fn every_register_is_set_before_the_modules_wake_and_again_each_second() {
    let (harness, _, latched) = rig();
    harness.advance(2500);
    let rows = (1..=8).map(|row| (row, 0));
    let refresh =
        [(0x0F, 0), (0x0B, 7), (0x09, 0), (0x0A, 8)].into_iter().chain(rows).chain([(0x0C, 1)]);
    let expected: Vec<_> =
        refresh.map(|(register, value)| (register, vec![value; 4])).cycle().take(3 * 13).collect();
    assert_eq!(*latched.borrow(), expected);
}

#[test]
fn rows_go_out_left_to_right_and_the_last_write_wins() {
    let (harness, game, latched) = rig();
    assert_eq!(game.command(Driver::Screen, RESOLUTION, 0, 0), Ok(Reply::Two(32, 8)));
    for bytes in [[0xFF; 32], std::array::from_fn(|index| index as u8)] {
        game.allow_read_only(Driver::Screen, ALLOW_PIXELS, game.buffer(bytes));
        game.command(Driver::Screen, WRITE, 32, 0).unwrap();
        game.wait_for(Driver::Screen, UPCALL_DONE);
    }
    harness.advance(2);
    assert_eq!((last(&latched, 1), last(&latched, 8)), (vec![0, 1, 2, 3], vec![28, 29, 30, 31]));
}

#[test]
fn a_window_can_straddle_modules_but_not_leave_them() {
    let (harness, game, latched) = rig();
    assert_eq!(
        game.command(Driver::Screen, SET_WINDOW, 30 << 16, 3 << 16 | 1),
        Err(ErrorCode::Invalid)
    );
    game.command(Driver::Screen, SET_WINDOW, 6 << 16 | 7, 5 << 16 | 1).unwrap();
    game.allow_read_only(Driver::Screen, ALLOW_PIXELS, game.buffer([0x80]));
    game.command(Driver::Screen, FILL, 0, 0).unwrap();
    harness.advance(2);
    assert_eq!((last(&latched, 7), last(&latched, 8)), (vec![0; 4], vec![0x03, 0xE0, 0, 0]));
}

#[test]
fn only_the_foreground_sets_brightness_and_never_above_the_exhibits() {
    let (harness, game, latched) = rig();
    assert_eq!(
        harness.app("other").command(Driver::Screen, SET_BRIGHTNESS, 0, 0),
        Err(ErrorCode::Reserve)
    );
    for (percent, intensity, running) in [(50, 4, 1), (0, 0, 0), (9999, 8, 1)] {
        game.command(Driver::Screen, SET_BRIGHTNESS, percent, 0).unwrap();
        harness.advance(2);
        assert_eq!((last(&latched, 0x0A)[0], last(&latched, 0x0C)[0]), (intensity, running));
    }
}
