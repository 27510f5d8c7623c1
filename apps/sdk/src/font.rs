//! Text in a 3x5 font on a 4-column pitch: 16 characters to 64 columns.

use core::fmt::Display;

pub(crate) use tockade_platform::abi::text::small_font::PITCH;
use tockade_platform::abi::text::small_font::dots;
use tockade_platform::abi::text::{Letter, for_each_letter, letter_count};

use crate::{CanvasOf, Colour, rgb};

/// How many columns [`Canvas::text`](CanvasOf::text) takes, with the gap after its last letter.
///
/// ```
/// assert_eq!(tockade_sdk::text_width("¡Niño!"), 6 * 4);
/// ```
pub fn text_width(text: impl Display) -> i32 {
    letter_count(&text) as i32 * PITCH
}

impl<const W: usize, const H: usize> CanvasOf<W, H> {
    /// Writes a string, a number or `format_args!` with its top left corner at (x, y).
    ///
    /// The font has Latin-1 and Latin Extended-A, and any other character is drawn as `?`. Small
    /// letters are drawn as capitals. An accent may take two rows above `y`, or two below the letter.
    /// On a [short](Self::is_short) canvas the text is twice as tall, to stay readable: lines need
    /// to be 12 rows apart.
    ///
    /// ```
    /// use tockade_sdk::{Canvas, rgb};
    ///
    /// let (mut canvas, lives) = (Canvas::default(), 3);
    /// canvas.text(2, 10, rgb(0xFFFFFF), format_args!("LIVES {lives}"));
    /// assert_eq!(canvas.get(2, 14), Some(rgb(0xFFFFFF))); // The corner of the L.
    /// ```
    pub fn text(&mut self, x: i32, y: i32, colour: Colour, text: impl Display) {
        self.line(Some(x), y, colour, &text);
    }

    /// Like [`text`](Self::text), in the middle of the line.
    pub fn centred_text(&mut self, y: i32, colour: Colour, text: impl Display) {
        self.line(None, y, colour, &text);
    }

    /// Like [`centred_text`](Self::centred_text), with a shadow to stand out from scenery.
    pub fn caption(&mut self, y: i32, colour: Colour, text: impl Display) {
        self.line(None, y.saturating_add(1), rgb(0), &text);
        self.line(None, y, colour, &text);
    }

    /// Whether the text is anywhere on the canvas in small letters, for tests. Each word must be
    /// in one colour, which differs from what is behind it.
    pub fn says(&self, text: &str) -> bool {
        let mut letters = heapless::Vec::<Letter, W>::new();
        // A text that overflows this is wider than the canvas, and is not found.
        for_each_letter(&text, &mut |letter| _ = letters.push(letter));
        (0..W * H).any(|place| {
            let mut left = (place % W) as i32;
            letters.split(|letter| letter.base == b' ').all(|word| {
                let is_there = self.has_word_at(left, (place / W) as i32, word);
                left += (word.len() as i32 + 1) * PITCH;
                is_there
            })
        })
    }

    fn has_word_at(&self, left: i32, top: i32, word: &[Letter]) -> bool {
        let letters = || (left..).step_by(PITCH as usize).zip(word);
        let dots = |letter: Letter| dots(letter, top as u32);
        let ink = letters().find_map(|(x, &letter)| {
            dots(letter).next().map(|dot| self.get(x + dot.0, top + dot.1))
        });
        let end = left + word.len() as i32 * PITCH - 1;
        letters().all(|(x, &letter)| {
            // The rows of its accent count too.
            let (first, last) =
                dots(letter).fold((0, 4), |(first, last), (_, y)| (y.min(first), y.max(last)));
            let columns = 0..PITCH.min(end - x);
            columns.flat_map(|column| (first..=last).map(move |row| (column, row))).all(|cell| {
                let is_inked =
                    self.get(x + cell.0, top + cell.1).is_some_and(|it| Some(Some(it)) == ink);
                is_inked == dots(letter).any(|dot| dot == cell)
            })
        })
    }

    /// Not generic, so that a game has one copy whatever it writes.
    fn line(&mut self, x: Option<i32>, y: i32, colour: Colour, text: &dyn Display) {
        let mut x = x.unwrap_or_else(|| (Self::AREA.width - letter_count(text) as i32 * PITCH) / 2);
        for_each_letter(text, &mut |letter| {
            self.glyph(x, y, colour, letter);
            x = x.saturating_add(PITCH);
        });
    }

    pub(crate) fn glyph(&mut self, x: i32, mut y: i32, colour: Colour, letter: Letter) {
        let stretch = i32::from(self.is_short());
        if self.is_short() {
            // Text that is wholly on the canvas stays so when it is stretched.
            y = if (0..60).contains(&y) { (y - 2).clamp(0, 54) } else { y } & !1;
        }
        for (column, row) in dots(letter, y as u32 >> stretch) {
            let (x, y) = (x.wrapping_add(column), y.wrapping_add(row << stretch));
            self.set(x, y, colour);
            self.set(x, y | stretch, colour);
        }
    }
}
