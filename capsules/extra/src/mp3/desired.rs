//! The music, effect and volume that the foreground process has asked for.

use tockade_kernel::{Instant, Micros};

use super::frame::{MAX_VOLUME, Track};

/// How long to leave music that is not on the card before trying it again.
const MISSING_MUSIC_PAUSE: Micros = Micros::from_millis(5000);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    Music(Track),
    Effect(Track),
}

#[derive(Default)]
pub struct DesiredState {
    /// The highest volume allowed, in the module's steps.
    loudest: u32,
    volume_percent: u32,
    music: Option<Track>,
    effect: Option<Track>,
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

    pub fn note_missing(&mut self, cue: Cue, now: Instant) {
        match cue {
            Cue::Effect(_) => (self.effect, self.music_at) = (None, None),
            Cue::Music(track) if self.music != Some(track) => {}
            Cue::Music(_) => self.retry_music_at = now + MISSING_MUSIC_PAUSE,
        }
    }

    /// What should be playing now, and when that will change by itself.
    pub fn cue(&mut self, now: Instant) -> (Option<Cue>, Instant) {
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
