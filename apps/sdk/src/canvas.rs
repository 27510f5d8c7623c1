//! The picture that a game draws.

use core::convert::Infallible;

use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use tockade_platform::abi::canvas::{SQUEEZED, USUAL};
use tockade_platform::abi::panel::MAX_PIXELS;

use crate::{Colour, Rect, mix};

/// 64 by 64 pixels, which a game draws on unless it asks for [another size](CanvasOf).
pub type Canvas = CanvasOf<64, 64>;

/// `W` by `H` pixels, with (0, 0) at the top left. Whatever falls outside is left out.
///
/// A game names its canvas in its `impl`. A larger display shows the canvas in its middle, and a
/// smaller one refuses the game.
///
/// ```
/// use tockade_sdk::{CanvasOf, Game, Input, Random, rgb};
///
/// type Canvas = CanvasOf<128, 32>;
///
/// struct Sign;
///
/// impl Game<Canvas> for Sign {
/// #   fn new(_: Random) -> Self { Self }
/// #   fn update(&mut self, _: &Input) {}
///     fn draw(&self, canvas: &mut Canvas) {
///         canvas.outline(Canvas::AREA, rgb(0xFF0000));
///     }
/// }
///
/// let mut canvas = Canvas::default();
/// Sign.draw(&mut canvas);
/// assert_eq!(canvas.get(127, 31), Some(rgb(0xFF0000)));
/// ```
///
/// A canvas under 32x16 does not compile, and nor does one that no chain of panels could show.
///
/// ```compile_fail,E0080
/// let canvas = tockade_sdk::CanvasOf::<128, 128>::default();
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct CanvasOf<const W: usize, const H: usize> {
    /// Big-endian, as the screen driver takes them.
    rows: [[u16; W]; H],
    squeeze: Squeeze,
}

/// Where a frame stands on its way to a display that has too few rows for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Squeeze {
    Needless,
    Due,
    Done,
}

impl<const W: usize, const H: usize> Default for CanvasOf<W, H> {
    fn default() -> Self {
        Self::BLACK
    }
}

impl Canvas {
    /// A black canvas that [is short](Self::is_short), for tests.
    pub const SHORT: Self = Self { squeeze: Squeeze::Due, ..Self::BLACK };
}

impl<const W: usize, const H: usize> CanvasOf<W, H> {
    pub const AREA: Rect = Rect::new(0, 0, W as i32, H as i32);
    pub const BLACK: Self = {
        assert!((W >= 32 && H >= 16) || W + H == 0, "a canvas is at least 32x16");
        // The smallest panel is 32x16.
        let pixels = W.next_multiple_of(32) * H.next_multiple_of(16);
        assert!(pixels <= MAX_PIXELS, "a canvas must fit on panels of 8,192 pixels in all");
        Self { rows: [[0; W]; H], squeeze: Squeeze::Needless }
    };

    pub(crate) const SIZE: [u32; 2] = [W as u32, H as u32];
    /// A constant, so that no other canvas carries the code for it.
    const CAN_SQUEEZE: bool = matches!(Self::SIZE, USUAL);
    /// The SDK's pages have room for only two lines of eight letters.
    pub(crate) const IS_SMALL: bool = W < 64 || H < 32;

    /// Whether it is a 64x64 canvas that will be shown at half its height, on a display of 32 rows.
    pub fn is_short(&self) -> bool {
        Self::CAN_SQUEEZE && self.squeeze == Squeeze::Due
    }

    /// If it [is short](Self::is_short), halves its height now. It is then 64x32 for the rest of the
    /// frame, so that what is drawn next is shown pixel for pixel.
    ///
    /// ```
    /// use tockade_sdk::{Canvas, rgb};
    ///
    /// let mut canvas = Canvas::SHORT;
    /// canvas.set(5, 41, rgb(0xFF0000));
    /// canvas.squeeze();
    /// assert_eq!((canvas.area().height, canvas.get(5, 20)), (32, Some(rgb(0xFF0000))));
    /// ```
    pub fn squeeze(&mut self) {
        if !self.is_short() {
            return;
        }
        // Each pair of rows keeps its brighter pixels, so thin lines and small things stay in sight.
        let brightness = |pixel: &u16| {
            let colour = decode(*pixel);
            2 * colour.r() + 2 * colour.g() + colour.b()
        };
        for y in 0..H / 2 {
            for x in 0..W {
                let (upper, lower) = (self.rows[2 * y][x], self.rows[2 * y + 1][x]);
                self.rows[y][x] = core::cmp::max_by_key(upper, lower, brightness);
            }
        }
        self.rows[H / 2..].as_flattened_mut().fill(0);
        self.squeeze = Squeeze::Done;
    }

    /// The part that is shown: [`AREA`](Self::AREA), unless it has been [squeezed](Self::squeeze).
    pub fn area(&self) -> Rect {
        let is_squeezed = Self::CAN_SQUEEZE && self.squeeze == Squeeze::Done;
        Rect { height: if is_squeezed { SQUEEZED[1] as i32 } else { H as i32 }, ..Self::AREA }
    }

    /// The box in its middle that the SDK's own pages are laid out in: 64x64, 64x32 or 32x16.
    pub(crate) fn page(&self) -> Rect {
        let area = self.area();
        let (width, height) = match area.height {
            _ if Self::IS_SMALL => (32, 16),
            ..64 => (64, 32),
            _ => (64, 64),
        };
        Rect::new((area.width - width) / 2, (area.height - height) / 2, width, height)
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

    /// Starts a frame, in black.
    pub(crate) fn begin(&mut self, is_short: bool) {
        self.rows.as_flattened_mut().fill(0);
        self.squeeze = if is_short { Squeeze::Due } else { Squeeze::Needless };
    }

    /// Ends a frame, and gives the rows to send to the display.
    pub(crate) fn finish(&mut self) -> &[[u16; W]] {
        self.squeeze();
        self.rows.get(..self.area().height as usize).unwrap_or_default()
    }
}

fn encode(colour: Colour) -> u16 {
    colour.into_storage().to_be()
}

fn decode(pixel: u16) -> Colour {
    RawU16::new(u16::from_be(pixel)).into()
}

impl<const W: usize, const H: usize> OriginDimensions for CanvasOf<W, H> {
    fn size(&self) -> Size {
        Size::new(W as u32, self.area().height as u32)
    }
}

impl<const W: usize, const H: usize> DrawTarget for CanvasOf<W, H> {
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
