//! A helm's app: the rules, its controls and lamps, its display and its radio.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

use core::mem::discriminant;

use boats::helm::{Controls, Helm, Stage, State};
use boats::link::{self, Radio};
use boats::message::{Node, Serial, Team};
use boats::{BEAT_MS, STEP_MS};
use tockade_platform::exhibit::{self, Metronome, Output, Switch};
use tockade_platform::session::{self, Heart};
use tockade_platform::{ErrorCode, println};
use tockade_sdk::{Marquee, Sound};

tockade_platform::main!(steer, stack_bytes = 2048);

const STEPS_PER_REFRESH: u32 = 3 * BEAT_MS / STEP_MS;

fn steer() -> Result<(), ErrorCode> {
    let role = |node| if let Node::Helm(number) = node { Some(number) } else { None };
    let (mut radio, number) = Radio::open("from 0xBC01 to 0xBC0C", role)?;
    let switches =
        Switch::find_all(["left", "right", "left-back", "right-back", "pump", "horn", "lamp"])?;
    let lamps = Output::find_all(["team-red", "team-blue", "goal-red", "goal-blue", "stand-down"])?;
    let mut helm = Helm::new(number, link::recall());
    let mut metronome = Metronome::start(STEP_MS)?;
    let mut heart = Heart::default();
    let mut was_sounding = false;
    announce(helm.state);

    for step in (0..STEPS_PER_REFRESH).cycle() {
        let before = helm.state;
        while let Some(heard) = radio.receive() {
            helm.hear(heard, &mut radio);
        }
        let controls = read(switches, helm.state)?;
        helm.step(controls, &mut radio);

        let state = helm.state;
        if state != before {
            link::keep(&state)?;
        }
        if step == 0 || state.lamps() != before.lamps() {
            light(lamps, state)?;
        }
        if step == 0 {
            Marquee::show(state)?;
        }
        if kind(state) != kind(before) {
            announce(state);
            state.stage().map(jingle).into_iter().for_each(Sound::play);
        }
        let is_sounding = controls.horn && matches!(state.stage(), Some(Stage::Playing { .. }));
        if is_sounding && !was_sounding {
            Sound::HORN.play();
        }
        was_sounding = is_sounding;
        if state.is_in_match() {
            session::say_in_use();
        }
        heart.advance(STEP_MS);
        metronome.wait()?;
    }
    Ok(())
}

/// Copies the display to the console. The front panel takes its advice from these lines.
fn announce(state: State) {
    println!("helm: {state}");
}

/// The key's probe rests during a match.
fn read(switches: [Switch; 7], state: State) -> Result<Controls, ErrorCode> {
    let key = if state.takes_key() { exhibit::read_key()?.and_then(Serial::accept) } else { None };
    let [left, right, left_back, right_back, pump, horn, lamp] = switches.map(Switch::is_down);
    let (drums, backs) = ([left?, right?], [left_back?, right_back?]);
    Ok(Controls { key, drums, backs, pump: pump?, horn: horn?, lamp: lamp? })
}

fn light(lamps: [Output; 5], state: State) -> Result<(), ErrorCode> {
    let (team, goal, is_stood_down) = state.lamps();
    let (red, blue) = (Some(Team::Red), Some(Team::Blue));
    let lit = [team == red, team == blue, goal == red, goal == blue, is_stood_down];
    lamps.into_iter().zip(lit).try_for_each(|(lamp, is_lit)| lamp.set(is_lit))
}

/// The state without its timers and lamps.
fn kind(state: State) -> impl PartialEq {
    (discriminant(&state), state.stage().as_ref().map(discriminant))
}

fn jingle(stage: Stage) -> Sound {
    match stage {
        Stage::WaitStart => Sound::SELECT,
        Stage::Playing { .. } => Sound::GO,
        Stage::StoodDown { .. } => Sound::HIT,
        Stage::Ended => Sound::WIN,
    }
}
