//! The four keys, the joypad and the serial byte, and what a press of each means.

/// The lower player's keys, as bits.
pub mod keys {
    /// Right, and confirm.
    pub const KEY0: u8 = 1 << 0;
    /// Down, and pause.
    pub const KEY1: u8 = 1 << 1;
    /// Left.
    pub const KEY2: u8 = 1 << 2;
    /// Up, and boost.
    pub const KEY_UP: u8 = 1 << 3;
}

/// The upper player's buttons, in the order that an NES joypad sends them.
pub mod joypad {
    pub const A: u8 = 1 << 0;
    pub const B: u8 = 1 << 1;
    pub const SELECT: u8 = 1 << 2;
    pub const START: u8 = 1 << 3;
    pub const UP: u8 = 1 << 4;
    pub const DOWN: u8 = 1 << 5;
    pub const LEFT: u8 = 1 << 6;
    pub const RIGHT: u8 = 1 << 7;
}

/// All that the rules are told in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// The [`keys`] that are down.
    pub keys: u8,
    /// The [`joypad`] buttons that are down.
    pub joypad: u8,
    /// A byte that has just come from the serial port.
    pub byte: Option<u8>,
}

impl Controls {
    pub(super) fn since(self, before: Self) -> Presses {
        Presses { keys: self.keys & !before.keys, joypad: self.joypad & !before.joypad }
    }

    pub(super) fn direction(self) -> Option<u8> {
        match self.byte? {
            raw @ 0..=7 => Some(raw),
            digit @ b'0'..=b'7' => Some(digit - b'0'),
            _ => None,
        }
    }

    /// -1 for left, 1 for right, and 0 for neither or both.
    pub(super) fn joypad_heading(self) -> i32 {
        i32::from(self.joypad & joypad::RIGHT != 0) - i32::from(self.joypad & joypad::LEFT != 0)
    }
}

/// What went down in this step.
#[derive(Clone, Copy)]
pub(super) struct Presses {
    pub keys: u8,
    pub joypad: u8,
}

impl Presses {
    pub fn up(self) -> bool {
        self.any(keys::KEY_UP, joypad::UP)
    }

    pub fn down(self) -> bool {
        self.any(keys::KEY1, joypad::DOWN)
    }

    pub fn confirm(self) -> bool {
        self.any(keys::KEY0, joypad::A | joypad::START)
    }

    pub fn pause(self) -> bool {
        self.any(keys::KEY1, joypad::START)
    }

    pub fn boost(self) -> bool {
        self.any(keys::KEY_UP, joypad::UP | joypad::SELECT)
    }

    fn any(self, keys: u8, joypad: u8) -> bool {
        self.keys & keys != 0 || self.joypad & joypad != 0
    }
}
