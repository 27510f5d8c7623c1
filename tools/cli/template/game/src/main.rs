//! Fly through the gaps, which get tighter. Any button flaps.
#![cfg_attr(target_os = "none", no_std, no_main)]
use tockade_sdk::{Canvas, Game, Input, Random, Rect, Sound, Sprite, png, rgb};
#[cfg(test)]
mod tests;
tockade_sdk::game!(Flight);
const HERO: Sprite = png!("hero.png", frame = (8, 6));
const GROUND: i32 = 58 * 16; // The hero's `y` and `speed` are in 16ths of a pixel.
struct Flight {
    y: i32,
    speed: i32,
    gap: Rect,
    score: i32,
    is_over: bool,
    sound: Option<Sound>,
    random: Random,
}

impl Game for Flight {
    fn new(random: Random) -> Self {
        let gap = Rect::new(52, 20, 8, 30);
        Self { y: GROUND, speed: 0, gap, score: 0, is_over: true, sound: None, random }
    }

    fn update(&mut self, input: &Input) {
        let flaps = input.pressed_any() && (!self.is_over || self.y == GROUND);
        if flaps && self.is_over {
            (self.gap, self.score, self.is_over) = (Rect::new(110, 20, 8, 30), 0, false);
        }
        self.sound = flaps.then_some(Sound::BLIP);
        self.speed = if flaps { -16 } else { (self.speed + 1).min(24) };
        self.y = (self.y + self.speed).clamp(0, GROUND);
        self.gap.x -= i32::from(!self.is_over);
        if (5..20).contains(&self.gap.x) && !self.gap.encloses(HERO.at(self.gap.x, self.y / 16)) {
            (self.sound, self.is_over) = ((!self.is_over).then_some(Sound::HIT), true);
        } else if self.gap.right() < 0 {
            (self.score, self.sound) = (self.score + 1, Some(Sound::COIN));
            self.gap = Rect::new(64, self.random.between(8, 30), 8, (30 - self.score).max(19));
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.gradient(Canvas::AREA, rgb(0x102070), rgb(0x604078));
        canvas.fill(Rect { y: 0, height: self.gap.y, ..self.gap }, rgb(0x30C040));
        canvas.fill(Rect { y: self.gap.bottom() + 1, height: 64, ..self.gap }, rgb(0x30C040));
        canvas.sprite(12, self.y / 16, HERO.frame((self.speed < 0).into()));
        canvas.centred_text(2, rgb(0xFFFFFF), self.score);
        canvas.caption(24, rgb(0xFFFFFF), if self.is_over { "FLY THROUGH GAPS" } else { "" });
        canvas.caption(36, rgb(0xFFD000), if self.is_over { "PRESS A TO FLAP" } else { "" });
    }

    fn effect(&self) -> Option<Sound> {
        self.sound
    }

    fn is_at_title(&self) -> bool {
        self.is_over
    }
}
