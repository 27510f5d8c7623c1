//! Makes a track small enough to mail: half the rate, 8-bit µ-law, and then zlib.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};

pub const SAMPLE_RATE: u32 = tockade_sound::SAMPLE_RATE / 2;

/// A half-band filter, in 512ths. Without it, the treble would alias into false notes.
const LOW_PASS: [f32; 11] = [3., 0., -25., 0., 150., 256., 150., 0., -25., 0., 3.];
const MU: f32 = 255.0;

/// `page/preview/sound.js` unpacks it.
pub fn pack(samples: &[i16]) -> Vec<u8> {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::default());
    let bytes = Vec::from_iter(halve(samples).into_iter().map(compress));
    zlib.write_all(&bytes).and_then(|()| zlib.finish()).expect("a vector takes every write")
}

/// Every second sample, from -1 to 1.
fn halve(samples: &[i16]) -> Vec<f32> {
    let margin = [0; LOW_PASS.len() / 2];
    let filter = |window: &[i16]| {
        let sum = window.iter().zip(LOW_PASS).map(|(&sample, tap)| f32::from(sample) * tap);
        sum.sum::<f32>() / 512.0 / 32768.0
    };
    [&margin, samples, &margin].concat().windows(LOW_PASS.len()).step_by(2).map(filter).collect()
}

fn compress(sample: f32) -> u8 {
    let magnitude = (MU * sample.abs().min(1.0)).ln_1p() / MU.ln_1p();
    ((127.0 * magnitude).round().copysign(sample) as i8).cast_unsigned()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn halving_keeps_a_note_and_stops_what_would_alias() {
        let peak_at = |hz: f32| {
            let angle = |index| TAU * hz * index as f32 / tockade_sound::SAMPLE_RATE as f32;
            let note = Vec::from_iter((0..4000).map(|index| (32767.0 * angle(index).sin()) as i16));
            halve(&note)[10..1990].iter().fold(0.0, |peak, sample| sample.abs().max(peak))
        };
        assert!([100.0, 1000.0, 4000.0].map(peak_at).iter().all(|peak| (peak - 1.0).abs() < 0.02));
        assert!([18_000.0, 21_000.0].map(peak_at).iter().all(|&peak| peak < 0.02));
    }
}
