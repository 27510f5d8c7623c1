//! A normally open push button, whose contact can bounce.

use std::time::Duration;

use tockade_abi::settings;
use tockade_config::Pin;

use crate::Change;
use crate::emulator::{Input, Level};
use crate::model::{Control, Description, Model, Wires};

/// How long a bouncing contact stays made or broken. Uneven, so that no rate of polling misses it.
const BOUNCE_US: std::ops::Range<u64> = 50..700;

pub struct Button {
    pin: Pin,
    /// The pin's level when released, and when pressed.
    levels: [Level; 2],
    pressed: bool,
    settings: settings::Button,
    noise: fastrand::Rng,
}

impl Button {
    /// A bare contact, so the firmware must switch a pull resistor on.
    pub fn new(pin: Pin, settings: settings::Button) -> Self {
        let closed = if settings.active_high { Level::High } else { Level::Low };
        Self { settings, ..Self::with_levels(pin, [Level::Open, closed]) }
    }

    pub fn with_pull_down(pin: Pin) -> Self {
        Self::with_levels(pin, [Level::Low, Level::High])
    }

    /// An open collector, which pulls low at 0, when its beam is broken.
    pub fn beam(pin: Pin) -> Self {
        Self { pressed: true, ..Self::with_levels(pin, [Level::Low, Level::Open]) }
    }

    fn with_levels(pin: Pin, levels: [Level; 2]) -> Self {
        let noise = fastrand::Rng::with_seed(pin.number.into());
        Self { pin, levels, pressed: false, settings: settings::Button::default(), noise }
    }

    fn drive(&self, at: Duration, closed: bool, wires: &mut Wires) {
        let level = self.levels[usize::from(closed)];
        wires.inputs.push_back((at, Input::Pin { pin: self.pin, level }));
    }
}

impl Description for Button {
    fn control(&self) -> Option<Control> {
        Some(Control::switch(self.pressed, self.settings))
    }
}

impl Model for Button {
    fn power(&mut self, at: Duration, _on: bool, wires: &mut Wires) {
        if wires.inputs.is_empty() {
            self.drive(at, self.pressed, wires);
        }
    }

    fn set(&mut self, at: Duration, to: i32, bounce: Duration, wires: &mut Wires) {
        let pressed = to != 0;
        if std::mem::replace(&mut self.pressed, pressed) == pressed {
            return;
        }
        wires.changes.push((at, Change::Input { value: to }));
        // A new move ends the last one's bounce.
        wires.inputs.clear();
        let (mut time, mut closed) = (at, pressed);
        while time < at + bounce {
            self.drive(time, closed, wires);
            time += Duration::from_micros(self.noise.u64(BOUNCE_US));
            closed = !closed;
        }
        self.drive(at + bounce, pressed, wires);
    }
}

#[cfg(test)]
mod tests {
    use tockade_config::Port;

    use super::*;

    const PIN: Pin = Port::F.pin(13);
    const ZERO: Duration = Duration::ZERO;

    fn ms(ms: u64) -> Duration {
        Duration::from_millis(ms)
    }

    fn levels(wires: &mut Wires) -> Vec<(Duration, Level)> {
        let level = |(at, input)| match input {
            Input::Pin { pin: PIN, level } => (at, level),
            other => panic!("a button gave {other:?}"),
        };
        wires.inputs.drain(..).map(level).collect()
    }

    #[test]
    fn a_contact_is_open_until_it_is_pressed_to_its_rail() {
        for (active_high, rail) in [(false, Level::Low), (true, Level::High)] {
            let mut wires = Wires::default();
            let mut button = Button::new(
                PIN,
                settings::Button { debounce_ms: 0, active_high, ..Default::default() },
            );
            button.power(ZERO, true, &mut wires);
            assert_eq!(levels(&mut wires), [(ZERO, Level::Open)]);
            button.set(ms(5), 1, ZERO, &mut wires);
            assert_eq!(levels(&mut wires), [(ms(5), rail)]);
            assert_eq!(button.level(), Some(1));
        }
    }

    #[test]
    fn a_beam_rests_at_one_and_pulls_low_when_it_is_broken() {
        let (mut beam, mut wires) = (Button::beam(PIN), Wires::default());
        beam.power(ZERO, true, &mut wires);
        assert_eq!((beam.level(), levels(&mut wires)), (Some(1), vec![(ZERO, Level::Open)]));
        beam.set(ms(5), 0, ZERO, &mut wires);
        assert_eq!(levels(&mut wires), [(ms(5), Level::Low)]);
    }

    #[test]
    fn a_bouncing_contact_chatters_and_then_settles_on_time() {
        let (mut button, mut wires) = (Button::with_pull_down(PIN), Wires::default());
        button.set(ms(10), 1, ms(5), &mut wires);

        let levels = levels(&mut wires);
        assert_eq!(levels.first(), Some(&(ms(10), Level::High)));
        assert_eq!(levels.last(), Some(&(ms(15), Level::High)));
        assert!(levels.iter().filter(|(_, level)| *level == Level::Low).count() >= 3);
        assert!(levels.is_sorted_by_key(|&(at, _)| at));
        assert_eq!(wires.changes, [(ms(10), Change::Input { value: 1 })]);
    }

    #[test]
    fn a_release_during_the_bounce_leaves_the_button_released() {
        let (mut button, mut wires) = (Button::with_pull_down(PIN), Wires::default());
        button.set(ms(10), 1, ms(5), &mut wires);
        button.set(ms(11), 0, ZERO, &mut wires);
        assert_eq!(levels(&mut wires).last(), Some(&(ms(11), Level::Low)));
    }
}
