//! What the big letters and the TFT's fonts share: accents, and symbols from the small font.

use tockade_platform::abi::text::{Letter, Mark, small_font};

pub const MARK_HEIGHT: usize = 3;

/// In the order of [`Mark`].
const ART: [[&str; MARK_HEIGHT]; 2] = [
    [
        ".###.... ....###. ...##... ..##...# ........ ........ .##..##. ........",
        "..###... ...###.. ..####.. .####### .######. .######. .######. ...##...",
        "....#... ...#.... .##..##. .#...##. .######. .######. ..####.. ...##...",
    ],
    [
        "........ ..###... ..####.. ..##..## .##..##. ...##... ....##..",
        ".##..##. ....##.. ..#..#.. .##..##. ..####.. ....##.. ...##...",
        ".##..##. ...##... ..####.. .#...#.. ...##... ..###... ....###.",
    ],
];

static MARKS: [[u8; MARK_HEIGHT]; Mark::SHAPES] = {
    let (mut marks, mut i) = ([[0; MARK_HEIGHT]; Mark::SHAPES], 0);
    while i < Mark::SHAPES * MARK_HEIGHT * 8 {
        let (mark, row, column) = (i / (MARK_HEIGHT * 8), i / 8 % MARK_HEIGHT, i % 8);
        let cell = ART[mark / 8][row].as_bytes()[mark % 8 * 9 + column];
        marks[mark][row] |= ((cell == b'#') as u8) << column;
        i += 1;
    }
    marks
};

/// A bit for each of 8 columns, with the leftmost lowest. Any row outside the mark is empty.
pub fn mark_row(mark: Mark, row: i32) -> u8 {
    mark.shape(&MARKS).and_then(|rows| rows.get(row as usize)).map_or(0, |&bits| bits)
}

/// Each row of three dots, widened to 8 columns.
pub const BOLD: [u8; 8] = [0x00, 0x07, 0x3C, 0x3F, 0xE0, 0xE7, 0xFC, 0xFF];
pub const LIGHT: [u8; 8] = [0x00, 0x06, 0x18, 0x1E, 0x60, 0x66, 0x78, 0x7E];

/// The same for a letter of the small font, enlarged to 8x10.
pub fn enlarged_row(letter: Letter, row: usize, weight: &[u8; 8]) -> u8 {
    weight[(small_font::glyph(letter) >> (row / 2 * 3) & 7) as usize]
}
