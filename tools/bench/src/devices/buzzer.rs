//! A passive buzzer behind a transistor, whose input has a pull-down.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tockade_config::Pin;
use tockade_config::document::{Table, Value};

use crate::Change;
use crate::emulator::{Level, Signal, Wave};
use crate::model::{Channel, Description, DeviceVerb, Model, Scope, VerbReader, Wires, level};
use crate::values::Near;

const AUDIBLE_HZ: RangeInclusive<u32> = 20..=20_000;
/// A wave that lasts no longer than this is only a timer being set up, register by register.
const SETTLING: Duration = Duration::from_micros(20);

pub struct Buzzer {
    pin: Pin,
    /// The pitch now, which is 0 in silence.
    hz: u32,
    last_tone_hz: Option<u32>,
    beeps: u32,
    unsettled: Option<(Duration, Wave)>,
}

impl Buzzer {
    pub fn new(pin: Pin) -> Self {
        Self { pin, hz: 0, last_tone_hz: None, beeps: 0, unsettled: None }
    }

    fn follow(&mut self, at: Duration, wave: Wave, wires: &mut Wires) {
        let hz = match wave {
            Wave::Pulses { period, .. } => period.as_secs_f64().recip().round() as u32,
            Wave::Steady(_) => 0,
        };
        if wave == Wave::Steady(Level::High) {
            wires.complain(at, "its wire is held high, which heats its coil");
        } else if matches!(wave, Wave::Pulses { .. }) && !AUDIBLE_HZ.contains(&hz) {
            wires.complain(at, format!("it is driven at {hz} Hz, which nobody can hear"));
        }
        if std::mem::replace(&mut self.hz, hz) == hz {
            return;
        }
        wires.changes.push((at, Change::Tone { hz }));
        if hz > 0 {
            (self.last_tone_hz, self.beeps) = (Some(hz), self.beeps + 1);
        }
    }
}

impl Description for Buzzer {
    fn channels(&self) -> Vec<Channel> {
        Channel::only(self.pin)
    }

    fn readings(&self) -> Json {
        json!({ "last_tone_hz": self.last_tone_hz, "beeps": self.beeps })
    }

    fn level(&self) -> Option<i32> {
        Some(self.hz as i32)
    }

    fn report(&self) -> Json {
        json!({ "beeps": self.beeps })
    }

    fn plays_tones(&self) -> bool {
        true
    }
}

impl Model for Buzzer {
    fn power(&mut self, at: Duration, _on: bool, wires: &mut Wires) {
        self.unsettled = None;
        self.follow(at, Wave::Steady(Level::Open), wires);
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        match *signal {
            Signal::Pwm { pin, wave } if pin == self.pin => {
                self.wait(at, wires);
                self.unsettled = Some((at + SETTLING, wave));
            }
            Signal::Port(ref pins) if level(pins, self.pin) == Some(Level::High) => {
                wires.complain(at, "its wire is held high, and not by its timer");
            }
            _ => {}
        }
    }

    fn wait(&mut self, now: Duration, wires: &mut Wires) {
        if let Some((at, wave)) = self.unsettled.take_if(|(at, _)| *at <= now) {
            self.follow(at, wave, wires);
        }
    }
}

pub const VERBS: &[VerbReader] = &[("expect_beeps", expect_beeps), ("expect_tone", expect_tone)];

fn expect_beeps(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let (count, buzzer) = (Near::count(value, keys), scope.only::<Buzzer>(value, "buzzer")?);
    buzzer.expect_near(count?, "the count of beeps", |it| it.beeps.into())
}

fn expect_tone(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let (hz, buzzer) = (Near::count(value, keys), scope.only::<Buzzer>(value, "buzzer")?);
    buzzer.expect_near(hz?, "the buzzer's pitch in Hz", |it| it.hz.into())
}

#[cfg(test)]
mod tests {
    use tockade_config::Port;

    use super::*;
    use crate::devices::testing::{Rig, ms, us};

    const PIN: Pin = Port::C.pin(6);

    fn square(period_us: u64) -> Signal {
        let wave = Wave::Pulses { first: us(0), period: us(period_us), high: us(period_us / 2) };
        Signal::Pwm { pin: PIN, wave }
    }

    fn steady(level: Level) -> Signal {
        Signal::Pwm { pin: PIN, wave: Wave::Steady(level) }
    }

    #[test]
    fn a_click_is_counted_once_and_remembered() {
        let mut rig = Rig::new(Buzzer::new(PIN));
        rig.sense(steady(Level::High)).pass(us(1)).sense(square(500)).pass(ms(5));
        assert_eq!(rig.part.level(), Some(2000));
        rig.sense(steady(Level::Low)).pass(ms(5));
        let tone = |at_us, hz| (us(at_us), Change::Tone { hz });
        assert_eq!(rig.wires.changes, [tone(21, 2000), tone(5021, 0)]);
        assert_eq!(rig.part.readings(), json!({ "last_tone_hz": 2000, "beeps": 1 }));
        assert_eq!((rig.part.level(), rig.complaints().len()), (Some(0), 0));
    }

    #[test]
    fn it_complains_of_a_steady_current_and_of_what_cannot_be_heard() {
        for signal in [steady(Level::High), square(40), square(60_000)] {
            assert_eq!(Rig::new(Buzzer::new(PIN)).sense(signal).pass(ms(1)).complaints().len(), 1);
        }
    }
}
