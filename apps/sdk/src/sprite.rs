//! Small pictures, written in the source as text.

use crate::{Canvas, Colour};

/// The colour of each letter in a [`sprite!`](crate::sprite!).
pub type Palette = &'static [(char, Colour)];

const CLEAR: u8 = u8::MAX;

/// Makes a [`Sprite`] from rows of text, while compiling.
///
/// `.` is see-through, and other letters are looked up in the palette. A space starts the next
/// frame of an animation.
///
/// ```
/// use tockade_sdk::{Canvas, Palette, Sprite, rgb, sprite};
///
/// const BAT_COLOURS: Palette = &[('w', rgb(0x8060FF)), ('o', rgb(0xFFFFFF))];
/// const BAT: Sprite = sprite!(
///     BAT_COLOURS,
///     "w...w .....",
///     ".wow. .wow.",
///     "..... w...w",
/// );
///
/// let mut canvas = Canvas::default();
/// canvas.sprite(10, 20, BAT.frame(1));
/// assert_eq!(canvas.get(10, 22), Some(rgb(0x8060FF)));
/// ```
///
/// A letter that the palette lacks does not compile, and nor do ragged rows or uneven frames.
///
/// ```compile_fail,E0080
/// const DOT: tockade_sdk::Sprite = tockade_sdk::sprite!(&[], "x");
/// ```
#[macro_export]
macro_rules! sprite {
    ($palette:expr, $($row:literal),+ $(,)?) => {{
        // Constants are not hygienic: these names must not hide the caller's palette.
        const __PALETTE: $crate::Palette = $palette;
        const __ROWS: &[&str] = &[$($row),+];
        const __CELLS: [u8; __ROWS.len() * __ROWS[0].len()] =
            $crate::macro_support::parse_art(__PALETTE, __ROWS);
        const { $crate::Sprite::from_parts(__PALETTE, __ROWS, &__CELLS) }
    }};
}

/// One frame of a picture made by [`sprite!`](crate::sprite!).
#[derive(Clone, Copy, Debug)]
pub struct Sprite {
    palette: Palette,
    /// Indices into the palette, laid out as the text was.
    cells: &'static [u8],
    stride: u16,
    width: u16,
    frame: u16,
    mirrored: bool,
}

impl Sprite {
    #[doc(hidden)]
    pub const fn from_parts(palette: Palette, rows: &[&str], cells: &'static [u8]) -> Self {
        let (stride, width) = (rows[0].len() as u16, frame_width(rows[0]) as u16);
        Self { palette, cells, stride, width, frame: 0, mirrored: false }
    }

    pub const fn width(self) -> i32 {
        self.width as i32
    }

    pub const fn height(self) -> i32 {
        (self.cells.len() / self.stride as usize) as i32
    }

    /// Another frame. Counting goes round, so any rising number plays the animation.
    pub const fn frame(self, number: i32) -> Self {
        let frames = (self.stride + 1) / (self.width + 1);
        Self { frame: number.rem_euclid(frames as i32) as u16, ..self }
    }

    /// Flipped left to right, if `flip` is true.
    pub const fn mirrored(self, flip: bool) -> Self {
        Self { mirrored: self.mirrored != flip, ..self }
    }

    /// In the colours of another palette that lists its letters in the same order.
    pub const fn recoloured(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    /// Calls `visit` with the column, row and colour of each pixel, row by row.
    #[inline]
    pub fn for_each_pixel(self, mut visit: impl FnMut(i32, i32, Colour)) {
        let (width, stride) = (usize::from(self.width), usize::from(self.stride));
        let first = usize::from(self.frame) * (width + 1);
        for (y, row) in self.cells.chunks_exact(stride).enumerate() {
            for (x, &cell) in row[first..][..width].iter().enumerate() {
                if let Some(&(_, colour)) = self.palette.get(usize::from(cell)) {
                    visit(if self.mirrored { width - 1 - x } else { x } as i32, y as i32, colour);
                }
            }
        }
    }
}

impl Canvas {
    /// Draws a sprite with its top left corner at (x, y).
    pub fn sprite(&mut self, x: i32, y: i32, sprite: Sprite) {
        sprite.for_each_pixel(|dx, dy, colour| {
            self.set(x.wrapping_add(dx), y.wrapping_add(dy), colour);
        });
    }
}

const fn frame_width(row: &str) -> usize {
    let mut width = 0;
    while width < row.len() && row.as_bytes()[width] != b' ' {
        width += 1;
    }
    width
}

pub const fn parse_art<C, const CELLS: usize>(palette: &[(char, C)], rows: &[&str]) -> [u8; CELLS] {
    let (stride, width) = (rows[0].len(), frame_width(rows[0]));
    assert!(width > 0 && (stride + 1) % (width + 1) == 0, "a sprite's frames must be of one width");
    assert!(palette.len() <= CLEAR as usize, "a palette has at most 255 colours");
    let mut cells = [CLEAR; CELLS];
    let mut i = 0;
    while i < CELLS {
        let (row, column) = (rows[i / stride].as_bytes(), i % stride);
        assert!(row.len() == stride, "a sprite's rows must be of one length");
        let between_frames = column % (width + 1) == width;
        assert!((row[column] == b' ') == between_frames, "a sprite's frames must be of one width");
        if !between_frames && row[column] != b'.' {
            cells[i] = index_of(row[column] as char, palette);
        }
        i += 1;
    }
    cells
}

const fn index_of<C>(letter: char, palette: &[(char, C)]) -> u8 {
    let mut index = 0;
    while index < palette.len() {
        if palette[index].0 == letter {
            return index as u8;
        }
        index += 1;
    }
    panic!("a sprite uses a letter that is not in its palette")
}
