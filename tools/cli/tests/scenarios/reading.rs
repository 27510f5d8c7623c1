//! Reads the SDK's lettering off a picture of the panel.

use tockade_bench::Picture;
use tockade_sdk::{CanvasOf, Ink, rgb, text_width};

type Canvas = CanvasOf<128, 64>;

/// Whether the text is anywhere, in small letters that are bright against what is behind them.
pub fn says(picture: &Picture, text: &str) -> bool {
    (0..=59).any(|row| says_on(picture, row, text))
}

/// The same, with its top on this row.
pub fn says_on(picture: &Picture, row: usize, text: &str) -> bool {
    let mut model = Canvas::default();
    model.text(0, row as i32, rgb(0xFFFFFF), text);
    shows(picture, &model, (text_width(text) as usize - 1, 5), row)
}

/// Whether the text is in big letters whose top is on this row.
pub fn shouts(picture: &Picture, row: usize, text: &str) -> bool {
    let (mut model, white) = (Canvas::default(), rgb(0xFFFFFF));
    model.big_text(1, row as i32, Ink([white, white, white, rgb(0)]), text);
    // With room on each side, so that "1" is not found in "12".
    shows(picture, &model, (text_width(text) as usize / 4 * 9 + 3, 10), row)
}

/// The model has the text on the same rows. Above and below them, only its accents count.
fn shows(picture: &Picture, model: &Canvas, (width, height): (usize, usize), top: usize) -> bool {
    let rows = top.saturating_sub(2)..picture.height().min(top + height + 3);
    (0..=picture.width() - width).any(|left| {
        rows.clone().flat_map(|y| (0..width).map(move |x| (x, y))).all(|(x, y)| {
            let is_bright = picture.pixel(left + x, y).into_iter().any(|level| level > 150);
            let is_lit = model.get(x as i32, y as i32).is_some_and(|colour| colour != rgb(0));
            is_bright == is_lit || !is_lit && !(top..top + height).contains(&y)
        })
    }) && top + height <= picture.height()
}

/// Whether a row of LED modules shows this text and nothing else.
pub fn spells(picture: &Picture, text: &str) -> bool {
    let lit =
        |pixels: &[[u8; 3]]| pixels.iter().fold(0, |byte, it| byte << 1 | u8::from(it[0] > 0));
    let found: Vec<_> = picture.pixels().chunks(8).map(lit).collect();
    found == tockade_sdk::Marquee::new(picture.width() as u32, text).bytes()
}
