//! The big glossy letters of the logo and the headlines.

use tockade_sdk::{Canvas, Colour, Palette, Sprite, mix, rgb, sprite};

use super::art::{self, BLACK, WHITE};
use super::sine;
use crate::rules::Size;

const HEIGHT: usize = 10;
const PITCH: i32 = 9;
const SPACE: i32 = 3;

/// Only the glints keep their colour: the rest is painted with an [`Ink`].
const MASK: Palette = &[('#', BLACK), ('*', WHITE)];

const SHEETS: [(&str, Sprite); 2] = [
    (
        "ABCEGILMNO",
        sprite!(
            MASK,
            "..####.. ######.. ..#####. .####### ..#####. .######. .##..... ##....## ###...## ..####..",
            ".#*####. #*#####. .#*##### #*###### .#*##### .#*####. #*#..... #*#..### #*#...## .#*####.",
            "#*#..### #*#..### #*#..### #*#..... #*#...## ..####.. #*#..... #*###### #*##..## #*#..###",
            "###..### ###..### ###..... ###..... ###..... ..####.. ###..... ######## #####.## ###..###",
            "###..### #######. ###..... ######.. ###.#### ..####.. ###..... ##.##.## ######## ###..###",
            "######## #######. ###..... ######.. ###.#### ..####.. ###..... ##.##.## ##.##### ###..###",
            "######## ###..### ###..... ###..... ###..### ..####.. ###..... ##....## ##..#### ###..###",
            "###..### ###..### ###..### ###..... ###..### ..####.. ###..... ##....## ##...### ###..###",
            "###..### ######## .####### ######## .####### .######. ######## ##....## ##...### .######.",
            "###..### #######. ..#####. .####### ..#####. .######. .####### ##....## ##...### ..####..",
        ),
    ),
    (
        "PRTUVWY123",
        sprite!(
            MASK,
            "######.. ######.. ######## ###..### ###..### ##....## ###..### ...###.. .######. .######.",
            "#*#####. #*#####. #**##### #*#..### #*#..### *#....## #*#..### ..#*##.. #**##### #**#####",
            "#*#..### #*#..### ..####.. #*#..### #*#..### *#....## #*#..### .#*###.. ##...### ##...###",
            "###..### ###..### ..####.. ###..### ###..### ##.##.## ###..### ...###.. .....### .....###",
            "###..### ###..### ..####.. ###..### ###..### ##.##.## .######. ...###.. ...####. ..#####.",
            "#######. #######. ..####.. ###..### ###..### ##.##.## ..####.. ...###.. .#####.. ..#####.",
            "######.. ######.. ..####.. ###..### ###..### ######## ..####.. ...###.. ####.... .....###",
            "###..... ###.###. ..####.. ###..### .######. ######## ..####.. ...###.. ###..... ##...###",
            "###..... ###..### ..####.. ######## ..####.. ###..### ..####.. .####### ######## ########",
            "###..... ###..### ..####.. .######. ...##... .#....#. ..####.. .####### ######## .######.",
        ),
    ),
];

/// A headline's colours: its top, middle and foot, and the shadow that gives it depth.
pub struct Ink([Colour; 4]);

pub const ICE: Ink = Ink([rgb(0xD0FFFF), rgb(0x20D8FF), rgb(0x2070FF), rgb(0x101878)]);
pub const GOLD: Ink = Ink([rgb(0xFFFFB0), rgb(0xFFD010), rgb(0xFF6810), rgb(0x681018)]);
pub const LIME: Ink = Ink([rgb(0xE8FFB0), rgb(0x58F040), rgb(0x10A848), rgb(0x083828)]);
pub const EMBER: Ink = Ink([rgb(0xFFB090), rgb(0xFF3828), rgb(0xC01040), rgb(0x400820)]);

/// Writes a centred line whose letters bob, and are swept by a glint, as `tick` rises.
///
/// `@` stands for a red bubble, and a character that has no letter for a narrow space.
pub fn headline(canvas: &mut Canvas, y: i32, text: &[u8], ink: &Ink, tick: i32) {
    let Ink([top, middle, foot, shadow]) = *ink;
    let rows: [Colour; HEIGHT] = core::array::from_fn(|row| match row as i32 {
        row @ ..4 => mix(top, middle, row * 8),
        row => mix(middle, foot, (row - 4) * 6),
    });
    let advance = |&character: &u8| match character {
        b' ' => SPACE,
        b'@' => PITCH + 1,
        _ => PITCH,
    };
    let mut x = (Canvas::AREA.width + 1 - text.iter().map(advance).sum::<i32>()) / 2;
    let glint = tick % 128 * 2 - 16;
    for character in text {
        let y = y + sine(tick - x, 1);
        if *character == b'@' {
            canvas.sprite(x, y + 1, art::bubble(Size::Large).0);
        } else if let Some(letter) = letter(*character) {
            letter.for_each_pixel(|column, row, mask| {
                let (x, y) = (x + column, y + row);
                let shines = mask == WHITE || (0..3).contains(&(x + y / 2 - glint));
                canvas.set(x, y, if shines { WHITE } else { rows[row as usize] });
                canvas.set(x, y + 1, shadow);
            });
        }
        x += advance(character);
    }
}

fn letter(character: u8) -> Option<Sprite> {
    SHEETS.iter().find_map(|(names, sheet)| {
        names.bytes().position(|name| name == character).map(|index| sheet.frame(index as i32))
    })
}
