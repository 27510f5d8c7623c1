//! Letters for a TFT: two of `embedded-graphics`' fonts, enlarged with smooth edges.

use embedded_graphics::image::GetPixel;
use embedded_graphics::mono_font::{MonoFont, ascii};
use embedded_graphics::prelude::*;
use tockade_platform::abi::text::{Letter, Mark};

use crate::marks::{LIGHT, MARK_HEIGHT, enlarged_row, mark_row};

/// In a font's image.
const GLYPHS_A_ROW: i32 = 16;

/// Where a font's letters lie in their cells.
struct Metrics {
    /// The columns to the left of the 8 that a letter is drawn in.
    margin: i32,
    /// The top row of a capital and of an x, and the bottom row of both.
    cap_top: i32,
    x_top: i32,
    foot: i32,
}

const SMALL: Metrics = Metrics { margin: 0, cap_top: 1, x_top: 4, foot: 10 };
const PLAIN: Metrics = Metrics { margin: 1, cap_top: 3, x_top: 8, foot: 15 };

/// Every character is as wide as the next. Any that is not in Latin-1 or Latin Extended-A shows as
/// `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Font {
    is_small: bool,
    scale: u8,
}

impl Font {
    /// 8x13 and bold: 60 characters a line.
    pub const SMALL: Self = Self { is_small: true, scale: 1 };
    /// 10x20: 48 characters a line.
    pub const PLAIN: Self = Self { is_small: false, scale: 1 };

    /// The same letters at `scale` times their own size, from 1 up.
    pub const fn times(self, scale: u8) -> Self {
        Self { scale: if scale == 0 { 1 } else { scale }, ..self }
    }

    pub const fn width(self) -> i32 {
        self.face().character_size.width as i32 * self.scale as i32
    }

    pub const fn height(self) -> i32 {
        self.face().character_size.height as i32 * self.scale as i32
    }

    const fn face(self) -> &'static MonoFont<'static> {
        if self.is_small { &ascii::FONT_8X13_BOLD } else { &ascii::FONT_10X20 }
    }

    /// How much ink each pixel of a text's row `y` has, in 32nds, from column `from` on.
    ///
    /// The font's dots are blended in both directions, and the edge is where that comes to a half.
    pub(super) fn shades(self, text: &[Letter], from: i32, y: i32) -> impl Iterator<Item = i32> {
        // Lengths are in half pixels, so that the middle of a pixel is a whole number.
        let (scale, dot) = (i32::from(self.scale), 2 * i32::from(self.scale));
        let place = |pixel: i32| {
            let length = 2 * pixel + 1 - scale;
            (length.div_euclid(dot), length.rem_euclid(dot))
        };
        let ((row, down), (mut column, mut across)) = (place(y), place(from));
        let ink = move |column| {
            let part =
                |row, share| if share > 0 && self.has_dot(text, column, row) { share } else { 0 };
            part(row, dot - down) + part(row + 1, down)
        };
        let (mut left, mut right) = (ink(column), ink(column + 1));
        core::iter::repeat_with(move || {
            let blend = left * (dot - across) + right * across;
            across += 2;
            if across >= dot {
                (column, across) = (column + 1, across - dot);
                (left, right) = (right, ink(column + 1));
            }
            (16 + (blend - dot * dot / 2) * 8 / scale).clamp(0, 32)
        })
    }

    fn has_dot(self, text: &[Letter], column: i32, row: i32) -> bool {
        let (width, height) = (self.times(1).width(), self.times(1).height());
        let Some(&letter) = text.get(column.div_euclid(width) as usize) else { return false };
        (0..height).contains(&row) && self.letter_has_dot(letter, column % width, row)
    }

    fn letter_has_dot(self, letter @ Letter { base, mark }: Letter, x: i32, y: i32) -> bool {
        // Nearly every letter is plain, and this runs for each of its dots.
        if mark == Mark::NONE && base.is_ascii() {
            return self.ascii_has_dot(base, x, y);
        }
        let &Metrics { margin, cap_top, x_top, foot } = if self.is_small { &SMALL } else { &PLAIN };
        let is_in = |bits: u8| (x - margin) as u32 <= 7 && bits >> (x - margin) & 1 != 0;
        if mark.is_above() && base.is_ascii() {
            let is_low = base.is_ascii_lowercase() && !b"bdfhklt".contains(&base);
            let gap = if is_low { x_top - 1 } else { MARK_HEIGHT as i32 };
            // This also hides the dot of an i.
            if y <= gap {
                return is_in(mark_row(mark, y + MARK_HEIGHT as i32 - gap));
            }
            // A tall letter is squeezed to fit under its accent.
            if !is_low && y <= foot {
                let source = |y: i32| cap_top + (y - gap - 1) * (foot + 1 - cap_top) / (foot - gap);
                return (source(y)..source(y + 1)).any(|y| self.ascii_has_dot(base, x, y));
            }
        } else if is_in(mark_row(mark, y - foot - 1)) {
            return true;
        }
        let middle = (cap_top + foot) / 2;
        match base {
            _ if mark == Mark::STROKE && is_in(stroke_row(base, y - middle)) => true,
            _ if mark == Mark::DOTLESS && y < x_top => false,
            // Spanish opens with the closing sign upside down.
            0xA1 | 0xBF => {
                let closing = if base == 0xA1 { b'!' } else { b'?' };
                self.ascii_has_dot(closing, 2 * margin + 7 - x, cap_top + foot + 2 - y)
            }
            0x80.. => {
                let row = (y - middle + 4) as usize;
                row < 10 && is_in(enlarged_row(letter, row, &LIGHT))
            }
            _ => self.ascii_has_dot(base, x, y),
        }
    }

    fn ascii_has_dot(self, code: u8, x: i32, y: i32) -> bool {
        let (width, height) = (self.times(1).width(), self.times(1).height());
        let glyph = i32::from(code - b' ');
        let corner = Point::new(glyph % GLYPHS_A_ROW * width, glyph / GLYPHS_A_ROW * height);
        y < height
            && self.face().image.pixel(corner + Point::new(x, y)).is_some_and(|it| it.is_on())
    }
}

/// The stroke through a letter, in a row that is counted from the middle of a capital.
fn stroke_row(base: u8, row: i32) -> u8 {
    match (base, row) {
        (b'O', -5..=4) | (b'o', -2..=6) => {
            (0x180 >> (row + if base == b'O' { 5 } else { 2 })) as u8
        }
        (b'L' | b'l', -1..=1) => (if base == b'L' { 0x18 } else { 0x60 }) >> (2 * row + 2),
        (b'd' | b'h' | b'H', -3) | (b't', 2) | (b'T', 0) => 0xFF,
        (b'C', -1 | 1) | (b'D', 0) => 0x1F,
        _ => 0,
    }
}
