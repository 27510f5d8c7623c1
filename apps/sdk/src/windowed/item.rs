//! One thing on the screen, and its pixels.

use core::fmt::{self, Display, Write};

use embedded_graphics::pixelcolor::IntoStorage;
use heapless::{String, Vec};
use tockade_platform::abi::text::{Letter, for_each_letter};

use super::Font;
use crate::colour::from_rgb565;
use crate::{Colour, Rect, mix, square_root};

/// Two that are equal look the same.
#[derive(Clone, PartialEq, Eq)]
pub struct Item {
    /// It touches no pixel outside.
    pub bounds: Rect,
    pub colour: Colour,
    pub shape: Shape,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Shape {
    Box,
    Disc,
    Text(Font, Line),
}

impl Item {
    /// Draws over `pixels`, which are the rows of `window`, big-endian as the display takes them.
    pub fn render(&self, window: Rect, pixels: &mut [u16]) {
        let Some(part) = self.bounds.intersection(window) else { return };
        let (ink, from) = (self.colour.into_storage().to_be(), part.x - self.bounds.x);
        let letters = match &self.shape {
            Shape::Text(_, line) => line.letters(),
            _ => Vec::new(),
        };
        let rows =
            pixels.chunks_exact_mut(window.width as usize).skip((part.y - window.y) as usize);
        for (y, row) in (part.y - self.bounds.y..).zip(rows.take(part.height as usize)) {
            let row = span(row, part.x - window.x, part.right() + 1 - window.x);
            match &self.shape {
                Shape::Box => row.fill(ink),
                Shape::Disc => {
                    let radius = self.bounds.width / 2;
                    let half = square_root(radius * (radius + 1) - (y - radius).pow(2));
                    let [left, end] = [radius - half - from, radius + half + 1 - from];
                    span(row, left.max(0), end.min(part.width)).fill(ink);
                }
                Shape::Text(font, _) => {
                    let shades = font.shades(&letters, from, y);
                    for (pixel, shade) in row.iter_mut().zip(shades).filter(|it| it.1 != 0) {
                        let under = from_rgb565(u16::from_be(*pixel));
                        *pixel = mix(under, self.colour, shade).into_storage().to_be();
                    }
                }
            }
        }
    }
}

/// Empty if out of range. Indexing would link the messages for that.
fn span(row: &mut [u16], start: i32, end: i32) -> &mut [u16] {
    row.get_mut(start as usize..end as usize).unwrap_or_default()
}

/// Enough for a line across the screen in the small font, if one letter in five has an accent. A
/// scene has many lines, and RAM is short.
const LINE_BYTES: usize = 72;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Line(String<LINE_BYTES, u8>);

impl Line {
    pub fn of(text: &dyn Display) -> Self {
        let mut line = Self::default();
        // It fails where the line is full.
        let _ = write!(line, "{text}");
        line
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn letters(&self) -> Vec<Letter, LINE_BYTES> {
        let mut letters = Vec::new();
        for_each_letter(&self.as_str(), &mut |letter| _ = letters.push(letter));
        letters
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let part =
            text.get(..text.floor_char_boundary(LINE_BYTES - self.0.len())).unwrap_or_default();
        let is_whole = self.0.push_str(part).is_ok() && part.len() == text.len();
        is_whole.then_some(()).ok_or(fmt::Error)
    }
}
