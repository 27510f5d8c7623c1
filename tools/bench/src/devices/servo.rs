//! A hobby servo, whose arm follows the width of its pulses.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tockade_abi::settings;
use tockade_config::Pin;
use tockade_config::document::{Table, Value};

use crate::emulator::{Level, Signal, Wave};
use crate::model::{Channel, Description, DeviceVerb, Model, Scope, VerbReader, Wires, level};
use crate::trace::number;
use crate::values::Near;

const PERIOD: Duration = Duration::from_millis(20);
const PERIOD_TOLERANCE: Duration = Duration::from_micros(100);
/// An SG90 turns 60 degrees, which is 620 us of pulse, in 0.1 s.
const ARM_US_PER_S: f64 = 6200.0;
/// For times that were rounded to a nanosecond.
const ROUNDING_US: f64 = 0.005;

pub struct Servo {
    pin: Pin,
    limits: settings::Servo,
    powered: bool,
    pulse: Option<Duration>,
    /// A width, and when its first pulse will rise.
    coming: Option<(Duration, Duration)>,
    last_width_us: f64,
    /// The chip has started since the last pulse, and cannot know where the arm is.
    chip_is_new: bool,
    /// When the pulses last changed, and where the arm was.
    set_off: (Duration, f64),
    /// Where the arm is, as the pulse width that would hold it there.
    position_us: f64,
}

