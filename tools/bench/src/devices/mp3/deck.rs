//! The card, and which of its tracks is playing.

use std::time::Duration;

use tockade_sound::Card;

use crate::Playing;

/// From a command to the first sound. Real modules take 50 to 300 ms.
const LAG: Duration = Duration::from_millis(100);

/// What follows a track.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Stop,
    Repeat,
    NextInFolder,
    NextOnCard,
}

#[derive(Clone, Copy)]
enum Transport {
    Stopped,
    /// `played` of the track is behind it.
    Cued {
        until: Duration,
        played: Duration,
    },
    Playing {
        until: Duration,
    },
    Paused {
        played: Duration,
    },
}

pub struct Deck {
    /// In the order in which they were copied, which is how the module counts them from 1.
    tracks: Vec<Playing>,
    current: usize,
    transport: Transport,
    then: Then,
}

impl Deck {
    pub fn new(card: &Card) -> Self {
        let tracks = card.tracks().iter().map(|track| Playing {
            folder: track.folder,
            file: track.file,
            title: track.title.clone(),
            since: Duration::ZERO,
            length: track.duration,
            looping: false,
        });
        Self::with_tracks(tracks.collect())
    }

    /// Copies them in reverse, so that firmware which counts on the order goes wrong here too.
    pub fn with_tracks(mut tracks: Vec<Playing>) -> Self {
        tracks.reverse();
        Self { tracks, current: 0, transport: Transport::Stopped, then: Then::Stop }
    }

    pub fn playing(&self) -> Option<&Playing> {
        matches!(self.transport, Transport::Playing { .. }).then(|| &self.tracks[self.current])
    }

    /// As the status query gives it.
    pub fn status(&self) -> u8 {
        match self.transport {
            Transport::Stopped => 0,
            Transport::Cued { .. } | Transport::Playing { .. } => 1,
            Transport::Paused { .. } => 2,
        }
    }

    pub fn index(&self) -> u16 {
        self.current as u16 + 1
    }

    /// The index of each track for whose folder and file `wanted` holds.
    pub fn indices(&self, wanted: impl Fn(u8, u8) -> bool) -> impl Iterator<Item = u16> {
        (1..)
            .zip(&self.tracks)
            .filter(move |(_, it)| wanted(it.folder, it.file))
            .map(|(index, _)| index)
    }

    /// Once for each track.
    pub fn folders(&self) -> impl Iterator<Item = u8> {
        self.tracks.iter().map(|track| track.folder)
    }

    /// The index so many places on, round the card.
    pub fn beside(&self, places: isize) -> Option<u16> {
        let place =
            (self.current as isize + places).checked_rem_euclid(self.tracks.len() as isize)?;
        Some(place as u16 + 1)
    }

    /// Stops whatever plays, even if there is no such track.
    pub fn cue(&mut self, at: Duration, index: Option<u16>, then: Then) -> Option<()> {
        self.stop();
        self.current = usize::from(index?).checked_sub(1).filter(|&it| it < self.tracks.len())?;
        self.transport = Transport::Cued { until: at + LAG, played: Duration::ZERO };
        self.follow_with(then);
        Some(())
    }

    pub fn follow_with(&mut self, then: Then) {
        self.then = then;
        if let Some(track) = self.tracks.get_mut(self.current) {
            track.looping = then == Then::Repeat;
        }
    }

    pub fn stop(&mut self) {
        self.transport = Transport::Stopped;
    }

    pub fn pause(&mut self, at: Duration) {
        let played = match self.transport {
            Transport::Cued { played, .. } => played,
            Transport::Playing { until } => self.tracks[self.current].length - (until - at),
            _ => return,
        };
        self.transport = Transport::Paused { played };
    }

    pub fn resume(&mut self, at: Duration) {
        match self.transport {
            Transport::Paused { played } => self.transport = Transport::Cued { until: at, played },
            Transport::Stopped => _ = self.cue(at, Some(self.index()), Then::Stop),
            _ => {}
        }
    }

    /// When [`step`](Self::step) next has something to do.
    pub fn due(&self) -> Option<Duration> {
        match self.transport {
            Transport::Cued { until, .. } | Transport::Playing { until } => Some(until),
            _ => None,
        }
    }

    /// Starts or ends a track. At an end, gives its index.
    pub fn step(&mut self, at: Duration) -> Option<u16> {
        let (index, track) = (self.index(), &mut self.tracks[self.current]);
        if let Transport::Cued { played, .. } = self.transport {
            track.since = at.saturating_sub(played);
            self.transport = Transport::Playing { until: at + track.length - played };
            return None;
        }
        let folder = track.folder;
        let next = match self.then {
            Then::Repeat if !track.length.is_zero() => {
                self.transport = Transport::Playing { until: at + track.length };
                return Some(index);
            }
            Then::Stop | Then::Repeat => None,
            Then::NextOnCard => self.beside(1),
            Then::NextInFolder => {
                self.indices(|it, _| it == folder).min_by_key(|&it| (it <= index, it))
            }
        };
        self.cue(at, next, self.then);
        Some(index)
    }
}
