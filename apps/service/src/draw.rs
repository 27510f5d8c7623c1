//! The menu on the panel: a title, as many rows as fit, and a line on what the controls do.

use tockade_sdk::dial::Dial;
use tockade_sdk::{Canvas, Colour, Rect, mix, rgb};

use crate::menu::{CONFIRM_MS, IDLE_MS, LEAVE_MS};
use crate::row::Action;
use crate::trial::{PATTERN_MS, Trial};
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
const COUNTDOWN_MS: u32 = 15_000;

impl Menu {
    /// Whether the whole display is to show a pattern from [`draw_across`](Self::draw_across).
    pub fn is_testing_display(&self) -> bool {
        self.trial.as_ref().is_some_and(Trial::is_of_panel)
    }

    /// Draws what a canvas holds of a picture that covers all of `display`. That is a test pattern,
    /// or else what to do about a display that is too small for the menu.
    pub fn draw_across(&self, canvas: &mut Canvas, display: Rect) {
        match &self.trial {
            Some(trial) if trial.is_of_panel() => pattern(canvas, display, trial.elapsed_ms),
            _ => {
                write_in_middle(canvas, display, -3, AMBER, "USE THE");
                write_in_middle(canvas, display, 3, AMBER, "CONSOLE");
            }
        }
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        canvas.squeeze();
        let colour = if matches!(self.page, Page::Reset(_)) { RED } else { AMBER };
        let (band, title_row) = if is_tall(canvas) { (8, 2) } else { (6, 0) };
        canvas.fill(Rect::new(0, 0, 64, band), mix(colour, BLACK, 21));
        canvas.centred_text(title_row, WHITE, cut(&self.sheet.title, 0, 16));
        if is_tall(canvas) {
            canvas.fill(Rect::new(0, band, 64, 1), colour);
        }
        match self.page {
            Page::Level(level) => self.draw_level(canvas, level),
            _ => self.draw_rows(canvas),
        }
        self.draw_footer(canvas);
    }

    fn draw_rows(&self, canvas: &mut Canvas) {
        let (top, pitch, fit) = if is_tall(canvas) { (12, 7, 6) } else { (8, 6, 3) };
        // The inputs are left by a hold, so their last row is for the console alone.
        let count = self.rows().len() - usize::from(self.page == Page::Inputs);
        let rows = self.rows().get(..count).unwrap_or_default();
        let first = self.cursor.saturating_sub(fit / 2).min(rows.len().saturating_sub(fit));
        for (place, row) in rows.iter().enumerate().skip(first).take(fit) {
            let y = top + (place - first) as i32 * pitch;
            if place == self.cursor {
                canvas.fill(Rect::new(0, y - 1, 62, 7), NAVY);
            }
            draw_row(canvas, y, row, (place == self.cursor).then_some(self.cursor_ms));
        }
        if rows.len() > fit {
            let bar = Rect::new(63, top - 1, 1, fit as i32 * pitch);
            let at = |place: usize| bar.y + place as i32 * bar.height / rows.len() as i32;
            canvas.fill(bar, NAVY);
            let height = (at(first + fit) - at(first)).max(1);
            canvas.fill(Rect { y: at(first), height, ..bar }, PALE);
        }
    }

    fn draw_level(&self, canvas: &mut Canvas, level: Level) {
        let percent = self.levels[level as usize];
        let (number_row, foot, rise) = if is_tall(canvas) { (16, 50, 6) } else { (8, 25, 1) };
        write_large(canvas, number_row, percent);
        for bar in 0..10 {
            let colour = if bar * 10 < percent as i32 { CYAN } else { NAVY };
            let height = 3 + bar * rise / 4;
            canvas.fill(Rect::new(3 + bar * 6, foot - height, 4, height), colour);
        }
    }

