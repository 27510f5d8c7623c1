//! Small pictures, written in the source as text or taken from PNG files.

use crate::colour::from_rgb565;
use crate::{CanvasOf, Colour, Rect};

/// The colour of each letter in a [`sprite!`](crate::sprite!).
pub type Palette = &'static [(char, Colour)];

const CLEAR: u8 = u8::MAX;
const CLEAR_NIBBLE: u8 = CLEAR & 0xF;
/// In a sprite with no palette.
const CLEAR_PIXEL: u16 = 0x0020;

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
        const __PACKED: [u8; $crate::macro_support::packed_len(__PALETTE, __ROWS)] =
            $crate::macro_support::pack(&__CELLS);
        const { $crate::Sprite::from_parts(__PALETTE, __ROWS, &__PACKED) }
    }};
}

/// Makes a [`Sprite`] from a PNG file, while compiling. Saving the file again rebuilds the game.
///
/// The path starts from the folder that holds `Cargo.toml`. Any kind of PNG will do, at one pixel
/// for each LED. A pixel that is more than half transparent is see-through, and any other is solid.
/// It takes a byte of flash for each pixel, or two if there are over 255 colours.
///
/// `frame = (width, height)` cuts a sheet into frames, left to right and then down. Blank cells at
/// the end of a grid's last row are left out.
///
/// ```
/// use tockade_sdk::{Canvas, Sprite, png, rgb};
///
/// const SHEET: Sprite = png!("art/bat.png");
/// const BAT: Sprite = png!("art/bat.png", frame = (5, 3));
/// assert_eq!((SHEET.width(), BAT.width(), BAT.frames()), (10, 5, 2));
///
/// let mut canvas = Canvas::default();
/// canvas.sprite(10, 20, BAT.frame(1));
/// assert_eq!(canvas.get(10, 22), Some(rgb(0x8060FF)));
/// ```
///
/// A file that is missing, damaged or too big does not compile, and the error says which.
///
/// ```compile_fail
/// const BAT: tockade_sdk::Sprite = tockade_sdk::png!("art/bat.png", frame = (4, 3));
/// ```
#[macro_export]
macro_rules! png {
    ($file:literal $(, frame = ($width:literal, $height:literal))? $(,)?) => {{
        const __PARTS: (&[u16], &[u8], u16, u16) =
            $crate::macro_support::sprite_parts!($file $($width $height)?);
        const __PALETTE: [(char, $crate::Colour); __PARTS.0.len()] =
            $crate::macro_support::palette_of(__PARTS.0);
        const { $crate::Sprite::from_sheet(&__PALETTE, __PARTS.1, __PARTS.2, __PARTS.3) }
    }};
}

/// One frame of a picture made by [`sprite!`](crate::sprite!) or [`png!`](crate::png!).
#[derive(Clone, Copy, Debug)]
pub struct Sprite {
    palette: Palette,
    /// Indices into the palette, laid out as the text was.
    cells: &'static [u8],
    stride: u16,
    width: u16,
    frame: u16,
    mirrored: bool,
    depth: Depth,
}

/// How many bits a cell takes.
#[derive(Clone, Copy, Debug)]
enum Depth {
    /// Two to a byte, with the first in the low half.
    Nibble = 4,
    Byte = 8,
    /// There are too many colours for a palette, so each cell is a big-endian pixel.
    Pixel = 16,
}

impl Sprite {
    #[doc(hidden)]
    pub const fn from_parts(palette: Palette, rows: &[&str], cells: &'static [u8]) -> Self {
        let (stride, width) = (rows[0].len() as u16, frame_width(rows[0]) as u16);
        let depth =
            if cells.len() < rows.len() * rows[0].len() { Depth::Nibble } else { Depth::Byte };
        Self { palette, cells, stride, width, frame: 0, mirrored: false, depth }
    }

    #[doc(hidden)]
    pub const fn from_sheet(
        palette: Palette,
        cells: &'static [u8],
        stride: u16,
        width: u16,
    ) -> Self {
        let depth = if palette.is_empty() { Depth::Pixel } else { Depth::Byte };
        Self { palette, cells, stride, width, frame: 0, mirrored: false, depth }
    }

    pub const fn width(self) -> i32 {
        self.width as i32
    }

    pub const fn height(self) -> i32 {
        (self.cells.len() * 8 / (self.stride as usize * self.depth as usize)) as i32
    }

    /// How many frames its animation has.
    pub const fn frames(self) -> i32 {
        (self.stride as i32 + 1) / (self.width as i32 + 1)
    }

