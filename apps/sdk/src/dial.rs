//! Working a list with whatever a pad has: a stick, a tilt, or one button and nothing else.

use crate::{Button, Control, Pad, STEP_MS};

const FIRST_REPEAT_MS: u32 = 400;
const REPEAT_MS: u32 = 140;
/// A stick that is over for longer has stuck, or its pad has been put down on its side.
const LAST_REPEAT_MS: u32 = 6000;
/// With no stick, a press this long chooses.
const HOLD_MS: u32 = 700;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Left,
    Right,
    Up,
    Down,
    /// A short press, on a pad with no stick.
    Tap,
    Choose,
    Back,
}

impl Gesture {
    /// How far it moves along a list.
    pub fn places(self) -> i32 {
        match self {
            Self::Left | Self::Up => -1,
            Self::Right | Self::Down | Self::Tap => 1,
            Self::Choose | Self::Back => 0,
        }
    }
}

/// Turns one pad's steps into gestures. What is held when it is new counts only once let go.
///
/// | The pad has | Moves | Chooses | Goes back |
/// |---|---|---|---|
/// | A stick or a tilt | That, repeating while it is held | A or Start | B |
/// | Only buttons | A tap | A hold | |
#[derive(Clone, Copy, Debug, Default)]
pub struct Dial {
    has_rested: bool,
    lean: Option<Gesture>,
    lean_ms: u32,
    /// Of a press that is not yet a tap or a hold.
    held_ms: Option<u32>,
}

impl Dial {
    /// The default, for constants.
    pub const NEW: Self = Self { has_rested: false, lean: None, lean_ms: 0, held_ms: None };

    /// The button to name in a prompt as the one that chooses.
    pub fn chooser(pad: Pad) -> Button {
        match (pad.has(Control::A), pad.has(Control::Start)) {
            (true, _) => Button::A,
            (false, true) => Button::Start,
            (false, false) => Button::B,
        }
    }

    /// Whether the pad moves by more than its buttons.
    pub fn has_stick(pad: Pad) -> bool {
        pad.has(Control::X) || pad.has(Control::Y) || pad.is_tilt()
    }

    /// Whether any of the pad's buttons is down.
    pub fn is_held(pad: Pad) -> bool {
        pad.held(Button::A) || pad.held(Button::B) || pad.held(Button::Start)
    }

    pub fn step(&mut self, pad: Pad) -> Option<Gesture> {
        if pad.is_lost() {
            *self = Self::default();
            return None;
        }
        if !Self::has_stick(pad) {
            return self.tap_or_hold(pad);
        }
        let turn = self.turn(pad);
        match pad.pressed_any() {
            true if pad.pressed(Button::B) && Self::chooser(pad) != Button::B => {
                Some(Gesture::Back)
            }
            true => Some(Gesture::Choose),
            false => turn,
        }
    }

    fn turn(&mut self, pad: Pad) -> Option<Gesture> {
        // It has to come well back to end a lean, so one that trembles at the edge turns once.
        let loosely = pad.pushing(pad.x * 3 / 2, pad.y * 3 / 2);
        let leans = |pad: Pad, way| match way {
            Gesture::Left | Gesture::Right => pad.dx() == way.places(),
            _ => pad.dy() == way.places(),
        };
        if self.lean.is_some_and(|way| leans(loosely, way)) {
            self.lean_ms = self.lean_ms.saturating_add(STEP_MS);
            let is_due = (FIRST_REPEAT_MS..LAST_REPEAT_MS).contains(&self.lean_ms)
                && (self.lean_ms - FIRST_REPEAT_MS).is_multiple_of(REPEAT_MS);
            return self.lean.filter(|_| is_due);
        }
        let ways = [Gesture::Up, Gesture::Down, Gesture::Left, Gesture::Right];
        let lean = ways.into_iter().find(|&way| leans(pad, way));
        self.has_rested |= lean.is_none();
        (self.lean, self.lean_ms) = (lean.filter(|_| self.has_rested), 0);
        self.lean
    }

    fn tap_or_hold(&mut self, pad: Pad) -> Option<Gesture> {
        if pad.pressed_any() {
            return self.held_ms.replace(0).map(|_| Gesture::Tap);
        }
        let held_ms = self.held_ms.take()? + STEP_MS;
        if !Self::is_held(pad) {
            return Some(Gesture::Tap);
        }
        self.held_ms = (held_ms < HOLD_MS).then_some(held_ms);
        self.held_ms.is_none().then_some(Gesture::Choose)
    }
}
