//! Upper paddle against lower, where one miss decides.
#![no_std]
#![forbid(unsafe_code)]

mod demo;
mod draw;
mod pads;
pub mod rules;
mod tft;

use rules::{Event, Phase, State};
use tockade_sdk::dial::Gesture;
use tockade_sdk::{
    Canvas, Colour, EitherPad, Game, Icon, Input, Pad, Random, Scene, Sound, Tone, WindowedGame,
};

const CLICK: Tone = Tone { hz: 2000, length_ms: 5 };

/// The game, on a 64x64 panel with two pads or on a TFT with four keys and a joypad.
pub struct CrazyBall {
    pub state: State,
    /// Which pad plays against the CPU.
    player: EitherPad,
    /// That pad as last read, for the prompts.
    pad: Pad,
    /// The exhibit has a pad for player 1, and none for player 2.
    has_one_pad: bool,
    event: Option<Event>,
    /// In the last step. The event does not tell, if the boost came in the same one.
    has_bounced: bool,
    /// Steps, wrapping at a multiple of every animation's period.
    tick: u16,
}

impl Game for CrazyBall {
    const TITLE: &str = "CrazyBall";
    const ICON: Icon = draw::ICON;
    const HIGH_SCORES: bool = true;
    const DEMO: Option<fn(&mut Self) -> Input> = Some(demo::play);

    fn new(random: Random) -> Self {
        let (state, (player, pad)) = (State::new(random), Default::default());
        Self { state, player, pad, has_one_pad: false, event: None, has_bounced: false, tick: 0 }
    }

    fn update(&mut self, input: &Input) {
        let in_play = self.state.in_play();
        if !in_play && self.state.phase != Phase::Countdown {
            self.player.release();
        }
        self.pad = self.player.follow(input);
        self.has_one_pad = input.pads[0].is_fitted() && !input.pads[1].is_fitted();
        let is_solo = in_play && self.state.against_cpu;
        let input = if is_solo { pads::for_one_player(*input, self.pad) } else { *input };

        let bounces = self.state.rally.bounces;
        self.event = self.state.step(pads::controls(&input, in_play));
        self.state.against_cpu |= self.has_one_pad && self.state.phase == Phase::Opponent;
        self.has_bounced = self.state.rally.bounces > bounces;
        self.tick = self.tick.wrapping_add(1);
    }

    fn draw(&self, canvas: &mut Canvas) {
        draw::frame(canvas, self);
    }

    /// None in play, where every bounce would start it again.
    fn music(&self) -> Option<Sound> {
        use Phase::*;
        let in_menus = matches!(self.state.phase, Welcome | Difficulty | Direction(_) | Opponent);
        in_menus.then_some(Sound::MENU_MUSIC)
    }

    fn effect(&self) -> Option<Sound> {
        Some(match self.event? {
            Event::Picked => Sound::BLIP,
            Event::Confirmed => Sound::SELECT,
            Event::Count(0) => Sound::GO,
            Event::Count(_) => Sound::COUNTDOWN,
            Event::Bounce => Sound::CLICK,
            Event::Boost => Sound::POWER_UP,
            Event::Miss if self.state.against_cpu => Sound::LOSE,
            Event::Miss => Sound::WIN,
        })
    }

    fn scores(&self) -> Option<[u32; 2]> {
        Some(self.state.rally.scores)
    }

    /// Between two people, the score is only how long the worse of them lasted.
    fn final_scores(&self) -> [Option<u32>; 2] {
        let is_over = matches!(self.state.phase, Phase::Over { .. });
        [is_over.then_some(self.state.solo_score().unwrap_or(0)), None]
    }

    fn is_at_title(&self) -> bool {
        matches!(self.state.phase, Phase::Welcome | Phase::Difficulty)
    }

    fn is_paused(&self) -> bool {
        matches!(self.state.phase, Phase::Direction(_) | Phase::Opponent | Phase::Paused)
    }
}

impl WindowedGame for CrazyBall {
    const PAPER: Colour = tft::WHITE;
    /// In the order of the bits in [`rules::keys`].
    const SWITCHES: &[(&str, Gesture)] = &[
        ("key0", Gesture::Choose),
        ("key1", Gesture::Down),
        ("key2", Gesture::Back),
        ("key_up", Gesture::Up),
    ];

    fn list(&self, scene: &mut Scene) {
        tft::frame(scene, &self.state);
    }

    fn tone(&self) -> Option<Tone> {
        self.has_bounced.then_some(CLICK)
    }
}
