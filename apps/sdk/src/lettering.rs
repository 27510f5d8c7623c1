//! Big glossy letters and digits, 8x10 on a 9-column pitch: 7 characters to 64 columns.

use core::fmt::Display;

use tockade_platform::abi::text::{Letter, Mark, for_each_letter};

use crate::marks::{BOLD, MARK_HEIGHT, enlarged_row, mark_row};
use crate::motion::sine;
use crate::{CanvasOf, Colour, mix, rgb};

const HEIGHT: usize = 10;
const PITCH: i32 = 9;
const SPACE: i32 = 3;
/// The top row of an accent above a letter. A short canvas's letters have no rows to give up to it.
const MARK_TOP: i32 = -2;
const SHORT_MARK_TOP: i32 = -5;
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

/// The same letters for a short canvas, where half of their rows would leave a blot.
const SHORT_ART: [[&str; HEIGHT / 2]; 4] = [
    [
        ".######. #######. .####### #######. ######## ######## .####### ###..### .######. ...#####",
        "###..### ###..### ###..... ###..### ###..... ###..... ###..... ###..### ..####.. .....###",
        "######## #######. ###..... ###..### ######.. ######.. ###.#### ######## ..####.. .....###",
        "###..### ###..### ###..... ###..### ###..... ###..... ###...## ###..### ..####.. ###..###",
        "###..### #######. .####### #######. ######## ###..... .######. ###..### .######. .######.",
    ],
    [
        "###..### ###..... ##....## ###...## .######. #######. .######. #######. .####### ########",
        "###.###. ###..... ###..### ####..## ###..### ###..### ###..### ###..### ###..... ..####..",
        "#####... ###..... ######## ##.##.## ###..### #######. ###..### #######. .######. ..####..",
        "###.###. ###..... ##.##.## ##..#### ###..### ###..... ###.###. ###.###. .....### ..####..",
        "###..### ######## ##....## ##...### .######. ###..... .####.## ###..### #######. ..####..",
    ],
    [
        "###..### ###..### ##....## ###..### ###..### ######## .######. ..####.. #######. #######.",
        "###..### ###..### ##.##.## .######. ###..### ....###. ##....## .#####.. .....### .....###",
        "###..### ###..### ######## ..####.. .######. ..####.. ##....## ...###.. .######. ..#####.",
        "###..### .######. ###..### .######. ..####.. .###.... ##....## ...###.. ###..... .....###",
        ".######. ...##... ##....## ###..### ..####.. ######## .######. .####### ######## #######.",
    ],
    [
        "###..### ######## .######. ######## .######. .######. ..####.. ........ ........ .######.",
        "###..### ###..... ###..... .....### ###..### ###..### ..####.. ........ ...##... ##...###",
        "######## #######. #######. ....###. .######. .####### ...##... .######. ........ ...####.",
        ".....### .....### ###..### ...###.. ###..### .....### ........ ........ ...##... ........",
        ".....### #######. .######. ..###... .######. .######. ...##... ........ ........ ..###...",
    ],
];

/// Each row has a bit for each column.
struct Glyph {
    lit: [u8; HEIGHT],
    /// Only the upper half has any.
    glints: [u8; HEIGHT / 2],
    short: [u8; HEIGHT / 2],
}

