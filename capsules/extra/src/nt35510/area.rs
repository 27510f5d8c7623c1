//! Rectangles on the TFT, and the window through which an app draws at full size.

use tockade_abi::driver::screen::TFT_SIZE;

/// A rectangle that is never empty, and lies wholly on the TFT.
#[derive(Clone, Copy)]
pub struct Area {
    pub origin: [usize; 2],
    pub size: [usize; 2],
}

impl Area {
    pub const GLASS: Self = Self { origin: [0, 0], size: [TFT_SIZE[0] as _, TFT_SIZE[1] as _] };

    pub fn new(origin: [usize; 2], size: [usize; 2]) -> Option<Self> {
        let fits =
            |axis: usize| size[axis] > 0 && origin[axis] + size[axis] <= Self::GLASS.size[axis];
        (fits(0) && fits(1)).then_some(Self { origin, size })
    }

    pub fn pixels(self) -> usize {
        self.size[0] * self.size[1]
    }
}

/// An area that fills row by row. Each write continues from the last, and wraps at the end.
#[derive(Clone, Copy)]
pub struct Window {
    pub area: Area,
    written: usize,
}

impl Window {
    pub fn new(area: Area) -> Self {
        Self { area, written: 0 }
    }

    /// Advances by as many of `pixels` as the controller can take in one run. Returns the area at
    /// whose top left the run starts, and the run's length.
    pub fn advance(&mut self, pixels: usize) -> (Area, usize) {
        let Area { origin: [x, y], size: [width, height] } = self.area;
        let (column, row) = (self.written % width, self.written / width);
        let size = if column == 0 { [width, height - row] } else { [width - column, 1] };
        let rest = Area { origin: [x + column, y + row], size };
        let count = pixels.min(rest.pixels());
        self.written = (self.written + count) % self.area.pixels();
        (rest, count)
    }
}
