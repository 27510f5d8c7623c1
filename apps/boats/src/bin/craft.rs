//! A craft's app: the rules, its motors, pump and lamps, and its radio.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

use boats::craft::Craft;
use boats::link::{self, Radio};
use boats::message::{Node, Serial, Team};
use boats::{BEAT_MS, STEP_MS};
use tockade_platform::ErrorCode;
use tockade_platform::exhibit::{self, FULL_DUTY, Metronome, Output, Pwm};
use tockade_platform::session::{self, Heart};

tockade_platform::main!(sail, stack_bytes = 2048);

fn sail() -> Result<(), ErrorCode> {
    let role = |node| if let Node::Craft(number) = node { Some(number) } else { None };
    let (mut radio, number) = Radio::open("from 0xAF01 to 0xAF0C", role)?;
    let motors = Pwm::find_all(["left", "right", "pump"])?;
    let outputs =
        Output::find_all(["left-back", "right-back", "horn", "lamp", "team-red", "team-blue"])?;
    let mut craft = Craft::new(number, link::recall());
    let mut metronome = Metronome::start(STEP_MS)?;
    let mut heart = Heart::default();

    for step in (0..BEAT_MS / STEP_MS).cycle() {
        if !metronome.wait()? {
            // What its helm asked for before the stall is no longer what the player wants.
            craft = Craft::new(number, craft.state);
        }
        let Craft { state, nav, thrust, .. } = craft;
        while let Some(heard) = radio.receive() {
            craft.hear(heard, &mut radio);
        }
        let key = if craft.takes_key() { exhibit::read_key()? } else { None };
        craft.step(key.and_then(Serial::accept), &mut radio);

        if craft.state != state {
            link::keep(&craft.state)?;
        }
        // Once a beat regardless, since the kernel stops a motor that is neglected.
        if step == 0 || (craft.nav, craft.thrust, craft.state.team()) != (nav, thrust, state.team())
        {
            drive(motors, outputs, &craft)?;
        }
        // It has a helm from just before a match until just after.
        if !craft.takes_key() {
            session::say_in_use();
        }
        heart.advance(STEP_MS);
    }
    Ok(())
}

fn drive(motors: [Pwm; 3], outputs: [Output; 6], craft: &Craft) -> Result<(), ErrorCode> {
    let ([left, right], nav, team) = (craft.thrust, craft.nav, craft.state.team());
    let levels = [
        left < 0,
        right < 0,
        nav.horn,
        nav.lamp,
        team == Some(Team::Red),
        team == Some(Team::Blue),
    ];
    outputs.into_iter().zip(levels).try_for_each(|(output, is_on)| output.set(is_on))?;
    let shares = [(left.unsigned_abs(), 16), (right.unsigned_abs(), 16), (nav.water, 15)];
    motors
        .into_iter()
        .zip(shares)
        .try_for_each(|(motor, (share, of))| motor.set(FULL_DUTY * u32::from(share) / of))
}
