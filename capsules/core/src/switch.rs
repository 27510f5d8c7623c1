//! A debounced contact. [`Buttons`](crate::Buttons) polls it, and any capsule may read it.

use core::cell::Cell;

use tockade_abi::settings;
use tockade_exhibit::{Context, Control};
use tockade_hil::InputPin;
use tockade_kernel::{Instant, Micros};

use crate::{Observation, Pace, StuckWatch};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contact {
    pub is_down: bool,
    /// A count that wraps. By comparing two readings, each reader finds the taps in between.
    pub presses: u32,
}

pub struct Switch<P: ?Sized> {
    settings: settings::Button,
    phase: Cell<Phase>,
    /// The debounced state of the contact, even while the switch is masked as stuck.
    is_closed: Cell<bool>,
    presses: Cell<u32>,
    watch: Cell<StuckWatch>,
    pin: P,
}

#[derive(Clone, Copy)]
enum Phase {
    /// Not polled yet. A button that is down at power-up is held, but was never pressed.
    Unknown,
    Steady,
    /// The last poll saw a change, which may have been a spike on a long cable.
    Suspected {
        since: Instant,
    },
    Bouncing {
        until: Instant,
    },
}

impl<P: InputPin> Switch<P> {
    pub fn new(pin: P, settings: settings::Button) -> Self {
        let (is_closed, presses, watch) = Default::default();
        Self { settings, phase: Cell::new(Phase::Unknown), is_closed, presses, watch, pin }
    }
}

impl<P: InputPin + ?Sized> Switch<P> {
    /// A switch that is masked as stuck reads as up, and counts no presses.
    pub fn contact(&self) -> Contact {
        Contact { is_down: self.is_closed.get() && !self.is_stuck(), presses: self.presses.get() }
    }

    pub(crate) fn is_stuck(&self) -> bool {
        self.watch.get().is_stuck()
    }

    pub(crate) fn awaits_confirmation(&self) -> bool {
        matches!(self.phase.get(), Phase::Suspected { .. })
    }

    /// If someone has just pressed or released the switch, records that input and returns its time.
    pub(crate) fn poll(
        &self,
        control: Control,
        now: Instant,
        context: &mut Context,
    ) -> Option<Instant> {
        let changed_at = self.debounce(now);
        let (has_changed, is_closed) = (changed_at.is_some(), self.is_closed.get());
        let (was_stuck, is_push_button) = (self.is_stuck(), self.settings.stuck_s != 0);
        // Most polls find a working button at rest, which needs no check for being stuck.
        if is_push_button && (has_changed || is_closed || was_stuck) {
            let limit = Micros::from_millis(1000 * u32::from(self.settings.stuck_s));
            let seen = Observation::of_contact(has_changed, is_closed.then_some(limit));
            let mut watch = self.watch.get();
            watch.observe(control, Pace::BUTTON, seen, now, context);
            self.watch.set(watch);
        }
        // Apps already saw a release when the button was masked, so do not report another.
        if !has_changed || self.is_stuck() || (was_stuck && !is_closed) {
            return None;
        }
        self.presses.update(|presses| presses.wrapping_add(is_closed.into()));
        // A push button springs back by itself, but a toggle switch takes a hand both ways.
        if (is_closed || !is_push_button) && self.watch.get().shows_player() {
            context.shared.inputs.note(control, context.now());
        }
        changed_at
    }

    /// A change needs two polls in a row that agree. At the second, this returns the first's time.
    fn debounce(&self, now: Instant) -> Option<Instant> {
        let is_closed = self.pin.is_high() == self.settings.active_high;
        let phase = match self.phase.get() {
            Phase::Unknown => {
                self.is_closed.set(is_closed);
                Phase::Steady
            }
            Phase::Bouncing { until } if now < until => return None,
            _ if is_closed == self.is_closed.get() => Phase::Steady,
            Phase::Steady | Phase::Bouncing { .. } => Phase::Suspected { since: now },
            Phase::Suspected { since } => {
                self.is_closed.set(is_closed);
                let until = now + Micros::from_millis(self.settings.debounce_ms.into());
                self.phase.set(Phase::Bouncing { until });
                return Some(since);
            }
        };
        self.phase.set(phase);
        None
    }
}
