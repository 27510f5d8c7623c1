//! Plays a game's voice, and follows it to its end.

use tockade_platform::sound;

use crate::{STEP_MS, Sound};

/// The methods are inlined so that the compiler leaves all of this out of a game with no voice.
#[derive(Default)]
pub(crate) struct Speech {
    /// The voice lasts for at least this many more steps.
    steps_left: u32,
    /// The kernel has the voice, and will say when it is over.
    is_aloud: bool,
    /// What the game gave after the update before.
    last_given: Option<Sound>,
}

impl Speech {
    /// A voice that is not heard, as in a demo or with no module, still takes its time.
    #[inline(always)]
    pub fn say(&mut self, voice: Option<Sound>, is_muted: bool) {
        // A game that goes on giving one voice would otherwise restart it for ever.
        let last_given = core::mem::replace(&mut self.last_given, voice);
        let Some(voice) = voice.filter(|_| voice != last_given) else { return };
        let length_ms = voice.spoken_ms();
        self.is_aloud = !is_muted && sound::play_voice(voice.track, length_ms).is_ok();
        self.steps_left = if self.is_aloud { 1 } else { length_ms.div_ceil(STEP_MS).max(1) };
    }

    /// Returns whether the voice is still going on in this step.
    #[inline(always)]
    pub fn step(&mut self) -> bool {
        if self.steps_left > 0 {
            self.steps_left -= 1;
            return true;
        }
        self.is_aloud = self.is_aloud && sound::is_speaking() == Ok(true);
        self.is_aloud
    }

    #[inline(always)]
    pub fn stop(self) {
        if self.is_aloud {
            sound::stop_voice().ok();
        }
    }
}
