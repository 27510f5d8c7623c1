//! Whether a visitor is playing. The kernel cannot see people, so it goes by the controls.

use tockade_kernel::Micros;

use crate::Exhibit;

const LONGEST_IDLE_S: u32 = 10 * 60;
/// Time for an abandoned game to end by itself, and to save its scores and its audits.
const WIND_DOWN_S: u32 = 5;
/// A worn slider or a motor-turned encoder looks like a visitor who never leaves.
pub(crate) const LONGEST_VISIT: Micros = Micros::from_millis(60 * 60 * 1000);

/// How long the controls must be left alone to show that a visitor has gone. That is the exhibit's
/// `idle_s`, or ten minutes if that is longer or endless.
pub(crate) fn quiet_time(idle_s: u32) -> Micros {
    let idle_s = if (1..LONGEST_IDLE_S).contains(&idle_s) { idle_s } else { LONGEST_IDLE_S };
    Micros::from_millis(1000 * (idle_s + WIND_DOWN_S))
}

impl Exhibit {
    /// Whether a game has the controls, and they have been used within its idle time. A demo, the
    /// launcher and the service app are no games. A paid play may pause for ten minutes.
    ///
    /// This ends by itself. A masked control is not in use, and one control that has been in use
    /// alone for an hour no longer counts.
    pub fn is_visitor_playing(&self) -> bool {
        let (now, inputs) = (self.clock.now(), &self.inputs);
        let is_game_up = self.foreground().is_some() && !self.is_at_menu() && !self.is_in_service();
        let is_in_use = match self.purse.is_play_under_way {
            true => now < inputs.latest() + quiet_time(LONGEST_IDLE_S),
            false => inputs.are_in_use(now),
        };
        is_game_up && is_in_use && now < inputs.solo_since + LONGEST_VISIT
    }
}
