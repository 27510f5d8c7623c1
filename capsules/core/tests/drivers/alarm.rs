//! The alarm driver.

use proptest::prelude::*;
use tockade_abi::Driver::Alarm;
use tockade_abi::ErrorCode::{Already, NoSupport};
use tockade_abi::Reply::{Done, One};
use tockade_abi::driver::alarm::{CANCEL, FREQUENCY, NOW, SET_ABSOLUTE, SET_RELATIVE};
use tockade_harness::{App, Clock, Harness, Setup, Step, seeded};
use tockade_kernel::{Instant, Micros};

/// When the 16 kHz counter wraps, about three days after boot.
const WRAP_US: u64 = (1 << 32) * 125 / 2;

/// With no other capsule, whose wake-ups might hide a missing one.
fn boot_at<const N: usize>(micros: u64, names: [&str; N]) -> (Harness, [App; N]) {
    let setup = Setup::new(&Clock::starting_at(Instant(micros)));
    let harness = setup.capsule(tockade_capsules_core::Alarm::default()).apps(&names).boot();
    let apps = names.map(|name| harness.app(name));
    (harness, apps)
}

#[test]
fn the_counter_runs_at_sixteen_kilohertz() {
    let (harness, [app]) = boot_at(0, ["app"]);
    assert_eq!(app.command(Alarm, 0, 0, 0), Ok(Done));
    assert_eq!(app.command(Alarm, FREQUENCY, 0, 0), Ok(One(16_000)));
    harness.advance(1500);
    assert_eq!(app.command(Alarm, NOW, 0, 0), Ok(One(24_000)));
    assert_eq!(app.command(Alarm, 4, 0, 0), Err(NoSupport));
}

#[test]
fn an_alarm_fires_once_with_the_time_and_its_expiry() {
    let (harness, [app]) = boot_at(1000, ["app"]);
    app.subscribe(Alarm, 0);
    assert_eq!(app.command(Alarm, SET_RELATIVE, 160, 0), Ok(One(176)));
    assert_eq!((app.wait().arguments, harness.now()), ([176, 176, 0], Instant(11_000)));
    harness.advance(100);
    assert_eq!(app.take_upcalls(), []);
    assert_eq!(app.command(Alarm, CANCEL, 0, 0), Err(Already));
}

#[test]
fn setting_replaces_and_cancelling_silences() {
    let (harness, [app]) = boot_at(0, ["app"]);
    app.subscribe(Alarm, 0);
    assert_eq!(app.command(Alarm, SET_RELATIVE, 16, 0), Ok(One(16)));
    assert_eq!(app.command(Alarm, SET_RELATIVE, 160, 0), Ok(One(160)));
    harness.advance(9);
    assert_eq!(app.command(Alarm, CANCEL, 0, 0), Ok(Done));
    harness.advance(9);
    assert_eq!(app.take_upcalls(), []);
}

#[test]
fn a_time_in_the_past_fires_at_once() {
    let (harness, [app]) = boot_at(1_000_000, ["app"]);
    assert_eq!(app.command(Alarm, SET_ABSOLUTE, 100, 50), Ok(One(150)));
    assert_eq!((app.wait_for(Alarm, 0), harness.now()), ([16_000, 150, 0], Instant(1_000_000)));
}

#[test]
fn an_alarm_set_before_the_wrap_fires_after_it() {
    let (harness, [app]) = boot_at(WRAP_US - 1000, ["app"]);
    assert_eq!(app.command(Alarm, NOW, 0, 0), Ok(One(u32::MAX - 15)));
    assert_eq!(app.command(Alarm, SET_ABSOLUTE, u32::MAX - 31, 64), Ok(One(32)));
    assert_eq!((app.wait_for(Alarm, 0), harness.now()), ([32, 32, 0], Instant(WRAP_US + 2000)));
}

#[test]
fn the_longest_alarm_lasts_a_whole_turn_of_the_counter() {
    let (_, [app]) = boot_at(0, ["app"]);
    assert_eq!(app.command(Alarm, SET_RELATIVE, u32::MAX, 0), Ok(One(u32::MAX)));
    app.begin(Step::wait_for(Alarm, 0));
    assert_eq!(app.finish_within(Micros(WRAP_US)).map(|it| it.at), Some(Instant(WRAP_US - 62)));
}

#[test]
fn each_process_has_its_own() {
    let (_, apps) = boot_at(0, ["slow", "quick", "middle"]);
    for (app, ticks) in apps.iter().zip([480, 160, 320]) {
        assert_eq!(app.command(Alarm, SET_RELATIVE, ticks, 0), Ok(One(ticks)));
        app.begin(Step::wait_for(Alarm, 0));
    }
    assert_eq!(apps.map(|app| app.finish().frame.arguments()[0]), [480, 160, 320]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_alarm_is_early_or_more_than_a_microsecond_late(
        start in WRAP_US - 5000..WRAP_US + 5000, age in 0..200_u32, interval in 0..200_u32,
    ) {
        let (harness, [app]) = boot_at(start, ["app"]);
        let tick = start * 2 / 125;
        let reference = (tick as u32).wrapping_sub(age);
        prop_assert!(app.command(Alarm, SET_ABSOLUTE, reference, interval).is_ok());
        app.wait_for(Alarm, 0);
        let half_micros = (tick - u64::from(age) + u64::from(interval)) * 125;
        prop_assert_eq!(harness.now().0, half_micros.div_ceil(2).max(start));

        let set = harness.now();
        prop_assert!(app.command(Alarm, SET_RELATIVE, interval, 0).is_ok());
        let [now, expiry, _] = app.wait_for(Alarm, 0);
        prop_assert_eq!((harness.now() - set).0, (u64::from(interval) * 125).div_ceil(2));
        prop_assert!(now.wrapping_sub(expiry) <= 1);
    }
}
