//! The words of the kernel's own pictures. The tools draw them, so the kernel needs no font.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::letter_count;
use super::small_font::{PITCH, for_each_dot_in_strip};

pub const WIDTH: usize = u32::BITS as usize;
pub const LINE_HEIGHT: usize = 8;

/// The leftmost pixel is the top bit.
pub type Line = [u32; LINE_HEIGHT];

#[derive(Clone, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Banners {
    pub out_of_order: [Line; 2],
    pub loading: Line,
}

impl Banners {
    pub const ENGLISH: Self = Self { out_of_order: [OUT_OF, ORDER], loading: LOADING };
}

/// The text in the middle of a line. Whatever does not fit is lost.
pub fn draw(text: &str) -> Line {
    let mut line = [0; LINE_HEIGHT];
    let left = (WIDTH as i32 - letter_count(&text) as i32 * PITCH) / 2;
    for_each_dot_in_strip(&text, left, &mut |[x, y]| {
        line[y] |= (1_u32 << 31).unbounded_shr(x as u32)
    });
    line
}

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

const fn line(art: [&str; 5]) -> Line {
    let (mut line, mut at) = ([0; LINE_HEIGHT], 0);
    while at < art.len() * WIDTH {
        let (row, column) = (at / WIDTH, at % WIDTH);
        line[row + 1] |= ((art[row].as_bytes()[column] == b'#') as u32) << (WIDTH - 1 - column);
        at += 1;
    }
    line
}
