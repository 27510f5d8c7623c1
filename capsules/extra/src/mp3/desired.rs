//! The music, effect, voice and volume that the foreground process has asked for.

use tockade_abi::driver::sound::MAX_TRACK_S;
use tockade_kernel::{Instant, Micros};

use super::frame::{MAX_VOLUME, Track};

/// How long to leave music that is not on the card before trying it again.
const MISSING_MUSIC_PAUSE: Micros = Micros::from_millis(5000);
/// How long a voice waits for the module. That is enough for the slowest clone to start.
const VOICE_PATIENCE: Micros = Micros::from_millis(10_000);
/// The length of a voice that comes with none.
const ASSUMED_VOICE_MS: u32 = 5000;
/// How far a voice may run past its length, as when the card has a newer recording than the game.
const VOICE_OVERRUN: Micros = Micros::from_millis(10_000);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    Music(Track),
    Effect(Track),
    Voice(Track),
}

impl Cue {
    pub fn track(self) -> Track {
        let (Self::Music(track) | Self::Effect(track) | Self::Voice(track)) = self;
        track
    }
}

#[derive(Clone, Copy)]
pub struct Voice {
    track: Track,
    /// 0 if it is unknown.
    length_ms: u32,
    /// After this it is not started, or started again. So a module that keeps restarting in the
    /// middle of a voice cannot hold a game up for ever.
    pub starts_by: Instant,
}

impl Voice {
    pub fn new(track: Track, length_ms: u32, now: Instant) -> Self {
        let length_ms = length_ms.min(MAX_TRACK_S * 1000);
        Self { track, length_ms, starts_by: now + VOICE_PATIENCE }
    }

    /// When it counts as over, if the module has not said so. A mute module never will.
    pub fn ends_by(&self, started: Instant, is_mute: bool) -> Instant {
        match (self.length_ms, is_mute) {
            (0, true) => started + Micros::from_millis(ASSUMED_VOICE_MS),
            (0, false) => started + Micros::from_millis(MAX_TRACK_S * 1000),
            (length_ms, true) => started + Micros::from_millis(length_ms),
            (length_ms, false) => started + Micros::from_millis(length_ms) + VOICE_OVERRUN,
        }
    }
}

#[derive(Default)]
pub struct DesiredState {
    /// The highest volume allowed, in the module's steps.
    loudest: u32,
    volume_percent: u32,
    music: Option<Track>,
    effect: Option<Track>,
    voice: Option<Voice>,
    /// When the music comes back, if not at the end of the effect.
    music_at: Option<Instant>,
    retry_music_at: Instant,
}

impl DesiredState {
    pub fn new() -> Self {
        Self { volume_percent: 100, ..Self::default() }
    }

    /// The exhibit's limit, and the share of it that the technician allows.
    pub fn set_loudest(&mut self, limit: u8, percent: u8) {
        self.loudest = share(limit.min(MAX_VOLUME).into(), percent.into());
    }

    pub fn set_volume(&mut self, percent: u32) {
        self.volume_percent = percent;
    }

    pub fn volume(&self) -> u8 {
        share(self.loudest, self.volume_percent) as u8
    }

    pub fn set_music(&mut self, music: Option<Track>) {
        if self.music != music {
            (self.music, self.retry_music_at) = (music, Instant::default());
        }
    }

    pub fn set_effect(&mut self, effect: Track, music_at: Option<Instant>) {
        (self.effect, self.music_at) = (Some(effect), music_at);
    }

    pub fn drop_effect(&mut self) {
        self.effect = None;
    }

    pub fn set_voice(&mut self, voice: Voice) {
        (self.voice, self.effect, self.music_at) = (Some(voice), None, None);
    }

    pub fn voice(&self) -> Option<Voice> {
        self.voice
    }

    pub fn drop_voice(&mut self) {
        self.voice = None;
    }

    pub fn note_ended(&mut self, cue: Cue) {
        match cue {
            Cue::Effect(_) => self.drop_effect(),
            Cue::Voice(_) => self.drop_voice(),
            Cue::Music(_) => {}
        }
    }

    pub fn note_missing(&mut self, cue: Cue, now: Instant) {
        match cue {
            Cue::Effect(_) => (self.effect, self.music_at) = (None, None),
            Cue::Voice(_) => self.drop_voice(),
            Cue::Music(track) if self.music != Some(track) => {}
            Cue::Music(_) => self.retry_music_at = now + MISSING_MUSIC_PAUSE,
        }
    }

    /// What should be playing now, and when that will change by itself.
    pub fn cue(&mut self, now: Instant) -> (Option<Cue>, Instant) {
        if let Some(voice) = self.voice {
            return (Some(Cue::Voice(voice.track)), Instant::NEVER);
        }
        let music_at = self.music_at.unwrap_or_default().max(self.retry_music_at);
        let Some(music) = self.music.filter(|_| now >= music_at) else {
            let change = self.music.map_or(Instant::NEVER, |_| music_at);
            return (self.effect.map(Cue::Effect), change);
        };
        if self.music_at.take().is_some() {
            self.effect = None;
        }
        (Some(self.effect.map_or(Cue::Music(music), Cue::Effect)), Instant::NEVER)
    }
}

/// Scales a volume. The result is rounded up, so that only 0 % is silent.
fn share(steps: u32, percent: u32) -> u32 {
    (steps * percent.min(100)).div_ceil(100)
}
