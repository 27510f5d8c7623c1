//! Distinguishes a failed control from a control that a player is using.
//!
//! Duration alone is no guide, since players hold fire and play for hours. But a failed control
//! either changes faster than a hand can, or carries on while every other control is still.

use tockade_exhibit::{Context, Control};
use tockade_kernel::{Instant, Micros};

/// Another control that was worked this recently shows that a player is there.
const PLAYER_PRESENT_TIME: Micros = Micros::from_millis(5000);
/// How far a burst may run ahead of the control's [`Pace`].
const BURST: Micros = Micros::from_millis(4000);
/// A control that has been still for this long has stopped chattering.
const PAUSE: Micros = Micros::from_millis(2000);
/// Nobody works one control for this long with no pause and without touching another.
const LONGEST_SOLO: Micros = Micros::from_millis(20 * 60 * 1000);

/// The most reversals a second that a hand can sustain. A press and a release count as two.
#[derive(Clone, Copy)]
pub struct Pace {
    /// While other controls are being worked too.
    with_other_controls: u8,
    /// When no other control is in use, in a game.
    alone: u8,
    /// When no other control is in use, in the launcher's menu or a demo. Masking a control there
    /// spoils no game, so the limit can be lower.
    at_menu: u8,
}

impl Pace {
    pub const BUTTON: Self = Self { with_other_controls: 28, alone: 18, at_menu: 18 };
    pub const STICK: Self = Self { with_other_controls: 8, alone: 6, at_menu: 3 };
    /// A key of a joypad's cross is tapped like a button, but turns the menu like a stick.
    pub const DIRECTION_KEY: Self = Self { at_menu: Self::STICK.at_menu, ..Self::BUTTON };
}

/// What a control has done since it was last observed.
#[derive(Clone, Copy)]
pub struct Observation {
    pub has_moved: bool,
    /// How many times the control has changed direction.
    pub reversals: u32,
    /// How long the control may stay where it is while no control is used. `None` when at rest.
    pub hold_limit: Option<Micros>,
}

impl Observation {
    pub fn of_contact(has_changed: bool, hold_limit: Option<Micros>) -> Self {
        Self { has_moved: has_changed, reversals: has_changed.into(), hold_limit }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Verdict {
    #[default]
    Sound,
    /// Masked until it moves.
    Held,
    /// Masked until its rate falls below the limit that it exceeded.
    Chattering { per_second: u8 },
    /// Masked until it pauses.
    Restless,
}

#[derive(Clone, Copy, Default)]
pub struct StuckWatch {
    verdict: Verdict,
    moved_at: Instant,
    /// When the control began to move with no pause and with no other control in use.
    solo_since: Instant,
    /// When a hand at its top pace would have finished the reversals so far. This is a leaky bucket
    /// whose level is kept as a time.
    hand_done_at: Instant,
}

impl StuckWatch {
    pub fn is_stuck(&self) -> bool {
        self.verdict != Verdict::Sound
    }

    /// Call it many times a second.
    pub fn observe(
        &mut self,
        control: Control,
        pace: Pace,
        seen: Observation,
        now: Instant,
        context: &Context,
    ) {
        let has_paused = now >= self.moved_at + PAUSE;
        self.verdict = match self.verdict {
            Verdict::Held if seen.has_moved => Verdict::Sound,
            Verdict::Chattering { .. } if now >= self.hand_done_at => Verdict::Sound,
            Verdict::Restless if has_paused => Verdict::Sound,
            verdict => verdict,
        };
        if seen.has_moved || seen.reversals > 0 {
            let has_company = context
                .shared
                .inputs
                .latest_besides(control)
                .is_some_and(|at| now < at + PLAYER_PRESENT_TIME);
            if seen.has_moved {
                self.moved_at = now;
                self.judge_solo(has_paused || has_company, now);
            }
            let per_second = match self.verdict {
                Verdict::Chattering { per_second } => per_second,
                _ if has_company => pace.with_other_controls,
                _ if context.shared.is_at_menu() => pace.at_menu,
                _ => pace.alone,
            };
            self.judge_rate(seen.reversals, per_second, now);
        }
        if let (Verdict::Sound, Some(limit)) = (self.verdict, seen.hold_limit)
            && now >= self.moved_at.max(context.shared.inputs.latest()) + limit
        {
            self.verdict = Verdict::Held;
        }
    }

    fn judge_solo(&mut self, is_broken: bool, now: Instant) {
        if is_broken {
            self.solo_since = now;
        } else if now >= self.solo_since + LONGEST_SOLO {
            self.verdict = Verdict::Restless;
        }
    }

    fn judge_rate(&mut self, reversals: u32, per_second: u8, now: Instant) {
        let by_hand = Micros(u64::from(reversals) * u64::from(1_000_000 / u32::from(per_second)));
        self.hand_done_at = self.hand_done_at.max(now) + by_hand;
        if self.hand_done_at > now + BURST && self.verdict != Verdict::Restless {
            self.verdict = Verdict::Chattering { per_second };
        }
        if matches!(self.verdict, Verdict::Chattering { .. } | Verdict::Restless) {
            // However long the fault lasts, one pause is enough to empty the bucket.
            self.hand_done_at = self.hand_done_at.min(now + PAUSE);
        }
    }
}
