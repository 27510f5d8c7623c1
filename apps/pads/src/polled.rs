//! A pad that speaks only when it is polled.

use tockade_pad_wire::polled::{self, Decoder, Frame, Message, Scores, Seat};

use crate::ticks;

const LATE: u32 = ticks(polled::LATE_MS);
const PRESS_GAP: u32 = ticks(polled::PRESS_GAP_MS);
const PRESS_REPEAT: u32 = ticks(polled::PRESS_REPEAT_MS);
/// With no reading for this long the sensor is dead, and the pad is level.
const TILT_LIFE: u32 = ticks(250);
const NUMERALS: [u8; 10] = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F];

/// What to do about a poll for either seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Polled {
    pub is_mine: bool,
    /// If the scores have changed: each digit's segments, the leftmost in the low byte.
    pub redraw: Option<u32>,
}

pub struct Controller {
    seat: Seat,
    decoder: Decoder,
    /// When the last byte came.
    now: u32,
    /// With when it was read.
    tilt: Option<(i16, u32)>,
    last_press: Option<u32>,
    shown: Option<Scores>,
}

impl Controller {
    pub fn new(seat: Seat) -> Self {
        let (decoder, now, tilt, last_press, shown) = Default::default();
        Self { seat, decoder, now, tilt, last_press, shown }
    }

    pub fn hear(&mut self, byte: u8, now: u32) -> Option<Polled> {
        if now.wrapping_sub(self.now) > LATE {
            self.decoder.abandon();
        }
        self.now = now;
        // Old times are forgotten, before the clock wraps and makes them new again.
        self.tilt.take_if(|(_, read)| now.wrapping_sub(*read) > TILT_LIFE);
        self.last_press.take_if(|pressed| now.wrapping_sub(*pressed) >= PRESS_GAP);

        let Message::Poll { to, scores } = self.decoder.push(byte, |_| true)? else { return None };
        let has_changed = self.shown.replace(scores) != Some(scores);
        Some(Polled { is_mine: to == self.seat, redraw: has_changed.then(|| segments(scores)) })
    }

    /// Takes a reading of the sensor that was asked for at the last poll.
    pub fn sense(&mut self, tilt: i32) {
        self.tilt = Some((tilt.clamp(i16::MIN.into(), i16::MAX.into()) as i16, self.now));
    }

    /// The answer to the poll just heard, given whether the button has gone down since the last.
    pub fn reply(&mut self, was_pressed: bool) -> Frame {
        if was_pressed {
            self.last_press.get_or_insert(self.now);
        }
        let pressed = self.last_press.is_some_and(|at| self.now.wrapping_sub(at) < PRESS_REPEAT);
        let tilt = self.tilt.map_or(0, |(tilt, _)| tilt);
        Message::Reply { from: self.seat, tilt, pressed }.encode()
    }
}

fn segments(scores: Scores) -> u32 {
    u32::from_le_bytes(scores.digits().map(|digit| NUMERALS[usize::from(digit)]))
}
