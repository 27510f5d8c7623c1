//! The kernel's own pictures, such as OUT OF ORDER, at one bit a pixel for any display to scale.

use tockade_exhibit::Banner;

use super::canvas::{self, Canvas, Format};

pub const WIDTH: usize = u32::BITS as usize;
pub const LINE_HEIGHT: usize = 8;

/// The leftmost pixel is the top bit.
pub type Line = [u32; LINE_HEIGHT];

const LOADING: Line = line([
    "...#...###.###.##..#.#..#.###...",
    "...#...#.#.#.#.#.#.#.##.#.#.....",
    "...#...#.#.###.#.#.#.#.##.#.#...",
    "...#...#.#.#.#.#.#.#.#..#.#.#...",
    "...###.###.#.#.##..#.#..#.###...",
]);
const OUT_OF: Line = line([
    ".....###.#.#.###...###.###......",
    ".....#.#.#.#..#....#.#.#........",
    ".....#.#.#.#..#....#.#.##.......",
    ".....#.#.#.#..#....#.#.#........",
    ".....###.###..#....###.#........",
]);
const ORDER: Line = line([
    "......###.##..##..###.##........",
    "......#.#.#.#.#.#.#...#.#.......",
    "......#.#.##..#.#.##..##........",
    "......#.#.#.#.#.#.#...#.#.......",
    "......###.#.#.##..###.#.#.......",
]);

/// The upper line and the lower.
pub fn lines(banner: Banner) -> [Line; 2] {
    match banner {
        Banner::OutOfOrder => [OUT_OF, ORDER],
        Banner::Loading { percent } => {
            let (frame, ends) = (0x1FFF_FFF8, 0x1000_0008);
            let filled = !(u32::MAX >> (4 + u32::from(percent.min(100)) * 24 / 100));
            let bar = ends | frame & filled;
            [LOADING, [0, frame, bar, bar, bar, frame, 0, 0]]
        }
    }
}

/// Draws the banner at twice its size, centred in the canvas's first `height` rows.
pub fn paint(banner: Banner, canvas: &mut Canvas, height: usize) {
    let (lines, colour) = (lines(banner), colour(banner));
    let rows = lines.as_flattened();
    let top = (height / 2).saturating_sub(rows.len());
    for at in 0..2 * rows.len() * canvas::WIDTH {
        let (x, y) = (at % canvas::WIDTH, at / canvas::WIDTH);
        if (rows[y / 2] << (x / 2)).leading_zeros() == 0 {
            canvas.put([x, top + y], Format::Rgb565, &colour);
        }
    }
}

/// The banner's colour in RGB565, high byte first.
fn colour(banner: Banner) -> [u8; 2] {
    match banner {
        Banner::OutOfOrder => [0xFC, 0x00],
        Banner::Loading { .. } => [0x06, 0xDF],
    }
}

const fn line(art: [&str; 5]) -> Line {
    let (mut line, mut at) = ([0; LINE_HEIGHT], 0);
    while at < art.len() * WIDTH {
        let (row, column) = (at / WIDTH, at % WIDTH);
        line[row + 1] |= ((art[row].as_bytes()[column] == b'#') as u32) << (WIDTH - 1 - column);
        at += 1;
    }
    line
}