static GLYPHS: [Glyph; NAMES.len()] = {
    let mut glyphs = [const { Glyph { lit: [0; _], glints: [0; _], short: [0; _] } }; NAMES.len()];
    let mut i = 0;
    while i < NAMES.len() * HEIGHT * 8 {
        let (index, row, column) = (i / (HEIGHT * 8), i / 8 % HEIGHT, i % 8);
        let (glyph, at) = (&mut glyphs[index], index % 10 * 9 + column);
        let cell = ART[index / 10][row].as_bytes()[at];
        let short_cell = SHORT_ART[index / 10][row / 2].as_bytes()[at];
        glyph.lit[row] |= ((cell != b'.') as u8) << column;
        glyph.short[row / 2] |= ((short_cell != b'.') as u8) << column;
        if cell == b'*' {
            glyph.glints[row] |= 1 << column;
        }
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

impl<const W: usize, const H: usize> CanvasOf<W, H> {
    /// Writes big letters with their top left corner at (x, y), and a row of shadow under them.
    ///
    /// They have the characters of [`text`](Self::text). An accent may take two rows above `y`, or
    /// three below the letter. A space is 3 columns wide.
    pub fn big_text(&mut self, x: i32, y: i32, ink: Ink, text: impl Display) {
        self.letters(x, y, ink, None, &text);
    }

    /// Like [`big_text`](Self::big_text), in the middle of the line.
    pub fn centred_big_text(&mut self, y: i32, ink: Ink, text: impl Display) {
        self.letters(left_edge(W, &text), y, ink, None, &text);
    }

    /// Centred big letters that bob by a row, and are swept by a glint, as `tick` counts steps.
    pub fn headline(&mut self, y: i32, ink: Ink, tick: i32, text: impl Display) {
        self.letters(left_edge(W, &text), y, ink, Some(tick), &text);
    }

    fn letters(&mut self, mut x: i32, y: i32, ink: Ink, tick: Option<i32>, text: &dyn Display) {
        for_each_letter(text, &mut |letter| {
            self.big_letter(x, y, ink, tick, letter);
            x = x.saturating_add(advance(letter));
        });
    }

    pub(crate) fn big_letter(
        &mut self,
        left: i32,
        y: i32,
        ink: Ink,
        tick: Option<i32>,
        letter: Letter,
    ) {
        if !(-PITCH..W as i32).contains(&left) || !(-16..H as i32 + 8).contains(&y) {
            return;
        }
        let (Ink([top, middle, foot, shadow]), is_short) = (ink, self.is_short());
        let bob = tick.map_or(0, |tick| sine(tick.wrapping_sub(left), 1));
        let y = if is_short { y & !1 } else { y + bob };
        // The steps in which the glint crosses the canvas and rests.
        let lap = const { if W > 192 { W as i32 } else { 128 } };
        let sweep = tick.map_or(-100, |tick| tick.rem_euclid(lap) * 2 - 16);
        let shape = Shape::of(letter, is_short);
        for row in SHORT_MARK_TOP..(HEIGHT + MARK_HEIGHT) as i32 {
            let (y, [lit, glints]) = (y + row, shape.row(row));
            let colour = match row {
                ..4 => mix(top, middle, row * 8),
                _ => mix(middle, foot, (row - 4) * 6),
            };
            for column in (0..8).filter(|column| lit >> column & 1 != 0) {
                let x = left + column;
                let shines = glints >> column & 1 != 0 || (0..3).contains(&(x + y / 2 - sweep));
                self.set(x, y, if shines { WHITE } else { colour });
                if !is_short {
                    self.set(x, y + 1, shadow);
                }
            }
        }
    }
}

/// A letter as it is drawn.
struct Shape {
    letter: Letter,
    /// With none, the small font's is enlarged.
    glyph: Option<&'static Glyph>,
    is_short: bool,
}

impl Shape {
    fn of(letter: Letter, is_short: bool) -> Self {
        let index = NAMES.bytes().position(|name| name == letter.base.to_ascii_uppercase());
        let glyph = index.filter(|_| letter.mark != Mark::STROKE).and_then(|it| GLYPHS.get(it));
        Self { letter, glyph, is_short }
    }

    /// Which columns of a row are lit, and which of them glint.
    fn row(&self, mut row: i32) -> [u8; 2] {
        let mark = self.letter.mark;
        let mark_top = match mark.is_above() {
            false => HEIGHT as i32,
            true if self.is_short => SHORT_MARK_TOP,
            true => MARK_TOP,
        };
        let accent = mark_row(mark, row - mark_top);
        if mark_top == MARK_TOP {
            // The letter makes room by losing its rows 2 and 7.
            row -= i32::from(row < 8) + i32::from(row < 4);
        }
        let row = row as usize;
        match self.glyph {
            _ if row >= HEIGHT => [accent, 0],
            None => [enlarged_row(self.letter, row, &BOLD), 0],
            Some(glyph) if self.is_short => [glyph.short[row / 2], 0],
            Some(glyph) => [glyph.lit[row], glyph.glints.get(row).map_or(0, |&bits| bits)],
        }
    }
}

fn advance(letter: Letter) -> i32 {
    if letter.base == b' ' { SPACE } else { PITCH }
}

fn left_edge(columns: usize, text: &dyn Display) -> i32 {
    let mut width = 0;
    for_each_letter(text, &mut |letter| width += advance(letter));
    (columns as i32 + 1 - width) / 2
}
