//! A debounced contact. [`Buttons`](crate::Buttons) polls it, and any capsule may read it.

use core::cell::Cell;

use tockade_abi::settings;
use tockade_kernel::hil::InputPin;
use tockade_kernel::{Instant, Micros};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contact {
    pub is_down: bool,
    /// A count that wraps. By comparing two readings, each reader finds the taps in between.
    pub presses: u32,
}

pub struct Switch<P: ?Sized> {
    settings: settings::Button,
    phase: Cell<Phase>,
    contact: Cell<Contact>,
    pin: P,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// Not polled yet. A button that is down at power-up is held, but was never pressed.
    Unknown,
    Steady,
    /// The last poll saw a change, which may have been a spike on a long cable.
    Suspected,
    Bouncing {
        until: Instant,
    },
}

impl<P: InputPin> Switch<P> {
    pub fn new(pin: P, settings: settings::Button) -> Self {
        Self { settings, phase: Cell::new(Phase::Unknown), contact: Cell::default(), pin }
    }
}

impl<P: InputPin + ?Sized> Switch<P> {
    pub fn contact(&self) -> Contact {
        self.contact.get()
    }

    pub(crate) fn awaits_confirmation(&self) -> bool {
        self.phase.get() == Phase::Suspected
    }

    /// Says whether the contact has changed. That takes two polls in a row that agree.
    pub(crate) fn poll(&self, now: Instant) -> bool {
        let is_down = self.pin.is_high() == self.settings.active_high;
        let old = self.contact.get();
        let phase = match self.phase.get() {
            Phase::Unknown => {
                self.contact.set(Contact { is_down, ..old });
                Phase::Steady
            }
            Phase::Bouncing { until } if now < until => return false,
            _ if is_down == old.is_down => Phase::Steady,
            Phase::Steady | Phase::Bouncing { .. } => Phase::Suspected,
            Phase::Suspected => {
                let presses = old.presses.wrapping_add(is_down.into());
                self.contact.set(Contact { is_down, presses });
                let until = now + Micros::from_millis(self.settings.debounce_ms.into());
                Phase::Bouncing { until }
            }
        };
        self.phase.set(phase);
        matches!(phase, Phase::Bouncing { .. })
    }
}
