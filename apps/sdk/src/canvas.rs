//! The picture that a game draws.

use core::convert::Infallible;

use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use zerocopy::IntoBytes;

use crate::{Colour, Rect, mix};

const SIDE: usize = 64;

/// 64 by 64 pixels, with (0, 0) at the top left. Whatever falls outside is left out.
#[derive(Clone, PartialEq, Eq)]
pub struct Canvas {
    /// Big-endian, as the screen driver takes them.
    rows: [[u16; SIDE]; SIDE],
    /// It is bound for a 64x32 panel.
    pub(crate) is_short: bool,
}

impl Default for Canvas {
    fn default() -> Self {
        Self::BLACK
    }
}

impl Canvas {
    pub const AREA: Rect = Rect::new(0, 0, SIDE as i32, SIDE as i32);
    pub const BLACK: Self = Self { rows: [[0; SIDE]; SIDE], is_short: false };

    /// Whether it is bound for a 64x32 panel, which shows it at half its height.
    pub fn is_short(&self) -> bool {
        self.is_short
    }

    pub fn get(&self, x: i32, y: i32) -> Option<Colour> {
        self.rows.get(y as usize)?.get(x as usize).copied().map(decode)
    }

    pub fn set(&mut self, x: i32, y: i32, colour: Colour) {
        if let Some(pixel) = self.pixel(x, y) {
            *pixel = encode(colour);
        }
    }

    /// Moves a pixel `share` 32nds of the way to `colour`.
    pub fn blend(&mut self, x: i32, y: i32, colour: Colour, share: i32) {
        if let Some(pixel) = self.pixel(x, y) {
            *pixel = encode(mix(decode(*pixel), colour, share));
        }
    }

    pub fn fill(&mut self, area: Rect, colour: Colour) {
        let Some(area) = area.intersection(Self::AREA) else { return };
        let span = |first: i32, count: i32| first as usize..(first + count) as usize;
        // Both are in range, but indexing would link the messages for when they are not.
        for row in self.rows.get_mut(span(area.y, area.height)).unwrap_or_default() {
            row.get_mut(span(area.x, area.width)).unwrap_or_default().fill(encode(colour));
        }
    }

    /// Fills a box with one colour at its top that turns into another at its bottom.
    pub fn gradient(&mut self, area: Rect, top: Colour, bottom: Colour) {
        for row in 0..area.height {
            // The panel has few dim levels. Odd rows run ahead, which softens the steps between them.
            let colour = mix(top, bottom, (row + row % 2 * 3) * 32 / area.height);
            self.fill(Rect { y: area.y + row, height: 1, ..area }, colour);
        }
    }

    /// Draws the outermost pixels of a box.
    pub fn outline(&mut self, area: Rect, colour: Colour) {
        let (row, column) = (Rect { height: 1, ..area }, Rect { width: 1, ..area });
        let sides =
            [row, column, Rect { y: area.bottom(), ..row }, Rect { x: area.right(), ..column }];
        for side in sides.into_iter().filter_map(|side| side.intersection(area)) {
            self.fill(side, colour);
        }
    }

    fn pixel(&mut self, x: i32, y: i32) -> Option<&mut u16> {
        self.rows.get_mut(y as usize)?.get_mut(x as usize)
    }

    pub(crate) fn blank(&mut self) {
        self.rows.as_flattened_mut().fill(0);
    }

    /// The bytes to send to the panel. For a short one, each pair of rows is first
    /// merged into its brighter pixels, so that thin lines and small things stay in sight.
    pub(crate) fn fit(&mut self) -> &[u8] {
        if !self.is_short {
            return self.rows.as_bytes();
        }
        let brightness = |pixel: &u16| {
            let colour = decode(*pixel);
            2 * colour.r() + 2 * colour.g() + colour.b()
        };
        for y in 0..SIDE / 2 {
            for x in 0..SIDE {
                let (upper, lower) = (self.rows[2 * y][x], self.rows[2 * y + 1][x]);
                self.rows[y][x] = core::cmp::max_by_key(upper, lower, brightness);
            }
        }
        self.rows[..SIDE / 2].as_bytes()
    }
}

fn encode(colour: Colour) -> u16 {
    colour.into_storage().to_be()
}

fn decode(pixel: u16) -> Colour {
    RawU16::new(u16::from_be(pixel)).into()
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new_equal(SIDE as u32)
    }
}

impl DrawTarget for Canvas {
    type Color = Colour;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, pixels: I) -> Result<(), Infallible>
    where
        I: IntoIterator<Item = Pixel<Colour>>,
    {
        pixels.into_iter().for_each(|Pixel(at, colour)| self.set(at.x, at.y, colour));
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, colour: Colour) -> Result<(), Infallible> {
        self.fill((*area).into(), colour);
        Ok(())
    }
}
