//! Turns the bytes that a terminal sends into keys.

use core::mem;

use heapless::Vec;

const CONTROL_C: u8 = 0x03;
const BACKSPACE: u8 = 0x08;
const CONTROL_U: u8 = 0x15;
const ESCAPE: u8 = 0x1B;
const DELETE: u8 = 0x7F;

pub enum Key {
    /// One character, in UTF-8.
    Character(Vec<u8, 4>),
    Enter,
    Backspace,
    EraseLine,
    Cancel,
    Up,
    Down,
}

/// The multi-byte key that the bytes so far have begun.
#[derive(Default)]
pub enum Keys {
    #[default]
    Nothing,
    /// A line feed may follow, as part of the same key.
    Return,
    Escape,
    Sequence,
    Utf8(Vec<u8, 4>),
}

impl Keys {
    /// A control byte always acts as itself, even in the middle of an unfinished sequence.
    pub fn decode(&mut self, byte: u8) -> Option<Key> {
        match (mem::take(self), byte) {
            (Self::Return, b'\n') => {}
            (_, b'\n') => return Some(Key::Enter),
            (_, b'\r') => {
                *self = Self::Return;
                return Some(Key::Enter);
            }
            (_, b'\t') => return self.character(Vec::new(), b' '),
            (_, BACKSPACE | DELETE) => return Some(Key::Backspace),
            (_, CONTROL_U) => return Some(Key::EraseLine),
            (_, CONTROL_C) => return Some(Key::Cancel),
            (_, ESCAPE) => *self = Self::Escape,
            (Self::Escape, b'[' | b'O') | (Self::Sequence, b' '..=b'?') => *self = Self::Sequence,
            (Self::Sequence, b'A') => return Some(Key::Up),
            (Self::Sequence, b'B') => return Some(Key::Down),
            (Self::Sequence, _) => {}
            (Self::Utf8(begun), 0x80..0xC0) => return self.character(begun, byte),
            _ => return self.character(Vec::new(), byte),
        }
        None
    }

    /// For input that bypasses [`decode`](Self::decode): whether `byte` is the LF of a CR LF.
    pub fn completes_enter(&mut self, byte: u8) -> bool {
        matches!((mem::take(self), byte), (Self::Return, b'\n'))
    }

    fn character(&mut self, mut bytes: Vec<u8, 4>, last: u8) -> Option<Key> {
        bytes.push(last).ok()?;
        match str::from_utf8(&bytes) {
            Ok(_) => after_control(&bytes).is_none().then_some(Key::Character(bytes)),
            Err(error) => {
                if error.error_len().is_none() {
                    *self = Self::Utf8(bytes);
                }
                None
            }
        }
    }
}

/// If UTF-8 `text` begins with a control character, returns the text after that character.
pub fn after_control(text: &[u8]) -> Option<&[u8]> {
    match text {
        [..b' ' | DELETE, rest @ ..] | [0xC2, ..0xA0, rest @ ..] => Some(rest),
        _ => None,
    }
}
