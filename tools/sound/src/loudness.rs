//! Makes every track as loud as every other.

use crate::SAMPLE_RATE;

/// The loudest stretch of every track gets this RMS, unless its peak would then pass [`PEAK`].
const LOUDNESS: f32 = 0.2;
const WINDOW: usize = SAMPLE_RATE as usize / 10;
const PEAK: f32 = 0.89;

pub fn normalise(sound: &[f32]) -> Vec<i16> {
    let window = WINDOW.min(sound.len());
    let energies = sound
        .windows(window)
        .step_by(WINDOW / 4)
        .map(|samples| samples.iter().map(|sample| sample * sample).sum::<f32>());
    let rms = (energies.fold(0.0, f32::max) / window as f32).sqrt();
    let gain = (LOUDNESS / rms).min(PEAK / peak(sound)) * f32::from(i16::MAX);
    sound.iter().map(|sample| (sample * gain).round() as i16).collect()
}

pub fn peak(sound: &[f32]) -> f32 {
    sound.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}
