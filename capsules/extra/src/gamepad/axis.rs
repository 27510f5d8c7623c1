//! Tells a hand on one axis of a stick from noise, from a fault, and from a pad coming and going.

use core::mem;

use tockade_abi::driver::gamepad::LEAST_MOVE;
use tockade_capsules_core::{Observation, Pace, StuckWatch};
use tockade_exhibit::{Context, Control};
use tockade_kernel::Micros;

/// A quarter of the way over, which is further than any sound stick rests.
const OFF_CENTRE: u16 = 512;
/// Noise that swings by less than this does not get in a player's way, so it masks nothing.
const LEAST_SWING: u16 = 512;
const LONGEST_PUSH: Micros = Micros::from_millis(30_000);

#[derive(Clone, Copy, Default)]
pub struct AxisWatch {
    /// Where it last came to, unless the pad has been lost since.
    rest: Option<i16>,
    /// The last glance found it elsewhere, which may have been a spike or a damaged packet.
    was_away: bool,
    swings: Swings,
    watch: StuckWatch,
}

impl AxisWatch {
    pub fn is_stuck(&self) -> bool {
        self.watch.is_stuck()
    }

    /// What an app is given for `position`. Its swings are counted too, because a loose wiper can
    /// jump and come back between two glances.
    pub fn read(&mut self, position: i16) -> i16 {
        self.swings.follow(position);
        if self.is_stuck() { 0 } else { position }
    }

    /// Judges the axis, and tells the kernel if someone has moved it. A tilt has no centre to spring
    /// back to, so it is never held.
    pub fn glance(
        &mut self,
        control: Control,
        position: i16,
        is_tilt: bool,
        context: &mut Context,
    ) {
        let is_first = self.rest.is_none();
        let is_away = position.abs_diff(*self.rest.get_or_insert(position)) >= LEAST_MOVE;
        let has_moved = is_away && self.was_away;
        self.was_away = is_away && !has_moved;
        if has_moved {
            self.rest = Some(position);
        }
        self.swings.follow(position);
        let is_pushed = !is_tilt && self.rest.is_some_and(|it| it.unsigned_abs() >= OFF_CENTRE);
        let seen = Observation {
            has_moved: has_moved || is_first,
            reversals: mem::take(&mut self.swings.reversals).into(),
            hold_limit: is_pushed.then_some(LONGEST_PUSH),
        };
        self.watch.observe(control, Pace::STICK, seen, context.now(), context);
        if has_moved && !self.is_stuck() {
            context.shared.inputs.note(control, context.now());
        }
    }
}

/// Counts changes of direction. A smooth sweep has none, however many samples it takes.
#[derive(Clone, Copy, Default)]
struct Swings {
    /// The furthest that the present swing has reached.
    peak: i16,
    is_rising: bool,
    reversals: u8,
}

impl Swings {
    fn follow(&mut self, position: i16) {
        if (position > self.peak) == self.is_rising {
            self.peak = position;
        } else if position.abs_diff(self.peak) >= LEAST_SWING {
            (self.peak, self.is_rising) = (position, !self.is_rising);
            self.reversals = self.reversals.saturating_add(1);
        }
    }
}