    fn draw_footer(&self, canvas: &mut Canvas) {
        // A row for the words, and one above them for the progress of a hold.
        let (footer, progress) = if is_tall(canvas) { (58, 55) } else { (27, 25) };
        let left_ms = IDLE_MS.saturating_sub(self.idle_ms);
        if left_ms <= COUNTDOWN_MS {
            let seconds = left_ms.div_ceil(1000);
            return canvas.centred_text(footer, AMBER, format_args!("CLOSING IN {seconds}"));
        }
        if self.notice_ms > 0 {
            return canvas.centred_text(footer, AMBER, cut(&self.notice, 0, 16));
        }
        if self.trial.is_some() {
            return canvas.centred_text(footer, AMBER, "TESTING");
        }
        let Some(&pad) = self.pads.iter().find(|pad| pad.is_fitted() && !pad.is_lost()) else {
            return canvas.centred_text(footer, GREY, "USE THE CONSOLE");
        };
        let button = if Dial::has_stick(pad) { pad.name_of(Dial::chooser(pad)) } else { "HOLD" };
        let button = if button == "BUTTON" { "PRESS" } else { button };
        let verb = match self.chosen().action {
            _ if self.page == Page::Inputs => {
                canvas
                    .fill(Rect::new(0, progress, (self.held_ms * 64 / LEAVE_MS) as i32, 1), AMBER);
                let name = pad.name_of(Dial::chooser(pad));
                let aim = if name.len() > 1 { "" } else { ": BACK" };
                return canvas.centred_text(footer, GREY, format_args!("HOLD {name}{aim}"));
            }
            _ if matches!(self.page, Page::Level(_)) => "DONE",
            Action::None | Action::Watch(..) => return,
            Action::Open(_) => "OPEN",
            Action::Back => "BACK",
            Action::Exit => "EXIT",
            Action::Hide { .. } => "CHANGE",
            Action::Start(_) => "PLAY",
            Action::ClearCredits => "CLEAR",
            Action::Reset(_) if self.confirmer.is_some() => {
                canvas.fill(
                    Rect::new(0, progress - 2, (self.held_ms * 64 / CONFIRM_MS) as i32, 3),
                    RED,
                );
                return canvas.centred_text(footer, RED, "KEEP HOLDING");
            }
            Action::Reset(_) => {
                let name = pad.name_of(Dial::chooser(pad));
                let aim = if name.len() > 1 { "" } else { ": ERASE" };
                return canvas.centred_text(footer, RED, format_args!("HOLD {name}{aim}"));
            }
            Action::Try(_) => "TEST",
        };
        canvas.centred_text(footer, GREY, format_args!("{button}: {verb}"));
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

/// A centred number in small letters at twice their size. The SDK's big letters would take 1.7 KB
/// of this app's one slot.
fn write_large(canvas: &mut Canvas, top: i32, number: u32) {
    let width = 8 * (number.checked_ilog10().unwrap_or(0) as i32 + 1);
    let left = 33 - width / 2;
    canvas.text(left, top, CYAN, number);
    // Backwards, so that each dot is read before it is covered.
    for place in (0..10 * width).rev() {
        let (x, y) = (place % width, place / width);
        let dot = canvas.get(left + x / 2, top + y / 2).unwrap_or(BLACK);
        canvas.set(left + x, top + y, dot);
    }
}

fn is_tall(canvas: &Canvas) -> bool {
    canvas.area() == Canvas::AREA
}

fn cut(text: &str, from: usize, most: usize) -> &str {
    text.get(from..text.len().min(from + most)).unwrap_or_default()
}

/// Each colour by name, for dead LEDs and swapped wires; a grid, for the edges; ramps, for the bit
/// planes; and a line that visits every row, for the address wires.
fn pattern(canvas: &mut Canvas, display: Rect, elapsed_ms: u32) {
    let (number, ms) = (elapsed_ms / PATTERN_MS, elapsed_ms % PATTERN_MS);
    if let Some(&(name, colour)) = PRIMARIES.get(number as usize) {
        canvas.fill(display, colour);
        // Only at first, or it could hide a dead LED.
        if ms < PATTERN_MS / 2 {
            write_in_middle(canvas, display, 0, BLACK, name);
        }
        return;
    }
    let Rect { x, y, width, height } = display;
    match number {
        4 => {
            for i in 0..width.max(height) {
                canvas.set(
                    x + i * width / width.max(height),
                    y + i * height / width.max(height),
                    AMBER,
                );
            }
            grid_lines(width)
                .for_each(|at| canvas.fill(Rect { x: x + at, width: 1, ..display }, WHITE));
            grid_lines(height)
                .for_each(|at| canvas.fill(Rect { y: y + at, height: 1, ..display }, WHITE));
        }
        5 => {
            for (band, (_, colour)) in (0..).zip(PRIMARIES) {
                for column in 0..width {
                    let step = Rect::new(x + column, y + band * height / 4, 1, height / 4);
                    canvas.fill(step, mix(BLACK, colour, (column + 1) * 32 / width));
                }
            }
        }
        _ => {
            // There is time for 64 places, so on a taller display the line is thicker.
            let top = y + ms as i32 * height / PATTERN_MS as i32;
            canvas.fill(Rect { y: top, height: (height + 63) / 64, ..display }, WHITE);
        }
    }
}

/// Both ends of a side, and lines about nine pixels apart between them.
fn grid_lines(length: i32) -> impl Iterator<Item = i32> {
    let cells = (length / 9).max(1);
    (0..=cells).map(move |line| line * (length - 1) / cells)
}

/// Writes one line, `down` rows below the middle of an area.
fn write_in_middle(canvas: &mut Canvas, area: Rect, down: i32, colour: Colour, text: &str) {
    let x = area.x + (area.width - 4 * text.len() as i32) / 2;
    canvas.text(x, area.y + area.height / 2 - 2 + down, colour, text);
}
