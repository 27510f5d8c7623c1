//! What comes out, by measurement.

use tockade_config::Sources;
use tockade_sound::Card;

use crate::{measure::*, tune};

fn play(voice: &str, notes: &str) -> Vec<i16> {
    tune(&format!("tempo 60\nvoice v {voice}\nv {notes}")).samples()
}

#[test]
fn every_wave_is_in_tune_from_the_bass_to_the_top() {
    for wave in ["square", "pulse", "saw", "triangle", "sine"] {
        for (note, hz) in [("a1", 55.0), ("c4", 261.63), ("f#5", 739.99), ("bb7", 3729.31)] {
            let measured = pitch_hz(stretch(&play(wave, &format!("{note}:4")), 50, 950));
            assert!((measured / hz - 1.0).abs() < 0.001, "{wave} {note} is {measured} Hz");
        }
    }
}

#[test]
fn a_slide_moves_evenly_in_pitch() {
    let samples = play("sine", "a4>a6:16");
    for (ms, hz) in [(1000, 622.25), (2000, 880.0), (3000, 1244.5)] {
        let measured = pitch_hz(stretch(&samples, ms - 30, ms + 30));
        assert!((measured / hz - 1.0).abs() < 0.005, "{measured} Hz at {ms} ms");
    }
}

#[test]
fn vibrato_swings_each_way_by_its_depth() {
    let samples = play("sine vibrato 100", "a6:4");
    for (ms, hz) in [(375, 1864.7), (458, 1661.2)] {
        assert!((pitch_hz(stretch(&samples, ms - 8, ms + 8)) / hz - 1.0).abs() < 0.005);
    }
}

#[test]
fn a_step_is_a_quarter_of_a_beat_and_a_rest_is_silent() {
    let samples = play("square", "a4 .:2 a4");
    assert_eq!((samples.len(), peak(stretch(&samples, 250, 750))), (RATE, 0));
    assert!(peak(stretch(&samples, 230, 240)) > 5000 && peak(stretch(&samples, 753, 763)) > 5000);
}

#[test]
fn attack_decay_and_level_do_what_they_say() {
    let drop_db = |samples: &[i16], loud: usize, quiet: usize| {
        level_db(stretch(samples, loud - 10, loud + 10))
            - level_db(stretch(samples, quiet - 10, quiet + 10))
    };
    assert!((drop_db(&play("sine decay 500", "a6:4"), 100, 600) - 20.0).abs() < 0.2);
    assert!((drop_db(&play("sine attack 400", "a6:4"), 600, 200) - 6.0).abs() < 0.2);
    let two = tune("tempo 60\nvoice a sine\nvoice b sine level 10\na a6\nb . a6").samples();
    assert!((drop_db(&two, 100, 350) - 20.0).abs() < 0.2);
}

#[test]
fn notes_start_and_stop_without_a_click() {
    let samples = play("triangle", "a2 c3 . e2 a2>a3");
    let steepest = samples.array_windows().map(|[a, b]| a.abs_diff(*b)).max().unwrap();
    assert!(steepest < peak(&samples) / 30, "a jump of {steepest}");
}

#[test]
fn a_high_note_has_no_false_tone_below_it() {
    // Sampled plainly, the 25th harmonic of 1760 Hz folds down to 100 Hz, at a 25th of the strength.
    let samples = play("square", "a6:4");
    assert!(strength(&samples, 100.0) < strength(&samples, 1760.0) / 1000.0);
}

#[test]
fn higher_noise_is_brighter() {
    assert!(pitch_hz(&play("noise", "c7")) > 8.0 * pitch_hz(&play("noise", "c3")));
}

#[test]
fn eight_voices_in_unison_do_not_clip_and_render_the_same_each_time() {
    let voices = (0..8).map(|n| format!("voice v{n} noise decay 10\nv{n} c7:4\n"));
    let tune = tune(&voices.collect::<String>());
    assert!((25_000..30_000).contains(&peak(&tune.samples())));
    assert_eq!(tune.samples(), tune.samples());
}

#[test]
fn every_shipped_track_is_a_plain_wav_evenly_loud_and_silent_at_its_ends() {
    let card = Card::for_apps(&Sources::own(), ["bubble-trouble", "smacman"]).unwrap();
    assert_eq!(card.tracks().len(), 18 + 7 + 7);
    for track in card.tracks() {
        let (bytes, name) = (track.render(), track.path());
        let reader = hound::WavReader::new(&bytes[..]).unwrap();
        let hound::WavSpec { channels, sample_rate, bits_per_sample, .. } = reader.spec();
        assert_eq!((channels, sample_rate, bits_per_sample), (1, 44_100, 16));
        let samples: Vec<i16> = reader.into_samples().map(Result::unwrap).collect();
        assert_eq!(bytes.len(), 44 + 2 * samples.len());

        let seconds = samples.len() as f64 / RATE as f64;
        assert!((seconds - track.duration.as_secs_f64()).abs() < 0.002, "{name}");
        assert!(peak(&samples) < 30_000, "{name}");
        assert!(samples[0] == 0 && peak(&samples[samples.len() - 73..]) <= 1, "{name}");
        let stretches = samples.windows(RATE / 10).step_by(RATE / 50);
        let loudest = stretches.map(level_db).fold(f64::MIN, f64::max);
        assert!((-16.0..-13.0).contains(&loudest), "{name} is at {loudest} dB");
    }
}
