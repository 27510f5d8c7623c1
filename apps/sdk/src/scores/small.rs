//! The two pages on a canvas under 64x32, in two lines of eight letters.

use tockade_platform::words::{self, Local};

use super::draw::{GOLD, MEDALS, PALE, PLUM, WHITE, time_left};
use super::entry::Entry;
use super::table::{Record, Table};
use crate::{CanvasOf, Rect};

/// One place of the table. Its initials are below the score, where a hint may cover them.
pub fn place<const W: usize, const H: usize>(
    canvas: &mut CanvasOf<W, H>,
    table: &Table,
    place: usize,
) {
    let (page, Record { initials, score }) = (canvas.page(), table.records[place]);
    let [first, second, third] = initials.map(char::from);
    canvas.centred_text(page.y + 2, WHITE, score.get());
    let name = format_args!("{}. {first}{second}{third}", place + 1);
    canvas.centred_text(page.y + 10, MEDALS[place], name);
}

pub fn entry<const W: usize, const H: usize>(
    canvas: &mut CanvasOf<W, H>,
    entry: &Entry,
    has_two_players: bool,
) {
    let page = canvas.page();
    let player = if entry.player == 0 { words::SMALL_NAME_1 } else { words::SMALL_NAME_2 };
    canvas.centred_text(
        page.y,
        PALE,
        Local(if has_two_players { player } else { words::SMALL_NAME }),
    );
    for (place, &initial) in entry.initials.iter().enumerate() {
        let (x, is_current) = (page.x + 7 + 7 * place as i32, place == entry.cursor);
        if entry.is_listening() && place <= entry.cursor {
            let (colour, shown) =
                if is_current { (GOLD, entry.letter_ahead(0)) } else { (WHITE, initial) };
            canvas.glyph(x, page.y + 7, colour, shown.into());
        }
        canvas.fill(Rect::new(x - 1, page.y + 13, 5, 1), if is_current { GOLD } else { PLUM });
    }
    time_left(canvas, entry);
}
