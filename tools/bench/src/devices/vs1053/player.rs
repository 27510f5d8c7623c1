//! A VS1053's FIFO, drained at the pace of the sound that is in it.

use std::collections::VecDeque;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::parser::{Format, Parser, Sound};
use crate::model::Audio;
use crate::model::Wires;

pub const FIFO_BYTES: usize = 2048;
/// What follows a file, to push its end through.
pub const FILL: u8 = 0;
/// How far decoding runs ahead of the sound. The real part holds about twice as much.
const LEAD: Duration = Duration::from_millis(20);
/// Sound that nobody takes is kept for this long.
const MEMORY: Duration = Duration::from_secs(1);
const MOST_SAMPLES_AT_ONCE: usize = 4096;
const MOST_STREAMS: usize = 10_000;

/// A decoder now, and its counts over the whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Decoding {
    /// None in silence.
    pub playing: Option<Format>,
    /// Of the louder channel.
    pub attenuation_db: f32,
    /// How often the sound ran out in the middle of a file.
    pub underruns: u32,
    pub played_ms: u64,
    /// Those that are over, up to the last 10,000.
    pub streams: Vec<Stream>,
}

/// The bytes that a decoder took between one cancel or reset and the next, less the fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stream {
    pub bytes: usize,
    pub crc32: u32,
    #[serde(skip)]
    fill: usize,
}

impl Stream {
    /// Zeros at the end of a tag cannot be told from fill, so they may be either.
    pub fn is(&self, file: &[u8]) -> bool {
        file.split_at_checked(self.bytes).is_some_and(|(body, tail)| {
            let fills = tail.len() <= self.fill && tail.iter().all(|&byte| byte == FILL);
            fills && crc32fast::hash(body) == self.crc32
        })
    }
}

/// The stream that is under way.
#[derive(Default)]
struct Tally {
    crc: crc32fast::Hasher,
    body: Vec<u8>,
    bytes: usize,
    fill: usize,
}

impl Tally {
    fn add(&mut self, byte: u8, is_within_file: bool) {
        if byte == FILL && !is_within_file {
            self.fill += usize::from(self.bytes > 0);
            return;
        }
        self.bytes += self.fill + 1;
        self.body.extend(std::iter::repeat_n(FILL, std::mem::take(&mut self.fill)).chain([byte]));
        if self.body.len() >= FIFO_BYTES {
            self.crc.update(&std::mem::take(&mut self.body));
        }
    }

    fn finish(mut self) -> Option<Stream> {
        self.crc.update(&self.body);
        (self.bytes > 0).then(|| Stream {
            bytes: self.bytes,
            crc32: self.crc.finalize(),
            fill: self.fill,
        })
    }
}

#[derive(Default)]
pub struct Player {
    pub decoding: Decoding,
    pub audio: VecDeque<Audio>,
    fifo: VecDeque<u8>,
    fed_at: Duration,
    parser: Parser,
    tally: Tally,
    /// When all that has been decoded will have been heard.
    sounds_until: Duration,
    played: Duration,
    /// Until then, a silence is the one between two files.
    stream_has_sounded: bool,
}

impl Player {
    pub fn room(&self) -> usize {
        FIFO_BYTES - self.fifo.len()
    }

    /// The codec of the file that it is in the middle of.
    pub fn found(&self) -> Option<&'static str> {
        self.parser.codec()
    }

    pub fn is_stumped(&self) -> bool {
        self.parser.is_stumped()
    }

    /// What does not fit is lost.
    pub fn feed(&mut self, at: Duration, bytes: &[u8], wires: &mut Wires) {
        self.fifo.extend(bytes.iter().take(self.room()));
        self.fed_at = at;
        self.wait(at, wires);
    }

    pub fn wait(&mut self, now: Duration, wires: &mut Wires) {
        while self.sounds_until <= now + LEAD
            && let Some(byte) = self.fifo.pop_front()
        {
            self.tally.add(byte, self.parser.is_within_file());
            if let Some(sound) = self.parser.push(byte) {
                self.play(sound, wires);
            }
        }
        if self.sounds_until < now && self.decoding.playing.is_some() {
            if self.stream_has_sounded && self.parser.expects_more() {
                self.decoding.underruns += 1;
                let underruns = self.decoding.underruns;
                wires.trace(self.sounds_until, json!({ "underruns": underruns }));
            }
            self.sound(self.sounds_until, None, wires);
        }
        while self.audio.pop_front_if(|audio| audio.at + MEMORY < now).is_some() {}
    }

    /// Drops what is in the FIFO. What has been decoded is still heard.
    pub fn end_stream(&mut self) {
        self.fifo.clear();
        (self.parser, self.stream_has_sounded) = (Parser::default(), false);
        let streams = &mut self.decoding.streams;
        streams.extend(std::mem::take(&mut self.tally).finish());
        streams.drain(..streams.len().saturating_sub(MOST_STREAMS));
    }

    pub fn silence(&mut self, at: Duration, wires: &mut Wires) {
        self.end_stream();
        self.sounds_until = self.sounds_until.min(at);
        self.sound(at, None, wires);
    }

    fn play(&mut self, (format, samples): Sound, wires: &mut Wires) {
        let Format { sample_rate, channels, .. } = format;
        let (at, follows) =
            (self.sounds_until.max(self.fed_at), self.decoding.playing == Some(format));
        let length =
            Duration::from_secs((samples.len() / usize::from(channels)) as u64) / sample_rate;
        self.sound(self.fed_at.max(at.saturating_sub(LEAD)), Some(format), wires);
        (self.sounds_until, self.played) = (at + length, self.played + length);
        self.stream_has_sounded = true;
        self.decoding.played_ms = self.played.as_millis() as u64;
        match self.audio.back_mut() {
            Some(last) if follows && last.samples.len() < MOST_SAMPLES_AT_ONCE => {
                last.samples.extend(samples)
            }
            _ => self.audio.push_back(Audio { at, sample_rate, channels, samples }),
        }
    }

    fn sound(&mut self, at: Duration, decoding: Option<Format>, wires: &mut Wires) {
        if std::mem::replace(&mut self.decoding.playing, decoding) != decoding {
            wires.trace(at, json!({ "decoding": decoding }));
        }
    }
}
