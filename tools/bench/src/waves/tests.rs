//! The edges that each kind of signal is drawn as.

use tockade_config::{Pin, Port};

use super::*;
use crate::emulator::{Burst, Level, Scan, Wave};

const PIN: Pin = Port::E.pin(2);
const OTHER: Pin = Port::C.pin(6);

fn ns(ns: u64) -> Duration {
    Duration::from_nanos(ns)
}

fn drawn(span: Range<u64>, signals: &[(u64, Signal)]) -> String {
    let mut wire = Wire::new(String::new(), PIN, Value::Z, &span);
    signals.iter().for_each(|(at, signal)| wire.sense(*at, signal));
    wire.finish();
    wire.edges().map(|(at, value)| format!("{value}@{at}")).collect::<Vec<_>>().join(" ")
}

fn pulses(first: u64, high: u64) -> Signal {
    Signal::Pwm {
        pin: PIN,
        wave: Wave::Pulses { first: ns(first), period: ns(1000), high: ns(high) },
    }
}

#[test]
fn pulses_repeat_and_a_span_can_begin_within_one() {
    assert_eq!(drawn(0..1200, &[(5, pulses(10, 300))]), "z@0 0@5 1@10 0@310 1@1010");
    let late = 1_000_000_000_000;
    let expected = format!("1@{} 0@{}", late + 100, late + 300);
    assert_eq!(drawn(late + 100..late + 900, &[(0, pulses(0, 300))]), expected);
}

#[test]
fn a_pulse_can_be_stretched_cut_or_held() {
    let odd = |high| (high, Signal::OddPulse { pin: PIN, high: ns(high) });
    let steady = |level| (100, Signal::Pwm { pin: PIN, wave: Wave::Steady(level) });
    let after = |signals: &[_]| drawn(0..1900, &[&[(0, pulses(0, 300))], signals].concat());
    assert_eq!(after(&[(100, pulses(1000, 600)), odd(600)]), "1@0 0@600 1@1000 0@1600");
    assert_eq!(after(&[odd(100), steady(Level::Open)]), "1@0 z@100");
    assert_eq!(after(&[steady(Level::High)]), "1@0");
}

#[test]
fn an_spi_clock_follows_its_mode() {
    for (mode, start, end) in [
        (0, "0@0 1@5 0@10", "1@75 0@80"),
        (1, "1@0 0@5 1@10", "1@70 0@75"),
        (2, "1@0 0@5 1@10", "0@75 1@80"),
        (3, "0@0 1@5 0@10", "0@70 1@75"),
    ] {
        let burst = Burst {
            clock: Some(PIN),
            data: OTHER,
            mode,
            start: ns(0),
            bit_ns: 10.0,
            bytes: vec![0],
        };
        let edges = drawn(0..100, &[(80, Signal::Spi(burst))]);
        assert!(edges.starts_with(start) && edges.ends_with(end), "{mode}: {edges}");
    }
}

#[test]
fn a_scans_words_change_after_the_clock_rises_and_are_unknown_past_the_last_pass() {
    let pass = |port, clock| {
        let (clock, words) = (Some(clock), [4, 0].into());
        let scan =
            Scan { port, driven: 4, clock, start: ns(100), period_ns: 100.0, words, repeat: false };
        drawn(50..1000, &[(200, Signal::Scan(scan))])
    };
    assert_eq!(pass(Port::E, OTHER), "z@50 1@125 0@225 x@300");
    assert_eq!(pass(Port::F, PIN), "z@50 1@100 0@150 1@200 0@250 x@300");
}
