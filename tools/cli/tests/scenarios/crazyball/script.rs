//! One game's inputs, for the TFT's exhibit, for the arcade, and for the rules alone.

use crazyball::CrazyBall;
use crazyball::rules::{Controls, Phase, State, joypad, keys};
use tockade_sdk::{Game, Random, STEP_MS};

/// Both exhibits are at the difficulty's menu by then.
const FIRST_MS: u32 = 3900;

#[derive(Clone, Copy)]
pub enum Act {
    /// One of the four keys, and the arcade's input and value that stand for it at that point.
    Key(&'static str, &'static str, u32),
    /// A button of the joypad, and the same.
    Joypad(&'static str, &'static str, u32),
    Byte(u8),
}

/// When each act begins, and for how many milliseconds it is kept up.
pub struct Script(pub &'static [(u32, u32, Act)]);

impl Script {
    pub fn on_tft(&self) -> String {
        let steps = self.0.iter().map(|&(at, length, act)| match act {
            Act::Key(key, ..) => set(at, length, key, [1, 0]),
            Act::Joypad(button, ..) => format!(
                "{{ at_ms = {at}, hold = 'joypad', buttons = ['{button}'] }},
                 {{ at_ms = {}, hold = 'joypad', buttons = [] }},",
                at + length
            ),
            Act::Byte(byte) => {
                format!("{{ at_ms = {at}, inject = 'serial', bytes = '{byte:02X}' }},")
            }
        });
        steps.collect()
    }

    pub fn on_arcade(&self) -> String {
        let steps = self.0.iter().map(|&(at, length, act)| match act {
            Act::Key(_, input, to) | Act::Joypad(_, input, to) => {
                set(at, length, input, [to, if input.starts_with(['x', 'y']) { 2048 } else { 0 }])
            }
            Act::Byte(byte) => format!(
                "{{ at_ms = {}, console = 'attach' }}, {{ at_ms = {at}, console = '{byte}' }},",
                at - 200
            ),
        });
        steps.collect()
    }

    /// The game as the rules have it at that time.
    pub fn game_at(&self, until_ms: u32) -> CrazyBall {
        let mut state = State::new(Random::new(0));
        state.phase = Phase::Difficulty;
        for ms in (FIRST_MS..until_ms).step_by(STEP_MS as usize) {
            let mut controls = Controls::default();
            for (.., act) in
                self.0.iter().filter(|(at, length, _)| (*at..at + length).contains(&ms))
            {
                match *act {
                    Act::Key(name, ..) => controls.keys |= bit(name),
                    Act::Joypad(name, ..) => controls.joypad |= bit(name),
                    Act::Byte(byte) => controls.byte = Some(byte),
                }
            }
            state.step(controls);
        }
        let mut game = CrazyBall::new(Random::new(0));
        game.state = state;
        game
    }
}

fn set(at: u32, length: u32, input: &str, [down, up]: [u32; 2]) -> String {
    format!(
        "{{ at_ms = {at}, set = '{input}', to = {down} }},
         {{ at_ms = {}, set = '{input}', to = {up} }},",
        at + length
    )
}

fn bit(name: &str) -> u8 {
    match name {
        "key0" => keys::KEY0,
        "key1" => keys::KEY1,
        "key2" => keys::KEY2,
        "key_up" => keys::KEY_UP,
        "a" => joypad::A,
        "b" => joypad::B,
        "select" => joypad::SELECT,
        "start" => joypad::START,
        "up" => joypad::UP,
        "down" => joypad::DOWN,
        "left" => joypad::LEFT,
        "right" => joypad::RIGHT,
        _ => panic!("no control is called {name}"),
    }
}

/// Easy. Play begins at 12 s, and is stopped for one. The ball comes down at 280, 174 and 332.
pub const AGAINST_THE_CPU: Script = Script(&[
    (4000, 100, Act::Key("key0", "a1", 1)),
    (4400, 20, Act::Byte(3)),
    (7000, 100, Act::Key("key0", "a1", 1)),
    (13_000, 100, Act::Key("key1", "start1", 1)),
    (14_000, 100, Act::Key("key1", "start1", 1)),
    (18_000, 100, Act::Key("key2", "x1", 0)),
]);

/// Hard, with the joypad working the menus. Play begins at 12 s, and each player returns the ball.
pub const AGAINST_THE_JOYPAD: Script = Script(&[
    (3900, 60, Act::Joypad("down", "y2", 4095)),
    (4000, 100, Act::Joypad("a", "a2", 1)),
    (4400, 20, Act::Byte(7)),
    (6600, 100, Act::Joypad("up", "y2", 0)),
    (7000, 100, Act::Joypad("start", "start2", 1)),
    (11_900, 1300, Act::Joypad("left", "x2", 0)),
    (14_300, 100, Act::Joypad("select", "b2", 1)),
]);