fn micros(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

/// Microseconds, to two decimal places.
fn rounded(time: Duration) -> Json {
    number((time.as_nanos() as f64 / 10.0).round() / 100.0)
}

impl Servo {
    pub fn new(pin: Pin, limits: settings::Servo) -> Self {
        let park_us = limits.park_us.into();
        Self {
            pin,
            limits,
            powered: false,
            pulse: None,
            coming: None,
            last_width_us: park_us,
            chip_is_new: true,
            set_off: (Duration::ZERO, park_us),
            position_us: park_us,
        }
    }

    /// Where the arm is, from 0 at the least of its travel to 1 at the most.
    pub fn travel(&self) -> f64 {
        let [min_us, max_us] = [self.limits.min_us, self.limits.max_us].map(f64::from);
        ((self.position_us - min_us) / (max_us - min_us).max(1.0)).clamp(0.0, 1.0)
    }

    /// The width of the pulses, which is 0 while there are none.
    fn pulse_us(&self) -> f64 {
        self.pulse.map_or(0.0, micros)
    }

    fn position_at(&self, time: Duration) -> f64 {
        let (since, from) = self.set_off;
        let reach = ARM_US_PER_S * time.saturating_sub(since).as_secs_f64();
        self.pulse.map_or(from, |pulse| micros(pulse).clamp(from - reach, from + reach))
    }

    fn follow(&mut self, at: Duration, pulse: Option<Duration>, wires: &mut Wires) {
        self.coming = None;
        if pulse == self.pulse {
            return;
        }
        self.set_off = (at, self.position_at(at));
        self.pulse = pulse;
        let Some(width) = pulse else { return wires.trace(at, json!({ "pulsing": false })) };
        wires.trace(at, json!({ "pulse_us": rounded(width) }));
        self.judge(at, micros(width), wires);
    }

    fn judge(&mut self, at: Duration, width_us: f64, wires: &mut Wires) {
        let settings::Servo { min_us, max_us, park_us, top_speed_us_per_s, .. } = self.limits;
        let travel = f64::from(min_us) - ROUNDING_US..=f64::from(max_us) + ROUNDING_US;
        if !travel.contains(&width_us) {
            wires.complain(at, format!("a pulse is outside its travel, {min_us} to {max_us} us"));
        }
        let step_us = f64::from(top_speed_us_per_s) * PERIOD.as_secs_f64();
        let near = |from: f64| (width_us - from).abs() <= step_us + ROUNDING_US;
        if !(near(self.last_width_us) || self.chip_is_new && near(park_us.into())) {
            let message = format!("its pulses change by over {top_speed_us_per_s} us a second");
            wires.complain(at, message);
        }
        (self.last_width_us, self.chip_is_new) = (width_us, false);
    }
}

impl Description for Servo {
    fn channels(&self) -> Vec<Channel> {
        Channel::only(self.pin)
    }

    fn readings(&self) -> Json {
        json!({ "pulse_us": rounded(self.pulse.unwrap_or_default()), "position_us": self.level() })
    }

    fn level(&self) -> Option<i32> {
        Some(self.position_us.round() as i32)
    }
}

impl Model for Servo {
    fn power(&mut self, at: Duration, on: bool, wires: &mut Wires) {
        self.follow(at, None, wires);
        (self.powered, self.chip_is_new) = (on, true);
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        if !self.powered {
            return;
        }
        // A wave that is replaced at the instant of its first pulse never had one.
        self.wait(at.saturating_sub(Duration::from_nanos(1)), wires);
        match *signal {
            Signal::Pwm { pin, wave: Wave::Pulses { first, period, high } } if pin == self.pin => {
                if period.abs_diff(PERIOD) > PERIOD_TOLERANCE {
                    wires.complain(at, format!("its pulses come every {period:?}, not {PERIOD:?}"));
                }
                self.coming = Some((high, first));
            }
            Signal::Pwm { pin, wave: Wave::Steady(held) } if pin == self.pin => {
                if held == Level::High {
                    wires.complain(at, "its wire is held high");
                }
                self.follow(at, None, wires);
            }
            Signal::Port(ref pins) if level(pins, self.pin) == Some(Level::High) => {
                wires.complain(at, "its wire is held high");
            }
            Signal::OddPulse { pin, .. } if pin == self.pin => {
                wires.complain(at, "a pulse was cut short or stretched, so the arm twitches");
            }
            Signal::Reset(_) => self.chip_is_new = true,
            _ => {}
        }
    }

    fn wait(&mut self, now: Duration, wires: &mut Wires) {
        if let Some((width, first)) = self.coming.filter(|&(_, first)| first <= now) {
            self.follow(first, Some(width), wires);
        }
        self.position_us = self.position_at(now);
    }
}

pub const VERBS: &[VerbReader] = &[("expect_pulse", expect_pulse)];

fn expect_pulse(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let us = keys.required("us").and_then(|us| us.number(0.0..=20_000.0));
    let us = Near::read(keys, us, Near::ROUNDING);
    let servo = scope.named::<Servo>(value, "a servo")?;
    servo.expect_near(us?, format!("the pulse of `{}` in us", servo.name), Servo::pulse_us)
}

#[cfg(test)]
mod tests {
    use tockade_config::Port;

    use super::*;
    use crate::devices::testing::{Rig, ms, us};
    use crate::emulator::PortState;

    const PIN: Pin = Port::D.pin(12);

    /// It may move by 100 us a pulse.
    fn servo() -> Rig<Servo> {
        let (min_us, max_us, park_us) = (600, 1250, 600);
        let limits =
            settings::Servo { min_us, max_us, park_us, top_speed_us_per_s: 5000, rest_ms: 0 };
        Rig::new(Servo::new(PIN, limits))
    }

    fn pulses(rig: &mut Rig<Servo>, widths_us: &[u64]) -> Vec<String> {
        for &width in widths_us {
            let wave = Wave::Pulses { first: rig.now, period: PERIOD, high: us(width) };
            rig.sense(Signal::Pwm { pin: PIN, wave }).pass(PERIOD);
        }
        rig.complaints()
    }

    #[test]
    fn its_travel_and_top_speed_hold_to_the_microsecond() {
        let sweep = [600, 700, 800, 900, 1000, 1100, 1200, 1250];
        let mut rig = servo();
        assert_eq!(pulses(&mut rig, &sweep), [""; 0]);
        assert!(pulses(&mut rig, &[1251])[0].contains("outside its travel"));
        assert!(pulses(&mut rig, &[1150])[0].contains("over 5000 us a second"));
        assert!(pulses(&mut servo(), &[599])[0].contains("outside its travel"));
    }

    #[test]
    fn only_a_chip_that_has_just_started_may_jump_and_only_to_park() {
        assert_eq!(pulses(&mut servo(), &[800]).len(), 1);
        for (reset, complaints) in [(false, 1), (true, 0)] {
            let mut rig = servo();
            pulses(&mut rig, &[700, 800, 900]);
            if reset {
                rig.sense(Signal::Reset(crate::emulator::ResetCause::Requested));
            }
            rig.sense(Signal::Pwm { pin: PIN, wave: Wave::Steady(Level::Open) }).pass(ms(500));
            assert_eq!(pulses(&mut rig, &[600]).len(), complaints);
        }
    }

    #[test]
    fn anything_but_whole_pulses_at_50_hz_is_refused_while_it_has_power() {
        let fast = Wave::Pulses { first: ms(0), period: ms(10), high: us(600) };
        for signal in [
            Signal::OddPulse { pin: PIN, high: us(300) },
            Signal::Pwm { pin: PIN, wave: fast },
            Signal::Pwm { pin: PIN, wave: Wave::Steady(Level::High) },
            Signal::Port(PortState { port: Port::D, driven: 1 << 12, high: 1 << 12 }),
        ] {
            assert_eq!(servo().sense(signal.clone()).complaints().len(), 1, "{signal:?}");
            assert_eq!(servo().power(false).sense(signal).complaints(), [""; 0]);
        }
    }

    #[test]
    fn the_arm_takes_time_and_stops_where_the_pulses_do() {
        let mut rig = servo();
        let wave = Wave::Pulses { first: ms(10), period: PERIOD, high: us(1250) };
        rig.sense(Signal::Pwm { pin: PIN, wave }).pass(ms(60));
        rig.sense(Signal::Pwm { pin: PIN, wave: Wave::Steady(Level::Low) }).pass(ms(500));
        assert_eq!(rig.part.readings(), json!({ "pulse_us": 0, "position_us": 910 }));
        let [start, stop] =
            [json!({ "pulse_us": 1250 }), json!({ "pulsing": false })].map(crate::Change::Readings);
        assert_eq!(rig.wires.changes, [(ms(10), start), (ms(60), stop)]);
    }
}
