//! The menu's picture: a row of icons that glides past, with the chosen one in the middle.

use tockade_platform::abi::label::ICON_SIDE;
use tockade_platform::words::{self, Local, LocalLine};
use tockade_sdk::{Button, Canvas, Colour, Ink, Rect, Sprite, mix, rgb, scatter, sine, sprite};

use crate::menu::{OPENING_MS, PLACE};
use crate::{Entry, Menu, Screen};

const BLACK: Colour = rgb(0x000000);
const WHITE: Colour = rgb(0xFFFFFF);
const NIGHT: Colour = rgb(0x000020);
const SIDE: i32 = ICON_SIDE as i32;

/// Where things are on the canvas.
struct Layout {
    /// The row through the icons' middles.
    axis: i32,
    /// The side of the chosen icon, and how far from it its neighbours are.
    chosen_side: i32,
    spacing: i32,
    horizon: i32,
    title: i32,
    prompt: i32,
    /// The top rows of the three lines that say that there is no game.
    apology: [i32; 3],
}

const TALL: Layout = Layout {
    axis: 26,
    chosen_side: 2 * SIDE,
    spacing: 28,
    horizon: 44,
    title: 46,
    prompt: 58,
    apology: [12, 25, 46],
};

/// For a display of 32 rows.
const SHORT: Layout = Layout {
    axis: 10,
    chosen_side: SIDE,
    spacing: 23,
    horizon: 20,
    title: 21,
    prompt: 27,
    apology: [1, 13, 26],
};

#[rustfmt::skip]
const ARROW: Sprite = sprite!(
    &[('#', rgb(0xFFD010))],
    "..#",
    ".##",
    "###",
    ".##",
    "..#",
);

impl Menu {
    pub fn draw(&self, canvas: &mut Canvas) {
        canvas.squeeze();
        let (area, tick) = (canvas.area(), i32::from(self.tick));
        let is_tall = area == Canvas::AREA;
        let layout = if is_tall { &TALL } else { &SHORT };
        let &Layout { axis, chosen_side, horizon, prompt, apology, .. } = layout;
        let Some(entry) = self.chosen() else {
            sky(canvas, area, rgb(0x6080FF), tick);
            let (headline, advice) = match self.has_withheld {
                true => (words::BACK_SOON, words::BACK_SOON_ADVICE),
                false => (words::NO_GAMES, words::NO_GAMES_ADVICE),
            };
            canvas.headline(apology[0], Ink::ICE, tick, LocalLine(headline, 0));
            canvas.headline(apology[1], Ink::ICE, tick - 12, LocalLine(headline, 1));
            return canvas.caption(apology[2], WHITE, Local(advice));
        };
        if self.screen == Screen::Opening {
            let progress = (self.screen_ms * 32 / OPENING_MS) as i32;
            let side = chosen_side + progress * progress / 24;
            return icon(canvas, entry, square(32, axis + progress / 5, side), progress - 12);
        }

        let leaving = self.neighbour(-self.slide.signum()).accent;
        let accent = mix(entry.accent, leaving, self.slide.abs() * 32 / PLACE);
        sky(canvas, Rect { height: horizon, ..area }, accent, tick);
        canvas.fill(Rect::new(0, horizon - 1, 64, 1), mix(accent, BLACK, 12));
        self.draw_row(canvas, layout, tick);
        canvas.centred_text(layout.title, mix(WHITE, BLACK, self.slide.abs()), &entry.title);
        if self.screen == Screen::Refusal {
            return canvas.centred_text(prompt, rgb(0xFF3828), Local(words::CANNOT_START));
        }
        if self.entries.len() > 1 {
            arrows(canvas, if is_tall { 2 } else { prompt }, tick);
        }
        if self.entries.len() > 1 && is_tall {
            self.draw_pips(canvas);
        }
        let glow = mix(rgb(0x6050A0), WHITE, 18 + sine(tick, 18));
        let word = match self.pads.iter().find(|pad| pad.is_fitted() && !pad.is_lost()) {
            Some(pad) if pad.name_of(Button::A) == "A" => words::PRESS_A,
            Some(_) => words::PRESS_BUTTON,
            None if self.pads[0].is_lost() => words::NO_PAD_SIGNAL,
            None => return,
        };
        canvas.centred_text(prompt, glow, Local(word));
    }

