//! Instruments, which know nothing of how the samples were made.

use std::f64::consts::TAU;

pub const RATE: usize = 44_100;

pub fn stretch(samples: &[i16], from_ms: usize, to_ms: usize) -> &[i16] {
    &samples[from_ms * RATE / 1000..to_ms * RATE / 1000]
}

/// From the first upward crossing of zero to the last.
pub fn pitch_hz(samples: &[i16]) -> f64 {
    let pairs = samples.array_windows().enumerate();
    let rises: Vec<_> = pairs.filter(|(_, [a, b])| *a < 0 && *b >= 0).map(|(at, _)| at).collect();
    ((rises.len() - 1) * RATE) as f64 / (rises[rises.len() - 1] - rises[0]) as f64
}

pub fn peak(samples: &[i16]) -> u16 {
    samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap()
}

/// RMS, against full scale.
pub fn level_db(samples: &[i16]) -> f64 {
    let energy: f64 = samples.iter().map(|&sample| (f64::from(sample) / 32768.0).powi(2)).sum();
    10.0 * (energy / samples.len() as f64).log10()
}

/// How much there is of one frequency.
pub fn strength(samples: &[i16], hz: f64) -> f64 {
    let (real, imaginary) = (0..).zip(samples).fold((0.0, 0.0), |(re, im), (index, &sample)| {
        let (sin, cos) = (TAU * hz * f64::from(index) / RATE as f64).sin_cos();
        (re + cos * f64::from(sample), im + sin * f64::from(sample))
    });
    f64::hypot(real, imaginary)
}
