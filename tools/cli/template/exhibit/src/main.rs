//! A light hops along three lamps. Catch it in the last one, which is the button, and a gate opens.
#![cfg_attr(target_os = "none", no_std, no_main)]

use tockade_sdk::devices::{Lamp, Servo, Switch};
use tockade_sdk::{Game, Input, Named, NoDisplay, Random, STEP_MS, log};

#[cfg(test)]
mod tests;

tockade_sdk::game!(Catch);
tockade_sdk::devices! {
    struct Inputs { button: Switch }
    struct Outputs { lamps: [Lamp; 3] = "lamp", gate: Servo }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Waiting,
    Hopping,
    Won,
}

struct Catch {
    phase: Phase,
    phase_ms: u32,
    hop_ms: u32,
    wins: u32,
}

impl Catch {
    fn lit_lamp(&self) -> usize {
        (self.phase_ms / self.hop_ms % 3) as usize
    }
}

impl Game<NoDisplay, Inputs> for Catch {
    const SETTINGS: &[Named<Self>] = &[("hop_ms", |game| &mut game.hop_ms)];
    const KEPT: &[Named<Self>] = &[("wins", |game| &mut game.wins)];

    fn new(_: Random) -> Self {
        Self { phase: Phase::Waiting, phase_ms: 0, hop_ms: 400, wins: 0 }
    }

    fn update(&mut self, input: &Input<Inputs>) {
        let pressed = input.devices.button.pressed();
        let next = match self.phase {
            Phase::Waiting if pressed => Phase::Hopping,
            Phase::Hopping if pressed && self.lit_lamp() == 2 => {
                self.wins += 1;
                log!("wins so far: {}", self.wins);
                Phase::Won
            }
            Phase::Hopping if pressed => Phase::Waiting,
            Phase::Won if self.phase_ms >= 1500 => Phase::Waiting,
            same => same,
        };
        self.phase_ms = if next == self.phase { self.phase_ms.wrapping_add(STEP_MS) } else { 0 };
        self.phase = next;
    }

    fn set_outputs(&self, outputs: &mut Outputs) {
        match self.phase {
            Phase::Waiting => outputs.lamps[2] = Lamp::On,
            Phase::Hopping => outputs.lamps[self.lit_lamp()] = Lamp::On,
            Phase::Won => (outputs.lamps, outputs.gate) = ([Lamp::On; 3], Servo::Degrees(180)),
        }
    }

    fn is_at_title(&self) -> bool {
        self.phase == Phase::Waiting
    }
}
