//! The kernel's own pictures, such as OUT OF ORDER, at one bit a pixel for any display to scale.

use tockade_abi::text::banner::{Banners, Line, WIDTH};
use tockade_exhibit::Banner;

use super::canvas::Canvas;

/// The upper line and the lower.
pub fn lines(banner: Banner, words: &Banners) -> [Line; 2] {
    match banner {
        Banner::Asleep => Default::default(),
        Banner::OutOfOrder => words.out_of_order,
        Banner::Loading { percent } => {
            let (frame, ends) = (0x1FFF_FFF8, 0x1000_0008);
            let filled = !(u32::MAX >> (4 + u32::from(percent.min(100)) * 24 / 100));
            let bar = ends | frame & filled;
            [words.loading, [0, frame, bar, bar, bar, frame, 0, 0]]
        }
    }
}

/// Draws the banner in the middle of the display, as large as fits.
pub fn paint(banner: Banner, words: &Banners, canvas: &mut Canvas) {
    let (lines, [width, height]) = (lines(banner, words), canvas.layout().size());
    let rows = lines.as_flattened();
    let scale = (width / WIDTH).min(height / rows.len()).max(1);
    let colour = match banner {
        Banner::Asleep => 0,
        Banner::OutOfOrder => 0xFC00,
        Banner::Loading { .. } => 0x06DF,
    };
    // Positions to the left of the banner or above it wrap round, and so fall outside it too.
    let inside =
        |at: usize, side: usize, len: usize| (at + len * scale / 2).wrapping_sub(side / 2) / scale;
    canvas.paint(&|[x, y]| {
        let (column, row) = (inside(x, width, WIDTH), inside(y, height, rows.len()));
        let is_set = column < WIDTH && rows.get(row).is_some_and(|bits| bits << column >> 31 != 0);
        if is_set { colour } else { 0 }
    });
}
