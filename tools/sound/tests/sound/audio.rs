//! Audio files as people have them, whole and damaged.
//!
//! Each of `files/tone.*` is a second of 440 Hz at -21 dBFS, from `lame`, `flac` or `oggenc`.

use std::{f64::consts::TAU, fs, io::Cursor, time::Duration};

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use proptest::prelude::*;
use tempfile::TempDir;
use tockade_sound::{Error, Flaw, Track};

use crate::measure::{RATE, level_db, peak, pitch_hz, strength, stretch};

const MP3: &[u8] = include_bytes!("files/tone.mp3");
const FLAC: &[u8] = include_bytes!("files/tone.flac");
const VORBIS: &[u8] = include_bytes!("files/tone.ogg");
const OPUS: &[u8] = include_bytes!("files/opus.ogg");
/// Three seconds from `lame -t -V2`, with no length in it. Its first frames are far the biggest.
const HEADERLESS_MP3: &[u8] = include_bytes!("files/headerless.mp3");

/// `wave` is given the time in seconds and the channel. 32 bits are floating-point.
fn wav(rate: u32, channels: u16, bits: u16, ms: u32, wave: impl Fn(f64, u16) -> f64) -> Vec<u8> {
    let sample_format = if bits == 32 { SampleFormat::Float } else { SampleFormat::Int };
    let spec = WavSpec { channels, sample_rate: rate, bits_per_sample: bits, sample_format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec).unwrap();
    for frame in 0..u64::from(rate) * u64::from(ms) / 1000 {
        for channel in 0..channels {
            let level = wave(frame as f64 / f64::from(rate), channel);
            match sample_format {
                SampleFormat::Float => writer.write_sample(level as f32),
                SampleFormat::Int => {
                    writer.write_sample((level * f64::from(1 << (bits - 1))) as i32)
                }
            }
            .unwrap();
        }
    }
    writer.finalize().unwrap();
    file.into_inner()
}

fn sine(hz: f64, level: f64) -> impl Fn(f64, u16) -> f64 {
    move |seconds, _| level * (TAU * hz * seconds).sin()
}

fn plain_wav() -> Vec<u8> {
    wav(8000, 1, 16, 1000, sine(440.0, 0.1))
}

/// The name is the same for all, since only the content counts.
fn read(bytes: &[u8]) -> Result<Track, Flaw> {
    let sounds = TempDir::new().unwrap();
    let path = sounds.path().join("10/001-hello.wav");
    fs::create_dir(sounds.path().join("10")).unwrap();
    fs::write(&path, bytes).unwrap();
    Track::read(path).map_err(|error| {
        assert!(error.to_string().contains("001-hello.wav "), "{error}");
        let Error::Audio { flaw, .. } = error else { panic!("{error}") };
        flaw
    })
}

#[track_caller]
fn assert_is_the_tone(what: &str, bytes: &[u8]) {
    let track = read(bytes).expect(what);
    assert_eq!(track.duration, Duration::from_secs(1), "{what}");
    let mut card_file = WavReader::new(Cursor::new(track.render())).unwrap();
    assert_eq!((card_file.spec().sample_rate, card_file.spec().channels), (RATE as u32, 1));
    let samples: Vec<i16> = card_file.samples().map(Result::unwrap).collect();
    for from_ms in [20, 780] {
        let part = stretch(&samples, from_ms, from_ms + 200);
        assert!((pitch_hz(part) - 440.0).abs() < 1.0, "{what}: {} Hz", pitch_hz(part));
        assert!((level_db(part) + 14.0).abs() < 0.5, "{what}: {} dB", level_db(part));
    }
    assert!(peak(&samples[..2]).max(peak(&samples[RATE - 2..])) < 200, "{what} clicks");
}

#[test]
fn each_format_comes_out_at_its_pitch_and_length_and_as_loud_as_a_tune() {
    for (what, file) in [("MP3", MP3), ("FLAC", FLAC), ("Vorbis", VORBIS)] {
        assert_is_the_tone(what, file);
    }
    for (rate, channels, bits, level) in [
        (8000, 1, 8, 0.9),
        (22_050, 1, 16, 0.01),
        (44_100, 2, 16, 0.99),
        (48_000, 6, 24, 0.5),
        (192_000, 1, 32, 2.0),
    ] {
        assert_is_the_tone(
            &format!("{rate} Hz"),
            &wav(rate, channels, bits, 1000, sine(440.0, level)),
        );
    }
    let tone = sine(440.0, 0.1);
    let on_the_right = |seconds, channel| f64::from(channel) * tone(seconds, channel);
    assert_is_the_tone("one side", &wav(44_100, 2, 16, 1000, on_the_right));
    assert_is_the_tone("offset", &wav(44_100, 1, 16, 1000, |seconds, _| 0.3 + tone(seconds, 0)));
}

