//! Tells a laser from daylight. A laser lights one sensor, at once; daylight moves them all.

use tockade_abi::settings;

use super::SCANS_PER_SECOND;

/// Levels are fixed-point, in counts times this, so that a baseline can move by less than a count.
const FINE: i32 = 1 << 16;
const BASELINE_READINGS: i32 = 10;

// Time constants, in scans.
const DAYLIGHT: i32 = 256;
/// One sensor that darkens alone is probably under a hand. If its baseline followed quickly, the
/// sensor would seem lit when the hand moved away.
const LONE_SHADOW: i32 = 8192;
/// The deepest shadow that is followed so slowly, in multiples of `lit_above`. A deeper one, such
/// as a lamp that has gone out, would hide the laser.
const DEEPEST_SHADOW: i32 = 3;

/// Every sensor lit for this long means that the room's lights came on.
const LIGHTS_ON_SCANS: u32 = 2 * SCANS_PER_SECOND;
/// Nobody holds a laser still for this long. It is a sunbeam.
const SUNBEAM_SCANS: u32 = 180 * SCANS_PER_SECOND;

pub struct Light {
    settings: settings::LightSensor,
    level: i32,
    baseline: i32,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The baseline is the mean of the readings so far.
    Learning {
        readings: i32,
    },
    Dark,
    Lit {
        scans: u32,
    },
}

impl Light {
    pub fn new(settings: settings::LightSensor) -> Self {
        Self { settings, level: 0, baseline: 0, state: State::Learning { readings: 0 } }
    }

    pub fn is_lit(&self) -> bool {
        matches!(self.state, State::Lit { .. })
    }

    pub fn baseline(&self) -> u16 {
        ((self.baseline + FINE / 2) / FINE) as u16
    }

    pub fn retake_baseline(&mut self) {
        self.state = State::Learning { readings: 0 };
    }

    pub fn see(&mut self, counts: u16) {
        self.level = fine(counts);
        self.state = match self.state {
            State::Learning { readings } => {
                self.baseline += self.rise() / (readings + 1);
                if readings + 1 < BASELINE_READINGS {
                    State::Learning { readings: readings + 1 }
                } else {
                    State::Dark
                }
            }
            State::Dark if self.rise() > fine(self.settings.lit_above) => State::Lit { scans: 0 },
            State::Dark => State::Dark,
            State::Lit { .. } if self.rise() < fine(self.settings.dark_below) => State::Dark,
            State::Lit { scans: SUNBEAM_SCANS.. } => State::Learning { readings: 0 },
            State::Lit { scans } => State::Lit { scans: scans + 1 },
        };
    }

    fn rise(&self) -> i32 {
        self.level - self.baseline
    }

    fn shift_baseline(&mut self, by: i32) {
        self.baseline = (self.baseline + by).clamp(0, fine(super::FULL_SCALE));
    }
}

fn fine(counts: u16) -> i32 {
    i32::from(counts.min(super::FULL_SCALE)) * FINE
}

/// What a node's light sensors have in common.
#[derive(Default)]
pub struct Room {
    all_lit_scans: u32,
}

impl Room {
    /// Moves the baselines, once every sensor has had its reading.
    pub fn follow(&mut self, lights: &mut [&mut Light]) {
        let all_lit = lights.len() > 1 && lights.iter().all(|light| light.is_lit());
        self.all_lit_scans = if all_lit { self.all_lit_scans + 1 } else { 0 };
        if self.all_lit_scans >= LIGHTS_ON_SCANS {
            self.all_lit_scans = 0;
            return accept_brighter_room(lights);
        }

        // The part of the change that every unlit sensor has in common.
        let rises =
            || lights.iter().filter(|light| light.state == State::Dark).map(|light| light.rise());
        let shared =
            rises().min().zip(rises().max()).map_or(0, |(least, most)| 0.clamp(least, most));
        for light in lights {
            let own = light.rise() - shared;
            light.shift_baseline(match light.state {
                State::Learning { .. } => 0,
                // A lit sensor's reading includes the laser, so follow the unlit sensors.
                State::Lit { .. } => shared / DAYLIGHT,
                State::Dark => {
                    let shadow = own.clamp(-DEEPEST_SHADOW * fine(light.settings.lit_above), 0);
                    (light.rise() - shadow) / DAYLIGHT + shadow / LONE_SHADOW
                }
            });
        }
    }
}

fn accept_brighter_room(lights: &mut [&mut Light]) {
    let room = lights.iter().map(|light| light.rise()).min().unwrap_or_default();
    for light in lights {
        // A sensor far brighter than the rest has a laser on it too, which must stay out of its
        // baseline.
        if light.rise() - room > 2 * fine(light.settings.lit_above) {
            light.shift_baseline(room);
        } else {
            light.retake_baseline();
        }
    }
}
