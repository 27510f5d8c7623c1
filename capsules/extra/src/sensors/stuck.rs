//! Detects a light sensor that is stuck so bright or so dark that it could not see a laser.

use tockade_abi::settings;

use super::light::Light;
use super::{END_STOP, FULL_SCALE, SCANS_PER_SECOND};
use crate::health::Trouble;

const STUCK_SCANS: u32 = 30 * SCANS_PER_SECOND;

pub struct StuckWatch {
    settings: settings::LightSensor,
    /// The reading when it last moved.
    resting_counts: u16,
    /// How long the resting reading has looked wrong.
    suspect_scans: u32,
    stuck: Option<Stuck>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stuck {
    Bright,
    Dark,
}

impl StuckWatch {
    pub fn new(settings: settings::LightSensor) -> Self {
        Self { settings, resting_counts: 0, suspect_scans: 0, stuck: None }
    }

    pub fn trouble(&self) -> Option<Trouble> {
        self.stuck.map(|stuck| match stuck {
            Stuck::Bright => Trouble("stuck bright"),
            Stuck::Dark => Trouble("stuck dark"),
        })
    }

    /// `brightest` is the node's highest sensor reading.
    pub fn see(&mut self, light: &mut Light, counts: u16, brightest: u16) {
        if counts.abs_diff(self.resting_counts) > self.settings.dark_below {
            (self.resting_counts, self.suspect_scans) = (counts, 0);
            if self.stuck.take() == Some(Stuck::Dark) {
                // The baseline sank meanwhile, so the room's usual light would now seem a laser.
                light.retake_baseline();
            }
            return;
        }
        if self.stuck.is_some() {
            return;
        }

        let is_saturated = FULL_SCALE.saturating_sub(counts) <= self.settings.lit_above;
        let suspicion = if light.is_lit() || is_saturated {
            Stuck::Bright
        } else if counts <= END_STOP && brightest > self.settings.lit_above {
            // Zero is no fault if every sensor reads it, since the room may be dark.
            Stuck::Dark
        } else {
            self.suspect_scans = 0;
            return;
        };
        self.suspect_scans += 1;
        self.stuck = (self.suspect_scans >= STUCK_SCANS).then_some(suspicion);
    }
}
