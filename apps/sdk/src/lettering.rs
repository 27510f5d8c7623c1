//! Big glossy letters and digits, 8x10 on a 9-column pitch: 7 characters a line.

use core::fmt::Display;

use crate::font::for_each_char;
use crate::motion::sine;
use crate::{Canvas, Colour, mix, rgb};

const HEIGHT: usize = 10;
const PITCH: i32 = 9;
const SPACE: i32 = 3;
const WHITE: Colour = rgb(0xFFFFFF);

const NAMES: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!-:?";
/// `*` is a glint, which stays white.
const ART: [[&str; HEIGHT]; 4] = [
    [
        "..####.. ######.. ..#####. ######.. .####### .####### ..#####. ###..### .######. ...#####",
        ".#*####. #*#####. .#*##### #*#####. #*###### #*###### .#*##### #*#..### .#*####. ...#**##",
        "#*#..### #*#..### #*#..### #*#..### #*#..... #*#..... #*#...## #*#..### ..####.. .....###",
        "###..### ###..### ###..... ###..### ###..... ###..... ###..... ###..### ..####.. .....###",
        "###..### #######. ###..... ###..### ######.. ######.. ###.#### ######## ..####.. .....###",
        "######## #######. ###..... ###..### ######.. ######.. ###.#### ######## ..####.. .....###",
        "######## ###..### ###..... ###..### ###..... ###..... ###..### ###..### ..####.. ###..###",
        "###..### ###..### ###..### ###..### ###..... ###..... ###..### ###..### ..####.. ###..###",
        "###..### ######## .####### #######. ######## ###..... .####### ###..### .######. ########",
        "###..### #######. ..#####. ######.. .####### ###..... ..#####. ###..### .######. .######.",
    ],
    [
        "###..### .##..... ##....## ###...## ..####.. ######.. ..####.. ######.. .######. ########",
        "#*#..### #*#..... #*#..### #*#...## .#*####. #*#####. .#*####. #*#####. #*###### #**#####",
        "#*#.###. #*#..... #*###### #*##..## #*#..### #*#..### #*#..### #*#..### #*#...## ..####..",
        "######.. ###..... ######## #####.## ###..### ###..### ###..### ###..### ###..... ..####..",
        "#####... ###..... ##.##.## ######## ###..### ###..### ###..### ###..### #######. ..####..",
        "#####... ###..... ##.##.## ##.##### ###..### #######. ###..### #######. .####### ..####..",
        "######.. ###..... ##....## ##..#### ###..### ######.. ###..### ######.. .....### ..####..",
        "###.###. ###..... ##....## ##...### ###..### ###..... ###.###. ###.###. ##...### ..####..",
        "###..### ######## ##....## ##...### .######. ###..... .####### ###..### ######## ..####..",
        "###..### .####### ##....## ##...### ..####.. ###..... ..###.## ###..### .######. ..####..",
    ],
    [
        "###..### ###..### ##....## ###..### ###..### ######## .######. ...###.. .######. .######.",
        "#*#..### #*#..### *#....## #*#..### #*#..### #**##### #*###### ..#*##.. #**##### #**#####",
        "#*#..### #*#..### *#....## #*#..### #*#..### .....### #*#..### .#*###.. ##...### ##...###",
        "###..### ###..### ##.##.## .######. ###..### ....###. ###..### ...###.. .....### .....###",
        "###..### ###..### ##.##.## ..####.. .######. ...###.. ###..### ...###.. ...####. ..#####.",
        "###..### ###..### ##.##.## ..####.. ..####.. ..###... ###..### ...###.. .#####.. ..#####.",
        "###..### ###..### ######## .######. ..####.. .###.... ###..### ...###.. ####.... .....###",
        "###..### .######. ######## ###..### ..####.. ###..... ###..### ...###.. ###..... ##...###",
        "######## ..####.. ###..### ###..### ..####.. ######## ######## .####### ######## ########",
        ".######. ...##... .#....#. ###..### ..####.. ######## .######. .####### ######## .######.",
    ],
    [
        "###..### ######## .######. ######## .######. .######. ..####.. ........ ........ .######.",
        "#*#..### #*###### #*###### #**##### #*###### #*###### ..#*##.. ........ ........ #**#####",
        "#*#..### #*#..... #*#..... .....### #*#..### #*#..### ..#*##.. ........ ...*#... ##...###",
        "###..### ###..... ###..... .....### ###..### ###..### ..####.. ........ ...##... .....###",
        "######## #######. #######. ....###. .######. ######## ..####.. .#**###. ........ ...####.",
        ".####### ######## ######## ...###.. .######. .####### ...##... .######. ........ ..####..",
        ".....### .....### ###..### ..###... ###..### .....### ...##... ........ ...##... ..###...",
        ".....### ##...### ###..### ..###... ###..### .....### ........ ........ ...##... ........",
        ".....### ######## ######## ..###... ######## ######## ...##... ........ ........ ..###...",
        ".....### .######. .######. ..###... .######. .######. ...##... ........ ........ ..###...",
    ],
];

