//! What the lamps, the strip and the scoreboard show.

use tockade_sdk::{Colour, Ink, Rect, STEP_MS, devices::CoinSlot, hop, rgb, scatter};

use crate::{COUNTDOWN_MS, Canvas, PLAY_MS, Phase, Wall};

const WHITE: Colour = rgb(0xFFFFFF);
const GOLD: Colour = rgb(0xFFD010);
/// Under three flashes a second, which is the usual limit for flashing lights.
const BEAT_MS: u32 = 400;

impl Wall {
    pub fn is_lit(&self, lamp: usize) -> bool {
        let beat = (self.phase_ms / BEAT_MS) as usize;
        match self.phase {
            Phase::Waiting if self.coins.credits == 0 => lamp == [0, 1, 2, 5, 8, 7, 6, 3][beat % 8],
            Phase::Waiting | Phase::Won => lamp % 2 == beat % 2,
            Phase::Countdown => lamp / 3 >= self.phase_ms as usize / 1000,
            Phase::Playing => lamp == self.lit,
            Phase::Briefing | Phase::Lost => false,
        }
    }

    /// In play, the strip fills up towards the goal.
    pub fn glow(&self, led: u32) -> u32 {
        let is_in_chase = (led + 12 - self.phase_ms / 80 % 12) % 12 < 4;
        match self.phase {
            Phase::Won if is_in_chase => 0xC08000,
            Phase::Playing if self.hits >= self.goal => 0x00A010,
            Phase::Playing | Phase::Lost if led * self.goal < 60 * self.hits => 0xA04000,
            Phase::Waiting | Phase::Briefing | Phase::Countdown if is_in_chase => 0x0030A0,
            _ => 0,
        }
    }

    pub fn draw_scoreboard(&self, canvas: &mut Canvas) {
        let Self { phase, phase_ms, hits, goal, record, .. } = *self;
        let CoinSlot { credits, is_stuck } = self.coins;
        let say = |english, spanish| if self.is_spanish { spanish } else { english };
        let tick = (phase_ms / STEP_MS) as i32;
        canvas.gradient(Canvas::AREA, rgb(0x000018), rgb(0x301860));
        for spark in 0..if phase == Phase::Won { 120 } else { 20 } {
            let y = 63 - hop(tick / 2 + scatter(spark, 64), 10 + scatter(spark + 200, 54));
            let share = if phase == Phase::Won { 32 } else { 8 };
            canvas.blend(scatter(spark + 400, 128), y, GOLD, share);
        }
        match phase {
            Phase::Waiting | Phase::Briefing => {
                canvas.headline(6, Ink::ICE, tick, say("REACTION WALL", "¡REACCIÓN!"));
                canvas.caption(24, WHITE, say("HIT THE LIT BUTTON", "PULSA EL BOTÓN ENCENDIDO"));
                let aim = say("HITS WIN A PRIZE", "ACIERTOS TIENEN PREMIO");
                canvas.caption(33, WHITE, format_args!("{goal} {aim}"));
                let prompt = match phase {
                    Phase::Briefing => say("GET READY", "¡PREPÁRATE!"),
                    _ if credits > 0 => say("HIT ANY BUTTON TO START", "PULSA PARA EMPEZAR"),
                    _ if is_stuck => say("NO COINS: OUT OF ORDER", "NO ECHES MONEDAS: AVERÍA"),
                    _ => say("INSERT A COIN", "ECHA UNA MONEDA"),
                };
                canvas.caption(45, GOLD, prompt);
                canvas.text(2, 57, WHITE, format_args!("{} {credits}", say("CREDITS", "CRÉDITOS")));
                canvas.text(91, 57, WHITE, format_args!("{} {record:02}", say("RECORD", "RÉCORD")));
            }
            Phase::Countdown => {
                canvas.headline(26, Ink::GOLD, tick, (COUNTDOWN_MS - phase_ms).div_ceil(1000));
            }
            Phase::Playing => {
                for lamp in 0..9 {
                    let colour = if self.is_lit(lamp as usize) { GOLD } else { rgb(0x484088) };
                    canvas.fill(Rect::new(5 + lamp % 3 * 17, 4 + lamp / 3 * 17, 15, 15), colour);
                }
                canvas.big_text(68, 10, if hits < goal { Ink::GOLD } else { Ink::LIME }, hits);
                canvas.text(98, 15, WHITE, format_args!("{} {goal}", say("OF", "DE")));
                if self.reaction_ms > 0 {
                    canvas.big_text(68, 36, Ink::ICE, self.reaction_ms.min(9999));
                    canvas.text(106, 41, WHITE, "MS");
                }
                let time_left = 128 - (phase_ms * 128 / PLAY_MS) as i32;
                canvas.fill(Rect::new(0, 59, time_left, 5), rgb(0xFF3828));
            }
            Phase::Won => canvas.headline(9, Ink::LIME, tick, say("YOU WIN!", "¡HAS GANADO!")),
            Phase::Lost => canvas.headline(9, Ink::EMBER, tick, say("TIME IS UP", "¡TIEMPO!")),
        }
        if matches!(phase, Phase::Won | Phase::Lost) {
            canvas.centred_big_text(29, Ink::GOLD, hits);
            canvas.caption(43, WHITE, say("HITS", "ACIERTOS"));
            let news = if hits > record { say("NEW RECORD!", "¡NUEVO RÉCORD!") } else { "" };
            canvas.caption(54, GOLD, news);
        }
    }
}
