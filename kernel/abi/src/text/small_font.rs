//! A 3x5 font of capitals on a 4-column pitch: 16 letters to 64 columns.
//!
//! A letter with an accent above it is a row shorter, so that lines can stay 6 rows apart.

use core::fmt::Display;

use super::{Letter, Mark, for_each_letter};

pub const PITCH: i32 = 4;
/// The most rows that a mark takes above a letter's top, or below its foot.
const MARK_ROWS: i32 = 2;

/// The glyphs that follow ASCII's: `¡¢£¤¥¦§¨ª«¬¯°±²³´µ¶·¸¹º»¿×÷Þ` in Latin-1, and letters with a stroke.
const OTHERS: &[u8] = b"\xA1\xA2\xA3\xA4\xA5\xA6\xA7\xA8\xAA\xAB\xAC\xAF\xB0\xB1\
    \xB2\xB3\xB4\xB5\xB6\xB7\xB8\xB9\xBA\xBB\xBF\xD7\xF7\xDECDHLOT";
const ASCII_GLYPHS: usize = 95;

/// ASCII from the space, with the shorter capitals in place of small letters. Then [`OTHERS`].
#[rustfmt::skip]
const ART: [[&str; 5]; 9] = [
    [
        "... .#. #.# #.# .## #.# .#. .#. ..# #.. ... ... ... ... ... ..#",
        "... .#. #.# ### ##. ..# #.# .#. .#. .#. #.# .#. ... ... ... ..#",
        "... .#. ... #.# .#. .#. .#. ... .#. .#. .#. ### ... ### ... .#.",
        "... ... ... ### .## #.. #.# ... .#. .#. #.# .#. .#. ... ... #..",
        "... .#. ... #.# ##. #.# .## ... ..# #.. ... ... #.. ... .#. #..",
    ],
    [
        "### .#. ### ### #.# ### ### ### ### ### ... ... ..# ... #.. ##.",
        "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# .#. .#. .#. ### .#. ..#",
        "#.# .#. ### .## ### ### ### ..# ### ### ... ... #.. ... ..# .#.",
        "#.# .#. #.. ..# ..# ..# #.# .#. #.# ..# .#. .#. .#. ### .#. ...",
        "### ### ### ### ..# ### ### .#. ### ### ... #.. ..# ... #.. .#.",
    ],
    [
        ".#. .#. ##. .## ##. ### ### .## #.# ### ..# #.# #.. #.# ##. .#.",
        "#.# #.# #.# #.. #.# #.. #.. #.. #.# .#. ..# #.# #.. ### #.# #.#",
        "#.# ### ##. #.. #.# ##. ##. #.# ### .#. ..# ##. #.. ### #.# #.#",
        "#.. #.# #.# #.. #.# #.. #.. #.# #.# .#. #.# #.# #.. #.# #.# #.#",
        ".## #.# ##. .## ##. ### #.. .## #.# ### .#. #.# ### #.# #.# .#.",
    ],
    [
        "##. .#. ##. .## ### #.# #.# #.# #.# #.# ### ##. #.. .## .#. ...",
        "#.# #.# #.# #.. .#. #.# #.# #.# #.# #.# ..# #.. #.. ..# #.# ...",
        "##. #.# ##. .#. .#. #.# #.# ### .#. .#. .#. #.. .#. ..# ... ...",
        "#.. ##. #.# ..# .#. #.# #.# ### #.# .#. #.. #.. ..# ..# ... ...",
        "#.. .## #.# ##. .#. ### .#. #.# #.# .#. ### ##. ..# .## ... ###",
    ],
    [
        "#.. ... ... ... ... ... ... ... ... ... ... ... ... ... ... ...",
        ".#. .#. ##. .## ##. ### ### .## #.# ### ..# #.# #.. ### ##. .#.",
        "... #.# ### #.. #.# ##. #.. #.. ### .#. ..# ##. #.. ### #.# #.#",
        "... ### #.# #.. #.# #.. ##. #.# #.# .#. #.# #.# #.. #.# #.# #.#",
        "... #.# ### .## ##. ### #.. .## #.# ### .#. #.# ### #.# #.# .#.",
    ],
    [
        "... ... ... ... ... ... ... ... ... ... ... .## .#. ##. ... .#.",
        "### .#. ##. .## ### #.# #.# #.# #.# #.# ### .#. .#. .#. ..# ...",
        "#.# #.# #.# ##. .#. #.# #.# #.# .#. #.# .## ##. .#. .## ### .#.",
        "### ##. ##. ..# .#. #.# #.# ### .#. .#. #.. .#. .#. .#. #.. .#.",
        "#.. .## #.# ##. .#. ### .#. ### #.# .#. ### .## .#. ##. ... .#.",
    ],
    [
        ".#. .## #.# #.# .#. .## #.# .## ... ... ### ### .#. ##. ### ..#",
        "### .#. .#. .#. .#. ##. ... #.# .## ... ... #.# ### .#. .## .#.",
        "#.. ### #.# ### ... #.# ... .## ##. ### ... ### .#. .## ### ...",
        "### .#. .#. .#. .#. .## ... ... .## ..# ... ... ... ... ... ...",
        ".#. ### #.# .#. .#. ##. ... ### ... ... ... ... ### ... ... ...",
    ],
    [
        "... ### ... ... ##. .#. ... .#. ... .#. #.. .## ##. #.# #.. .##",
        "#.# ### ... ... .#. #.# ##. ... ... ... ##. ##. #.# ### #.# #.#",
        "#.# .## .#. ... .#. .#. .## .#. #.# ### #.# ### ### ### ##. ###",
        "### .## ... .#. ... ... ##. #.. .#. ... ##. ##. #.# ### #.. #.#",
        "#.. .## ... ##. ... ### ... .## #.# .#. #.. .## ##. #.# ### ##.",
    ],
    [
        "###",
        ".#.",
        "###",
        ".#.",
        ".#.",
    ],
];

