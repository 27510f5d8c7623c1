//! The two pages on a canvas of at least 64x32.

use tockade_platform::words::{self, Local, Word, translate};

use super::entry::{Entry, IDLE_TIMEOUT_MS};
use super::table::{PLACES, Record, Table};
use crate::dial::Dial;
use crate::{CanvasOf, Colour, Control, Ink, Rect, mix, rgb, sine};

pub const WHITE: Colour = rgb(0xFFFFFF);
pub const GOLD: Colour = rgb(0xFFD010);
pub const PALE: Colour = rgb(0xA0A8D0);
pub const PLUM: Colour = rgb(0x482890);
pub const MEDALS: [Colour; 5] = [GOLD, rgb(0xD8E0F8), rgb(0xFF8840), rgb(0x40C8FF), rgb(0x40C8FF)];

/// A short page has three places, round the one that is `featured`.
pub fn table<const W: usize, const H: usize>(
    canvas: &mut CanvasOf<W, H>,
    table: &Table,
    new_places: u8,
    featured: usize,
    tick: i32,
) {
    heading(canvas, tick, Some(words::HIGH_SCORES));
    let page = canvas.page();
    // The last place ends above the SDK's footer.
    let (count, top, pitch) = if page.height == 64 { (PLACES, 14, 9) } else { (3, 8, 6) };
    let first = featured.saturating_sub(1).min(PLACES - count);
    let shown = table.records.iter().zip(MEDALS).enumerate().skip(first).take(count);
    for (line, (place, (Record { initials, score }, mut colour))) in (0..).zip(shown) {
        let (x, y, score) = (page.x, page.y + top + line * pitch, score.get());
        if new_places >> place & 1 != 0 {
            let margin = (pitch - 4) / 2;
            let bar = Rect::new(x, y - margin, 64, 5 + 2 * margin);
            canvas.fill(bar, mix(rgb(0), PLUM, 24 + sine(tick * 2, 8)));
            colour = WHITE;
        }
        let number = (b'1' + place as u8).into();
        canvas.glyph(x + 2, y, if score == 0 { PLUM } else { PALE }, number);
        if score != 0 {
            for (column, &initial) in (0..).zip(initials) {
                canvas.glyph(x + 9 + 4 * column, y, colour, initial.into());
            }
            canvas.text(x + 59 - 4 * score.ilog10() as i32, y, colour, score);
        }
    }
}

pub fn entry<const W: usize, const H: usize>(
    canvas: &mut CanvasOf<W, H>,
    entry: &Entry,
    has_two_players: bool,
    tick: i32,
) {
    let (page, is_first_half) = (canvas.page(), tick & 64 == 0);
    let is_tall = page.height == 64;
    let player = if entry.player == 0 { words::HIGH_SCORE_1 } else { words::HIGH_SCORE_2 };
    // A short page has no line for the score, which takes turns with the heading.
    let title = if has_two_players { player } else { words::HIGH_SCORE };
    heading(canvas, tick, (is_tall || is_first_half).then_some(title));
    if is_tall || !is_first_half {
        canvas.centred_text(page.y + if is_tall { 14 } else { 0 }, WHITE, entry.score);
    }
    time_left(canvas, entry);

    let [initials, underline, invitation, alphabet, advice_row] =
        if is_tall { [23, 35, 47, 43, 55] } else { [7, 18, 23, 20, 26] }.map(|row| page.y + row);
    for (place, &initial) in entry.initials.iter().enumerate() {
        let (x, is_current) = (page.x + 15 + 13 * place as i32, place == entry.cursor);
        if entry.is_listening() && place <= entry.cursor {
            let (ink, shown) =
                if is_current { (Ink::GOLD, entry.letter_ahead(0)) } else { (Ink::ICE, initial) };
            canvas.big_letter(x, initials, ink, None, shown.into());
        }
        let glow = if is_current { 24 + sine(tick * 2, 8) } else { 0 };
        canvas.fill(Rect::new(x - 1, underline, 10, 1 + i32::from(is_tall)), mix(PLUM, GOLD, glow));
    }
    if !entry.is_listening() {
        return canvas.centred_text(invitation, PALE, Local(words::YOUR_INITIALS));
    }

    // The alphabet runs past a window, which shows which way leads where.
    let margin = 1 + i32::from(is_tall);
    canvas.fill(Rect::new(page.x + 28, alphabet - margin, 7, 5 + 2 * margin), PLUM);
    for ahead in -4..=4_i32 {
        let colour = if ahead == 0 { GOLD } else { mix(PALE, rgb(0), ahead.abs() * 4) };
        canvas.glyph(page.x + 30 + ahead * 7, alphabet, colour, entry.letter_ahead(ahead).into());
    }
    let pad = entry.pad;
    let advice = match (Dial::has_stick(pad), is_first_half) {
        _ if pad.is_lost() => words::NO_PAD_SIGNAL,
        (true, true) if pad.is_tilt() => words::TILT_TO_PICK,
        (true, true) => words::STICK_TO_PICK,
        (true, false) if pad.has(Control::B) && pad.has(Control::A) => words::PRESS_A_TO_KEEP,
        (true, false) => words::PRESS_TO_KEEP,
        (false, true) => words::TAP_TO_PICK,
        (false, false) => words::HOLD_TO_KEEP,
    };
    canvas.centred_text(advice_row, WHITE, Local(advice));
}

/// A line along the foot of the page, which shortens while the player does nothing.
pub fn time_left<const W: usize, const H: usize>(canvas: &mut CanvasOf<W, H>, entry: &Entry) {
    let page = canvas.page();
    let width = page.width - (entry.idle_ms * page.width as u32 / IDLE_TIMEOUT_MS) as i32;
    let colour = if width <= page.width / 3 { rgb(0xFF3828) } else { PLUM };
    canvas.fill(Rect::new(page.x, page.bottom(), width, 1), colour);
}

fn heading<const W: usize, const H: usize>(
    canvas: &mut CanvasOf<W, H>,
    tick: i32,
    word: Option<Word>,
) {
    let (page, buffer) = (canvas.page(), &mut [0; _]);
    let text = word.map_or("", |word| translate(word, buffer));
    // An accent needs a row above its letter.
    let has_accent = text.bytes().any(|byte| !byte.is_ascii());
    let (height, row) = if page.height == 64 { (11, 3) } else { (7, has_accent.into()) };
    let band = Rect { y: page.y, height, ..canvas.area() };
    canvas.gradient(band, rgb(0x100828), PLUM);
    canvas.centred_text(page.y + row, GOLD, text);
    // A glint runs under it, so that no frame is like the last.
    for tail in 0..8 {
        canvas.blend((tick - tail).rem_euclid(band.width), band.bottom(), GOLD, 32 - tail * 4);
    }
}
