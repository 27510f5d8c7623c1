//! A coin acceptor's pulses, and what becomes of the credits.

use tockade_abi::driver::coin::{CREDITS, FINISH, IS_STUCK, SPEND};
use tockade_abi::manifest::{Policy, Restart};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_capsules_extra::coin::CoinAcceptor;
use tockade_harness::fake::Pin;
use tockade_harness::{App, Clock, Harness, Setup, Tbf};
use tockade_kernel::Instant;

struct Rig {
    harness: Harness,
    line: Pin,
}

impl Rig {
    /// `game` is in the foreground, and `other` behind it.
    fn at_power_on(pulses_per_credit: u8) -> Self {
        let (line, settings) =
            (Pin::default(), settings::Coin { pulses_per_credit, active_high: false });
        line.set(true);
        let policy = Policy { drivers: DriverSet::only(Driver::Coin), restart: Restart::Always };
        let harness = Setup::new(&Clock::default())
            .capsule(CoinAcceptor::new(line.clone(), settings))
            .apps(&["game", "other"])
            .policy("game", policy)
            .policy("other", policy)
            .service_app(Tbf::new("service"))
            .boot();
        Self { harness, line }
    }

    fn new(pulses_per_credit: u8) -> Self {
        let rig = Self::at_power_on(pulses_per_credit);
        rig.harness.advance(1100);
        rig
    }

    fn in_a_paid_play() -> Self {
        let rig = Self::new(1);
        rig.pulse(3, 50, 50);
        assert_eq!(rig.call(SPEND, 2), Ok(Reply::Done));
        rig
    }

    fn pulse(&self, times: u32, low_ms: u32, high_ms: u32) {
        for _ in 0..times {
            self.line.set(false);
            self.harness.advance(low_ms);
            self.line.set(true);
            self.harness.advance(high_ms);
        }
    }

    fn game(&self) -> App {
        self.harness.app("game")
    }

    fn call(&self, command: u32, credits: u32) -> Result<Reply, ErrorCode> {
        self.game().command(Driver::Coin, command, credits, 0)
    }

    fn credits_seen_by(&self, app: &str) -> u32 {
        match self.harness.app(app).command(Driver::Coin, CREDITS, 0, 0) {
            Ok(Reply::Three(credits, ..)) => credits,
            other => panic!("{other:?} is no balance"),
        }
    }

    fn credits(&self) -> u32 {
        self.credits_seen_by("other")
    }

    fn audited(&self) -> u32 {
        self.harness.context(|context| context.shared.wear.credits)
    }
}

#[test]
fn every_pulse_from_20_to_120_ms_counts_whenever_it_comes() {
    let rig = Rig::new(1);
    for width_ms in 20..=120 {
        rig.pulse(2, width_ms, 20);
        rig.harness.advance(width_ms % 4);
    }
    assert_eq!((rig.credits(), rig.audited()), (202, 202));
}

#[test]
fn pulses_add_up_to_credits_and_each_is_a_sign_of_a_visitor() {
    let rig = Rig::new(4);
    rig.pulse(1, 30, 5000);
    assert!(rig.harness.context(|context| context.shared.inputs.latest()) > Instant(0));
    rig.pulse(10, 30, 100);
    assert_eq!((rig.call(CREDITS, 0), rig.audited()), (Ok(Reply::Three(2, 3, 4)), 2));
}

#[test]
fn spikes_and_mains_hum_buy_nothing_and_a_bouncing_pulse_counts_once() {
    let rig = Rig::new(1);
    rig.pulse(50, 3, 51);
    rig.pulse(200, 10, 10);
    assert_eq!(rig.credits(), 0);
    rig.pulse(3, 1, 1);
    rig.pulse(2, 30, 5);
    rig.harness.advance(50);
    assert_eq!(rig.credits(), 1);
}

#[test]
fn glitches_at_power_up_buy_nothing_however_long_they_go_on() {
    let rig = Rig::at_power_on(1);
    rig.pulse(6, 50, 700);
    assert_eq!(rig.credits(), 0);
    rig.harness.advance(400);
    rig.pulse(1, 50, 50);
    assert_eq!(rig.credits(), 1);
}

#[test]
fn a_stuck_line_buys_nothing_until_it_has_settled_again() {
    let rig = Rig::new(1);
    rig.pulse(1, 300, 100);
    rig.pulse(1, 50, 50);
    assert_eq!((rig.credits(), rig.call(IS_STUCK, 0)), (0, Ok(Reply::One(1))));
    assert_eq!(rig.harness.troubles(), ["coin: its line is stuck, so coins give no credit"]);
    rig.harness.advance(1000);
    rig.pulse(1, 50, 50);
    assert_eq!((rig.credits(), rig.call(IS_STUCK, 0)), (1, Ok(Reply::One(0))));
    assert_eq!(rig.harness.troubles(), [""; 0]);
}

