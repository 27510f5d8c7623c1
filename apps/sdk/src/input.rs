//! What the players and the operator are doing.

use tockade_platform::gamepad::{self, Reading};

use crate::{Devices, Language};

const BUTTONS: u8 = gamepad::A | gamepad::B | gamepad::START | gamepad::SELECT;

/// All that a game is told in one step. In a test, make one from a [`Pad`], from the inputs of
/// [`devices!`](crate::devices!), or with [`Input::typed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input<D = ()> {
    /// The [devices](crate::devices!) that the game has declared.
    pub devices: D,
    /// Players 1 and 2. A pad that the exhibit lacks is at rest.
    pub pads: [Pad; 2],
    /// A byte typed on the console after `attach`. For a [`WindowedGame`](crate::WindowedGame),
    /// also one from the exhibit's serial port.
    pub key: Option<u8>,
    pub switches: Switches,
    /// The SDK has held the game still since its last update, as it does for the high scores. Its
    /// outputs were at rest meanwhile.
    pub has_resumed: bool,
    /// True from the update after the game gives a [`voice`](crate::Game::voice) until that has
    /// ended. Every voice ends, even if the sound module is faulty or missing.
    pub is_speaking: bool,
    /// The `language` in the exhibit's file.
    pub language: Language,
}

/// A bit for each of [`WindowedGame::SWITCHES`](crate::WindowedGame::SWITCHES), from bit 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switches {
    /// Those that are down.
    pub held: u8,
    /// Those that went down since the last step, however briefly.
    pub pressed: u8,
}

impl<D> Input<D> {
    /// Whether any button of either pad went down since the last step.
    pub fn pressed_any(&self) -> bool {
        self.pads.iter().any(|pad| pad.pressed_any())
    }
}

// Only for a game with no devices, so that `Input::default()` needs no type to be named.
impl Default for Input {
    fn default() -> Self {
        let (pads, key, switches, has_resumed, is_speaking, language) = Default::default();
        Self { devices: (), pads, key, switches, has_resumed, is_speaking, language }
    }
}

impl Input {
    pub fn typed(key: u8) -> Self {
        Self { key: Some(key), ..Self::default() }
    }

    /// The same input, for a game that has declared devices.
    pub fn with<D>(self, devices: D) -> Input<D> {
        let Self { devices: (), pads, key, switches, has_resumed, is_speaking, language } = self;
        Input { devices, pads, key, switches, has_resumed, is_speaking, language }
    }

    /// The same pads, with nobody touching them.
    pub(crate) fn at_rest(self) -> Self {
        self.pads.map(|pad| Pad { x: 0, y: 0, held: 0, pressed: 0, ..pad }).into()
    }

    /// The same input a step later: what was held still is, and nothing new has happened.
    pub(crate) fn sustained(self) -> Self {
        let switches = Switches { pressed: 0, ..self.switches };
        Self { switches, ..self.pads.map(|pad| Pad { pressed: 0, ..pad }).into() }
    }
}

impl<D: Devices> From<D> for Input<D> {
    fn from(devices: D) -> Self {
        Input::default().with(devices)
    }
}

impl From<Pad> for Input {
    /// Player 1 alone.
    fn from(pad: Pad) -> Self {
        [pad, Pad::default()].into()
    }
}

impl From<[Pad; 2]> for Input {
    fn from(pads: [Pad; 2]) -> Self {
        Self { pads, ..Self::default() }
    }
}

impl From<Switches> for Input {
    fn from(switches: Switches) -> Self {
        Self { switches, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Button {
    A = gamepad::A,
    B = gamepad::B,
    Start = gamepad::START,
    /// Only an NES joypad has it.
    Select = gamepad::SELECT,
}

/// A part that a pad may or may not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Control {
    A = gamepad::A,
    B = gamepad::B,
    Start = gamepad::START,
    Select = gamepad::SELECT,
    X = gamepad::STICK_X,
    Y = gamepad::STICK_Y,
    /// `x` is not a stick, but how far the pad is tilted.
    Tilt = gamepad::TILT,
}

/// How a player leaves a game for the launcher's menu. Each hold takes 2 s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayOut {
    /// At any time.
    HoldStart,
    /// Only at a title or a last screen, since holding left is a move in play.
    HoldLeft,
}

/// One player's stick and buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    /// From -2048 (left) to 2047 (right). On a tilt pad, 1024 is a quarter turn.
    pub x: i32,
    /// From -2048 (up) to 2047 (down).
    pub y: i32,
    held: u8,
    pressed: u8,
    fitted: u8,
    is_lost: bool,
}

impl Pad {
    /// How far the stick goes each way.
    pub const FULL: i32 = 2047;
    /// The default, for constants.
    pub const AT_REST: Self = Self { x: 0, y: 0, held: 0, pressed: 0, fitted: 0, is_lost: false };
    /// About 17 degrees.
    const TILTED: i32 = 300;

    /// -1 for left, 1 for right, and 0 in the middle third of the stick's travel or when level.
    pub fn dx(self) -> i32 {
        (self.x / if self.is_tilt() { Self::TILTED } else { Self::FULL / 3 }).signum()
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

    /// Whether any button went down since the last step.
    pub fn pressed_any(self) -> bool {
        self.pressed != 0
    }

    /// Whether this exhibit's pad has the control. One that it lacks is at rest.
    pub fn has(self, control: Control) -> bool {
        self.fitted & control as u8 != 0
    }

    /// Whether the exhibit has a pad for this player at all, lost or not.
    pub fn is_fitted(self) -> bool {
        self.fitted != 0
    }

    pub fn is_tilt(self) -> bool {
        self.has(Control::Tilt)
    }

    /// Whether this is a radio pad that is not being heard. It is at rest meanwhile.
    pub fn is_lost(self) -> bool {
        self.is_lost
    }

    /// How this pad leaves a game, if there is a launcher. With `None`, only the idle countdown does.
    pub fn way_out(self) -> Option<WayOut> {
        if self.has(Control::Start) {
            Some(WayOut::HoldStart)
        } else {
            self.has(Control::X).then_some(WayOut::HoldLeft)
        }
    }

    /// What a prompt should call a button: its name, or `BUTTON` if it is the only one.
    pub fn name_of(self, button: Button) -> &'static str {
        match button {
            _ if self.fitted & BUTTONS == button as u8 => "BUTTON",
            Button::A => "A",
            Button::B => "B",
            Button::Start => "START",
            Button::Select => "SELECT",
        }
    }

    /// This pad with these controls and no others, for tests.
    pub fn fitted_with(self, controls: &[Control]) -> Self {
        Self { fitted: controls.iter().fold(0, |bits, &control| bits | control as u8), ..self }
    }

    /// This pad out of reach of the radio, for tests.
    pub fn lost(self) -> Self {
        Self { fitted: self.fitted, is_lost: true, ..Self::default() }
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

    /// For an app that reads the gamepad driver itself.
    pub fn from_reading(Reading { x, y, held, pressed, fitted, lost }: Reading) -> Self {
        Self { x: x.into(), y: y.into(), held, pressed, fitted, is_lost: lost != 0 }
    }
}
