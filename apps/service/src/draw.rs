//! The menu on the panel: a title, as many rows as fit, and a line on what the controls do.

use tockade_sdk::dial::Dial;
use tockade_sdk::{Canvas, Colour, Ink, Rect, mix, rgb};

use crate::menu::{CONFIRM_MS, IDLE_MS, LEAVE_MS};
use crate::row::Action;
use crate::trial::PATTERN_MS;
use crate::{Level, Menu, Page, Row};

const BLACK: Colour = rgb(0x000000);
const WHITE: Colour = rgb(0xFFFFFF);
const PALE: Colour = rgb(0xB8C0E0);
const GREY: Colour = rgb(0x8088A8);
const AMBER: Colour = rgb(0xFFB010);
const CYAN: Colour = rgb(0x40E0FF);
const RED: Colour = rgb(0xFF5040);
const NAVY: Colour = rgb(0x203880);
const PRIMARIES: [(&str, Colour); 4] =
    [("RED", rgb(0xFF0000)), ("GREEN", rgb(0x00FF00)), ("BLUE", rgb(0x0000FF)), ("WHITE", WHITE)];
/// Of letters, beside the scroll bar.
const COLUMNS: usize = 15;
const FOOTER: i32 = 58;
const COUNTDOWN_MS: u32 = 15_000;

impl Menu {
    pub fn draw(&self, canvas: &mut Canvas) {
        if let Some(trial) = self.trial.as_ref().filter(|trial| trial.is_of_panel()) {
            return pattern(canvas, trial.elapsed_ms);
        }
        let colour = if matches!(self.page, Page::Reset(_)) { RED } else { AMBER };
        if canvas.is_short() {
            canvas.centred_text(2, colour, cut(&self.sheet.title, 0, 16));
        } else {
            canvas.fill(Rect::new(0, 0, 64, 9), mix(colour, BLACK, 21));
            canvas.centred_text(2, WHITE, cut(&self.sheet.title, 0, 16));
            canvas.fill(Rect::new(0, 8, 64, 1), colour);
        }
        match self.page {
            Page::Level(level) => self.draw_level(canvas, level),
            _ => self.draw_rows(canvas),
        }
        self.draw_footer(canvas);
    }

    fn draw_rows(&self, canvas: &mut Canvas) {
        let (top, pitch, margin, fit) =
            if canvas.is_short() { (16, 14, 4, 3) } else { (12, 7, 1, 6) };
        // The inputs are left by a hold, so their last row is for the console alone.
        let rows = &self.rows()[..self.rows().len() - usize::from(self.page == Page::Inputs)];
        let first = self.cursor.saturating_sub(fit / 2).min(rows.len().saturating_sub(fit));
        for (place, row) in rows.iter().enumerate().skip(first).take(fit) {
            let y = top + (place - first) as i32 * pitch;
            if place == self.cursor {
                canvas.fill(Rect::new(0, y - margin, 62, pitch), NAVY);
            }
            draw_row(canvas, y, row, (place == self.cursor).then_some(self.cursor_ms));
        }
        if rows.len() > fit {
            let at = |place: usize| 11 + (place * 42 / rows.len()) as i32;
            canvas.fill(Rect::new(63, 11, 1, 42), NAVY);
            canvas.fill(Rect::new(63, at(first), 1, at(first + fit) - at(first)), PALE);
        }
    }

    fn draw_level(&self, canvas: &mut Canvas, level: Level) {
        let percent = self.levels[level as usize];
        canvas.centred_big_text(16, Ink::ICE, percent);
        for bar in 0..10 {
            let colour = if bar * 10 < percent as i32 { CYAN } else { NAVY };
            let height = 3 + bar * 3 / 2;
            canvas.fill(Rect::new(3 + bar * 6, 50 - height, 4, height), colour);
        }
    }

