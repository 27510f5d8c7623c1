//! When a visitor's game is over: they have walked away, or asked for the menu.

use tockade_platform::session::Session;
use tockade_platform::stored;

use crate::notice::Notice;
use crate::{Button, Input, Pad, STEP_MS, WayOut};

/// The countdown is the end of the idle time: this much, but no more than half of it.
const COUNTDOWN_MS: u32 = 10_000;
/// A [`WayOut`] is held this long to leave for the menu.
const LEAVE_MS: u32 = 2000;
/// Any shorter hold is a press meant for the game, and shows nothing.
const LEAVE_SHOWN_MS: u32 = 500;

pub struct Visit {
    session: Session,
    /// Someone has worked a control since the game was new.
    has_begun: bool,
    idle_ms: u32,
    holds: [Hold; 2],
}

/// One player's hold on their [`WayOut`].
#[derive(Clone, Copy, Default)]
struct Hold {
    held_ms: Option<u32>,
    /// The stick was last heard somewhere other than left. One that has stuck, or that was already
    /// over when the play ended, begins no hold.
    was_clear: bool,
}

impl Hold {
    fn step(&mut self, pad: Pad, is_stick_free: bool) {
        let (is_new, is_held) = if pad.way_out() == Some(WayOut::HoldLeft) {
            let is_left = pad.dx() < 0;
            let was_clear = core::mem::replace(&mut self.was_clear, !is_left && !pad.is_lost());
            (is_left && is_stick_free && was_clear, is_left && is_stick_free)
        } else {
            (pad.pressed(Button::Start), pad.held(Button::Start))
        };
        let continued = self.held_ms.filter(|_| is_held).map(|ms| ms + STEP_MS);
        self.held_ms = if is_new { Some(0) } else { continued };
    }
}

impl Visit {
    pub fn new(session: Session) -> Self {
        Self { session, has_begun: false, idle_ms: 0, holds: Default::default() }
    }

    /// Moves on by one step, and says whether the visit is over. `is_stick_free` says that neither a
    /// play nor the initials have a use for the stick.
    pub fn step(
        &mut self,
        input: &Input,
        was_worked: bool,
        is_at_title: bool,
        is_stick_free: bool,
    ) -> bool {
        let Session { is_demo, has_launcher, .. } = self.session;
        if is_demo {
            return was_worked;
        }
        self.has_begun |= was_worked;
        let has_somewhere_to_go = has_launcher || (self.has_begun && !is_at_title);
        let is_idle = has_somewhere_to_go && !was_worked;
        self.idle_ms = if is_idle { self.idle_ms.saturating_add(STEP_MS) } else { 0 };
        if has_launcher {
            for (hold, pad) in self.holds.iter_mut().zip(input.pads) {
                hold.step(pad, is_stick_free);
            }
        }
        self.leaving_ms() >= Some(LEAVE_MS) || self.countdown_ms() == Some(0)
    }

    /// Whether someone has begun a hold that would take them to the menu.
    pub fn may_be_leaving(&self) -> bool {
        self.leaving_ms().is_some()
    }

    pub fn notice(&self) -> Option<Notice> {
        match self.leaving_ms().and_then(|ms| ms.checked_sub(LEAVE_SHOWN_MS)) {
            Some(ms) => {
                Some(Notice::Leaving { done: (ms * 48 / (LEAVE_MS - LEAVE_SHOWN_MS)) as i32 })
            }
            None => self.countdown_ms().map(|ms| Notice::Idle { left_s: ms.div_ceil(1000) }),
        }
    }

    fn leaving_ms(&self) -> Option<u32> {
        self.holds[0].held_ms.max(self.holds[1].held_ms)
    }

    /// What is left of the countdown, if it is running.
    fn countdown_ms(&self) -> Option<u32> {
        let limit_ms = self.session.idle_s.saturating_mul(1000);
        let left_ms = limit_ms.saturating_sub(self.idle_ms);
        (limit_ms != 0 && left_ms <= COUNTDOWN_MS.min(limit_ms / 2)).then_some(left_ms)
    }
}

/// Tells the audits of plays. Any input ends a demo first, so that never has one.
#[derive(Default)]
pub struct Tally {
    has_visitor: bool,
    is_playing: bool,
}

impl Tally {
    /// The Start that is held to leave a title also starts the game, so no play begins until a
    /// visitor who `may_be_leaving` has let go.
    pub fn step(&mut self, was_worked: bool, is_between_plays: bool, may_be_leaving: bool) {
        let was_playing = self.is_playing;
        self.has_visitor |= was_worked;
        self.is_playing = self.has_visitor && !is_between_plays && (was_playing || !may_be_leaving);
        if self.is_playing && !was_playing {
            stored::count_play();
        }
    }

    pub fn leave(&self) {
        if self.is_playing {
            stored::count_abandoned();
        }
    }
}
