//! Buttons that jam or chatter, and players who only look as if they did.

use proptest::prelude::*;
use tockade_abi::Driver::Button;
use tockade_abi::Reply::One;
use tockade_abi::driver::button::{COUNT_PRESSES, ENABLE_EVENTS, READ};
use tockade_abi::manifest::MAX_DEVICES;
use tockade_abi::settings;
use tockade_capsules_core::{Buttons, Switch};
use tockade_harness::fake::Pin;
use tockade_harness::{App, Clock, Harness, Setup, seeded};

use crate::board::{events, order};

const STUCK: &str = "button 1: stuck, so ignored";
const WELL: &str = "button 1: working again";

/// Button 1, which an app listens to, and button 2 beside it.
struct Rig {
    harness: Harness,
    app: App,
    pin: Pin,
    neighbour: Pin,
}

impl Rig {
    fn new() -> Self {
        Self::with(settings::Button::default(), false)
    }

    fn with(settings: settings::Button, starts_down: bool) -> Self {
        let (pin, settings) = (Pin::default(), settings::Button { active_high: true, ..settings });
        let neighbour = Pin::default();
        pin.set(starts_down);
        let switch = |pin| &*Box::leak(Box::new(Switch::new(pin, settings)));
        let controls = vec![switch(pin.clone()), switch(neighbour.clone())];
        let buttons = Buttons::new(switch(Pin::default()), controls.leak());
        let harness = Setup::new(&Clock::default()).capsule(buttons).apps(&["app"]).boot();
        let app = harness.app("app");
        app.subscribe(Button, 0);
        order(&app, Button, ENABLE_EVENTS, 1, 0);
        harness.advance(10);
        Self { harness, app, pin, neighbour }
    }

    fn hold(&self, is_down: bool, millis: u32) {
        self.pin.set(is_down);
        self.harness.advance(millis);
    }

    /// Once a second.
    fn tap(&self, times: u32) {
        for _ in 0..times {
            self.hold(true, 500);
            self.hold(false, 500);
        }
    }

    /// Presses button 1 every `period_ms` for so many seconds, beside a tap on button 2 each second
    /// if it `has_company`. Gives the second in which it was masked, if it was.
    fn rattle(&self, period_ms: u32, seconds: u32, has_company: bool) -> Option<u32> {
        let mut masked_in = None;
        for ms in (0..seconds * 1000).step_by(period_ms as usize) {
            self.neighbour.set(has_company && ms % 1000 < 500);
            self.hold(true, period_ms / 2);
            self.hold(false, period_ms / 2);
            masked_in = masked_in.or((self.stuck_and_presses().0 != 0).then_some(ms / 1000));
        }
        masked_in
    }

    /// Changes button 1 after each gap in turn, and returns when it was first masked.
    fn chatter(&self, gaps_ms: &[u32], has_company: bool) -> Option<u32> {
        let (mut ms, mut masked_at) = (0, None);
        for (&gap_ms, is_down) in gaps_ms.iter().zip([true, false].into_iter().cycle()) {
            self.neighbour.set(has_company && ms % 1000 < 500);
            self.hold(is_down, gap_ms);
            ms += gap_ms;
            masked_at = masked_at.or((self.stuck_and_presses().0 != 0).then_some(ms));
        }
        masked_at
    }

    fn reads_down(&self) -> bool {
        self.app.command(Button, READ, 1, 0) == Ok(One(1))
    }

    fn stuck_and_presses(&self) -> (u128, u32) {
        self.harness
            .context(|context| (context.shared.inputs.stuck(), context.shared.wear.presses[1]))
    }

    fn idle_s(&self) -> u64 {
        self.harness.context(|context| (context.now() - context.shared.inputs.latest()).seconds())
    }
}

#[test]
fn a_button_held_for_thirty_seconds_is_let_go_and_reported_and_that_is_no_input() {
    let rig = Rig::new();
    rig.hold(true, 29_900);
    assert!(rig.reads_down() && rig.harness.take_device_news().is_empty());
    rig.hold(true, 1200);
    assert!(!rig.reads_down());
    assert_eq!(events(&rig.app), [[1, 1, 0], [1, 0, 0]]);
    assert_eq!(rig.harness.take_device_news(), [STUCK]);
    assert_eq!((rig.stuck_and_presses(), rig.idle_s()), ((0b10, 1), 31));
}

#[test]
fn one_that_is_jammed_at_power_up_is_masked_too() {
    let rig = Rig::with(settings::Button::default(), true);
    rig.hold(true, 30_100);
    assert_eq!((rig.reads_down(), rig.stuck_and_presses()), (false, (0b10, 0)));
}

#[test]
fn one_that_was_masked_for_being_held_works_at_its_next_press() {
    let rig = Rig::new();
    rig.hold(true, 31_000);
    events(&rig.app);
    rig.hold(false, 40);
    assert_eq!(rig.idle_s(), 31);
    rig.tap(2);
    assert_eq!(events(&rig.app), [[1, 1, 0], [1, 0, 0]].repeat(2));
    assert_eq!(rig.harness.take_device_news(), [STUCK, WELL]);
    assert_eq!(rig.stuck_and_presses(), (0, 3));
}

