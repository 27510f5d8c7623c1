//! The two pages on a panel. Their lines are far enough apart to suit a 64x32 panel too.

use super::entry::{Entry, IDLE_TIMEOUT_MS, LETTERS};
use super::table::{Record, Table};
use crate::dial::Dial;
use crate::{Canvas, Colour, Control, Ink, Rect, mix, rgb, sine};

pub const WHITE: Colour = rgb(0xFFFFFF);
pub const GOLD: Colour = rgb(0xFFD010);
pub const PALE: Colour = rgb(0xA0A8D0);
pub const PLUM: Colour = rgb(0x482890);
pub const MEDALS: [Colour; 5] = [GOLD, rgb(0xD8E0F8), rgb(0xFF8840), rgb(0x40C8FF), rgb(0x40C8FF)];

pub fn table(canvas: &mut Canvas, table: &Table, new_places: u8, tick: i32) {
    heading(canvas, tick, "HIGH SCORES");
    // The fifth place ends above the SDK's footer.
    let (places, pitch) = if canvas.is_short { (4, 12) } else { (5, 9) };
    for (place, Record { initials, score }) in table.records.iter().enumerate().take(places) {
        let (y, score, mut colour) = (14 + place as i32 * pitch, score.get(), MEDALS[place]);
        if new_places >> place & 1 != 0 {
            canvas.fill(Rect::new(0, y - 2, 64, 9), mix(rgb(0), PLUM, 24 + sine(tick * 2, 8)));
            colour = WHITE;
        }
        canvas.glyph(2, y, if score == 0 { PLUM } else { PALE }, char::from(b'1' + place as u8));
        if score != 0 {
            for (x, &initial) in (0..).zip(initials) {
                canvas.glyph(9 + 4 * x, y, colour, initial.into());
            }
            canvas.text(59 - 4 * score.ilog10() as i32, y, colour, score);
        }
    }
}

pub fn entry(canvas: &mut Canvas, entry: &Entry, has_two_players: bool, tick: i32) {
    let is_first_half = tick & 64 == 0;
    let player = if entry.player == 0 { "P1 HIGH SCORE!" } else { "P2 HIGH SCORE!" };
    heading(canvas, tick, if has_two_players { player } else { "HIGH SCORE!" });
    let left = 64 - entry.idle_ms * 64 / IDLE_TIMEOUT_MS;
    canvas.fill(Rect::new(0, 63, left as i32, 1), if left < 22 { rgb(0xFF3828) } else { PLUM });
    canvas.centred_text(14, WHITE, entry.score);

    let letter = |ahead: usize| LETTERS[(entry.letter + ahead) % LETTERS.len()];
    for (place, &initial) in entry.initials.iter().enumerate() {
        let (x, is_current) = (15 + 13 * place as i32, place == entry.cursor);
        if entry.is_listening() && place <= entry.cursor {
            let (ink, shown) =
                if is_current { (Ink::GOLD, letter(0)) } else { (Ink::ICE, initial) };
            // At half their height, big letters cannot be told apart.
            match canvas.is_short {
                true => canvas.glyph(x + 2, 26, ink.0[1], shown.into()),
                false => canvas.big_text(x, 23, ink, char::from(shown)),
            }
        }
        let glow = if is_current { 24 + sine(tick * 2, 8) } else { 0 };
        canvas.fill(Rect::new(x - 1, 35, 10, 2), mix(PLUM, GOLD, glow));
    }
    if !entry.is_listening() {
        return canvas.centred_text(47, PALE, "YOUR INITIALS");
    }

    // The alphabet runs past a window, which shows which way leads where.
    canvas.fill(Rect::new(28, 41, 7, 9), PLUM);
    for place in 0..9 {
        let distance = (place as i32 - 4).abs();
        let colour = if distance == 0 { GOLD } else { mix(PALE, rgb(0), distance * 4) };
        canvas.glyph(2 + place as i32 * 7, 43, colour, letter(LETTERS.len() - 4 + place).into());
    }
    let pad = entry.pad;
    let advice = match (Dial::has_stick(pad), is_first_half) {
        _ if pad.is_lost() => "NO PAD SIGNAL",
        (true, true) if pad.is_tilt() => "TILT TO PICK",
        (true, true) => "STICK TO PICK",
        (true, false) if pad.has(Control::B) && pad.has(Control::A) => "PRESS A TO KEEP",
        (true, false) => "PRESS TO KEEP",
        (false, true) => "TAP TO PICK",
        (false, false) => "HOLD TO KEEP",
    };
    canvas.centred_text(55, WHITE, advice);
}

fn heading(canvas: &mut Canvas, tick: i32, text: &str) {
    canvas.gradient(Rect::new(0, 0, 64, 11), rgb(0x100828), PLUM);
    canvas.centred_text(3, GOLD, text);
    // A glint runs under it, so that no frame is like the last.
    (0..8).for_each(|tail| canvas.blend((tick - tail) & 63, 10, GOLD, 32 - tail * 4));
}