    /// The box that it fills when drawn at (x, y).
    pub const fn at(self, x: i32, y: i32) -> Rect {
        Rect::new(x, y, self.width(), self.height())
    }

    /// Whether, drawn at (x, y), it has a solid pixel on one of `other`'s, drawn at `other_at`.
    ///
    /// ```
    /// use tockade_sdk::{Sprite, rgb, sprite};
    ///
    /// const HOOK: Sprite = sprite!(&[('#', rgb(0xFFFFFF))], "##", "#.");
    /// assert!(HOOK.at(0, 0).overlaps(HOOK.at(1, 1)));
    /// assert!(!HOOK.touches((0, 0), HOOK, (1, 1)));
    /// assert!(HOOK.touches((0, 0), HOOK, (1, 0)));
    /// ```
    pub fn touches(self, (x, y): (i32, i32), other: Self, other_at: (i32, i32)) -> bool {
        let (other_x, other_y) = other_at;
        let Some(both) = self.at(x, y).intersection(other.at(other_x, other_y)) else {
            return false;
        };
        (both.y..=both.bottom()).any(|row| {
            (both.x..=both.right()).any(|column| {
                self.pixel(column - x, row - y).is_some()
                    && other.pixel(column - other_x, row - other_y).is_some()
            })
        })
    }

    /// Its colour at a column and row, unless that is see-through or outside it.
    pub fn pixel(self, x: i32, y: i32) -> Option<Colour> {
        if !self.at(0, 0).contains(x, y) {
            return None;
        }
        let x = if self.mirrored { self.width() - 1 - x } else { x };
        let cell = y * i32::from(self.stride) + i32::from(self.frame) * (self.width() + 1) + x;
        self.colour_of(cell as usize)
    }

    fn colour_of(&self, cell: usize) -> Option<Colour> {
        let index = match self.depth {
            Depth::Nibble => Some(self.cells.get(cell / 2)? >> (cell % 2 * 4) & CLEAR_NIBBLE)
                .filter(|&index| index != CLEAR_NIBBLE)?,
            Depth::Byte => *self.cells.get(cell)?,
            Depth::Pixel => {
                let pixel = u16::from_be_bytes(*self.cells.as_chunks().0.get(cell)?);
                return (pixel != CLEAR_PIXEL).then(|| from_rgb565(pixel));
            }
        };
        self.palette.get(usize::from(index)).map(|&(_, colour)| colour)
    }

    /// Another frame. Counting goes round, so any rising number plays the animation.
    pub const fn frame(self, number: i32) -> Self {
        Self { frame: number.rem_euclid(self.frames()) as u16, ..self }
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
    pub fn for_each_pixel(self, mut visit: impl FnMut(i32, i32, Colour)) {
        let (width, stride) = (usize::from(self.width), usize::from(self.stride));
        let first = usize::from(self.frame) * (width + 1);
        for y in 0..self.height() {
            for x in 0..width {
                if let Some(colour) = self.colour_of(y as usize * stride + first + x) {
                    visit(if self.mirrored { width - 1 - x } else { x } as i32, y, colour);
                }
            }
        }
    }
}

impl<const W: usize, const H: usize> CanvasOf<W, H> {
    /// Draws a sprite with its top left corner at (x, y).
    pub fn sprite(&mut self, x: i32, y: i32, sprite: Sprite) {
        sprite.for_each_pixel(|dx, dy, colour| {
            self.set(x.wrapping_add(dx), y.wrapping_add(dy), colour);
        });
    }
}

pub const fn palette_of<const COLOURS: usize>(pixels: &[u16]) -> [(char, Colour); COLOURS] {
    let (mut palette, mut i) = ([('?', from_rgb565(0)); COLOURS], 0);
    while i < COLOURS {
        palette[i].1 = from_rgb565(pixels[i]);
        i += 1;
    }
    palette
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

/// How many bytes the cells take: half as many as there are, if the palette is short enough.
pub const fn packed_len(palette: Palette, rows: &[&str]) -> usize {
    let cells = rows.len() * rows[0].len();
    // In a sprite that is one pixel wide, half a byte of padding would count as a row.
    if palette.len() <= CLEAR_NIBBLE as usize && rows[0].len() > 1 {
        cells.div_ceil(2)
    } else {
        cells
    }
}

pub const fn pack<const BYTES: usize>(cells: &[u8]) -> [u8; BYTES] {
    let (mut packed, mut i) = ([0; BYTES], 0);
    while i < cells.len() {
        if BYTES == cells.len() {
            packed[i] = cells[i];
        } else {
            packed[i / 2] |= (cells[i] & 0xF) << (i % 2 * 4);
        }
        i += 1;
    }
    packed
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