    fn neighbour(&self, places: i32) -> &Entry {
        &self.entries[(self.chosen as i32 + places).rem_euclid(self.entries.len() as i32) as usize]
    }

    /// From the outside in, so that nearer icons cover further ones.
    fn draw_row(&self, canvas: &mut Canvas, layout: &Layout, tick: i32) {
        let places = if self.entries.len() > 1 { &[-2, 2, -1, 1, 0][..] } else { &[0] };
        for &place in places {
            let (entry, offset) = (self.neighbour(place), place * PLACE + self.slide);
            let distance = offset.abs().min(PLACE);
            let side = layout.chosen_side - (layout.chosen_side - SIDE) * distance / PLACE;
            let area = square(32 + offset * layout.spacing / PLACE, layout.axis, side);
            let frame = Rect::new(area.x - 2, area.y - 2, area.width + 4, area.height + 4);
            if frame.overlaps(Canvas::AREA) {
                canvas.fill(frame, BLACK);
                canvas.outline(frame, mix(entry.accent, BLACK, 6 + distance / 4));
                icon(canvas, entry, area, distance / 5);
            }
            if place == 0 {
                sparks(canvas, frame, tick);
            }
        }
    }

    /// A pip for each game.
    fn draw_pips(&self, canvas: &mut Canvas) {
        let left = 33 - self.entries.len() as i32 * 5 / 2;
        for (index, x) in (left..).step_by(5).take(self.entries.len()).enumerate() {
            let colour = if index == self.chosen { WHITE } else { rgb(0x484878) };
            canvas.fill(Rect::new(x, 3, 3, 2), colour);
        }
    }
}

/// They point the way to the other games.
fn arrows(canvas: &mut Canvas, y: i32, tick: i32) {
    let nudge = sine(tick * 2, 1);
    canvas.sprite(3 - nudge, y, ARROW);
    canvas.sprite(58 + nudge, y, ARROW.mirrored(true));
}

fn square(x: i32, y: i32, side: i32) -> Rect {
    Rect::new(x - side / 2, y - side / 2, side, side)
}

/// A glow on the horizon, under stars that drift by at three speeds, clear of the pips.
fn sky(canvas: &mut Canvas, area: Rect, glow: Colour, tick: i32) {
    canvas.gradient(area, NIGHT, mix(NIGHT, glow, 11));
    for star in 0..21 {
        let nearness = star % 3;
        let x = (scatter(star, 64) - (tick >> (4 - nearness))) & 63;
        canvas.blend(x, 7 + scatter(star + 50, area.height - 7), WHITE, 6 + nearness * 6);
    }
}

/// Stretches an icon over an area, `dimming` 32nds of the way to black.
fn icon(canvas: &mut Canvas, entry: &Entry, area: Rect, dimming: i32) {
    let Some(visible) = area.intersection(canvas.area()) else { return };
    for y in visible.y..=visible.bottom() {
        let row = &entry.icon[((y - area.y) * SIDE / area.height) as usize];
        for x in visible.x..=visible.right() {
            let colour = row[((x - area.x) * SIDE / area.width) as usize];
            if colour != BLACK {
                canvas.set(x, y, mix(colour, BLACK, dimming));
            }
        }
    }
}

/// Lights that run round a frame, one along each side, so that no picture is like the last.
fn sparks(canvas: &mut Canvas, frame: Rect, tick: i32) {
    for tail in 0..6 {
        let along = (tick - tail).rem_euclid(frame.width - 1);
        for (x, y) in [
            (frame.x + along, frame.y),
            (frame.right(), frame.y + along),
            (frame.right() - along, frame.bottom()),
            (frame.x, frame.bottom() - along),
        ] {
            canvas.blend(x, y, WHITE, 32 - tail * 5);
        }
    }
}
