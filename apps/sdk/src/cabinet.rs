//! The panel, the pads and the speaker, for an app with a loop of its own, such as a launcher.
//! A [`Game`](crate::Game) needs none of this.

use tockade_platform::abi::driver::gamepad::LEAST_MOVE;
use tockade_platform::exhibit::setting;
use tockade_platform::gamepad::{self, Reading};
use tockade_platform::{ErrorCode, screen, session, sound};

use crate::{Canvas, Input, Pad, STEP_MS, Sound};

/// After a longer stall a game carries on from where it was, rather than leap past the player.
const MOST_STEPS_A_FRAME: u32 = 5;

/// Valid while the app stays in the foreground. Once a call has answered `Reserve`, open another.
pub struct Cabinet {
    is_short: bool,
    players: u32,
    detectors: [ActivityDetector; 2],
    last_input: u32,
    music: Option<Sound>,
    scores: Option<[u32; 2]>,
}

impl Cabinet {
    /// Fails with `Reserve` in the background. Of the three parts, only the panel has to be there.
    pub fn open() -> Result<Self, ErrorCode> {
        let [_, height] = screen::size()?;
        let is_short = height < Canvas::AREA.height as u32;
        screen::set_window(0, 0, 64, if is_short { 32 } else { 64 })?;
        Ok(Self { is_short, ..Self::without_panel() })
    }

    pub(crate) fn without_panel() -> Self {
        Self {
            is_short: false,
            players: gamepad::count().unwrap_or(0),
            detectors: Default::default(),
            last_input: session::last_input(),
            music: None,
            scores: None,
        }
    }

    /// Shows a frame drawn on black, waits out its time, and returns how many steps are now due.
    pub fn show(
        &self,
        canvas: &mut Canvas,
        draw: impl FnOnce(&mut Canvas),
    ) -> Result<u32, ErrorCode> {
        canvas.blank();
        canvas.is_short = self.is_short;
        draw(canvas);
        screen::write(canvas.fit())?;
        screen::show(STEP_MS * 1000).map(steps_due)
    }

    /// Reads the pads, and says whether anyone has worked a control since the last time. That
    /// includes buttons and sensors that belong to no pad.
    ///
    /// A button that is down at first was pressed for another app, and is up until it is let go.
    pub fn read(&mut self) -> Result<(Input, bool), ErrorCode> {
        let (mut input, last_input) = (Input::default(), session::last_input());
        let mut was_worked = core::mem::replace(&mut self.last_input, last_input) != last_input;
        for ((player, pad), detector) in
            (0..self.players).zip(&mut input.pads).zip(&mut self.detectors)
        {
            let mut reading = gamepad::read(player)?;
            was_worked |= detector.observe(&mut reading);
            *pad = Pad::from_reading(reading);
        }
        Ok((input, was_worked))
    }

    /// Plays an effect, and changes the music if it differs. With no speaker, nothing happens.
    pub fn play(&mut self, music: Option<Sound>, effect: Option<Sound>) {
        // The effect goes first, or new music would be heard for an instant before it.
        if let Some(effect) = effect {
            let _ = sound::play_effect(effect.track, effect.length_ms);
        }
        // An exhibit sets `music = 0` where another node plays that.
        if music != core::mem::replace(&mut self.music, music) && setting("music") != Some(0) {
            let _ = music.map_or_else(sound::stop_music, |music| sound::play_music(music.track));
        }
    }

    /// Shows the scores on any pads that have digits. `None` takes them back to zero.
    pub fn show_scores(&mut self, scores: Option<[u32; 2]>) {
        if scores != self.scores {
            self.scores = scores;
            let _ = gamepad::show_scores(scores.unwrap_or_default());
        }
    }
}

pub(crate) fn steps_due(periods_missed: u32) -> u32 {
    1 + periods_missed.min(MOST_STEPS_A_FRAME - 1)
}

/// Tells a player from a pad that is stuck, lying at an angle or drifting in and out of reach: only
/// a change counts, and only between readings that were heard.
#[derive(Default)]
struct ActivityDetector {
    /// Where the stick was when it last moved.
    rest: Option<[i16; 2]>,
    held: u8,
    /// The buttons that have been down since the first reading.
    stale: u8,
}

impl ActivityDetector {
    /// Takes stale buttons out of the reading, and says whether it shows a player at work.
    fn observe(&mut self, reading: &mut Reading) -> bool {
        if reading.lost != 0 {
            return false;
        }
        let Reading { x, y, held, pressed, .. } = *reading;
        let is_first = self.rest.is_none();
        let [rest_x, rest_y] = *self.rest.get_or_insert([x, y]);
        let has_moved = x.abs_diff(rest_x).max(y.abs_diff(rest_y)) >= LEAST_MOVE;
        if has_moved {
            self.rest = Some([x, y]);
        }
        self.stale = held & if is_first { !pressed } else { self.stale };
        reading.held &= !self.stale;
        reading.pressed &= !self.stale;
        let was_held = core::mem::replace(&mut self.held, held);
        has_moved || reading.pressed & !was_held != 0
    }
}
