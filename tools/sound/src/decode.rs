//! From the bytes of a WAV, MP3, FLAC or Ogg Vorbis file to one channel of samples.

use std::io::{Cursor, ErrorKind};
use std::ops::RangeInclusive;

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_OPUS};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use tockade_abi::driver::sound::MAX_TRACK_S;

use crate::clip::MAX_FILE_MIB;

const RATES_HZ: RangeInclusive<u32> = 4000..=192_000;
/// A program that writes a WAV file to a pipe cannot know its length, and puts a huge one.
const PLACEHOLDER_FRAMES: u64 = 1 << 27;
/// No encoder pads its last packets with as much as this.
const MAX_PADDING_FRAMES: u64 = 8192;
/// Some encoders count a last packet that they do not write.
const LAST_PACKET_FRAMES: u64 = 1152;

/// Why an audio file cannot go on a card. The text follows the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("is not WAV, MP3, FLAC or Ogg Vorbis inside, or is of a rare kind that cannot be read")]
    Unknown,
    #[error("holds Opus, which cannot be read")]
    Opus,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("is damaged: part of its sound is missing")]
    Incomplete,
    #[error("is several files joined together")]
    Joined,
    #[error("has {0} samples a second, and the limits are {min} and {max}", min = RATES_HZ.start(), max = RATES_HZ.end())]
    Rate(u32),
    #[error("is over {} minutes long", MAX_TRACK_S / 60)]
    TooLong,
    #[error("is over {MAX_FILE_MIB} MiB")]
    TooBig,
    #[error("is silent, once its channels are mixed into one")]
    Silent,
}

impl From<Failure> for Flaw {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Unsupported(_) => Self::Unknown,
            Failure::ResetRequired => Self::Joined,
            Failure::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => Self::Incomplete,
            other => Self::Damaged(other.to_string()),
        }
    }
}

pub struct Mono {
    pub rate_hz: u32,
    /// Full scale is 1.
    pub samples: Vec<f32>,
}

pub fn decode(file: &[u8]) -> Result<Mono, Flaw> {
    let mut reader = open(file)?;
    let track = reader.default_track(TrackType::Audio).ok_or(Flaw::Unknown)?.clone();
    let codec = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or(Flaw::Unknown)?;
    if codec.codec == CODEC_ID_OPUS {
        return Err(Flaw::Opus);
    }
    let rate_hz = codec.sample_rate.ok_or(Flaw::Unknown)?;
    if !RATES_HZ.contains(&rate_hz) {
        return Err(Flaw::Rate(rate_hz));
    }
    let options = AudioDecoderOptions::default().verify(true);
    let mut decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &options)?;
    let stated_frames = track.num_frames.filter(|&frames| frames < PLACEHOLDER_FRAMES);
    let is_open_ended = stated_frames.is_none() && file.starts_with(b"RIFF");

    let (mut samples, mut interleaved, mut padding) = (Vec::new(), Vec::<f32>::new(), 0);
    let mut last_packet = None;
    loop {
        let packet = match reader.next_packet().map_err(Flaw::from) {
            Ok(Some(packet)) if packet.track_id != track.id => continue,
            Ok(Some(packet)) => packet,
            Ok(None) => break,
            Err(Flaw::Incomplete) if is_open_ended => break,
            Err(flaw) => return Err(flaw),
        };
        // What follows the stated length is padding, a tag, or the next of several joined files.
        padding += packet.trim_end.get();
        if padding > MAX_PADDING_FRAMES {
            return Err(Flaw::Joined);
        }
        if stated_frames.is_some_and(|frames| samples.len() as u64 >= frames) {
            continue;
        }
        let sound = decoder.decode(&packet)?;
        sound.copy_to_vec_interleaved(&mut interleaved);
        let channels = sound.spec().channels().count();
        let mix = |frame: &[f32]| frame.iter().sum::<f32>() / channels as f32;
        samples.extend(interleaved.chunks(channels).map(mix));
        if samples.len() > (MAX_TRACK_S * rate_hz) as usize {
            return Err(Flaw::TooLong);
        }
        last_packet = Some(packet);
    }
    let is_cut = match stated_frames {
        Some(frames) => samples.len() as u64 + LAST_PACKET_FRAMES < frames,
        None if codec.codec == CODEC_ID_MP3 => {
            last_packet.is_some_and(|last| has_part_of_a_packet_after(&last.data, file))
        }
        None => false,
    };
    if is_cut {
        return Err(Flaw::Incomplete);
    }
    if decoder.finalize().verify_ok == Some(false) {
        return Err(Flaw::Damaged("its sound does not match its checksum".into()));
    }
    Ok(Mono { rate_hz, samples })
}

/// An MP3 reader drops such a part in silence. Unlike a tag, it starts as every packet does.
fn has_part_of_a_packet_after(last: &[u8], file: &[u8]) -> bool {
    const COMMON_HEADER_BYTES: usize = 2;
    let start = file.windows(last.len()).rposition(|bytes| bytes == last);
    let rest = start.map_or(&[][..], |start| &file[start + last.len()..]);
    !rest.is_empty() && last.starts_with(&rest[..rest.len().min(COMMON_HEADER_BYTES)])
}

/// Goes by the content, since a file's extension is often wrong.
fn open(file: &[u8]) -> Result<Box<dyn FormatReader + '_>, Flaw> {
    // An Ogg file's length is at its end. But a reader that can seek guesses the length of an MP3
    // file that states none, and cuts the sound off there.
    let source: Box<dyn MediaSource> = match file.starts_with(b"OggS") {
        true => Box::new(Cursor::new(file)),
        false => Box::new(ReadOnlySource::new(file)),
    };
    let (hint, buffering, format, tags) = Default::default();
    let stream = MediaSourceStream::new(source, buffering);
    Ok(symphonia::default::get_probe().probe(&hint, stream, format, tags)?)
}
