//! The lines on a title that give a game's aim and its controls.

use crate::font::PITCH;
use crate::{CanvasOf, Colour, rgb, text_width};

pub const CONTROL: Colour = rgb(0xFFD010);
pub const WORDS: Colour = rgb(0xD8E0F8);
const LINE_PITCH: i32 = 6;
/// On a short canvas, each line shows for this many steps.
const TURN_TICKS: usize = 100;

impl<const W: usize, const H: usize> CanvasOf<W, H> {
    /// Writes centred lines, 6 rows apart. Each is the name of a control, in gold, and what it
    /// does. Either part may be empty.
    ///
    /// A [short](Self::is_short) canvas has room for only one line, so there they take turns as
    /// `tick` counts steps.
    ///
    /// ```
    /// let mut canvas = tockade_sdk::Canvas::default();
    /// canvas.legend(30, 0, &[["", "CATCH THE COINS"], ["STICK", "TO RUN"], ["A", "TO JUMP"]]);
    /// assert!(canvas.says("CATCH THE COINS") && canvas.says("TO JUMP"));
    /// ```
    pub fn legend(&mut self, mut y: i32, tick: i32, mut lines: &[[&str; 2]]) {
        if self.is_short()
            && let Some(turn) = (tick as usize / TURN_TICKS).checked_rem(lines.len())
        {
            lines = core::slice::from_ref(&lines[turn]);
        }
        for [control, words] in lines {
            let gap = if control.is_empty() || words.is_empty() { 0 } else { PITCH };
            let indent = text_width(*control) + gap;
            let x = (Self::AREA.width - indent - text_width(*words)) / 2;
            self.text(x, y, CONTROL, *control);
            self.text(x + indent, y, WORDS, *words);
            y = y.saturating_add(LINE_PITCH);
        }
    }
}
