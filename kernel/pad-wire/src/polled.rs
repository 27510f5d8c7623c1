//! The polled protocol: the main node asks two pads in turn, in frames of `DE header low high AD`.

use core::mem;

/// Each seat is polled in every other slot.
pub const SLOT_MS: u32 = 25;
/// A frame is abandoned when its next byte takes longer than this.
pub const LATE_MS: u32 = 15;
/// A pad that has been silent for this long is lost.
pub const SILENCE_MS: u32 = 500;
/// Both ends ignore a press that comes sooner than this after the last that they took.
pub const PRESS_GAP_MS: u32 = 400;
/// Nothing is acknowledged, so a pad reports a press in every reply for this long. The repeats fall
/// within [`PRESS_GAP_MS`] of whichever arrives first, so the press counts once.
pub const PRESS_REPEAT_MS: u32 = 325;

pub type Frame = [u8; 5];

const START: u8 = 0xDE;
const STOP: u8 = 0xAD;
const MAIN: u8 = 1;

const POLL: u8 = 0;
const TILT: u8 = 1;
const TILT_AND_PRESS: u8 = 2;

/// The value is the seat's role in a header, and its radio's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Seat {
    Blue = 2,
    Green = 3,
}

impl Seat {
    pub fn from_role(role: u32) -> Option<Self> {
        [Self::Blue, Self::Green].into_iter().find(|&seat| seat as u32 == role)
    }

    /// The player's number, counted from 0.
    pub fn index(self) -> usize {
        self as usize - Self::Blue as usize
    }

    pub fn other(self) -> Self {
        if self == Self::Blue { Self::Green } else { Self::Blue }
    }
}

/// Two digits for each player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scores(u16);

impl Scores {
    const MAX: Self = Self(9999);

    pub fn capped([blue, green]: [u32; 2]) -> Self {
        Self((blue.min(99) * 100 + green.min(99)) as u16)
    }

    /// Blue's two, then green's.
    pub fn digits(self) -> [u8; 4] {
        [1000, 100, 10, 1].map(|place| (self.0 / place % 10) as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    Poll { to: Seat, scores: Scores },
    Reply { from: Seat, tilt: i16, pressed: bool },
}

impl Message {
    /// A tilt beyond 12 bits goes as the steepest that fits.
    pub fn encode(self) -> Frame {
        let (to, from, kind, data) = match self {
            Self::Poll { to, scores } => (to as u8, MAIN, POLL, scores.0),
            Self::Reply { from, tilt, pressed } => {
                let kind = if pressed { TILT_AND_PRESS } else { TILT };
                (MAIN, from as u8, kind, tilt.clamp(-2048, 2047).cast_unsigned() & 0xFFF)
            }
        };
        let [low, high] = data.to_le_bytes();
        [START, to << 6 | from << 4 | kind << 2, low, high, STOP]
    }

    /// There is no checksum, so this refuses everything that [`encode`](Self::encode) cannot give.
    pub fn decode(frame: Frame) -> Option<Self> {
        let [START, header, low, high, STOP] = frame else { return None };
        let data = u16::from_le_bytes([low, high]);
        let seat = |role: u8| Seat::from_role(role.into());
        match [6, 4, 2, 0].map(|shift| header >> shift & 3) {
            [to, MAIN, POLL, 0] if data <= Scores::MAX.0 => {
                Some(Self::Poll { to: seat(to)?, scores: Scores(data) })
            }
            [MAIN, from, kind @ (TILT | TILT_AND_PRESS), 0] if data <= 0xFFF => Some(Self::Reply {
                from: seat(from)?,
                tilt: (data << 4).cast_signed() >> 4,
                pressed: kind == TILT_AND_PRESS,
            }),
            _ => None,
        }
    }
}

/// Finds messages in a stream by sliding a frame's width along it, so that a bad frame costs only
/// its first byte.
#[derive(Default)]
pub struct Decoder {
    /// The newest byte is last.
    window: Frame,
    held: u32,
    dropped: u32,
}

impl Decoder {
    /// A message that `is_expected` turns down is a bad frame like any other.
    pub fn push(&mut self, byte: u8, is_expected: impl Fn(&Message) -> bool) -> Option<Message> {
        let [_, second, third, fourth, fifth] = self.window;
        self.window = [second, third, fourth, fifth, byte];
        if self.held + 1 < self.window.len() as u32 {
            self.held += 1;
            return None;
        }
        let message = Message::decode(self.window).filter(is_expected);
        match message {
            Some(_) => self.held = 0,
            None => self.dropped = self.dropped.saturating_add(1),
        }
        message
    }

    pub fn is_mid_frame(&self) -> bool {
        self.held > 0
    }

    /// For when the next byte is late.
    pub fn abandon(&mut self) {
        self.dropped = self.dropped.saturating_add(mem::take(&mut self.held));
    }

    /// How many bytes have been part of no message, since the last call.
    pub fn take_dropped(&mut self) -> u32 {
        mem::take(&mut self.dropped)
    }
}
