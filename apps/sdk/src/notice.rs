//! What the SDK has to tell a visitor, over the game.

use tockade_platform::words::{self, Local, LocalLine, Word, translate};

use crate::guide::TURN_MS;
use crate::legend::{CONTROL, WORDS};
use crate::{CanvasOf, Colour, Font, Ink, Rect, Scene, WayOut, rgb, text_width};

const BLACK: Colour = rgb(0);
const WHITE: Colour = rgb(0xFFFFFF);
const GOLD: Colour = rgb(0xFFD010);
const PALE: Colour = rgb(0xA0A8D0);
const TROUGH: Colour = rgb(0x302848);
const STRIP: Colour = rgb(0x281860);
const VIOLET: Colour = rgb(0x8060FF);

/// A box in the middle of the picture.
#[derive(Clone, Copy)]
pub enum Notice {
    /// Start is held, and has been for so many 48ths of the time that it takes.
    Leaving {
        done: i32,
    },
    Idle {
        left_s: u32,
    },
}

impl Notice {
    /// It stays clear of a [`Hint`] at the foot of the canvas.
    pub fn draw<const W: usize, const H: usize>(self, canvas: &mut CanvasOf<W, H>) {
        let page = canvas.page();
        if CanvasOf::<W, H>::IS_SMALL {
            return self.draw_small(canvas, page);
        }
        let is_tall = page.height == 64;
        match self {
            Self::Leaving { done } => {
                let (x, y) = (page.x + 4, page.y + if is_tall { 20 } else { 2 });
                frame(canvas, Rect::new(x, y, 56, 23));
                canvas.centred_text(y + 5, WHITE, Local(words::HOLD_FOR_MENU));
                canvas.fill(Rect::new(x + 4, y + 15, 48, 3), TROUGH);
                canvas.fill(Rect::new(x + 4, y + 15, done, 3), GOLD);
            }
            Self::Idle { left_s } => {
                let [top, question, count, advice, end] =
                    if is_tall { [11, 16, 26, 42, 52] } else { [0, 2, 8, 19, 26] };
                frame(canvas, Rect::new(page.x + 4, page.y + top, 56, end - top));
                canvas.centred_text(page.y + question, WHITE, Local(words::STILL_THERE));
                canvas.centred_big_text(page.y + count, Ink::GOLD, left_s);
                canvas.centred_text(page.y + advice, PALE, Local(words::MOVE_TO_STAY));
            }
        }
    }

    fn draw_small<const W: usize, const H: usize>(self, canvas: &mut CanvasOf<W, H>, page: Rect) {
        canvas.fill(Rect { height: 10, ..page }, BLACK);
        match self {
            Self::Leaving { done } => {
                canvas.centred_text(page.y + 1, WHITE, Local(words::SMALL_MENU));
                canvas.fill(Rect::new(page.x + 4, page.y + 7, 24, 2), TROUGH);
                canvas.fill(Rect::new(page.x + 4, page.y + 7, done / 2, 2), GOLD);
            }
            Self::Idle { left_s } => {
                canvas.centred_text(
                    page.y + 2,
                    WHITE,
                    format_args!("{} {left_s}", Local(words::SMALL_STAY)),
                );
            }
        }
    }

    /// The same on a TFT, in four items at most.
    pub fn list(self, scene: &mut Scene) {
        let large = Font::PLAIN.times(2);
        match self {
            Self::Leaving { done } => {
                scene.fill(Rect::new(60, 330, 360, 140), BLACK);
                scene.centred_text(350, large, WHITE, Local(words::TFT_HOLD_FOR_MENU));
                scene.fill(Rect::new(96, 420, 48 * 6, 20), TROUGH);
                scene.fill(Rect::new(96, 420, done * 6, 20), GOLD);
            }
            Self::Idle { left_s } => {
                scene.fill(Rect::new(60, 280, 360, 240), BLACK);
                scene.centred_text(300, large, WHITE, Local(words::TFT_STILL_THERE));
                scene.centred_text(355, Font::PLAIN.times(5), GOLD, left_s);
                scene.centred_text(475, Font::PLAIN, PALE, Local(words::TFT_PRESS_TO_STAY));
            }
        }
    }
}

/// One line, which is at the foot of the picture unless it would hide a demo's players there.
#[derive(Clone, Copy)]
pub enum Hint {
    Demo { is_over_play: bool, has_button_a: bool },
    Menu(WayOut),
}

impl Hint {
    /// A canvas that is too narrow for the line shows a third of it at a time, as `turn_ms` goes by.
    pub fn draw<const W: usize, const H: usize>(self, canvas: &mut CanvasOf<W, H>, turn_ms: u32) {
        let (rows, width) = (canvas.area().height, W as i32);
        let height = if rows < 64 { 6 } else { 7 };
        // Over play, the strip is under the scores, and what moves behind it still shows faintly.
        let (top, share) = match self {
            Self::Demo { is_over_play: true, .. } if rows >= 64 => (8, 24),
            Self::Demo { is_over_play: true, .. } if rows >= 32 => (6, 24),
            _ => (rows - height, 32),
        };
        for place in 0..width * height {
            canvas.blend(place % width, top + place / width, STRIP, share);
        }
        if W < 64 {
            let (word, control_lines) = self.thirds();
            let line = (turn_ms * 3 / TURN_MS) as usize;
            let colour = if line < control_lines { CONTROL } else { WORDS };
            return canvas.centred_text(top + 1, colour, LocalLine(word, line));
        }
        let buffer = &mut [0; _];
        let line = translate(self.line(), buffer);
        // The control is whatever ends with a colon.
        let control = line.bytes().position(|it| it == b':').and_then(|at| line.get(..at + 1));
        let x = (width - text_width(line)) / 2;
        canvas.text(x, top + 1, WORDS, line);
        canvas.text(x, top + 1, CONTROL, control.unwrap_or_default());
    }

    fn line(self) -> Word {
        match self {
            Self::Demo { has_button_a: true, .. } => words::DEMO_PRESS_A,
            Self::Demo { has_button_a: false, .. } => words::DEMO_ANY_BUTTON,
            Self::Menu(WayOut::HoldStart) => words::HOLD_START,
            Self::Menu(WayOut::HoldLeft) => words::HOLD_LEFT,
        }
    }

    /// A word of three lines, and how many of them are in a control's colour.
    fn thirds(self) -> (Word, usize) {
        match self {
            Self::Demo { has_button_a: true, .. } => (words::SMALL_DEMO_PRESS_A, 1),
            Self::Demo { has_button_a: false, .. } => (words::SMALL_DEMO_ANY_BUTTON, 1),
            Self::Menu(WayOut::HoldStart) => (words::SMALL_HOLD_START, 2),
            Self::Menu(WayOut::HoldLeft) => (words::SMALL_HOLD_LEFT, 2),
        }
    }

    /// The same on a TFT, in two items. A line there is too small to hide a logo or a player.
    pub fn list(self, scene: &mut Scene) {
        let word = match self {
            Self::Demo { .. } => words::TFT_DEMO,
            Self::Menu(WayOut::HoldStart) => words::TFT_HOLD_START,
            Self::Menu(WayOut::HoldLeft) => words::TFT_HOLD_LEFT,
        };
        scene.banner(765, Font::PLAIN, [GOLD, STRIP], Local(word));
    }
}

fn frame<const W: usize, const H: usize>(canvas: &mut CanvasOf<W, H>, area: Rect) {
    canvas.fill(area, BLACK);
    canvas.outline(area, VIOLET);
}
