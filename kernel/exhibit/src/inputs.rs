//! When visitors last worked a control, for the idle timers and for finding stuck inputs.

use tockade_abi::manifest::MAX_DEVICES;
use tockade_kernel::{Instant, Micros};

/// Tells one control from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// By its number in the button driver.
    Button(u8),
    /// Both axes of a player's stick. One loose wire can shake both, so they count as one control.
    Stick(u8),
    JoypadKey(u8),
    /// A control that is not watched for faults, such as a slider or the console.
    Other,
}

pub struct Inputs {
    latest: Option<(Control, Instant)>,
    /// The latest input from any control but the one in `latest`.
    latest_other: Option<Instant>,
    /// Since when the control in `latest` has been the only one in use.
    pub(crate) solo_since: Instant,
    /// The controls are in use until they have been left alone for this long.
    pub(crate) quiet_time: Micros,
    pub(crate) stuck: u128,
}

impl Inputs {
    /// In [`stuck`](Self::stuck), the X of player 1's stick. Its Y is next, and then player 2's.
    /// The bits below are for the Nucleo's button and as many more as a node can have.
    pub const FIRST_STICK_BIT: usize = 1 + MAX_DEVICES;

    pub(crate) fn new(quiet_time: Micros) -> Self {
        Self { latest: None, latest_other: None, solo_since: Instant(0), quiet_time, stuck: 0 }
    }

    /// Someone has worked a control.
    pub fn note(&mut self, control: Control, now: Instant) {
        let has_paused = !self.were_used_within(self.quiet_time, now);
        if has_paused || self.latest.is_some_and(|(latest, _)| latest != control) {
            self.solo_since = now;
        }
        self.latest_other = self.latest_besides(control);
        self.latest = Some((control, now));
    }

    /// The time of boot if there has been no input.
    pub fn latest(&self) -> Instant {
        self.latest.map_or(Instant(0), |(_, at)| at)
    }

    pub(crate) fn were_used_within(&self, time: Micros, now: Instant) -> bool {
        self.latest.is_some_and(|(_, at)| now < at + time)
    }

    pub fn latest_besides(&self, control: Control) -> Option<Instant> {
        match self.latest {
            Some((latest, at)) if latest != control => Some(at),
            _ => self.latest_other,
        }
    }

    /// A bit for each input that is being ignored as stuck. Button n is bit n.
    pub fn stuck(&self) -> u128 {
        self.stuck
    }

    pub(crate) fn each_stuck(&self) -> impl Iterator<Item = usize> {
        let mut left = self.stuck;
        core::iter::from_fn(move || {
            let input = (left != 0).then_some(left.trailing_zeros())?;
            left &= left - 1;
            Some(input as usize)
        })
    }
}
