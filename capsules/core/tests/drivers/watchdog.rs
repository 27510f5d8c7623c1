//! When the watchdog is fed.

use std::cell::RefCell;
use std::rc::Rc;

use tockade_capsules_core::Watchdog;
use tockade_harness::{Clock, Harness, Setup};
use tockade_hil::{self as hil, Timeout};

type Log<T> = Rc<RefCell<Vec<T>>>;

/// Keeps the millisecond of each feed, and each timeout that is set.
#[derive(Clone, Default)]
struct Timer {
    clock: Clock,
    feeds: Log<u64>,
    timeouts: Log<Timeout>,
}

impl hil::Watchdog for Timer {
    fn feed(&mut self) {
        self.feeds.borrow_mut().push(self.clock.now().0 / 1000);
    }

    fn set_timeout(&mut self, timeout: Timeout) {
        self.timeouts.borrow_mut().push(timeout);
        self.feed();
    }
}

fn boot_node(apps: &[&str], has_actuators: bool) -> (Harness, Timer) {
    let timer = Timer::default();
    let watchdog = Watchdog::new(timer.clone(), has_actuators);
    (Setup::new(&timer.clock).capsule(watchdog).apps(apps).boot(), timer)
}

fn boot(apps: &[&str]) -> (Harness, Log<u64>) {
    let (board, timer) = boot_node(apps, false);
    (board, timer.feeds)
}

#[test]
fn it_is_fed_each_second_with_no_app_and_beside_one_that_spins() {
    for apps in [&[][..], &["spinner"]] {
        let (board, feeds) = boot(apps);
        board.advance(3500);
        assert_eq!(feeds.take(), [0, 1000, 2000, 3000]);
    }
}

#[test]
fn it_is_fed_while_a_game_is_being_loaded() {
    let (board, feeds) = boot(&["game"]);
    board.supervisor(|supervisor| supervisor.set_loading(Some(0)));
    board.advance(2500);
    assert_eq!(feeds.take(), [0, 1000, 2000]);
}

#[test]
fn it_goes_hungry_for_as_long_as_the_scan_is_dead() {
    let (board, feeds) = boot(&["game"]);
    for is_dead in [false, true, false] {
        board.context(|context| context.shared.is_scan_dead = is_dead);
        board.advance(1900);
    }
    assert_eq!(feeds.take(), [0, 1000, 4000, 5000]);
}

#[test]
fn a_node_with_actuators_has_the_short_timeout_and_is_fed_every_50_ms() {
    let (board, timer) = boot_node(&["spinner"], true);
    board.advance(220);
    assert_eq!(timer.timeouts.take(), [Timeout::Short]);
    assert_eq!(timer.feeds.take(), [0, 50, 100, 150, 200]);
}

#[test]
fn its_timeout_is_long_only_from_after_the_actuators_stop_until_before_an_app_runs() {
    let (board, timer) = boot_node(&["game"], true);
    board.advance(10);
    timer.timeouts.take();
    board.supervisor(|supervisor| supervisor.set_loading(Some(0)));
    board.advance(1);
    assert_eq!(timer.timeouts.take(), []);
    board.advance(50);
    assert_eq!(timer.timeouts.take(), [Timeout::Long]);

    board.supervisor(|supervisor| supervisor.set_loading(None));
    board.app("game").start();
    assert_eq!(timer.timeouts.take(), [Timeout::Short]);
}
