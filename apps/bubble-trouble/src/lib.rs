//! Split bouncing bubbles with an arrow on a thread.
#![no_std]
#![forbid(unsafe_code)]

mod demo;
mod draw;
pub mod rules;
mod sound;

use tockade_sdk::{Canvas, EitherPad, Game, Icon, Input, Pad, Random, Sound};

use crate::rules::Phase;

pub struct BubbleTrouble {
    pub state: rules::State,
    effects: draw::Effects,
    sound: Option<Sound>,
    player: EitherPad,
    /// The player's as last read, for the prompts.
    pad: Pad,
    bot: demo::Bot,
    /// The operator has skipped a level of this game, or made its player invulnerable.
    was_helped: bool,
}

impl Game for BubbleTrouble {
    const TITLE: &str = "Bubble Trouble";
    const ICON: Icon = draw::ICON;
    const HIGH_SCORES: bool = true;
    const DEMO: Option<fn(&mut Self) -> Input> = Some(|game| game.bot.play(&game.state).into());

    /// The rules leave nothing to chance: only the demo's player does.
    fn new(random: Random) -> Self {
        let (state, effects, sound, player, pad) = Default::default();
        Self { state, effects, sound, player, pad, bot: demo::Bot::new(random), was_helped: false }
    }

    fn update(&mut self, input: &Input) {
        if matches!(self.state.phase, Phase::Title | Phase::GameOver | Phase::Won) {
            self.player.release();
        }
        self.pad = self.player.follow(input);
        let mut own = Input::from(self.pad);
        own.key = input.key;

        let lives = self.state.lives;
        let shot = self.state.step(&own);
        if !self.state.paused {
            self.effects.step(shot);
        }
        self.sound =
            if self.state.lives < lives { Some(sound::HIT) } else { shot.map(|_| sound::POP) };
        self.was_helped |= self.state.invulnerable || matches!(input.key, Some(b'n' | b'N'));
        self.was_helped &= self.state.phase != Phase::Title;
    }

    fn draw(&self, canvas: &mut Canvas) {
        draw::frame(canvas, &self.state, &self.effects, self.pad);
    }

    fn music(&self) -> Option<Sound> {
        sound::music(&self.state)
    }

    fn effect(&self) -> Option<Sound> {
        self.sound
    }

    fn final_scores(&self) -> [Option<u32>; 2] {
        let is_over = matches!(self.state.phase, Phase::GameOver | Phase::Won);
        [is_over.then_some(if self.was_helped { 0 } else { self.state.score }), None]
    }

    fn is_at_title(&self) -> bool {
        self.state.phase == Phase::Title && !self.state.paused
    }
}
