//! Pads that are nodes of their own, as the main node's gamepad driver sees them.

mod polled;
mod stream;

use core::cell::Cell;

use tockade_abi::driver::gamepad;
use tockade_capsules_core::Contact;
use tockade_exhibit::{Context, Control};
use tockade_kernel::Micros;
use tockade_pad_wire::polled::Scores;

pub use self::polled::PolledPads;
pub use self::stream::StreamPad;
use crate::gamepad::Pad;
use crate::health::{Health, Symptom, Trouble};

/// Longer than a pad takes to restart and to set up its radio.
const LONGEST_SILENCE: Micros = Micros::from_millis(10_000);
const UNHEARD: Trouble = Trouble("not heard; check the pad's power, its radio and its range");

/// Tells the main node's console of a pad that stays lost, since nobody reads the pad's own.
struct Absence {
    silence: Symptom,
    health: Health,
}

impl Absence {
    fn new(name: &'static str) -> Self {
        Self { silence: Symptom::default(), health: Health::new(name) }
    }

    /// Reports a pad that stays lost, unless this node's own radio is out of order.
    fn watch(&mut self, pad: &RadioPad, can_hear: bool, context: &mut Context) {
        let is_silent = can_hear && pad.is_lost();
        if self.silence.persists(is_silent, LONGEST_SILENCE, context.now()) {
            self.health.set(Some(UNHEARD), context);
        } else if !pad.is_lost() {
            self.health.set(None, context);
        }
    }
}

/// What was last heard of one pad. [`PolledPads`] or [`StreamPad`] keeps it up to date.
pub struct RadioPad {
    fitted: u8,
    /// `None` while the pad is lost, and before the pad's first message.
    heard: Cell<Option<Heard>>,
    presses: Cell<u32>,
    scores: Cell<Scores>,
}

#[derive(Clone, Copy, Default)]
struct Heard {
    x: i16,
    is_down: bool,
    /// The button has been down at some time since the pad was last read.
    was_down: bool,
}

impl RadioPad {
    pub fn polled() -> Self {
        Self::with(gamepad::STICK_X | gamepad::TILT | gamepad::A)
    }

    pub fn stream() -> Self {
        Self::with(gamepad::STICK_X | gamepad::A)
    }

    fn with(fitted: u8) -> Self {
        Self { fitted, heard: Cell::new(None), presses: Cell::new(0), scores: Cell::default() }
    }

    fn latest(&self) -> Heard {
        self.heard.get().unwrap_or_default()
    }

    fn hear(&self, x: i16, is_down: bool) {
        self.heard.set(Some(Heard { x, is_down, was_down: is_down || self.latest().was_down }));
    }

    fn press(&self, context: &mut Context) {
        self.presses.update(|presses| presses.wrapping_add(1));
        context.shared.inputs.note(Control::Other, context.now());
    }

    fn lose(&self) {
        self.heard.set(None);
    }
}

impl Pad for RadioPad {
    fn fitted(&self) -> u8 {
        self.fitted
    }

    fn stick(&self) -> [i16; 2] {
        [self.latest().x, 0]
    }

    fn buttons(&self) -> [Contact; 4] {
        let Heard { is_down, was_down, .. } = self.latest();
        let a = Contact { is_down: is_down || was_down, presses: self.presses.get() };
        [a, Contact::default(), Contact::default(), Contact::default()]
    }

    fn is_lost(&self) -> bool {
        self.heard.get().is_none()
    }

    fn mark_read(&self) {
        self.heard.update(|heard| heard.map(|heard| Heard { was_down: false, ..heard }));
    }

    fn show_scores(&self, scores: [u32; 2]) {
        self.scores.set(Scores::capped(scores));
    }
}
