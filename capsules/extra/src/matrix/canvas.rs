//! The picture that the foreground app is drawing, and the window through which it draws.

use tockade_abi::driver::screen::{FORMAT_RGB565, FORMAT_RGB888};

pub const WIDTH: usize = 64;
const MOST_ROWS: usize = 64;

/// Red, green, blue.
pub type Pixel = [u8; 3];

/// In the panel's own orientation.
pub struct Canvas([[Pixel; WIDTH]; MOST_ROWS]);

impl Canvas {
    pub const BLACK: Self = Self([[[0; 3]; WIDTH]; MOST_ROWS]);

    pub(super) fn rows(&self) -> &[[Pixel; WIDTH]] {
        &self.0
    }

    pub(super) fn clear(&mut self) {
        self.0.as_flattened_mut().as_flattened_mut().fill(0);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Format {
    #[default]
    Rgb565 = FORMAT_RGB565,
    Rgb888 = FORMAT_RGB888,
}

impl Format {
    pub const ALL: [Self; 2] = [Self::Rgb565, Self::Rgb888];

    pub fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Rgb565 => 2,
            Self::Rgb888 => 3,
        }
    }

    /// Decodes as many pixels as both sides have.
    pub fn decode<'p>(self, bytes: &[u8], pixels: impl Iterator<Item = &'p mut Pixel>) {
        match self {
            Self::Rgb565 => {
                pixels.zip(bytes.as_chunks().0).for_each(|(to, from)| *to = widen(*from))
            }
            Self::Rgb888 => pixels.zip(bytes.as_chunks().0).for_each(|(to, from)| *to = *from),
        }
    }
}

/// Repeats each channel's top bits below it, so that full scale stays full scale.
fn widen([high, low]: [u8; 2]) -> Pixel {
    let (red, green, blue) = (high & 0xF8, high << 5 | low >> 3 & 0x1C, low << 3);
    [red | red >> 5, green | green >> 6, blue | blue >> 5]
}

/// The panel as an app sees it.
#[derive(Clone, Copy)]
pub struct View {
    pub panel_height: usize,
    /// Clockwise.
    pub quarter_turns: u8,
}

impl View {
    pub fn size(self) -> [usize; 2] {
        if self.quarter_turns.is_multiple_of(2) {
            [WIDTH, self.panel_height]
        } else {
            [self.panel_height, WIDTH]
        }
    }

    fn to_panel(self, x: usize, y: usize) -> [usize; 2] {
        let (right, bottom) = (WIDTH - 1, self.panel_height - 1);
        match self.quarter_turns {
            0 => [x, y],
            1 => [right - y, x],
            2 => [right - x, bottom - y],
            _ => [y, bottom - x],
        }
    }
}

/// A rectangle that fills row by row. Each write goes on from the last, and the end wraps round.
#[derive(Clone, Copy)]
pub struct Window {
    view: View,
    origin: [usize; 2],
    size: [usize; 2],
    written: usize,
}

impl Window {
    pub fn whole(view: View) -> Self {
        Self { view, origin: [0, 0], size: view.size(), written: 0 }
    }

    /// `None` if it is empty or not wholly in view.
    pub fn new(view: View, origin: [usize; 2], size: [usize; 2]) -> Option<Self> {
        let fits = |axis: usize| size[axis] > 0 && origin[axis] + size[axis] <= view.size()[axis];
        (fits(0) && fits(1)).then_some(Self { view, origin, size, written: 0 })
    }

    /// Takes at most one windowful, which bounds how long a system call can last.
    pub fn write(&mut self, canvas: &mut Canvas, format: Format, bytes: &[u8]) {
        let [width, height] = self.size;
        let mut bytes = &bytes[..bytes.len().min(width * height * format.bytes_per_pixel())];
        while bytes.len() >= format.bytes_per_pixel() {
            let (column, row) = (self.written % width, self.written / width);
            let count = (width - column).min(bytes.len() / format.bytes_per_pixel());
            let (run, rest) = bytes.split_at(count * format.bytes_per_pixel());
            let (x, y) = (self.origin[0] + column, self.origin[1] + row);
            if self.view.quarter_turns == 0 {
                format.decode(run, canvas.0[y][x..].iter_mut());
            } else {
                for (x, pixel) in (x..).zip(run.chunks(format.bytes_per_pixel())) {
                    let [x, y] = self.view.to_panel(x, y);
                    format.decode(pixel, canvas.0[y][x..].iter_mut());
                }
            }
            self.written = (self.written + count) % (width * height);
            bytes = rest;
        }
    }

    pub fn fill(&mut self, canvas: &mut Canvas, colour: Pixel) {
        let ([x, y], [width, height]) = (self.origin, self.size);
        let [x0, y0] = self.view.to_panel(x, y);
        let [x1, y1] = self.view.to_panel(x + width - 1, y + height - 1);
        for row in &mut canvas.0[y0.min(y1)..=y0.max(y1)] {
            row[x0.min(x1)..=x0.max(x1)].fill(colour);
        }
        self.written = 0;
    }
}
