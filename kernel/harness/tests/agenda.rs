//! When the kernel services each capsule.

use std::cell::RefCell;
use std::rc::Rc;

use proptest::prelude::*;
use tockade_harness::{Clock, Harness, Setup};
use tockade_kernel::{Capsule, Group, Instant, MAX_CAPSULES, Micros, System, divide};

/// Notes when it is serviced, and asks for each of its `times` in turn.
#[derive(Clone, Default)]
struct Diarist {
    times: Vec<Instant>,
    is_watchful: bool,
    is_patient: bool,
    serviced: Rc<RefCell<Vec<Instant>>>,
}

impl Capsule for Diarist {
    fn service(&mut self, system: &mut System) {
        let now = system.now();
        self.serviced.borrow_mut().push(now);
        self.times.iter().filter(|&&time| time > now).for_each(|&time| system.wake_at(time));
    }

    fn is_watchful(&self) -> bool {
        self.is_watchful
    }

    fn can_wait_for_restart(&self) -> bool {
        self.is_patient
    }
}

fn boot(clock: &Clock, diarists: &[Diarist]) -> Harness {
    diarists.iter().cloned().fold(Setup::new(clock), Setup::capsule).apps(&["app"]).boot()
}

/// One that is not watchful, one that is, and one that can wait for a restart.
fn one_of_each(clock: &Clock) -> (Harness, [Diarist; 3]) {
    let diarists = [(false, false), (true, false), (true, true)]
        .map(|(is_watchful, is_patient)| Diarist { is_watchful, is_patient, ..Diarist::default() });
    let harness = boot(clock, &diarists);
    harness.advance(5);
    assert!(diarists.iter().all(|diarist| diarist.serviced.take() == [Instant(0)]));
    (harness, diarists)
}

#[test]
fn an_interrupt_reaches_every_watchful_capsule_at_once() {
    let clock = Clock::default();
    let (harness, diarists) = one_of_each(&clock);
    clock.interrupt_line().raise_at(Instant(6000));
    harness.advance(5);
    let serviced = diarists.map(|diarist| diarist.serviced.take());
    assert_eq!(serviced, [vec![], vec![Instant(6000)], vec![Instant(6000)]]);
}

#[test]
fn only_a_capsule_that_can_wait_hears_of_a_restart_after_the_process_has_run() {
    let (harness, [deaf, watchful, patient]) = one_of_each(&Clock::default());
    let app = harness.app("app");
    app.crash();
    app.start();
    let restarted = harness.now();
    assert_eq!((watchful.serviced.take(), patient.serviced.take()), (vec![restarted], vec![]));
    harness.advance(5);
    assert_eq!(patient.serviced.take(), [restarted + Micros(200)]);
    assert_eq!(deaf.serviced.take(), []);
}

#[test]
fn no_capsule_waits_to_hear_that_a_process_has_ended_for_good() {
    let (harness, [_, _, patient]) = one_of_each(&Clock::default());
    harness.app("app").exit(0, 0);
    let ended = harness.now();
    harness.advance(5);
    assert_eq!(patient.serviced.take(), [ended]);
}

#[test]
fn each_member_of_a_group_is_serviced_at_the_times_that_it_asks_for() {
    let times = [Instant(3000), Instant(1000)];
    let diarists = times.map(|time| Diarist { times: vec![time], ..Diarist::default() });
    let members = Box::leak(Box::new(diarists.clone())).each_mut();
    let setup = Setup::new(&Clock::default()).capsule(Group::new(members));
    setup.apps(&["app"]).boot().advance(5);
    for diarist in diarists {
        assert_eq!(diarist.serviced.take(), [0, 1000, 3000].map(Instant));
    }
}

proptest! {
    #![proptest_config(tockade_harness::seeded(64))]

    /// The waits run from a microsecond to hours, across the wrap of the clock's low word.
    #[test]
    fn every_capsule_is_serviced_at_each_time_that_it_asks_for(
        before_wrap in 0..1_u64 << 20,
        waits in prop::collection::vec(prop::collection::vec((1..1_u64 << 34, 0..34_u32), 0..4), 1..=MAX_CAPSULES),
    ) {
        let start = Instant((1 << 32) - before_wrap);
        let diarists: Vec<_> = waits.iter().map(|waits| {
            let times = waits.iter().map(|&(wait, shift): &(u64, u32)| start + Micros((wait >> shift).max(1)));
            Diarist { times: times.collect(), ..Diarist::default() }
        }).collect();
        let harness = boot(&Clock::starting_at(start), &diarists);
        harness.app("app").park();
        harness.advance_by(Micros(1 << 34));
        for diarist in diarists {
            let serviced = diarist.serviced.take();
            prop_assert!(diarist.times.iter().all(|time| serviced.contains(time)));
            prop_assert!(serviced.len() <= 1 + diarist.times.len() + 16, "{serviced:?}");
        }
    }

    #[test]
    fn long_division_agrees_with_the_operator(dividend: u64, shift in 0..64, divisor in 1..=u16::MAX) {
        prop_assert_eq!(divide(dividend >> shift, divisor), (dividend >> shift) / u64::from(divisor));
    }
}