/// In the order of [`Mark`].
const MARK_ART: [[&str; 2]; 1] = [[
    "... ... .#. ... ### ### #.# ... ... ##. ### #.# #.# .#. ..#",
    "##. .## #.# ### ... ... ### .#. #.# .#. ### #.# .#. ##. ...",
]];

static GLYPHS: [u16; ASCII_GLYPHS + OTHERS.len()] = parse(&ART);
static MARKS: [u16; Mark::SHAPES] = parse(&MARK_ART);

/// Bit `3 * row + column` of each glyph.
const fn parse<const ROWS: usize, const N: usize>(art: &[[&str; ROWS]]) -> [u16; N] {
    let (mut glyphs, mut i) = ([0; N], 0);
    while i < N * ROWS * 3 {
        let (glyph, bit) = (i / (ROWS * 3), i % (ROWS * 3));
        let cell = art[glyph / 16][bit / 3].as_bytes()[glyph % 16 * 4 + bit % 3];
        glyphs[glyph] |= ((cell == b'#') as u16) << bit;
        i += 1;
    }
    glyphs
}

/// Bit `3 * row + column` of a letter, less any mark above or below it.
pub fn glyph(Letter { base, mark }: Letter) -> u32 {
    let code = if mark.is_above() { base.to_ascii_lowercase() } else { base.to_ascii_uppercase() };
    let index = match mark == Mark::STROKE || !code.is_ascii() {
        true => OTHERS.iter().position(|&other| other == code).map(|index| ASCII_GLYPHS + index),
        false => usize::from(code).checked_sub(b' '.into()),
    };
    let unknown = &GLYPHS[usize::from(b'?' - b' ')];
    (*index.and_then(|index| GLYPHS.get(index)).unwrap_or(unknown)).into()
}

/// The column and row of each of a letter's dots, counted from its top left corner. It moves down if
/// its accent would not fit in the `headroom`, which is how many rows there are above the letter.
pub fn dots(letter: Letter, headroom: u32) -> impl Iterator<Item = (i32, i32)> {
    let mut mark = letter.mark.shape(&MARKS).map_or(0, |&shape| u32::from(shape));
    if !letter.mark.is_above() {
        mark <<= 3 * (MARK_ROWS + 5);
    }
    let mut bits = glyph(letter) << (3 * MARK_ROWS) | mark;
    while bits.trailing_zeros() / 3 < (MARK_ROWS as u32).saturating_sub(headroom) {
        bits <<= 3;
    }
    core::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as i32)?;
        bits &= bits - 1;
        Some((bit % 3, bit / 3 - MARK_ROWS))
    })
}

/// Visits the dots of a line that starts at column `left` of a strip 8 rows high. Those left of
/// column 0 are lost.
pub fn for_each_dot_in_strip(text: &dyn Display, mut left: i32, visit: &mut dyn FnMut([usize; 2])) {
    const TOP: i32 = 1;
    for_each_letter(text, &mut |letter| {
        for (column, row) in dots(letter, TOP as u32) {
            if let Ok(x) = usize::try_from(left + column) {
                visit([x, (TOP + row) as usize]);
            }
        }
        left += PITCH;
    });
}
