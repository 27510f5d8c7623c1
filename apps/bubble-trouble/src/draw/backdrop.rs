//! The scenery behind each level. It stays dim, so that all that is bright is in play.

use tockade_sdk::{Canvas, Colour, Rect, Sprite, mix, rgb, scatter, sine, sprite};

use crate::rules::ARENA;

pub fn level(canvas: &mut Canvas, level: usize, tick: i32) {
    match level {
        1 => moonlit_hills(canvas, tick),
        2 => city_at_dusk(canvas, tick),
        _ => sea_bed(canvas, tick),
    }
}

pub fn stars(canvas: &mut Canvas, area: Rect, count: i32, tick: i32) {
    for star in 0..count {
        let x = area.x + scatter(star, area.width);
        let y = area.y + scatter(star + 100, area.height);
        canvas.blend(x, y, rgb(0x8890C0), 13 + sine(tick / 2 + star * 23, 9));
    }
}

/// Fills each column from its own top down to the floor.
fn skyline(canvas: &mut Canvas, crest: Colour, body: Colour, top: impl Fn(i32) -> i32) {
    for x in ARENA.x..ARENA.right() + 1 {
        let top = top(x);
        canvas.set(x, top, crest);
        (top + 1..ARENA.bottom() + 1).for_each(|y| canvas.set(x, y, body));
    }
}

fn moonlit_hills(canvas: &mut Canvas, tick: i32) {
    #[rustfmt::skip]
    const MOON: Sprite = sprite!(
        &[('#', rgb(0x7880A8)), ('-', rgb(0x404878))],
        "..-#-..",
        ".##-...",
        "-#-....",
        "##-....",
        "-##-..-",
        ".#####.",
        "..-#-..",
    );
    #[rustfmt::skip]
    const PINE: Sprite = sprite!(
        &[('#', rgb(0x084030)), ('-', rgb(0x002820))],
        "...#...",
        "...#...",
        "..##-..",
        "...#-..",
        "..##-..",
        ".###--.",
        "..##-..",
        ".###--.",
        "####---",
        "...-...",
    );
    canvas.gradient(ARENA, rgb(0x000020), rgb(0x182868));
    stars(canvas, Rect { height: 28, ..ARENA }, 16, tick);
    canvas.sprite(48, 12, MOON);
    let peak = |x: i32, at: i32, top: i32| top + (x - at).abs() * 3 / 4;
    let range = |x| peak(x, 14, 34).min(peak(x, 33, 39)).min(peak(x, 51, 36));
    skyline(canvas, rgb(0x303870), rgb(0x181C48), range);
    skyline(canvas, rgb(0x083C30), rgb(0x002020), |x| 52 + sine(x + 30, 2));
    for (x, y) in [(4, 42), (11, 43), (46, 43), (53, 41)] {
        canvas.sprite(x, y, PINE);
    }
}

fn city_at_dusk(canvas: &mut Canvas, tick: i32) {
    /// Left edge, width and roof.
    const TOWERS: [(i32, i32, i32); 7] =
        [(3, 7, 40), (11, 9, 33), (21, 7, 45), (29, 7, 48), (37, 7, 41), (45, 9, 36), (55, 6, 44)];

    canvas.gradient(Rect { height: 22, ..ARENA }, rgb(0x100020), rgb(0x300840));
    canvas.gradient(Rect { y: 30, height: 29, ..ARENA }, rgb(0x300840), rgb(0x782820));
    stars(canvas, Rect { height: 14, ..ARENA }, 7, tick);
    skyline(canvas, rgb(0x301038), rgb(0x301038), |x| 41 + scatter(x / 4 + 7, 11));
    for (left, width, roof) in TOWERS {
        canvas.fill(Rect::new(left, roof, width, ARENA.bottom() + 1 - roof), rgb(0x100820));
        for y in (roof + 2..ARENA.bottom() - 1).step_by(3) {
            for x in (left + 1..left + width - 1).step_by(2) {
                let window = x * 64 + y;
                // Each window makes up its mind every ten seconds, at a moment of its own.
                if scatter(window + (tick + window * 37) / 512, 3) == 0 {
                    canvas.set(x, y, rgb(0x604820));
                }
            }
        }
    }
    canvas.fill(Rect::new(15, 28, 1, 5), rgb(0x100820));
    canvas.blend(15, 27, rgb(0x902020), 16 + sine(tick / 2, 16));
}

fn sea_bed(canvas: &mut Canvas, tick: i32) {
    #[rustfmt::skip]
    const FISH: Sprite = sprite!(
        &[('#', rgb(0x184858))],
        "#.###. ..###.",
        ".##### ######",
        "#.###. ..###.",
    );
    canvas.gradient(ARENA, rgb(0x003848), rgb(0x000828));
    for (ray, width) in [(8, 3), (22, 4), (37, 2)] {
        let sway = sine(tick / 4 + ray, 2);
        for depth in 0..26 {
            let x = ray + sway + depth / 2;
            let light = mix(rgb(0x085058), rgb(0x002038), depth * 5 / 4);
            (x..x + width).for_each(|x| canvas.set(x, ARENA.y + depth, light));
        }
    }
    // The fish swim out from behind the walls, which are drawn later.
    for (head_start, y) in [(0, 33), (8, 37), (11, 30)] {
        canvas.sprite((tick / 8 + head_start) % 128 - 6, y, FISH.frame(tick / 16 + y));
    }
    skyline(canvas, rgb(0x383828), rgb(0x202020), |x| 56 + sine(x * 2, 1));
    for (root, height) in [(6, 17), (9, 11), (20, 7), (42, 8), (53, 13), (57, 19)] {
        for up in 0..height {
            let x = root + sine(tick / 2 + up * 6 + root * 5, 1);
            canvas.set(x, 56 - up, rgb(0x085028));
            canvas.set(x + if up % 4 < 2 { 1 } else { -1 }, 56 - up, rgb(0x003820));
        }
    }
}
