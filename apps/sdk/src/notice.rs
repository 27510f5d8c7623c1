//! What the SDK has to tell a visitor, over the game.

use crate::{Canvas, Colour, Font, Ink, Rect, Scene, WayOut, rgb};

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
    pub fn draw(self, canvas: &mut Canvas) {
        match self {
            Self::Leaving { done } => {
                frame(canvas, Rect::new(4, 20, 56, 23));
                canvas.centred_text(25, WHITE, "HOLD FOR MENU");
                canvas.fill(Rect::new(8, 35, 48, 3), TROUGH);
                canvas.fill(Rect::new(8, 35, done, 3), GOLD);
            }
            Self::Idle { left_s } => {
                frame(canvas, Rect::new(4, 11, 56, 41));
                canvas.centred_text(16, WHITE, "STILL THERE?");
                canvas.centred_big_text(26, Ink::GOLD, left_s);
                canvas.centred_text(42, PALE, "MOVE TO STAY");
            }
        }
    }

    /// The same on a TFT, in four items at most.
    pub fn list(self, scene: &mut Scene) {
        let large = Font::PLAIN.times(2);
        match self {
            Self::Leaving { done } => {
                scene.fill(Rect::new(60, 330, 360, 140), BLACK);
                scene.centred_text(350, large, WHITE, "Hold for menu");
                scene.fill(Rect::new(96, 420, 48 * 6, 20), TROUGH);
                scene.fill(Rect::new(96, 420, done * 6, 20), GOLD);
            }
            Self::Idle { left_s } => {
                scene.fill(Rect::new(60, 280, 360, 240), BLACK);
                scene.centred_text(300, large, WHITE, "Still there?");
                scene.centred_text(355, Font::PLAIN.times(5), GOLD, left_s);
                scene.centred_text(475, Font::PLAIN, PALE, "Press a key to stay");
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
    pub fn draw(self, canvas: &mut Canvas) {
        let words = match self {
            Self::Demo { has_button_a: true, .. } => ["DEMO:", "PRESS A"],
            Self::Demo { has_button_a: false, .. } => ["DEMO:", "ANY BUTTON"],
            Self::Menu(WayOut::HoldStart) => ["HOLD START:", "MENU"],
            Self::Menu(WayOut::HoldLeft) => ["HOLD LEFT:", "MENU"],
        };
        // Over play, the strip is under the scores, and what moves behind it still shows faintly.
        let is_over_play = matches!(self, Self::Demo { is_over_play: true, .. });
        let (y, share) = if is_over_play { (9, 24) } else { (58, 32) };
        let (above, height) = if canvas.is_short { (4, 12) } else { (1, 7) };
        for place in 0..64 * height {
            canvas.blend(place % 64, y - above + place / 64, STRIP, share);
        }
        canvas.legend(y, 0, &[words]);
    }

    /// The same on a TFT, in two items. A line there is too small to hide a logo or a player.
    pub fn list(self, scene: &mut Scene) {
        let text = match self {
            Self::Demo { .. } => "DEMO: press any button to play",
            Self::Menu(WayOut::HoldStart) => "Hold Start for the menu",
            Self::Menu(WayOut::HoldLeft) => "Hold left for the menu",
        };
        scene.banner(765, Font::PLAIN, [GOLD, STRIP], text);
    }
}

fn frame(canvas: &mut Canvas, area: Rect) {
    canvas.fill(area, BLACK);
    canvas.outline(area, VIOLET);
}