    fn draw_footer(&self, canvas: &mut Canvas) {
        let left_ms = IDLE_MS.saturating_sub(self.idle_ms);
        if left_ms <= COUNTDOWN_MS {
            let seconds = left_ms.div_ceil(1000);
            return canvas.centred_text(FOOTER, AMBER, format_args!("CLOSING IN {seconds}"));
        }
        if self.notice_ms > 0 {
            return canvas.centred_text(FOOTER, AMBER, cut(&self.notice, 0, 16));
        }
        if self.trial.is_some() {
            return canvas.centred_text(FOOTER, AMBER, "TESTING");
        }
        let Some(&pad) = self.pads.iter().find(|pad| pad.is_fitted() && !pad.is_lost()) else {
            return canvas.centred_text(FOOTER, GREY, "USE THE CONSOLE");
        };
        let button = if Dial::has_stick(pad) { pad.name_of(Dial::chooser(pad)) } else { "HOLD" };
        let button = if button == "BUTTON" { "PRESS" } else { button };
        let verb = match self.chosen().action {
            _ if self.page == Page::Inputs => {
                canvas.fill(Rect::new(0, 55, (self.held_ms * 64 / LEAVE_MS) as i32, 1), AMBER);
                let name = pad.name_of(Dial::chooser(pad));
                let aim = if name.len() > 1 { "" } else { ": BACK" };
                return canvas.centred_text(FOOTER, GREY, format_args!("HOLD {name}{aim}"));
            }
            _ if matches!(self.page, Page::Level(_)) => "DONE",
            Action::None | Action::Watch(..) => return,
            Action::Open(_) => "OPEN",
            Action::Back => "BACK",
            Action::Exit => "EXIT",
            Action::Hide { .. } => "CHANGE",
            Action::Start(_) => "PLAY",
            Action::Reset(_) if self.confirmer.is_some() => {
                canvas.fill(Rect::new(0, 53, (self.held_ms * 64 / CONFIRM_MS) as i32, 3), RED);
                return canvas.centred_text(FOOTER, RED, "KEEP HOLDING");
            }
            Action::Reset(_) => {
                let name = pad.name_of(Dial::chooser(pad));
                let aim = if name.len() > 1 { "" } else { ": ERASE" };
                return canvas.centred_text(FOOTER, RED, format_args!("HOLD {name}{aim}"));
            }
            Action::Try(_) => "TEST",
        };
        canvas.centred_text(FOOTER, GREY, format_args!("{button}: {verb}"));
    }
}

/// A label that is too long is cut, and slides along while its row is chosen. At rest it keeps a
/// last digit, which may be all that tells it from its neighbour.
fn draw_row(canvas: &mut Canvas, y: i32, row: &Row, chosen_ms: Option<u32>) {
    let value = cut(&row.value, 0, COLUMNS - 4);
    let room = COLUMNS - value.len() - usize::from(!value.is_empty());
    let spare = row.label.len().saturating_sub(room);
    let slide = chosen_ms.map_or(0, |ms| (ms as usize / 250 % (spare + 8)).saturating_sub(4));
    let colour = match chosen_ms {
        _ if row.is_alarm && value.is_empty() => RED,
        Some(_) => WHITE,
        None => PALE,
    };
    let keeps_digit =
        slide == 0 && spare > 0 && row.label.as_bytes().last().is_some_and(u8::is_ascii_digit);
    let stem = cut(&row.label, slide.min(spare), room - usize::from(keeps_digit));
    canvas.text(1, y, colour, stem);
    if keeps_digit {
        canvas.text(1 + 4 * stem.len() as i32, y, colour, cut(&row.label, row.label.len() - 1, 1));
    }
    canvas.text(62 - 4 * value.len() as i32, y, if row.is_alarm { RED } else { CYAN }, value);
}

fn cut(text: &str, from: usize, most: usize) -> &str {
    text.get(from..text.len().min(from + most)).unwrap_or_default()
}

/// Each colour by name, for dead LEDs and swapped wires; a grid, for the edges; ramps, for the bit
/// planes; and a line that visits every row, for the address wires.
fn pattern(canvas: &mut Canvas, elapsed_ms: u32) {
    let (number, ms) = (elapsed_ms / PATTERN_MS, elapsed_ms % PATTERN_MS);
    if let Some(&(name, colour)) = PRIMARIES.get(number as usize) {
        canvas.fill(Canvas::AREA, colour);
        // Only at first, or it could hide a dead LED.
        if ms < PATTERN_MS / 2 {
            canvas.centred_text(30, BLACK, name);
        }
        return;
    }
    for i in 0..64 {
        match number {
            4 if i % 9 == 0 => {
                canvas.fill(Rect::new(i, 0, 1, 64), WHITE);
                canvas.fill(Rect::new(0, i, 64, 1), WHITE);
            }
            4 => canvas.set(i, i, AMBER),
            5 => (0..).zip(PRIMARIES).for_each(|(band, (_, colour))| {
                canvas.fill(Rect::new(i, band * 16, 1, 16), mix(BLACK, colour, (i + 1) / 2));
            }),
            _ => canvas.set(i, (ms * 64 / PATTERN_MS) as i32, WHITE),
        }
    }
}
