//! Turns a tune into samples.

use std::f32::consts::TAU;

use crate::loudness;
use crate::tune::{Tune, Voice, Wave};

pub const SAMPLE_RATE: u32 = 44_100;
const SAMPLES_PER_MS: f32 = SAMPLE_RATE as f32 / 1000.0;

/// A note that starts or stops faster than these clicks.
const SHORTEST_ATTACK_MS: f32 = 2.0;
const RELEASE_MS: f32 = 6.0;
const VIBRATO_HZ: f32 = 6.0;
/// Takes the glare off, for those who hear the exhibit all day.
const TREBLE_HZ: f32 = 6000.0;

pub fn render(tune: &Tune) -> Vec<i16> {
    let mut mix = vec![0.0; tune.sample_count()];
    for voice in &tune.voices {
        let mut oscillator = Oscillator::new(voice.wave);
        let mut step = 0;
        for note in &voice.notes {
            let span = tune.sample_at(step)..tune.sample_at(step + note.steps);
            if let Some(keys) = note.keys {
                add_note(&mut mix[span], voice, keys, &mut oscillator);
            }
            step += note.steps;
        }
    }
    loudness::normalise(&mix)
}

fn add_note(mix: &mut [f32], voice: &Voice, keys: [u8; 2], oscillator: &mut Oscillator) {
    let [from, to] = keys.map(f32::from);
    let length_ms = (mix.len() - 1) as f32 / SAMPLES_PER_MS;
    let attack_ms = SHORTEST_ATTACK_MS.max(voice.attack_ms as f32);
    let decay_per_ms = if voice.decay_ms == 0 { 0.0 } else { 0.1f32.ln() / voice.decay_ms as f32 };
    for (index, sample) in mix.iter_mut().enumerate() {
        let ms = index as f32 / SAMPLES_PER_MS;
        let vibrato = voice.vibrato_cents as f32 / 100.0 * (TAU * VIBRATO_HZ * ms / 1000.0).sin();
        let key = from + (to - from) * ms / length_ms + vibrato;
        let hz = 440.0 * ((key - 69.0) / 12.0).exp2();
        let edges = (ms / attack_ms).min((length_ms - ms) / RELEASE_MS).min(1.0);
        let level = voice.level_percent as f32 * edges * (decay_per_ms * ms).exp();
        *sample += level * oscillator.next(hz / SAMPLE_RATE as f32);
    }
}

struct Oscillator {
    wave: Wave,
    /// From 0 to 1.
    phase: f32,
    noise: u32,
    smoothing: f32,
    output: f32,
}

impl Oscillator {
    /// Noise takes a new value this often in a cycle, so that its notes run from rumble to hiss.
    const NOISE_RATE: f32 = 8.0;

    fn new(wave: Wave) -> Self {
        let smoothing = 1.0 - (-TAU * TREBLE_HZ / SAMPLE_RATE as f32).exp();
        Self { wave, phase: 0.0, noise: 1, smoothing, output: 0.0 }
    }

    /// `advance` is the share of a cycle that one sample takes.
    fn next(&mut self, advance: f32) -> f32 {
        self.phase += if self.wave == Wave::Noise { advance * Self::NOISE_RATE } else { advance };
        if self.phase >= 1.0 {
            self.phase = self.phase.fract();
            self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        }
        let phase = self.phase;
        // The difference of two saws is a pulse with no DC, whatever its width.
        let pulse = |width: f32| saw(phase, advance) - saw((phase + width).fract(), advance);
        let raw = match self.wave {
            Wave::Square => pulse(0.5),
            Wave::Pulse => pulse(0.25),
            Wave::Saw => saw(phase, advance),
            Wave::Triangle => 4.0 * (phase - 0.5).abs() - 1.0,
            Wave::Sine => (TAU * phase).sin(),
            Wave::Noise => self.noise as i32 as f32 / i32::MAX as f32,
        };
        self.output += self.smoothing * (raw - self.output);
        self.output
    }
}

/// Its jump is spread over two samples (PolyBLEP), or high notes would alias into false ones.
fn saw(phase: f32, advance: f32) -> f32 {
    let just_after = (1.0 - phase / advance).max(0.0);
    let just_before = (1.0 - (1.0 - phase) / advance).max(0.0);
    2.0 * phase - 1.0 + just_after.powi(2) - just_before.powi(2)
}