#[test]
fn a_change_of_rate_adds_no_false_tones() {
    // 30 kHz would fold down to 14.1 kHz, and 1 kHz at a rate of 8 kHz has an image at 7 kHz.
    let both = |seconds, _| sine(1000.0, 0.4)(seconds, 0) + sine(30_000.0, 0.4)(seconds, 0);
    for (file, false_hz) in [
        (wav(96_000, 1, 24, 300, both), 14_100.0),
        (wav(8000, 1, 24, 300, sine(1000.0, 0.4)), 7000.0),
    ] {
        let samples = read(&file).unwrap().samples();
        let middle = stretch(&samples, 100, 200);
        assert!(strength(middle, false_hz) < strength(middle, 1000.0) / 3000.0, "{false_hz}");
    }
}

#[test]
fn a_file_that_does_not_know_its_length_is_read_to_its_end() {
    let tag = [b"TAG".as_slice(), &[b' '; 124], &[0xFF]].concat();
    for ending in [&[][..], &tag, &[0; 500], &[0xFF; 500]] {
        let track = read(&[HEADERLESS_MP3, ending].concat()).unwrap();
        assert!(track.duration >= Duration::from_secs(3));
    }
    for placeholder in [u32::MAX, 0x7FFF_F000] {
        let mut piped = plain_wav();
        piped[4..8].copy_from_slice(&placeholder.saturating_add(36).to_le_bytes());
        piped[40..44].copy_from_slice(&placeholder.to_le_bytes());
        assert_is_the_tone("piped", &piped);
    }
}

#[test]
fn a_file_that_cannot_be_played_whole_is_refused_with_the_reason() {
    let cut = |file: &[u8]| file[..file.len() * 9 / 10].to_vec();
    let holed = |file: &[u8]| [&file[..file.len() - 900], &file[file.len() - 500..]].concat();
    let opposed = |seconds, channel| sine(440.0, f64::from(channel) - 0.5)(seconds, 0);
    let cases = [
        ("Opus", OPUS.to_vec(), Flaw::Opus),
        ("empty", Vec::new(), Flaw::Unknown),
        ("a web page", b"<html>Not found</html>".repeat(99), Flaw::Unknown),
        ("cut WAV", cut(&plain_wav()), Flaw::Incomplete),
        ("cut MP3", cut(MP3), Flaw::Incomplete),
        ("cut MP3 of no stated length", cut(HEADERLESS_MP3), Flaw::Incomplete),
        ("an MP3 with one byte more", [HEADERLESS_MP3, &[0xFF]].concat(), Flaw::Incomplete),
        ("cut FLAC", cut(FLAC), Flaw::Incomplete),
        ("cut Vorbis", cut(VORBIS), Flaw::Incomplete),
        ("holed FLAC", holed(FLAC), Flaw::Incomplete),
        ("holed Vorbis", holed(VORBIS), Flaw::Incomplete),
        ("two MP3s", MP3.repeat(2), Flaw::Joined),
        ("two Oggs", VORBIS.repeat(2), Flaw::Joined),
        ("no samples", wav(8000, 1, 16, 0, sine(440.0, 0.5)), Flaw::Silent),
        ("hiss", wav(8000, 1, 16, 100, sine(440.0, 0.0005)), Flaw::Silent),
        ("opposed", wav(8000, 2, 16, 100, opposed), Flaw::Silent),
        ("slow", wav(100, 1, 16, 100, sine(10.0, 0.5)), Flaw::Rate(100)),
        ("long", wav(4000, 1, 8, 600_100, |_, _| 0.0), Flaw::TooLong),
    ];
    let outcomes = cases.map(|(what, file, flaw)| (what, read(&file).err(), flaw));
    let wrong: Vec<_> = outcomes.iter().filter(|it| it.1.as_ref() != Some(&it.2)).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
    assert!(matches!(read(&wav(8000, 1, 32, 10, |_, _| f64::NAN)), Err(Flaw::Damaged(_))));
}

proptest! {
    #![proptest_config(crate::seeded(250))]

    #[test]
    fn a_spoilt_file_is_refused_or_comes_out_no_louder_than_a_tune(
        format in 0..4_usize,
        changes in prop::collection::vec((prop_oneof![0..64_usize, 0..9999_usize], any::<u8>()), 1..4),
    ) {
        let mut file = [MP3, FLAC, VORBIS, &wav(8000, 1, 16, 100, sine(440.0, 0.1))][format].to_vec();
        for (place, byte) in changes {
            let place = place % file.len();
            file[place] = byte;
        }
        if let Ok(track) = read(&file) {
            let samples = track.samples();
            prop_assert_eq!(samples.len(), track.sample_count());
            prop_assert!(peak(&samples) <= 29_200 && level_db(&samples) < -13.0);
        }
    }
}