/// For each row of each letter, a bit for each column: those that are lit, then those that glint.
static GLYPHS: [[[u8; 2]; HEIGHT]; NAMES.len()] = {
    let mut glyphs = [[[0; 2]; HEIGHT]; NAMES.len()];
    let mut i = 0;
    while i < NAMES.len() * HEIGHT * 8 {
        let (glyph, row, column) = (i / (HEIGHT * 8), i / 8 % HEIGHT, i % 8);
        let cell = ART[glyph / 10][row].as_bytes()[glyph % 10 * 9 + column];
        glyphs[glyph][row][0] |= ((cell != b'.') as u8) << column;
        glyphs[glyph][row][1] |= ((cell == b'*') as u8) << column;
        i += 1;
    }
    glyphs
};

/// Big letters' colours: their top, middle and foot, and the shadow that gives them depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ink(pub [Colour; 4]);

impl Ink {
    pub const ICE: Self = Self([rgb(0xD0FFFF), rgb(0x20D8FF), rgb(0x2070FF), rgb(0x101878)]);
    pub const GOLD: Self = Self([rgb(0xFFFFB0), rgb(0xFFD010), rgb(0xFF6810), rgb(0x681018)]);
    pub const LIME: Self = Self([rgb(0xE8FFB0), rgb(0x58F040), rgb(0x10A848), rgb(0x083828)]);
    pub const EMBER: Self = Self([rgb(0xFFB090), rgb(0xFF3828), rgb(0xC01040), rgb(0x400820)]);

    /// Shades of one colour.
    pub fn of(colour: Colour) -> Self {
        let darker = |share| mix(colour, rgb(0), share);
        Self([mix(colour, WHITE, 18), colour, darker(8), darker(22)])
    }
}

impl Canvas {
    /// Writes big letters with their top left corner at (x, y), and a row of shadow under them.
    ///
    /// There are capitals, digits and `!-:?`. A space is 3 columns wide.
    pub fn big_text(&mut self, x: i32, y: i32, ink: Ink, text: impl Display) {
        self.letters(x, y, ink, None, &text);
    }

    /// Like [`big_text`](Self::big_text), in the middle of the line.
    pub fn centred_big_text(&mut self, y: i32, ink: Ink, text: impl Display) {
        self.letters(left_edge(&text), y, ink, None, &text);
    }

    /// Centred big letters that bob by a row, and are swept by a glint, as `tick` counts steps.
    pub fn headline(&mut self, y: i32, ink: Ink, tick: i32, text: impl Display) {
        self.letters(left_edge(&text), y, ink, Some(tick), &text);
    }

    fn letters(&mut self, mut x: i32, y: i32, ink: Ink, tick: Option<i32>, text: &dyn Display) {
        let Ink([top, middle, foot, shadow]) = ink;
        let colours: [Colour; HEIGHT] = core::array::from_fn(|row| match row as i32 {
            row @ ..4 => mix(top, middle, row * 8),
            row => mix(middle, foot, (row - 4) * 6),
        });
        for_each_char(text, &mut |character| {
            let left = x;
            x = x.saturating_add(advance(character));
            let is_in_sight = (-PITCH..64).contains(&left) && (-16..=64).contains(&y);
            let Some(glyph) = glyph(character).filter(|_| is_in_sight) else { return };
            let top = y + tick.map_or(0, |tick| sine(tick.wrapping_sub(left), 1));
            let sweep = tick.map_or(-100, |tick| (tick & 127) * 2 - 16);
            for ((y, [lit, glints]), colour) in (top..).zip(glyph).zip(colours) {
                for column in (0..8).filter(|column| lit >> column & 1 != 0) {
                    let x = left + column;
                    let shines = glints >> column & 1 != 0 || (0..3).contains(&(x + y / 2 - sweep));
                    self.set(x, y, if shines { WHITE } else { colour });
                    self.set(x, y + 1, shadow);
                }
            }
        });
    }
}

fn glyph(character: char) -> Option<&'static [[u8; 2]; HEIGHT]> {
    let index = NAMES.bytes().position(|name| char::from(name) == character.to_ascii_uppercase());
    (character != ' ').then(|| &GLYPHS[index.unwrap_or(NAMES.len() - 1)])
}

fn advance(character: char) -> i32 {
    if character == ' ' { SPACE } else { PITCH }
}

fn left_edge(text: &dyn Display) -> i32 {
    let mut width = 0;
    for_each_char(text, &mut |character| width += advance(character));
    (Canvas::AREA.width + 1 - width) / 2
}
