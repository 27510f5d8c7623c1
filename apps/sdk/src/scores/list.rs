//! The two pages on a TFT. They are on a dark board, which suits any game's paper.

use core::fmt::{self, Display, Write};

use tockade_platform::words::{self, Local, Word};

use super::draw::{GOLD, MEDALS, PALE, PLUM, WHITE};
use super::entry::{Entry, IDLE_TIMEOUT_MS};
use super::table::{Record, Table};
use crate::dial::Gesture;
use crate::{Colour, Control, Font, Rect, Scene, rgb};

const BOARD: Rect = Rect::new(30, 170, 420, 460);
const NIGHT: Colour = rgb(0x100828);
const LARGE: Font = Font::PLAIN.times(2);

pub fn table(scene: &mut Scene, table: &Table, new_places: u8) {
    board(scene, BOARD, words::TFT_HIGH_SCORES);
    for (place, Record { initials, score }) in table.records.iter().enumerate() {
        let (y, score, mut colour) = (275 + place as i32 * 68, score.get(), MEDALS[place]);
        if new_places >> place & 1 != 0 {
            scene.fill(Rect { y: y - 8, height: 56, ..BOARD }, PLUM);
            colour = WHITE;
        }
        scene.text(60, y, LARGE, if score == 0 { PLUM } else { PALE }, place + 1);
        if score != 0 {
            let [first, second, third] = initials.map(char::from);
            scene.text(120, y, LARGE, colour, format_args!("{first}{second}{third}{score:>12}"));
        }
    }
}

/// `switches` are the game's own, if it has any, which the page names.
pub fn entry(
    scene: &mut Scene,
    entry: &Entry,
    has_two_players: bool,
    switches: &[(&str, Gesture)],
) {
    let has_up_and_down = entry.pad.has(Control::Y);
    let controls = match has_up_and_down {
        // A pad has Start, and the pad that the switches make has not.
        _ if !switches.is_empty() && !entry.pad.has(Control::Start) => switches,
        true => &[("", Gesture::Up), ("", Gesture::Down), ("A", Gesture::Choose)],
        false => &[("", Gesture::Left), ("", Gesture::Right), ("A", Gesture::Choose)],
    };
    let area = Rect { y: 90, height: 500 + 26 * controls.len() as i32, ..BOARD };
    let player = if entry.player == 0 { words::TFT_HIGH_SCORE_1 } else { words::TFT_HIGH_SCORE_2 };
    board(scene, area, if has_two_players { player } else { words::TFT_HIGH_SCORE });
    // It shortens once a second, so that most frames change nothing.
    let left_s = IDLE_TIMEOUT_MS.saturating_sub(entry.idle_ms).div_ceil(1000);
    let width = area.width * left_s as i32 / (IDLE_TIMEOUT_MS / 1000) as i32;
    scene.fill(Rect { y: area.bottom() - 7, width, height: 8, ..area }, PLUM);
    scene.centred_text(180, LARGE, WHITE, entry.score);

    let column = |place: usize| 135 + 80 * place as i32;
    let letter = |ahead| char::from(entry.letter_ahead(ahead));
    if entry.is_listening() {
        // The alphabet runs the way that the controls move along it.
        if has_up_and_down {
            scene.fill(Rect::new(column(entry.cursor) - 8, 240, 66, 304), PLUM);
            for (ahead, y) in [(-2, 248), (-1, 292), (1, 456), (2, 500)] {
                scene.text(column(entry.cursor) + 15, y, LARGE, PALE, letter(ahead));
            }
        } else {
            scene.fill(Rect::new(220, 476, 40, 48), PLUM);
            for ahead in -3..=3 {
                let colour = if ahead == 0 { GOLD } else { PALE };
                scene.text(230 + 50 * ahead, 480, LARGE, colour, letter(ahead));
            }
        }
        for (y, &(name, job)) in (566..).step_by(26).zip(controls) {
            match name {
                "" => scene.text(90, y, Font::PLAIN, GOLD, Local(direction(job))),
                _ => scene.text(90, y, Font::PLAIN, GOLD, Capitals(name)),
            }
            scene.text(220, y, Font::PLAIN, WHITE, Local(describe(job)));
        }
    } else {
        scene.centred_text(480, LARGE, PALE, Local(words::TFT_YOUR_INITIALS));
    }

    for (place, &initial) in entry.initials.iter().enumerate() {
        let is_current = place == entry.cursor;
        if entry.is_listening() && place <= entry.cursor {
            let (ink, shown) = if is_current { (GOLD, letter(0)) } else { (WHITE, initial.into()) };
            scene.text(column(place), 338, Font::PLAIN.times(5), ink, shown);
        }
        scene.fill(Rect::new(column(place) - 5, 438, 60, 6), if is_current { GOLD } else { PLUM });
    }
}

/// The name of a way that the pad's stick goes.
fn direction(job: Gesture) -> Word {
    match job {
        Gesture::Up => words::TFT_UP,
        Gesture::Down => words::TFT_DOWN,
        Gesture::Left => words::TFT_LEFT,
        _ => words::TFT_RIGHT,
    }
}

fn describe(job: Gesture) -> Word {
    match job {
        Gesture::Up => words::TFT_LETTER_ABOVE,
        Gesture::Down => words::TFT_LETTER_BELOW,
        Gesture::Left => words::TFT_PREVIOUS_LETTER,
        Gesture::Right | Gesture::Tap => words::TFT_NEXT_LETTER,
        Gesture::Choose => words::TFT_KEEP,
        Gesture::Back => words::TFT_GO_BACK,
    }
}

/// A control's name as it is printed on a key.
struct Capitals<'a>(&'a str);

impl Display for Capitals<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|letter| formatter.write_char(letter.to_ascii_uppercase()))
    }
}

fn board(scene: &mut Scene, area: Rect, heading: Word) {
    scene.fill(area, NIGHT);
    scene.fill(Rect { height: 72, ..area }, PLUM);
    scene.centred_text(area.y + 16, LARGE, GOLD, Local(heading));
}
