//! The NES joypad, through the gamepad driver.

use std::cell::Cell;
use std::rc::Rc;

use tockade_abi::driver::gamepad::*;
use tockade_abi::{Driver, Reply};
use tockade_capsules_extra::gamepad::{Gamepads, Pad};
use tockade_capsules_extra::nes_pad::{NesPad, NesReader};
use tockade_harness::{App, Clock, Harness, Setup};
use tockade_hil::ShiftIn;

use crate::boot;

const KEY_A: u8 = 1 << 0;
const KEY_B: u8 = 1 << 1;
const KEY_SELECT: u8 = 1 << 2;
const KEY_START: u8 = 1 << 3;
const UP: u8 = 1 << 4;
const DOWN: u8 = 1 << 5;
const LEFT: u8 = 1 << 6;
const RIGHT: u8 = 1 << 7;

#[derive(Default)]
struct Joypad {
    down: Cell<u8>,
    /// The next read has a spurious clock at its start.
    slips: Cell<bool>,
    reads: Cell<u32>,
    is_unplugged: Cell<bool>,
}

struct Cable(Rc<Joypad>);

impl ShiftIn for Cable {
    fn read(&mut self) -> u8 {
        self.0.reads.update(|reads| reads + 1);
        !self.0.down.get() >> u8::from(self.0.slips.take())
    }

    fn is_connected(&mut self) -> bool {
        !self.0.is_unplugged.get()
    }
}

struct Rig {
    harness: Harness,
    game: App,
    joypad: Rc<Joypad>,
}

impl Rig {
    fn new(down_at_boot: u8) -> Self {
        let joypad = Rc::new(Joypad { down: down_at_boot.into(), ..Joypad::default() });
        let pad: &NesPad = Box::leak(Box::default());
        let pads: &[&dyn Pad; 1] = Box::leak(Box::new([pad as _]));
        let reader = NesReader::new(pad, Cable(joypad.clone()));
        let setup = Setup::new(&Clock::default()).capsule(Gamepads::new(pads)).capsule(reader);
        let (harness, game) = boot(setup);
        harness.advance(5);
        Self { harness, game, joypad }
    }

    fn hold(&self, keys: u8, millis: u32) -> &Self {
        self.joypad.down.set(keys);
        self.harness.advance(millis);
        self
    }

    /// The stick, the buttons held, and those pressed.
    fn read(&self) -> (i16, i16, u8, u8) {
        let Ok(Reply::Two(first, second)) = self.game.command(Driver::Gamepad, READ, 0, 0) else {
            panic!("the pad cannot be read");
        };
        let Reading { x, y, held, pressed, fitted, .. } = Reading::from_words([first, second]);
        assert_eq!(fitted, STICK_X | STICK_Y | A | B | START | SELECT);
        (x, y, held, pressed)
    }
}

#[test]
fn each_key_is_its_own_control_and_opposite_ways_cancel() {
    let rig = Rig::new(0);
    for (keys, reading) in [
        (KEY_A, (0, 0, A, A)),
        (KEY_B, (0, 0, B, B)),
        (KEY_SELECT, (0, 0, SELECT, SELECT)),
        (KEY_START | KEY_SELECT, (0, 0, START | SELECT, START)),
        (UP | LEFT, (-2048, -2048, 0, 0)),
        (DOWN | RIGHT, (2047, 2047, 0, 0)),
        (LEFT | RIGHT | UP, (0, -2048, 0, 0)),
    ] {
        assert_eq!(rig.hold(keys, 10).read(), reading);
    }
}

#[test]
fn it_is_read_every_ten_milliseconds_so_a_tap_between_frames_counts() {
    let rig = Rig::new(0);
    rig.joypad.reads.set(0);
    assert_eq!(rig.hold(KEY_A, 10).hold(0, 990).read(), (0, 0, 0, A));
    assert_eq!(rig.joypad.reads.get(), 2 * 100);
    assert_eq!(rig.harness.context(|context| context.shared.inputs.latest()).0 / 1000, 10);
}

#[test]
fn a_key_that_is_down_at_boot_was_never_pressed() {
    assert_eq!(Rig::new(KEY_START).read(), (0, 0, START, 0));
}

#[test]
fn a_spurious_clock_presses_nothing_and_lets_go_of_nothing() {
    let rig = Rig::new(UP);
    rig.joypad.slips.set(true);
    assert_eq!(rig.hold(UP, 10).read(), (0, -2048, 0, 0));
    assert!(!rig.joypad.slips.get());
}

#[test]
fn an_unplugged_pad_is_reported_once_but_a_moment_of_bad_contact_is_not() {
    let rig = Rig::new(0);
    for (is_unplugged, millis, news) in [
        (true, 400, None),
        (false, 20, None),
        (true, 5000, Some("nes-pad: unplugged; check its plug and its data wire")),
        (false, 20, Some("nes-pad: working again")),
    ] {
        rig.joypad.is_unplugged.set(is_unplugged);
        assert_eq!(rig.hold(0, millis).harness.take_device_news(), news.as_slice());
    }
}

#[test]
fn a_shorted_data_wire_is_ignored_and_reported_once() {
    let rig = Rig::new(0);
    assert_eq!(rig.hold(0xFF, 1000).read(), (0, 0, 0, 0));
    assert_eq!(rig.hold(KEY_B, 10).read(), (0, 0, B, B));
    let news = ["nes-pad: its data wire is held low, so it is ignored", "nes-pad: working again"];
    assert_eq!(rig.harness.take_device_news(), news);
}

#[test]
fn a_jammed_key_is_masked_the_others_work_on_and_so_does_its_next_press() {
    let rig = Rig::new(0);
    assert_eq!(rig.hold(KEY_START, 29_000).read(), (0, 0, START, START));
    assert_eq!(rig.hold(KEY_START, 2000).hold(KEY_START | KEY_A, 10).read(), (0, 0, A, A));
    assert_eq!(rig.hold(0, 40).hold(KEY_START, 10).read(), (0, 0, START, START));
    let news = ["nes-pad: a button is stuck, so ignored", "nes-pad: working again"];
    assert_eq!(rig.harness.take_device_news(), news);
}

#[test]
fn a_player_who_runs_right_and_taps_for_minutes_is_not_masked() {
    let rig = Rig::new(0);
    for _ in 0..1000 {
        assert_eq!(rig.hold(RIGHT | KEY_A, 60).hold(RIGHT, 60).read(), (2047, 0, 0, A));
    }
    assert!(rig.harness.take_device_news().is_empty());
}

#[test]
fn a_turbo_key_fires_for_minutes_while_the_player_steers_and_is_masked_if_left_on() {
    for half_period_ms in [17, 25, 33] {
        let rig = Rig::new(0);
        let fire = |others| rig.hold(others | KEY_A, half_period_ms).hold(others, half_period_ms);
        for pulse in 0..2000 {
            assert_eq!(fire([LEFT, RIGHT][pulse / 50 % 2]).read().3, A);
        }
        assert!(rig.harness.take_device_news().is_empty());
        (0..1000).for_each(|_| _ = fire(0).read());
        assert_eq!(fire(0).read().3, 0);
    }
}

#[test]
fn a_chattering_key_of_the_cross_is_masked_within_seconds_and_the_opposite_key_works_on() {
    let rig = Rig::new(0);
    for _ in 0..75 {
        rig.hold(LEFT, 20).read();
        rig.hold(0, 20).read();
    }
    assert_eq!(rig.harness.take_device_news(), ["nes-pad: a button is stuck, so ignored"]);
    assert_eq!(rig.hold(LEFT | RIGHT, 20).read(), (2047, 0, 0, 0));
}
