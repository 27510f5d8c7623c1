//! The admiral's app: the rules, the goals' flow sensors, the radio and the scoreboard.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

use core::mem::discriminant;

use boats::admiral::{Admiral, Phase};
use boats::link::{self, Radio};
use boats::message::{Message, Node};
use boats::scoreboard;
use tockade_platform::exhibit::Switch;
use tockade_platform::{ErrorCode, println, session, stored, syscall};
use tockade_sdk::{Canvas, Game, Input, Random, STEP_MS};

tockade_sdk::game!(Station);

/// How long the answers to the referee's ping are printed for.
const ROLL_CALL_STEPS: u32 = 1500 / STEP_MS;

struct Station {
    admiral: Admiral,
    radio: Radio,
    /// Each sensor, and its count of pulses when last asked.
    flows: [(Switch, u32); 2],
    tick: u16,
    roll_call_steps: u32,
}

impl Station {
    fn find() -> Result<Self, ErrorCode> {
        let (radio, ()) = Radio::open("0xBCFF", |node| (node == Node::Admiral).then_some(()))?;
        let [red, blue] = Switch::find_all(["flow-red", "flow-blue"])?;
        Ok(Self {
            admiral: Admiral::new(link::recall()),
            radio,
            flows: [(red, red.presses()?), (blue, blue.presses()?)],
            tick: 0,
            roll_call_steps: 0,
        })
    }
}

impl Game for Station {
    fn new(_: Random) -> Self {
        Self::find().unwrap_or_else(|error| syscall::exit(Err(error)))
    }

    fn update(&mut self, input: &Input) {
        self.tick = self.tick.wrapping_add(1);
        let is_ping = input.key.is_some_and(|key| key.eq_ignore_ascii_case(&b'p'));
        self.roll_call_steps =
            if is_ping { ROLL_CALL_STEPS } else { self.roll_call_steps.saturating_sub(1) };
        let before = self.admiral.state.phase;
        while let Some(heard) = self.radio.receive() {
            self.admiral.hear(heard);
            if let (Message::Standing(standing), 1..) = (heard.message, self.roll_call_steps) {
                println!("admiral: {:?} is {standing:?}", heard.from);
            }
        }

        let pulses = self.flows.each_mut().map(|(sensor, count)| {
            let before = core::mem::replace(count, sensor.presses().unwrap_or(*count));
            count.wrapping_sub(before)
        });
        self.admiral.step(pulses, input.key, &mut self.radio);
        let state = &self.admiral.state;
        link::keep(state).ok();

        let [red, blue] = state.scores;
        let is_playing = |phase| matches!(phase, Phase::Playing { .. });
        if is_playing(state.phase) {
            session::say_in_use();
        }
        match (is_playing(before), is_playing(state.phase)) {
            (false, true) => stored::count_play(),
            (true, false) if state.has_no_result() => stored::count_abandoned(),
            _ => {}
        }
        match state.phase {
            phase if discriminant(&phase) == discriminant(&before) => {}
            Phase::Gathering => println!("admiral: waiting for boats"),
            Phase::Playing { .. } => println!("admiral: match started"),
            Phase::Over { .. } => println!("admiral: match over, red {red}, blue {blue}"),
        }
    }

    fn draw(&self, canvas: &mut Canvas) {
        scoreboard::draw(canvas, &self.admiral.state, self.tick.into());
    }

    /// Its players are at the helms, so a quiet cabinet is no sign that they have left.
    fn is_at_title(&self) -> bool {
        true
    }
}