#[test]
fn one_that_is_held_is_masked_only_once_the_other_controls_have_lain_still() {
    let rig = Rig::new();
    for is_down in [false, true].repeat(5) {
        rig.neighbour.set(is_down);
        rig.hold(true, 10_000);
    }
    rig.neighbour.set(false);
    rig.hold(true, 19_900);
    assert!(rig.reads_down() && rig.harness.take_device_news().is_empty());
    rig.hold(true, 200);
    assert!(!rig.reads_down());
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn one_that_chatters_unevenly_is_masked_within_seconds_even_in_company(
        gaps_ms in prop::collection::vec(6..46_u32, 1000),
        has_company: bool,
    ) {
        let masked_at = Rig::new().chatter(&gaps_ms, has_company);
        prop_assert!(masked_at.is_some_and(|ms| ms < 25_000), "{masked_at:?}");
    }

    #[test]
    fn a_turbo_pad_that_is_held_and_let_go_is_never_masked(
        half_period_ms in 17..=33_u32,
        holds in prop::collection::vec((1..150_usize, 1..17_u32, 100..400_u32), 40),
    ) {
        let rig = Rig::new();
        for (pulses, cut_short_ms, pause_ms) in holds {
            let mut gaps_ms = vec![half_period_ms; 2 * pulses];
            gaps_ms.extend([cut_short_ms, pause_ms]);
            prop_assert_eq!(rig.chatter(&gaps_ms, false), None);
        }
    }
}

#[test]
fn a_turbo_pad_loses_no_press_while_another_control_is_in_use() {
    for period_ms in [34, 40, 50, 66] {
        let rig = Rig::new();
        assert_eq!(rig.rattle(period_ms, 120, true), None);
        assert_eq!(rig.stuck_and_presses(), (0, 120_000_u32.div_ceil(period_ms)));
    }
}

#[test]
fn an_even_chatter_is_masked_as_a_held_button_is_and_until_it_stops() {
    for (period_ms, second) in [(40, 32), (50, 33), (80, 40)] {
        let rig = Rig::new();
        assert_eq!(rig.rattle(period_ms, 45, false), Some(second));
        let (_, presses) = rig.stuck_and_presses();
        rig.rattle(period_ms, 30, false);
        assert_eq!(rig.stuck_and_presses(), (0b10, presses));
        assert_eq!(rig.app.command(Button, COUNT_PRESSES, 1, 0), Ok(One(presses)));
        assert!(rig.idle_s() >= 60);
        rig.hold(false, 2010);
        assert_eq!(rig.harness.take_device_news(), [STUCK, WELL]);
    }
}

#[test]
fn two_that_chatter_together_do_not_vouch_for_each_other() {
    let rig = Rig::new();
    for is_down in [true, false].repeat(1000) {
        rig.neighbour.set(is_down);
        rig.hold(is_down, 20);
    }
    assert_eq!(rig.stuck_and_presses().0, 0b110);
}

#[test]
fn tapping_at_a_human_rate_does_not_keep_a_masked_button_dead() {
    let rig = Rig::new();
    rig.rattle(40, 40, false);
    rig.tap(3);
    assert_eq!(rig.harness.take_device_news(), [STUCK, WELL]);
}

#[test]
fn the_last_button_that_a_node_can_have_is_reported_as_a_button() {
    let rig = Rig::new();
    rig.harness.context(|context| context.shared.set_stuck(MAX_DEVICES, true));
    assert_eq!(rig.harness.take_device_news(), ["button 64: stuck, so ignored"]);
}

#[test]
fn a_visitor_who_only_taps_fire_is_not_masked() {
    let rig = Rig::new();
    assert_eq!(rig.rattle(120, 11 * 60, false), None);
    assert_eq!(rig.rattle(100, 20, false), None);
    assert_eq!(rig.stuck_and_presses(), (0, 5700));
}

#[test]
fn one_that_pulses_slowly_is_masked_after_twenty_minutes_with_no_pause_and_no_company() {
    let rig = Rig::new();
    rig.hold(false, 2000);
    assert_eq!(rig.rattle(500, 21 * 60, false), Some(20 * 60));
    assert!(rig.idle_s() >= 60);
    rig.hold(false, 2000);
    assert_eq!(rig.harness.take_device_news(), [STUCK, WELL]);
    assert_eq!(rig.rattle(500, 21 * 60, true), None);
}

#[test]
fn a_beam_or_a_sensor_may_stay_closed_or_pulse_for_ever() {
    let rig = Rig::with(settings::Button { stuck_s: 0, ..Default::default() }, false);
    rig.rattle(40, 10, false);
    rig.hold(true, 300_000);
    assert_eq!((rig.reads_down(), rig.stuck_and_presses()), (true, (0, 251)));
}

#[test]
fn the_count_of_presses_wraps() {
    let rig = Rig::new();
    rig.harness.context(|context| context.shared.wear.presses[1] = u32::MAX);
    rig.tap(2);
    assert_eq!(rig.stuck_and_presses(), (0, 1));
}