#[test]
fn a_paid_play_is_a_visitors_until_it_is_finished_or_its_game_crashes() {
    let ends: [fn(&Rig); 2] = [|rig| _ = rig.call(FINISH, 0), |rig| rig.game().crash()];
    for end in ends {
        let rig = Rig::in_a_paid_play();
        let is_playing = || rig.harness.context(|context| context.shared.is_visitor_playing());
        rig.harness.advance(70_000);
        assert!(is_playing());
        end(&rig);
        rig.harness.advance(10);
        assert!(!is_playing());
    }
}

#[test]
fn only_the_foreground_spends_and_only_what_there_is() {
    let rig = Rig::in_a_paid_play();
    assert_eq!(rig.call(SPEND, 2), Err(ErrorCode::Size));
    for command in [SPEND, FINISH] {
        let other = rig.harness.app("other");
        assert_eq!(other.command(Driver::Coin, command, 1, 0), Err(ErrorCode::Reserve));
    }
    assert_eq!(rig.credits(), 1);
}

#[test]
fn a_demo_cannot_spend() {
    let launcher = Policy { drivers: DriverSet::only(Driver::Launcher), ..Policy::default() };
    let settings = settings::Coin { pulses_per_credit: 1, active_high: true };
    let harness = Setup::new(&Clock::default())
        .capsule(CoinAcceptor::new(Pin::default(), settings))
        .capsule(tockade_capsules_core::Launcher::new(tockade_harness::PROCESS_CONTROL))
        .apps(&["launcher", "game"])
        .policy("launcher", launcher)
        .policy("game", Policy { drivers: DriverSet::only(Driver::Coin), ..Policy::default() })
        .boot();
    for (is_demo, outcome) in [(1, Err(ErrorCode::Reserve)), (0, Ok(Reply::Done))] {
        let launch = tockade_abi::driver::launcher::LAUNCH;
        harness.app("launcher").command(Driver::Launcher, launch, 1, is_demo).unwrap();
        assert_eq!(harness.app("game").command(Driver::Coin, SPEND, 0, 0), outcome);
        harness.app("game").exit(0, 0);
    }
}

#[test]
fn a_crash_gives_the_plays_credits_back_once_and_the_audits_do_not_count_them_again() {
    let rig = Rig::in_a_paid_play();
    for _ in 0..2 {
        rig.game().crash();
        assert_eq!((rig.credits_seen_by("game"), rig.audited()), (3, 3));
    }
}

#[test]
fn so_does_an_install_unless_the_game_plays_on_after_it() {
    for (plays_on, credits) in [(true, 1), (false, 3)] {
        let rig = Rig::in_a_paid_play();
        rig.harness.supervisor(|supervisor| supervisor.set_loading(Some(0)));
        rig.harness.advance(100);
        rig.harness.supervisor(|supervisor| {
            if !plays_on {
                supervisor.terminate(0).unwrap();
            }
            supervisor.set_loading(None);
        });
        rig.harness.advance(100);
        assert_eq!(rig.credits_seen_by("other"), credits);
    }
}

#[test]
fn so_does_opening_the_service_menu() {
    let rig = Rig::in_a_paid_play();
    assert!(rig.harness.supervisor(|supervisor| supervisor.open_service()));
    assert_eq!(rig.credits_seen_by("service"), 3);
}

#[test]
fn so_does_an_order_to_sleep() {
    let rig = Rig::in_a_paid_play();
    rig.harness.context(|context| context.shared.sleep_now(tockade_harness::PROCESS_CONTROL));
    rig.harness.advance(10);
    rig.harness.context(|context| context.shared.wake());
    rig.harness.advance(10);
    assert_eq!(rig.credits_seen_by("game"), 3);
}

#[test]
fn a_play_that_was_finished_or_left_is_not_refunded() {
    let rig = Rig::in_a_paid_play();
    assert_eq!(rig.call(FINISH, 0), Ok(Reply::Done));
    rig.game().crash();
    assert_eq!(rig.credits(), 1);

    let rig = Rig::in_a_paid_play();
    rig.harness.app("other").crash();
    rig.harness.advance(2000);
    rig.game().exit(0, 0);
    assert_eq!(rig.credits(), 1);
}
