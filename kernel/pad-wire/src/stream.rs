//! The stream protocol: the pad sends its stick and its button as one byte, over and over.

pub const PERIOD_MS: u32 = 5;
/// A pad that has been silent for this long is lost.
pub const SILENCE_MS: u32 = 200;

const FIRE: u8 = 0x80;
const STICK_MAX: i32 = 125;
const ADC_MAX: i32 = 4095;
const ADC_CENTRE: i32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// From -2048 (left) to 2047 (right).
    pub x: i16,
    pub fire: bool,
}

impl Sample {
    pub fn encode(self) -> u8 {
        let counts = (i32::from(self.x) + ADC_CENTRE).clamp(0, ADC_MAX);
        (counts * STICK_MAX / ADC_MAX) as u8 | if self.fire { FIRE } else { 0 }
    }

    /// Takes the middle of the positions that share a byte, but keeps both ends of the travel.
    pub fn decode(byte: u8) -> Self {
        let counts = match i32::from(byte & !FIRE) {
            0 => 0,
            STICK_MAX.. => ADC_MAX,
            step => ((2 * step + 1) * ADC_MAX + STICK_MAX) / (2 * STICK_MAX),
        };
        Self { x: (counts - ADC_CENTRE) as i16, fire: byte & FIRE != 0 }
    }
}
