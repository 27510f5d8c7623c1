//! Fake hardware that only the testbed needs. The rest is in `tockade-harness`.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use tockade_abi::driver::gamepad::{A, B, Reading, SELECT, START};
use tockade_capsules_core::Contact;
use tockade_capsules_extra::gamepad::Pad;
use tockade_harness::Clock;
use tockade_hil::InputPin;
use tockade_kernel::{Instant, Micros};

/// One player's controls, for the gamepad capsule.
#[derive(Default)]
pub struct FakePad {
    reading: Cell<Reading>,
    contacts: Cell<[Contact; 4]>,
    scores: Cell<Vec<[u32; 2]>>,
}

impl FakePad {
    /// Each button in `pressed` counts as one more press.
    pub fn set(&self, reading: Reading) {
        let mut contacts = self.contacts.get();
        for (contact, bit) in contacts.iter_mut().zip([A, B, START, SELECT]) {
            contact.is_down = reading.held & bit != 0;
            contact.presses += u32::from(reading.pressed & bit != 0);
        }
        self.reading.set(reading);
        self.contacts.set(contacts);
    }

    /// Each pair of scores that the pad has shown since the last call.
    pub fn take_scores(&self) -> Vec<[u32; 2]> {
        self.scores.take()
    }
}

impl Pad for FakePad {
    fn fitted(&self) -> u8 {
        self.reading.get().fitted
    }

    fn stick(&self) -> [i16; 2] {
        [self.reading.get().x, self.reading.get().y]
    }

    fn buttons(&self) -> [Contact; 4] {
        self.contacts.get()
    }

    fn is_lost(&self) -> bool {
        self.reading.get().lost != 0
    }

    fn show_scores(&self, scores: [u32; 2]) {
        self.scores.set([self.scores.take(), vec![scores]].concat());
    }
}

/// A button that springs back by itself. Clones are the same button.
#[derive(Clone)]
pub(crate) struct PushButton {
    clock: Clock,
    taps: Rc<RefCell<Vec<Range<Instant>>>>,
}

impl PushButton {
    pub fn new(clock: &Clock) -> Self {
        Self { clock: clock.clone(), taps: Rc::default() }
    }

    pub fn tap_after(&self, delay_ms: u32) {
        let start = self.clock.now() + Micros::from_millis(delay_ms);
        self.taps.borrow_mut().push(start..start + Micros::from_millis(15));
    }
}

impl InputPin for PushButton {
    fn is_high(&self) -> bool {
        !self.taps.borrow().iter().any(|tap| tap.contains(&self.clock.now()))
    }
}
