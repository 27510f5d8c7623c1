//! The microcontroller, as a part that complains, resets and can be made to fail.

use std::time::Duration;

use crate::Change;
use crate::emulator::{Defect, Hit, Input, ResetCause, Signal};
use crate::model::{NO_FAULT, Wires};

/// A defect lasts until another replaces it. The other faults happen once.
const FAULTS: [(&str, Input); 19] = [
    (NO_FAULT, Input::Defect(None)),
    ("hung", Input::Hang),
    ("panic", Input::Panic),
    ("reset", Input::Reset(ResetCause::Pin)),
    ("browned-out", Input::Reset(ResetCause::BrownOut)),
    ("old-revision", Input::Defect(Some(Defect::OldRevision))),
    ("wrong-part", Input::Defect(Some(Defect::OtherChip))),
    ("no-brown-out-reset", Input::Defect(Some(Defect::NoBrownOutReset))),
    ("low-supply", Input::Defect(Some(Defect::LowSupply))),
    ("no-clock-input", Input::Defect(Some(Defect::NoClockInput))),
    ("stuck-reset-flags", Input::Defect(Some(Defect::StuckResetFlags))),
    ("dead-watchdog", Input::Defect(Some(Defect::DeadWatchdog))),
    ("no-mpu", Input::Defect(Some(Defect::NoMpu))),
    ("worn-flash", Input::Defect(Some(Defect::WornFlash))),
    ("dead-rng", Input::Defect(Some(Defect::DeadRng))),
    ("biased-rng", Input::Defect(Some(Defect::BiasedRng))),
    ("patterned-rng", Input::Defect(Some(Defect::PatternedRng))),
    ("slow", Input::Defect(Some(Defect::Slow))),
    ("dead-crystal", Input::Defect(Some(Defect::DeadCrystal))),
];

#[derive(Default)]
pub struct Chip {
    pub wires: Wires,
    pub resets: u32,
    pub watchdog_resets: u32,
    pub hits: Vec<Hit>,
}

impl Chip {
    /// What scenarios, the trace and complaints call it.
    pub const NAME: &str = "chip";

    pub fn faults() -> Vec<&'static str> {
        FAULTS.map(|(name, _)| name).into()
    }

    pub fn fail(&mut self, at: Duration, fault: usize) {
        let (fault, input) = FAULTS[fault];
        self.wires.changes.push((at, Change::Fault { fault }));
        self.wires.inputs.push_back((at, input));
    }

    pub fn sense(&mut self, at: Duration, signal: &Signal) {
        match *signal {
            Signal::Complaint(ref message) => self.wires.complain(at, message),
            Signal::Reached(hit) => self.hits.push(hit),
            Signal::Reset(cause) => {
                self.resets += 1;
                self.watchdog_resets += u32::from(cause == ResetCause::Watchdog);
                self.wires.changes.push((at, Change::Reset { resets: self.resets, cause }));
            }
            _ => {}
        }
    }
}
