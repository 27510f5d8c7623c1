//! What the players and the operator are doing.

use tockade_platform::gamepad::{self, Reading};

/// All that a game is told in one step. In a test, make one from a [`Pad`] or with [`Input::typed`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Players 1 and 2. A pad that the exhibit lacks is at rest.
    pub pads: [Pad; 2],
    /// A byte typed on the console after `attach`.
    pub key: Option<u8>,
}

impl Input {
    pub fn typed(key: u8) -> Self {
        Self { key: Some(key), ..Self::default() }
    }

    /// The same input a step later: what was held still is, and nothing new has happened.
    pub(crate) fn sustained(self) -> Self {
        Self { pads: self.pads.map(|pad| Pad { pressed: 0, ..pad }), key: None }
    }
}

impl From<Pad> for Input {
    /// Player 1 alone.
    fn from(pad: Pad) -> Self {
        Self { pads: [pad, Pad::default()], key: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Button {
    A = gamepad::A,
    B = gamepad::B,
    Start = gamepad::START,
}

/// One player's stick and buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    /// From -2048 (left) to 2047 (right).
    pub x: i32,
    /// From -2048 (up) to 2047 (down).
    pub y: i32,
    held: u8,
    pressed: u8,
}

impl Pad {
    /// How far the stick goes each way.
    pub const FULL: i32 = 2047;

    /// -1 for left, 1 for right, and 0 in the middle third of the stick's travel.
    pub fn dx(self) -> i32 {
        (self.x / (Self::FULL / 3)).signum()
    }

    /// -1 for up, 1 for down, and 0 in the middle third of the stick's travel.
    pub fn dy(self) -> i32 {
        (self.y / (Self::FULL / 3)).signum()
    }

    /// Whether the button is down, or has been since the last step: no tap is too short.
    pub fn held(self, button: Button) -> bool {
        (self.held | self.pressed) & button as u8 != 0
    }

    /// Whether the button went down since the last step. True once for each press.
    pub fn pressed(self, button: Button) -> bool {
        self.pressed & button as u8 != 0
    }

    /// This pad with its stick moved, for tests and bots.
    pub fn pushing(self, x: i32, y: i32) -> Self {
        Self { x, y, ..self }
    }

    /// This pad with a button that has just gone down, for tests and bots.
    pub fn pressing(self, button: Button) -> Self {
        Self { pressed: self.pressed | button as u8, ..self.holding(button) }
    }

    /// This pad with a button that was already down, for tests and bots.
    pub fn holding(self, button: Button) -> Self {
        Self { held: self.held | button as u8, ..self }
    }

    pub(crate) fn from_reading(Reading { x, y, held, pressed, .. }: Reading) -> Self {
        Self { x: x.into(), y: y.into(), held, pressed }
    }
}
