//! What capsules tell each other, and the technician, about the exhibit as a whole.

use heapless::Vec;
use tockade_abi::Driver;
use tockade_abi::manifest::MAX_DEVICES;

use crate::notice::{Notice, Text};
use crate::{Activity, Instant, Process, System};

const MAX_TALLIES: usize = 12;
/// Four timers of four channels.
const MAX_SERVOS: usize = 16;

/// A picture of the kernel's own, which a display shows in place of any app's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Banner {
    Loading { percent: u8 },
    OutOfOrder,
}

/// What the technician has set, as shares of the limits in the exhibit's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Adjustments {
    pub volume_percent: u8,
    pub brightness_percent: u8,
}

impl Default for Adjustments {
    fn default() -> Self {
        Self { volume_percent: 100, brightness_percent: 100 }
    }
}

/// Since boot, by each button's and servo's number. The counts wrap.
pub struct Wear {
    pub presses: [u32; MAX_DEVICES],
    pub moves: [u32; MAX_SERVOS],
    /// A bit for each input that is masked now: the buttons, then X and Y for each player's stick.
    pub stuck: u64,
}

impl Wear {
    pub const FIRST_STICK_BIT: usize = 48;
}

impl Default for Wear {
    fn default() -> Self {
        Self { presses: [0; _], moves: [0; _], stuck: 0 }
    }
}

#[derive(Default)]
#[repr(C)] // Small fields first, where short instructions reach them.
pub(super) struct Upkeep {
    adjustments: Adjustments,
    is_scan_dead: bool,
    last_motion: Instant,
    tallies: Vec<(&'static str, u32), MAX_TALLIES>,
    wear: Wear,
}

impl System<'_> {
    /// While it is `Some`, apps are suspended and none has the foreground.
    pub fn set_loading(&mut self, percent: Option<u8>) {
        if core::mem::replace(&mut self.loading, percent) != percent {
            let now = self.now();
            self.processes.iter_mut().for_each(|process| process.excuse_silence(now));
            self.changed = true;
        }
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    /// An app that has finished leaves its last picture up, but one that has failed does not.
    pub fn banner(&self) -> Option<Banner> {
        if let Some(percent) = self.loading {
            return Some(Banner::Loading { percent });
        }
        let has_failed = |process: &Process| {
            matches!(process.activity(), Activity::Faulted { .. } | Activity::SetAside { .. })
                || process.completion_code.is_some_and(|code| code != 0)
        };
        let is_out_of_order = !self.processes.iter().any(Process::is_resident)
            && (self.processes.is_empty() || self.processes.iter().any(has_failed));
        is_out_of_order.then_some(Banner::OutOfOrder)
    }

    pub fn adjust(&mut self, adjustments: Adjustments) {
        self.changed |= self.upkeep.adjustments != adjustments;
        self.upkeep.adjustments = adjustments;
    }

    pub fn adjustments(&self) -> Adjustments {
        self.upkeep.adjustments
    }

    pub fn wear(&mut self) -> &mut Wear {
        &mut self.upkeep.wear
    }

    /// The display has stopped, and starting it again has not helped.
    pub fn set_scan_dead(&mut self, is_dead: bool) {
        self.upkeep.is_scan_dead = is_dead;
    }

    pub fn is_scan_dead(&self) -> bool {
        self.upkeep.is_scan_dead
    }

    /// A servo is on its way somewhere.
    pub fn note_motion(&mut self) {
        self.upkeep.last_motion = self.now();
    }

    pub fn last_motion(&self) -> Instant {
        self.upkeep.last_motion
    }

    /// Keeps a bit of [`Wear::stuck`], and tells the console when it changes.
    pub fn set_stuck(&mut self, input: usize, is_stuck: bool) {
        let stuck = &mut self.upkeep.wear.stuck;
        if let Some(bit) = 1_u64.checked_shl(input as u32)
            && (*stuck & bit != 0) != is_stuck
        {
            *stuck ^= bit;
            self.tell_console(Notice::Stuck { input, is_stuck });
        }
    }

    /// Adds to a tally that the console's `status` shows, such as of things dropped.
    pub fn count(&mut self, what: &'static str, more: u32) {
        let tallies = &mut self.upkeep.tallies;
        if more == 0 {
            return;
        }
        if let Some((_, tally)) = tallies.iter_mut().find(|(name, _)| *name == what) {
            *tally = tally.saturating_add(more);
        } else {
            tallies.push((what, more)).ok();
        }
    }

    pub fn tallies(&self) -> &[(&'static str, u32)] {
        &self.upkeep.tallies
    }

    /// Tells the console of a change in a device's health.
    pub fn announce(&mut self, device: &'static str, news: &'static str) {
        self.tell_console(Notice::Device { device, news });
    }

    /// The same for one of a driver's several devices, under its name in the exhibit's file.
    pub fn announce_by_name(&mut self, driver: Driver, index: u32, news: &'static str) {
        self.tell_console(Notice::NamedDevice { driver, index, news });
    }

    /// Tells the console how a request of the app at `index` has fared.
    pub fn announce_for_app(&mut self, index: usize, news: &'static str) {
        if let Some(app) = self.processes.get(index).map(|process| process.app.name) {
            self.tell_console(Notice::App { app, news });
        }
    }

    /// A capsule that has only been woken by the clock is serviced alone, so this wakes the rest.
    fn tell_console(&mut self, notice: Notice) {
        self.notices.post(notice);
        self.changed = true;
    }

    pub fn has_notice(&self) -> bool {
        !self.notices.is_empty()
    }

    /// The oldest message for the console.
    pub fn take_notice(&mut self) -> Option<impl core::fmt::Display> {
        self.notices.take().map(|notice| Text(notice, &self.memory, self.manifest))
    }
}
