//! How a win and a loss look on the strip, and their tunes.

use tockade_sdk::Tone;

/// None is red, which is the colour of a loss.
const PARTY_COLOURS: [u32; 4] = [0x00FF00, 0xFFC000, 0x00C0FF, 0xC000FF];
/// Under three changes a second, which is the usual limit for flashing lights.
const PARTY_COLOUR_MS: u32 = 375;
const FADE_MS: u32 = 1500;

/// Each note's pitch in hertz and length in milliseconds.
const FANFARE: [(u32, u32); 6] =
    [(1047, 120), (1319, 120), (1568, 120), (2093, 240), (1568, 120), (2093, 600)];
const LAMENT: [(u32, u32); 4] = [(392, 300), (370, 300), (349, 300), (330, 700)];

#[derive(Clone, Copy)]
pub enum Outcome {
    Win,
    Loss,
}

impl Outcome {
    /// As `0xRRGGBB`, so long after the end of the game.
    pub fn colour_at(self, elapsed_ms: u32) -> u32 {
        match self {
            Self::Win => {
                PARTY_COLOURS[(elapsed_ms / PARTY_COLOUR_MS) as usize % PARTY_COLOURS.len()]
            }
            Self::Loss => (0xFF * FADE_MS.saturating_sub(elapsed_ms) / FADE_MS) << 16,
        }
    }

    /// The note that starts so long after the end of the game.
    pub fn tone_at(self, elapsed_ms: u32) -> Option<Tone> {
        let tune: &[_] = match self {
            Self::Win => &FANFARE,
            Self::Loss => &LAMENT,
        };
        let mut start_ms = 0;
        for &(hz, length_ms) in tune {
            if start_ms == elapsed_ms {
                return Some(Tone { hz, length_ms });
            }
            start_ms += length_ms;
        }
        None
    }
}
