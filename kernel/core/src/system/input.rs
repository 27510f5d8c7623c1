//! When visitors last worked a control, for the idle timers and for finding stuck inputs.

use crate::{Instant, System};

/// Tells one control from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// By its number in the button driver.
    Button(u8),
    /// Both axes of a player's stick. One loose wire can shake both, so neither vouches for the other.
    Stick(u8),
    JoypadKey(u8),
    /// One that is not watched for faults, such as a slider or the console.
    Other,
}

#[derive(Default)]
pub(super) struct Inputs {
    latest: Option<(Control, Instant)>,
    /// The latest from any control but the one in `latest`.
    runner_up: Option<Instant>,
}

impl System<'_> {
    /// Someone has worked a control that is not watched for faults.
    pub fn note_input(&mut self) {
        self.note_input_from(Control::Other);
    }

    pub fn note_input_from(&mut self, control: Control) {
        self.inputs.runner_up = self.last_input_besides(control);
        self.inputs.latest = Some((control, self.now()));
    }

    /// The time of boot if there has been none.
    pub fn last_input(&self) -> Instant {
        self.inputs.latest.map_or(Instant(0), |(_, at)| at)
    }

    pub fn last_input_besides(&self, control: Control) -> Option<Instant> {
        match self.inputs.latest {
            Some((latest, at)) if latest != control => Some(at),
            _ => self.inputs.runner_up,
        }
    }

    /// Whether the launcher or one of its demos has the controls, so that nobody is playing a game.
    pub fn is_at_menu(&self) -> bool {
        let owner = self.foreground().and_then(|owner| self.processes.get(owner.index()));
        owner.is_some_and(|owner| owner.is_launcher() || owner.is_demo())
    }
}
