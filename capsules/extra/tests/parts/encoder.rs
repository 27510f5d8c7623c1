//! An encoder, read by itself and as a gamepad's axis.

use tockade_abi::driver::encoder::{COUNT, POSITION};
use tockade_abi::driver::gamepad::{READ, Reading};
use tockade_abi::{Driver, ErrorCode, Reply, settings};
use tockade_capsules_extra::encoder::{Encoder, Encoders};
use tockade_capsules_extra::gamepad::{Gamepads, Pad, WiredPad};
use tockade_harness::{App, Clock, Harness, Setup};
use tockade_kernel::Instant;

use crate::fakes::Counter;
use crate::leak;

struct Rig {
    harness: Harness,
    game: App,
    counter: Counter,
}

impl Rig {
    fn new(full_counts_per_s: u16) -> Self {
        let (counter, settings) = (Counter::default(), settings::Gamepad::default());
        let encoder = leak(Encoder::new(counter.clone(), settings::Encoder { full_counts_per_s }));
        let x = Some(encoder as _);
        let pad: &dyn Pad = leak(WiredPad { x, y: None, a: None, b: None, start: None, settings });
        let setup = Setup::new(&Clock::default())
            .capsule(Encoders::new(leak([encoder])))
            .capsule(Gamepads::new(leak([pad])));
        let (harness, game) = crate::boot(setup);
        Self { harness, game, counter }
    }

    fn spin(&self, counts_per_10_ms: i16, ms: u32) {
        for _ in 0..ms / 10 {
            self.counter.turn(counts_per_10_ms);
            self.harness.advance(10);
        }
    }

    fn position(&self) -> i32 {
        match self.game.command(Driver::Encoder, POSITION, 0, 0) {
            Ok(Reply::One(counts)) => counts.cast_signed(),
            other => panic!("{other:?} is no position"),
        }
    }

    fn x(&self) -> i16 {
        match self.game.command(Driver::Gamepad, READ, 0, 0) {
            Ok(Reply::Two(first, second)) => Reading::from_words([first, second]).x,
            other => panic!("{other:?} is no reading"),
        }
    }

    fn last_input(&self) -> Instant {
        self.harness.context(|context| context.shared.inputs.latest())
    }
}

#[test]
fn only_the_foreground_reads_an_encoder_that_is_there() {
    let Rig { harness, game, .. } = Rig::new(48);
    assert_eq!(game.command(Driver::Encoder, COUNT, 0, 0), Ok(Reply::One(1)));
    assert_eq!(game.command(Driver::Encoder, POSITION, 1, 0), Err(ErrorCode::Invalid));
    let other = harness.app("other");
    assert_eq!(other.command(Driver::Encoder, POSITION, 0, 0), Err(ErrorCode::Reserve));
}

#[test]
fn the_position_is_fresh_and_goes_past_the_timers_16_bits_with_nobody_reading() {
    let rig = Rig::new(48);
    rig.counter.turn(-3);
    assert_eq!(rig.position(), -3);
    rig.spin(500, 4000);
    assert_eq!(rig.position(), 199_997);
    rig.spin(-500, 8000);
    assert_eq!(rig.position(), -200_003);
}

#[test]
fn as_an_axis_it_leans_with_its_speed_and_centres_when_it_stops() {
    let rig = Rig::new(600);
    rig.spin(3, 1000);
    assert!((990..1050).contains(&rig.x()), "{}", rig.x());
    rig.spin(-500, 60_000);
    assert_eq!(rig.x(), -2047);
    rig.spin(0, 120);
    assert!(rig.x() > -2047 / 3, "{}", rig.x());
    rig.spin(0, 600);
    assert_eq!(rig.x(), 0);
}

#[test]
fn one_click_of_a_knob_is_a_flick_of_the_stick() {
    let rig = Rig::new(48);
    rig.spin(1, 40);
    rig.spin(0, 40);
    assert!(rig.x() > 2047 / 3, "{}", rig.x());
}

#[test]
fn a_turn_is_a_sign_of_a_player_but_vibration_is_not() {
    let rig = Rig::new(48);
    [1, -1].repeat(50).into_iter().for_each(|counts| rig.spin(counts, 10));
    assert_eq!(rig.last_input(), Instant(0));
    rig.spin(-1, 50);
    assert!(rig.last_input() > Instant(0));
}

#[test]
fn a_coarse_encoder_that_rocks_on_an_edge_does_not_push_the_stick() {
    let rig = Rig::new(12);
    for counts in [1, -1].repeat(5) {
        rig.spin(counts, 10);
        assert_eq!(rig.x(), 0);
        rig.spin(0, 300);
    }
}
