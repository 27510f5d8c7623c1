//! One player, at whichever pad they choose.

use crate::dial::Dial;
use crate::{Input, Pad, STEP_MS};

/// A pad stays the player's for this long after they last worked it.
const CLAIM_MS: u32 = 3000;

/// Follows a lone player to the pad that they are using.
///
/// The other pad takes over only when this one has been left alone for 3 s, so a bystander cannot
/// spoil a game. A stick that is stuck over never takes over.
///
/// ```
/// use tockade_sdk::{Button, EitherPad, Pad};
///
/// let (mut player, fire) = (EitherPad::default(), Pad::default().pressing(Button::A));
/// assert_eq!(player.follow(&[Pad::default(), fire].into()), fire);
/// assert_eq!(player.follow(&[fire, Pad::default()].into()), Pad::default());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct EitherPad {
    is_second: bool,
    claim_ms: u32,
    /// Which way each stick pointed in the last step.
    leans: Option<[i32; 2]>,
}

impl EitherPad {
    /// The player's pad. Call it once in every update.
    pub fn follow(&mut self, input: &Input) -> Pad {
        let leans = [lean(input.pads[0]), lean(input.pads[1])];
        let before = self.leans.replace(leans).unwrap_or(leans);
        let is_worked = |is_second: bool| {
            let index = usize::from(is_second);
            input.pads[index].pressed_any() || (leans[index] != 0 && leans[index] != before[index])
        };
        if self.claim_ms == 0 && !is_worked(self.is_second) && is_worked(!self.is_second) {
            self.is_second = !self.is_second;
        }
        let pad = input.pads[usize::from(self.is_second)];
        let is_still_held = self.claim_ms == CLAIM_MS && !is_at_rest(pad);
        self.claim_ms = match is_worked(self.is_second) || is_still_held {
            true => CLAIM_MS,
            false => self.claim_ms.saturating_sub(STEP_MS),
        };
        pad
    }

    /// Lets either pad take over at once, as it should at a title.
    pub fn release(&mut self) {
        self.claim_ms = 0;
    }
}

/// A different number for each of the eight directions, and 0 for none.
fn lean(pad: Pad) -> i32 {
    3 * pad.dx() + pad.dy()
}

pub(crate) fn is_at_rest(pad: Pad) -> bool {
    lean(pad) == 0 && !pad.pressed_any() && !Dial::is_held(pad)
}
