//! The game's colours and shapes.

use tockade_sdk::{Canvas, Colour, Icon, Rect, Sprite, icon, mix, rgb, sprite};

use crate::rules::BallColour;

pub const PAPER: Colour = rgb(0x000000);
pub const INK: Colour = rgb(0xFFFFFF);
pub const GREY: Colour = rgb(0x8890B0);
pub const RED: Colour = rgb(0xFF2828);
pub const YELLOW: Colour = rgb(0xFFD818);
pub const BLUE: Colour = rgb(0x3080FF);
pub const GREEN: Colour = rgb(0x28E040);
/// The colours that the ball can be seen in.
pub const RAINBOW: [Colour; 5] = [RED, YELLOW, BLUE, GREEN, INK];

/// Up, down, left and right.
pub const ARROWS: Sprite = sprite!(
    &[('#', YELLOW)],
    "..... ..... ...#. .#...",
    "..#.. ##### ..##. .##..",
    ".###. .###. .###. .###.",
    "##### ..#.. ..##. .##..",
    "..... ..... ...#. .#...",
);

pub fn colour(colour: BallColour) -> Colour {
    RAINBOW.get(colour as usize).copied().unwrap_or(PAPER)
}

/// A box with its corners off.
pub fn lozenge(canvas: &mut Canvas, area: Rect, colour: Colour) {
    canvas.fill(Rect { x: area.x + 1, width: area.width - 2, ..area }, colour);
    canvas.fill(Rect { y: area.y + 1, height: area.height - 2, ..area }, colour);
}

/// A ball lit from the top left.
pub fn sphere(canvas: &mut Canvas, (x, y): (i32, i32), radius: i32, colour: Colour) {
    disc(canvas, (x, y), radius, mix(colour, PAPER, 11));
    for row in -radius..radius {
        // The lit part is the same disc, a pixel up and to the left.
        let (own, lit) = (half_width(radius, row), half_width(radius, row + 1));
        let (left, right) = ((-own).max(-lit - 1), own.min(lit - 1));
        canvas.fill(Rect::new(x + left, y + row, right - left + 1, 1), colour);
    }
    let (glint, size) = ((radius * 5 + 4) / 8, 1 + radius / 8);
    canvas.fill(Rect::new(x - glint, y - glint, size, size), mix(colour, INK, 24));
}

fn disc(canvas: &mut Canvas, (x, y): (i32, i32), radius: i32, colour: Colour) {
    for row in -radius..radius + 1 {
        let half = half_width(radius, row);
        canvas.fill(Rect::new(x - half, y + row, 2 * half + 1, 1), colour);
    }
}

fn half_width(radius: i32, row: i32) -> i32 {
    (radius * radius + radius - row * row).unsigned_abs().isqrt() as i32
}

pub const ICON: Icon = icon!(
    &[
        ('w', 0xFFFFFF),
        ('r', 0xFF2828),
        ('d', 0xA81820),
        ('y', 0xFFD818),
        ('o', 0xB08810),
        ('b', 0x3080FF),
        ('g', 0x28E040),
    ],
    "...wwwwwwww.....",
    "................",
    "......gg........",
    "......gg........",
    "..........bb....",
    "..........bb....",
    "................",
    ".............yyy",
    "....rrrr.....yyo",
    "...rwwrrd....yoo",
    "...rwrrrd.......",
    "...rrrrrd.o.....",
    "...rrrrdd.......",
    "....dddd........",
    "................",
    ".wwwwwwww.......",
);
