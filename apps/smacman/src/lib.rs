//! Two paddles, and monsters that hunt the ball.
#![no_std]
#![forbid(unsafe_code)]

mod draw;
pub mod rules;

use rules::{Controls, Event, Phase, Side, State};
use tockade_sdk::{Button, Canvas, Game, Icon, Input, Pad, Random, Sound};

/// The game's folder on the sound card.
const SOUNDS: u8 = 3;
/// How long the demo shows the title and the last screen for.
const DEMO_LINGER_MS: u32 = 2000;

pub struct Smacman {
    pub state: State,
    /// As last read, for the prompts.
    pads: [Pad; 2],
    event: Option<Event>,
    effects: draw::Effects,
    /// The points that each side has won with a person in its seat.
    earned: [u32; 2],
}

impl Game for Smacman {
    const TITLE: &str = "Smacman";
    const ICON: Icon = draw::ICON;
    const HIGH_SCORES: bool = true;
    const DEMO: Option<fn(&mut Self) -> Input> = Some(demo);

    fn new(random: Random) -> Self {
        let (pads, effects, earned) = Default::default();
        Self { state: State::new(random), pads, event: None, effects, earned }
    }

    fn update(&mut self, input: &Input) {
        self.pads = input.pads;
        let before = self.state.scores;
        self.event = self.state.step(Side::BOTH.map(|side| controls(side, input)));
        for (side, earned) in Side::BOTH.into_iter().zip(&mut self.earned) {
            match self.state.scores[side as usize].checked_sub(before[side as usize]) {
                Some(_) if self.state.seats[side].bot => {}
                Some(points) => *earned += points,
                None => *earned = 0,
            }
        }
        self.effects.step(&self.state, self.event);
    }

    fn draw(&self, canvas: &mut Canvas) {
        draw::frame(canvas, &self.state, &self.pads, &self.effects);
    }

    fn music(&self) -> Option<Sound> {
        Some(Sound::new(SOUNDS, 1))
    }

    fn effect(&self) -> Option<Sound> {
        let file = match self.event? {
            Event::Return => 2,
            Event::Wall => 3,
            Event::Miss => 4,
            Event::Eaten => 5,
            Event::LevelUp => 6,
            Event::Win => 7,
        };
        Some(Sound::new(SOUNDS, file))
    }

    fn scores(&self) -> Option<[u32; 2]> {
        Some(self.state.scores)
    }

    /// The bot's points are nobody's, even if someone has since taken its seat.
    fn final_scores(&self) -> [Option<u32>; 2] {
        let is_over = matches!(self.state.phase, Phase::Won(_));
        let own = |side| if self.state.seats[side].bot { 0 } else { self.earned[side as usize] };
        Side::BOTH.map(|side| is_over.then(|| own(side)))
    }

    /// Not once someone is ready, or the next visitor would find a seat taken by nobody.
    fn is_at_title(&self) -> bool {
        self.state.phase == Phase::Splash && self.state.seats.bot_in_ms().is_none()
    }

    fn is_paused(&self) -> bool {
        self.state.phase == Phase::Paused
    }
}

/// Players with sticks stand side by side. Players who tilt face each other across the panel, with
/// blue looking at it from the top.
fn controls(side: Side, input: &Input) -> Controls {
    let pad = input.pads[side as usize];
    let own_right = if side == Side::Blue { -1 } else { 1 };
    let heading = match pad.x {
        _ if !pad.is_tilt() => pad.dx(),
        ..=-297 => -own_right,
        301.. => own_right,
        _ => 0,
    };
    Controls { heading, pressed: pad.pressed_any(), lost: pad.is_lost() }
}

fn demo(Smacman { state, .. }: &mut Smacman) -> Input {
    let pad = |side| match state.phase {
        Phase::Playing => Pad::default().pushing(state.court.bot_heading(side) * Pad::FULL, 0),
        _ if state.phase_ms >= DEMO_LINGER_MS => Pad::default().pressing(Button::A),
        _ => Pad::default(),
    };
    Side::BOTH.map(pad).into()
}
