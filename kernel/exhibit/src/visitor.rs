//! Whether a visitor is playing. The kernel cannot see people, so it goes by the controls, and by
//! what the game says.

use tockade_abi::ErrorCode;
use tockade_kernel::{Instant, Micros, ProcessId};

use crate::Exhibit;

const LONGEST_IDLE_S: u32 = 10 * 60;
/// Time for an abandoned game to end by itself, and to save its scores and its audits.
const WIND_DOWN_S: u32 = 5;
/// A worn slider or a motor-turned encoder looks like a visitor who never leaves.
pub(crate) const LONGEST_VISIT: Micros = Micros::from_millis(60 * 60 * 1000);
/// Someone who has touched a control this lately may be choosing from the menu.
const CHOOSING_TIME: Micros = Micros::from_millis(10_000);
/// How long a game is believed each time that it says that it is in use.
const CLAIM_TIME: Micros = Micros::from_millis(10_000);

/// How long the controls must be left alone to show that a visitor has gone. That is the exhibit's
/// `idle_s`, or ten minutes if that is longer or endless.
pub(crate) fn quiet_time(idle_s: u32) -> Micros {
    let idle_s = if (1..LONGEST_IDLE_S).contains(&idle_s) { idle_s } else { LONGEST_IDLE_S };
    Micros::from_millis(1000 * (idle_s + WIND_DOWN_S))
}

/// A game's word that it is in use. This is kept apart from the controls, so that no game can put
/// off the launcher's idle timeout, or make a stuck control look sound.
#[derive(Default)]
pub(crate) struct Claim {
    since: Instant,
    lapses_at: Instant,
}

impl Claim {
    fn renew(&mut self, now: Instant) {
        // Only a lapse that was long enough for an install to begin earns another hour.
        if now >= self.lapses_at + CLAIM_TIME {
            self.since = now;
        }
        self.lapses_at = now + CLAIM_TIME;
    }

    pub fn end(&self) -> Instant {
        self.lapses_at.min(self.since + LONGEST_VISIT)
    }
}

impl Exhibit {
    /// Whether the controls have been used lately, or the game says that it is in use. An exhibit
    /// that is asleep, loading or in its service menu has no visitors.
    ///
    /// This ends by itself. A masked control is not in use, and neither a game's word nor one
    /// control that is in use alone counts for over an hour.
    pub fn is_visitor_playing(&self) -> bool {
        let (now, inputs) = (self.clock.now(), &self.inputs);
        let is_open = !self.is_asleep() && !self.is_loading() && !self.is_in_service();
        let is_at_controls = inputs.were_used_within(self.longest_pause(), now)
            && now < inputs.solo_since + LONGEST_VISIT;
        is_open && (is_at_controls || now < self.claim.end())
    }

    /// The process has players whom the kernel cannot see. A demo or a launcher is not believed.
    pub fn claim_use(&mut self, process: ProcessId) -> Result<(), ErrorCode> {
        self.require_foreground(process)?;
        if !self.is_at_menu() {
            self.claim.renew(self.clock.now());
        }
        Ok(())
    }

    /// How long a visitor may leave the controls alone, and still be there.
    fn longest_pause(&self) -> Micros {
        let is_game_up = self.foreground().is_some() && !self.is_at_menu();
        if self.purse.is_play_under_way {
            quiet_time(LONGEST_IDLE_S)
        } else if is_game_up || self.purse.owed > 0 {
            self.inputs.quiet_time
        } else {
            self.inputs.quiet_time.min(CHOOSING_TIME)
        }
    }
}
