//! PWM and on-off outputs.

use tockade_abi::driver::{gpio, pwm, servo, session};
use tockade_abi::manifest::{Manifest, Policy};
use tockade_abi::{Driver, ErrorCode, Reply, settings};
use tockade_capsules_core::Session;
use tockade_capsules_extra::output::{Output, Outputs};
use tockade_capsules_extra::pwm::{PwmOutput, PwmOutputs};
use tockade_capsules_extra::servo::{Servo, Servos};
use tockade_harness::{App, Clock, Harness, Setup, fake};
use tockade_kernel::Micros;

use crate::fakes::Pwm;
use crate::{ENDINGS, boot};

/// A motor limited to 80 %, a lamp, and a relay that is on when low.
fn rig() -> (Harness, App, Pwm, [fake::Pin; 2]) {
    let clock = Clock::default();
    let (motor, [lamp, relay]) = (Pwm::new(&clock, 50), <[fake::Pin; 2]>::default());
    relay.set(true);
    let output = |pin: &fake::Pin, active_high| {
        Output::new(pin.clone(), settings::Output::unlimited(active_high))
    };
    let travel = settings::Servo {
        min_us: 1000,
        max_us: 2000,
        park_us: 1500,
        top_speed_us_per_s: 999,
        rest_ms: 0,
    };
    let setup = Setup::new(&clock)
        .capsule(Session::new(Box::leak(Box::new(Manifest::new(Policy::default())))))
        .capsule(PwmOutputs::new([PwmOutput::new(
            motor.clone(),
            settings::Pwm { max_duty_percent: 80, timeout_s: 3 },
        )]))
        .capsule(Outputs::new([output(&lamp, true), output(&relay, false)]))
        .capsule(Servos::new([Servo::new(Pwm::new(&clock, 20_000), travel)]));
    let (harness, game) = boot(setup);
    (harness, game, motor, [lamp, relay])
}

#[test]
fn duty_is_a_share_of_the_exhibits_limit() {
    let (harness, game, motor, _) = rig();
    let ask = |number, first| game.command(Driver::Pwm, number, first, 1000);
    assert_eq!(ask(pwm::STOP, 0), Err(ErrorCode::Off));
    for (duty, high_ns) in [(2500, 10_000), (10_000, 40_000)] {
        ask(pwm::START, duty << 16).unwrap();
        harness.advance(1);
        assert_eq!(motor.last_pulse(), high_ns);
    }
    assert_eq!(ask(pwm::START, 10_001 << 16), Err(ErrorCode::Invalid));
    assert_eq!(ask(pwm::START, 1), Err(ErrorCode::Invalid));
    assert_eq!(ask(pwm::MAX_FREQUENCY, 0), Ok(Reply::One(20_000)));
    ask(pwm::STOP, 0).unwrap();
    harness.advance(1);
    assert_eq!(motor.last_pulse(), 0);
}

#[test]
fn on_means_whichever_level_the_output_needs() {
    let (_, game, _, pins) = rig();
    let ask = |number, index| game.command(Driver::Gpio, number, index, 0);
    ask(gpio::SET, 0).unwrap();
    ask(gpio::TOGGLE, 1).unwrap();
    assert_eq!(
        (pins.each_ref().map(fake::Pin::get), ask(gpio::READ, 1)),
        ([true, false], Ok(Reply::One(1)))
    );
    ask(gpio::CLEAR, 1).unwrap();
    assert!(pins[1].get());
    assert_eq!(
        (ask(gpio::SET, 2), ask(5, 0)),
        (Err(ErrorCode::Invalid), Err(ErrorCode::NoSupport))
    );
}

#[test]
fn everything_stops_at_once_when_the_game_ends() {
    for end in ENDINGS {
        let (harness, game, motor, pins) = rig();
        game.command(Driver::Pwm, pwm::START, 5000 << 16, 1).unwrap();
        game.command(Driver::Gpio, gpio::SET, 0, 0).unwrap();
        game.command(Driver::Gpio, gpio::SET, 1, 0).unwrap();
        harness.advance(1);
        assert_ne!(motor.last_pulse(), 0);
        end(&harness, &game);
        harness.advance(1);
        assert_eq!((motor.last_pulse(), pins.each_ref().map(fake::Pin::get)), (0, [false, true]));
    }
}

#[test]
fn a_game_that_asks_for_rest_loses_no_command_that_it_gives_straight_afterwards() {
    let (harness, game, _, pins) = rig();
    let rest = |app: &App| app.command(Driver::Session, session::REST, 0, 0);
    game.command(Driver::Gpio, gpio::SET, 1, 0).unwrap();
    assert_eq!(rest(&harness.app("other")), Err(ErrorCode::Reserve));
    assert!(!pins[1].get());
    rest(&game).unwrap();
    game.command(Driver::Gpio, gpio::SET, 0, 0).unwrap();
    harness.advance(100);
    assert_eq!(pins.each_ref().map(fake::Pin::get), [true, true]);
}

#[test]
fn a_background_app_moves_nothing_and_its_crash_stops_nothing() {
    let (harness, game, _, [lamp, _]) = rig();
    let other = harness.app("other");
    game.command(Driver::Gpio, gpio::SET, 0, 0).unwrap();
    for (driver, number) in
        [(Driver::Pwm, pwm::START), (Driver::Gpio, gpio::CLEAR), (Driver::Servo, servo::PARK)]
    {
        assert_eq!(other.command(driver, number, 0, 1), Err(ErrorCode::Reserve));
    }
    other.crash();
    harness.advance(30);
    assert!(lamp.get());
}

#[test]
fn a_motor_that_a_hung_app_has_left_running_stops() {
    let (harness, game, motor, _) = rig();
    harness.app("other").park();
    for _ in 0..2 {
        game.command(Driver::Pwm, pwm::START, 5000 << 16, 1).unwrap();
        harness.advance(2999);
        assert_ne!(motor.last_pulse(), 0);
    }
    harness.advance(2);
    assert_eq!(motor.last_pulse(), 0);
}

#[test]
fn an_output_with_a_time_limit_goes_off_then_however_often_it_is_set() {
    let (coil, settings) =
        (fake::Pin::default(), settings::Output { active_high: true, max_on_ticks: 10 });
    let outputs = Outputs::new([Output::new(coil.clone(), settings)]);
    let (harness, game) = boot(Setup::new(&Clock::default()).capsule(outputs));
    for _ in 0..2 {
        let set = || game.command(Driver::Gpio, gpio::SET, 0, 0).unwrap();
        set();
        let began = harness.now();
        harness.advance(90);
        set();
        assert!(harness.run_until(Micros::from_millis(1000), || !coil.get()));
        // The test hears of it only after the game's next time slice.
        assert!((200..=210).contains(&(harness.now() - began).millis()));
        set();
        assert!(!coil.get());
        game.command(Driver::Gpio, gpio::CLEAR, 0, 0).unwrap();
    }
}
