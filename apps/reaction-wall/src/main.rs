//! Pay a coin, and hit the buttons as they light up. Enough hits in the time open the prize gate.
#![cfg_attr(target_os = "none", no_std, no_main)]

mod show;
#[cfg(test)]
mod tests;

use tockade_sdk::devices::{CoinSlot, Fare, Lamp, Servo, Strip, Switch};
use tockade_sdk::{CanvasOf, Game, Input, Language, Named, Random, STEP_MS, Sound};

tockade_sdk::game!(Wall);
tockade_sdk::devices! {
    struct Inputs { buttons: [Switch; 9] = "button", language: Switch, coins: CoinSlot }
    struct Outputs { lamps: [Lamp; 9] = "lamp", strip: Strip<60>, fare: Fare, gate: Servo }
}

type Canvas = CanvasOf<128, 64>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Waiting,
    Briefing,
    Countdown,
    Playing,
    Won,
    Lost,
}

// The recordings, in `sounds/04` for English and in `sounds/05` for Spanish.
const WELCOME: u8 = 1;
const RULES: u8 = 2;
const PRIZE: u8 = 3;
const SORRY: u8 = 4;

#[derive(Default)]
struct Wall {
    phase: Phase,
    phase_ms: u32,
    coins: CoinSlot,
    /// The language button has swapped the exhibit's own language for the other.
    is_swapped: bool,
    is_spanish: bool,
    lit: usize,
    lit_at_ms: u32,
    hits: u32,
    reaction_ms: i32,
    goal: u32,
    record: u32,
    effect: Option<Sound>,
    line: Option<u8>,
    random: Random,
}

const COUNTDOWN_MS: u32 = 3000;
const PLAY_MS: u32 = 20_000;
/// The light then moves on, so a dead button costs only time.
const LIT_MS: u32 = 2000;
const GATE_MS: u32 = 1000;
const RESULT_MS: u32 = 5000;

impl Game<Canvas, Inputs> for Wall {
    const TITLE: &str = "Reaction Wall";
    const SETTINGS: &[Named<Self>] = &[("goal", |wall| &mut wall.goal)];
    const KEPT: &[Named<Self>] = &[("record", |wall| &mut wall.record)];

    fn new(random: Random) -> Self {
        Self { goal: 20, random, ..Self::default() }
    }

    fn update(&mut self, input: &Input<Inputs>) {
        let Inputs { now_ms, buttons, language, coins } = input.devices;
        let ms = self.phase_ms.wrapping_add(STEP_MS);
        (self.phase_ms, self.coins, self.effect, self.line) = (ms, coins, None, None);
        match self.phase {
            Phase::Waiting if coins.credits > 0 && buttons.iter().any(Switch::pressed) => {
                (self.hits, self.reaction_ms) = (0, 0);
                self.enter(Phase::Briefing, Some(RULES));
            }
            Phase::Waiting if language.pressed() => {
                (self.is_swapped, self.line) = (!self.is_swapped, Some(WELCOME));
            }
            Phase::Briefing if !input.is_speaking => self.enter(Phase::Countdown, None),
            Phase::Countdown if ms >= COUNTDOWN_MS => {
                self.enter(Phase::Playing, None);
                self.light_another(now_ms, Sound::GO);
            }
            Phase::Countdown if ms % 1000 == STEP_MS => self.effect = Some(Sound::COUNTDOWN),
            Phase::Playing if ms < PLAY_MS => self.judge(&buttons, now_ms),
            Phase::Playing if self.hits >= self.goal => self.enter(Phase::Won, Some(PRIZE)),
            Phase::Playing => self.enter(Phase::Lost, Some(SORRY)),
            Phase::Won | Phase::Lost if ms >= RESULT_MS => {
                self.record = self.record.max(self.hits);
                self.enter(Phase::Waiting, None);
            }
            _ => {}
        }
        self.is_spanish = (input.language == Language::Spanish) != self.is_swapped;
    }

    fn set_outputs(&self, outputs: &mut Outputs) {
        outputs.lamps = core::array::from_fn(|lamp| Lamp::on_if(self.is_lit(lamp)));
        outputs.strip = Strip(core::array::from_fn(|led| self.glow(led as u32)));
        match self.phase {
            Phase::Briefing | Phase::Countdown | Phase::Playing => outputs.fare = Fare(1),
            Phase::Won if self.phase_ms < GATE_MS => outputs.gate = Servo::Degrees(180),
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        self.draw_scoreboard(canvas);
    }

    fn effect(&self) -> Option<Sound> {
        self.effect
    }

    fn voice(&self) -> Option<Sound> {
        self.line.map(|line| Sound::new(if self.is_spanish { 5 } else { 4 }, line))
    }

    fn is_at_title(&self) -> bool {
        self.phase == Phase::Waiting
    }
}

impl Wall {
    fn enter(&mut self, phase: Phase, line: Option<u8>) {
        (self.phase, self.phase_ms, self.line) = (phase, 0, line);
    }

    /// A wrong button costs a hit, so slapping them all wins nothing.
    fn judge(&mut self, buttons: &[Switch; 9], now_ms: u32) {
        let misses = buttons.iter().map(Switch::presses).sum::<u32>() - buttons[self.lit].presses();
        if let Some(at_ms) = buttons[self.lit].pressed_at_ms() {
            self.hits += 1;
            self.reaction_ms = at_ms.wrapping_sub(self.lit_at_ms).cast_signed();
            let sound = if self.hits == self.goal { Sound::POWER_UP } else { Sound::POP };
            self.light_another(now_ms, sound);
        } else if now_ms.wrapping_sub(self.lit_at_ms) >= LIT_MS {
            self.light_another(now_ms, Sound::BLIP);
        }
        if misses > 0 {
            (self.hits, self.effect) = (self.hits.saturating_sub(misses), Some(Sound::HIT));
        }
    }

    fn light_another(&mut self, now_ms: u32, sound: Sound) {
        self.lit = (self.lit + self.random.between(1, 8) as usize) % 9;
        (self.lit_at_ms, self.effect) = (now_ms, Some(sound));
    }
}
