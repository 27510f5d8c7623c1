//! A tune once it has been read: voices, each with its notes in order.

use std::time::Duration;

use tockade_config::document::Document;

use crate::{Error, notation, synth};

pub(crate) const STEPS_PER_BEAT: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tune {
    pub(crate) beats_per_minute: u32,
    pub(crate) voices: Vec<Voice>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Voice {
    pub name: String,
    pub wave: Wave,
    pub level_percent: u32,
    pub attack_ms: u32,
    /// How long a note takes to fade to a tenth, or 0 to hold its level.
    pub decay_ms: u32,
    pub vibrato_cents: u32,
    pub notes: Vec<Note>,
    /// Of all its notes together.
    pub steps: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wave {
    Square,
    Pulse,
    Saw,
    Triangle,
    Sine,
    Noise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Note {
    /// The MIDI keys at which it starts and ends, or `None` for a rest.
    pub keys: Option<[u8; 2]>,
    pub steps: u32,
}

impl Tune {
    /// Reads `text` as if it were the file `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        notation::read(text).map_err(|found| Document::new(name, text).mistakes(found).into())
    }

    pub fn duration(&self) -> Duration {
        Duration::from_secs(self.sample_count() as u64) / synth::SAMPLE_RATE
    }

    /// One channel at [`SAMPLE_RATE`](crate::SAMPLE_RATE), which starts and ends in silence.
    pub fn samples(&self) -> Vec<i16> {
        synth::render(self)
    }

    pub(crate) fn sample_count(&self) -> usize {
        self.sample_at(self.voices.iter().map(|voice| voice.steps).max().unwrap_or(0))
    }

    /// Counted from the start each time, so that rounding cannot pull voices apart.
    pub(crate) fn sample_at(&self, step: u32) -> usize {
        let steps_per_minute = u64::from(self.beats_per_minute * STEPS_PER_BEAT);
        (u64::from(step) * 60 * u64::from(synth::SAMPLE_RATE) / steps_per_minute) as usize
    }
}
