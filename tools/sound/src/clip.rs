//! An audio file of the user's, and its conversion to the card's one format.

use std::{fmt, sync::Arc};

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};

use crate::decode::{Flaw, Mono, decode};
use crate::{SAMPLE_RATE, loudness};

pub const MAX_FILE_MIB: usize = 256;
/// -60 dBFS. Anything quieter would be made into loud noise.
const QUIETEST_PEAK: f32 = 0.001;
/// A file of floating-point samples may pass full scale, but not by 120 dB.
const LOUDEST_PEAK: f32 = 1e6;
/// 2 ms. A sound that starts or stops faster clicks.
const FADE_SAMPLES: usize = SAMPLE_RATE as usize / 500;

/// A file that is known to decode. It is kept as it came, since most commands need only its length.
#[derive(Clone)]
pub struct Clip {
    file: Arc<[u8]>,
    sample_count: usize,
}

impl Clip {
    pub fn new(file: Vec<u8>) -> Result<Self, Flaw> {
        if file.len() > MAX_FILE_MIB << 20 {
            return Err(Flaw::TooBig);
        }
        let Mono { rate_hz, samples } = decode(&file)?;
        if !samples.iter().all(|sample| sample.abs() < LOUDEST_PEAK) {
            return Err(Flaw::Damaged("it has samples that are out of range".into()));
        }
        let sample_count = (samples.len() * SAMPLE_RATE as usize).div_ceil(rate_hz as usize);
        if loudness::peak(&without_offset(samples)) < QUIETEST_PEAK {
            return Err(Flaw::Silent);
        }
        Ok(Self { file: file.into(), sample_count })
    }

    pub fn sample_count(&self) -> usize {
        self.sample_count
    }

    pub fn samples(&self) -> Vec<i16> {
        let Mono { rate_hz, samples } = decode(&self.file).expect("it has been decoded before");
        let mut sound = resample(without_offset(samples), rate_hz);
        sound.resize(self.sample_count, 0.0);
        let last = sound.len() - 1;
        for index in 0..FADE_SAMPLES.min(sound.len() / 2) {
            let share = index as f32 / FADE_SAMPLES as f32;
            sound[index] *= share;
            sound[last - index] *= share;
        }
        loudness::normalise(&sound)
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Clip({} samples)", self.sample_count)
    }
}

/// A cheap microphone's DC offset would otherwise count as loudness.
fn without_offset(mut sound: Vec<f32>) -> Vec<f32> {
    let mean = sound.iter().copied().map(f64::from).sum::<f64>() / sound.len() as f64;
    sound.iter_mut().for_each(|sample| *sample -= mean as f32);
    sound
}

fn resample(sound: Vec<f32>, rate_hz: u32) -> Vec<f32> {
    const CHUNK_SAMPLES: usize = 4096;
    const FILTER_TAPS: usize = 128;
    if rate_hz == SAMPLE_RATE {
        return sound;
    }
    let ratio = f64::from(SAMPLE_RATE) / f64::from(rate_hz);
    let filter = SincInterpolationParameters::new(FILTER_TAPS, WindowFunction::Blackman2);
    let mut resampler = Async::new_sinc(ratio, 1.0, &filter, CHUNK_SAMPLES, 1, FixedAsync::Input)
        .expect("the ratio is positive");
    let input = InterleavedSlice::new(&sound, 1, sound.len()).expect("the length is its own");
    resampler.process_all(&input, sound.len(), None).expect("both have one channel").take_data()
}
