//! The picture that the foreground app is drawing, and the window through which it draws.

use tockade_abi::driver::screen::{FORMAT_RGB565, FORMAT_RGB888};

pub const WIDTH: usize = 64;
pub(crate) const MOST_ROWS: usize = 64;

/// Pixels in the panel's own orientation. The canvas holds RGB565 as apps send it, so that a write
/// is a plain copy. It switches to RGB888 when given a pixel that needs more bits.
pub struct Canvas {
    is_wide: bool,
    bytes: Aligned,
}

/// Word-aligned, as an app's buffer usually is, so that copies go a word at a time.
#[repr(align(4))]
struct Aligned([u8; WIDTH * MOST_ROWS * 3]);

impl Canvas {
    pub const BLACK: Self = Self { is_wide: false, bytes: Aligned([0; _]) };

    pub(crate) fn format(&self) -> Format {
        if self.is_wide { Format::Rgb888 } else { Format::Rgb565 }
    }

    /// `N` is the bytes in a pixel of its format.
    pub(crate) fn rows<const N: usize>(&self) -> &[[[u8; N]; WIDTH]] {
        self.bytes.0.as_chunks().0.as_chunks().0
    }

    pub(crate) fn clear(&mut self) {
        self.is_wide = false;
        self.bytes.0[..WIDTH * MOST_ROWS * 2].fill(0);
    }

    /// Writes from `[x, y]` rightwards, and on through the rows below.
    pub(crate) fn put(&mut self, [x, y]: [usize; 2], format: Format, pixels: &[u8]) {
        if format == Format::Rgb888 && !self.is_wide {
            self.widen();
        }
        let own = self.format();
        let to = &mut self.bytes.0[(y * WIDTH + x) * own.bytes_per_pixel()..];
        if own == format {
            to[..pixels.len()].copy_from_slice(pixels);
        } else {
            let pairs = to.as_chunks_mut().0.iter_mut().zip(pixels.as_chunks().0);
            pairs.for_each(|(to, from)| *to = widen(*from));
        }
    }

    fn widen(&mut self) {
        self.is_wide = true;
        let bytes = &mut self.bytes.0;
        for pixel in (0..WIDTH * MOST_ROWS).rev() {
            let wide = widen([bytes[2 * pixel], bytes[2 * pixel + 1]]);
            bytes[3 * pixel..][..3].copy_from_slice(&wide);
        }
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
}

/// Repeats each channel's top bits below it, so that full scale stays full scale.
pub fn widen([high, low]: [u8; 2]) -> [u8; 3] {
    let (red, green, blue) = (high & 0xF8, high << 5 | low >> 3 & 0x1C, low << 3);
    [red | red >> 5, green | green >> 6, blue | blue >> 5]
}

/// The panel as an app sees it.
#[derive(Clone, Copy)]
pub struct View {
    pub panel_height: usize,
    /// The clockwise rotation.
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

/// A rectangle that fills row by row. Each write continues from the last, and wraps at the end.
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
        let ([x, y], [width, height], [right, bottom]) = (origin, size, view.size());
        (width > 0 && height > 0 && x + width <= right && y + height <= bottom).then_some(Self {
            view,
            origin,
            size,
            written: 0,
        })
    }

    /// Takes at most one windowful, which bounds how long a system call can last.
    pub fn write(&mut self, canvas: &mut Canvas, format: Format, bytes: &[u8]) {
        let ([width, height], pixel_bytes) = (self.size, format.bytes_per_pixel());
        let mut bytes = &bytes[..bytes.len().min(width * height * pixel_bytes)];
        while bytes.len() >= pixel_bytes {
            let (column, row) = (self.written % width, self.written / width);
            // The number of pixels that are consecutive on the canvas too.
            let run = match self.view.quarter_turns {
                0 if width == WIDTH => width * height - self.written,
                0 => width - column,
                _ => 1,
            };
            let count = run.min(bytes.len() / pixel_bytes);
            let (pixels, rest) = bytes.split_at(count * pixel_bytes);
            let place = self.view.to_panel(self.origin[0] + column, self.origin[1] + row);
            canvas.put(place, format, pixels);
            self.written = (self.written + count) % (width * height);
            bytes = rest;
        }
    }

    pub fn fill(&mut self, canvas: &mut Canvas, format: Format, pixel: &[u8]) {
        let ([x, y], [width, height]) = (self.origin, self.size);
        let [x0, y0] = self.view.to_panel(x, y);
        let [x1, y1] = self.view.to_panel(x + width - 1, y + height - 1);
        let row = &mut [0; WIDTH * 3][..(x0.abs_diff(x1) + 1) * pixel.len()];
        row.iter_mut().enumerate().for_each(|(at, byte)| *byte = pixel[at % pixel.len()]);
        for y in y0.min(y1)..y0.max(y1) + 1 {
            canvas.put([x0.min(x1), y], format, row);
        }
        self.written = 0;
    }
}
