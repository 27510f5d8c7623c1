//! The title, the pause, the scores between rallies, and the ending.

use tockade_sdk::{Button, Canvas, Ink, Pad, Rect, STEP_MS, hop, mix, rgb, scatter, sine};

use super::art::{self, BLACK, DEEP_PINK, GOLD, PINK, RED, WHITE, livery};
use super::court;
use super::effects::sparks;
use crate::rules::{DEAF_MS, Seat, Side, State};

/// How strongly, in 32nds, a rally that has stopped shows behind the scores.
const GHOST: i32 = 11;

pub fn splash(canvas: &mut Canvas, state: &State, pads: &[Pad; 2], tick: i32) {
    const STAGE: i32 = 35;
    sky(canvas, STAGE);
    canvas.headline(3, Ink::GOLD, tick, "SMACMAN");

    // The giants bat the ball between their jaws, and never quite get it.
    let across = (tick + 16) & 63;
    let across = across.min(64 - across);
    canvas.sprite(14 + across * 31 / 32, STAGE - 9 - hop((tick + 16) * 2, 9), art::BALL);
    for (side, x, near) in [(Side::Blue, 1, across), (Side::Green, 48, 32 - across)] {
        let giant = art::giant(side, i32::from(near > 12)).mirrored(side == Side::Green);
        canvas.sprite(x, STAGE - giant.height() - i32::from(near < 5), giant);
    }

    let steering = if pads[0].is_tilt() { "TILT TO MOVE" } else { "STICK TO MOVE" };
    canvas.centred_text(39, rgb(0x9080C0), steering);
    for (side, y) in [(Side::Blue, 47), (Side::Green, 56)] {
        seat(canvas, y, state, side, pads[side as usize], tick);
    }
}

pub fn paused(canvas: &mut Canvas, state: &State, pads: &[Pad; 2], tick: i32) {
    court::floor(canvas, state.level, 0);
    court::ball(canvas, &state.court.ball, GHOST);
    scores(canvas, state);
    banner(canvas, format_args!("PAUSED"));
    for (side, y) in [(Side::Blue, 6), (Side::Green, 51)] {
        seat(canvas, y, state, side, pads[side as usize], tick);
    }
}

pub fn scored(canvas: &mut Canvas, state: &State, winner: Side, tick: i32) {
    let (rally, age) = (&state.court, (state.phase_ms / STEP_MS) as i32);
    court::floor(canvas, state.level, tick);
    court::monsters(canvas, rally, tick, 32 - age.min(32 - GHOST));
    sparks(canvas, (rally.ball.x.at, rally.ball.y.at), RED, age);
    scores(canvas, state);
    let row = [18, 41][winner as usize];
    canvas.text(44, row - hop(age.min(16) * 4, 3), GOLD, format_args!("+{}", rally.pot));
    let eaten =
        rally.hungry() == Some(winner) && rally.monsters[winner as usize].reaches(&rally.ball);
    match state.level_earned() {
        level if level > state.level => banner(canvas, format_args!("LEVEL {level}")),
        _ if eaten => banner(canvas, format_args!("CHOMP!")),
        _ => banner(canvas, format_args!("MISSED")),
    }
}

pub fn won(canvas: &mut Canvas, state: &State, winner: Side, pads: &[Pad; 2], tick: i32) {
    const STAGE: i32 = 54;
    let colours = livery(winner);
    sky(canvas, STAGE);
    for (rocket, colour) in (0..).zip([colours.light, GOLD, PINK, colours.body]) {
        let time = tick + rocket * 8;
        let launch = time / 32 * 4 + rocket;
        let x = 4 + scatter(launch, 10) + rocket % 2 * 46;
        sparks(canvas, (x, 6 + scatter(launch + 50, 32)), colour, time % 32);
    }
    canvas.headline(3, colours.ink, tick, colours.name);
    canvas.headline(16, Ink::GOLD, tick - 12, "WINS");
    let giant = art::giant(winner, tick / 16);
    canvas.sprite(24, STAGE - giant.height() - hop(tick * 2, 7), giant);
    for (side, x) in [(Side::Blue, 6), (Side::Green, 47)] {
        canvas.text(x, 46, livery(side).light, state.scores[side as usize]);
    }
    if state.phase_ms + STEP_MS >= DEAF_MS {
        let (colour, button) = (mix(PINK, WHITE, 16 + sine(tick, 16)), pads[0].name_of(Button::A));
        canvas.centred_text(58, colour, format_args!("PRESS {button}"));
    }
}

/// A night sky down to a pink stage.
fn sky(canvas: &mut Canvas, stage: i32) {
    let sky = Rect { height: stage, ..Canvas::AREA };
    canvas.gradient(sky, rgb(0x080020), rgb(0x381048));
    canvas.fill(Rect { y: stage, height: 1, ..sky }, PINK);
    canvas.fill(Rect { y: stage + 1, height: 1, ..sky }, DEEP_PINK);
}

fn scores(canvas: &mut Canvas, state: &State) {
    court::border(canvas);
    court::paddles(canvas, &state.court, 0);
    for (side, y) in [(Side::Blue, 15), (Side::Green, 38)] {
        canvas.centred_big_text(y, livery(side).ink, state.scores[side as usize]);
    }
}

/// Words on the half-way line.
fn banner(canvas: &mut Canvas, text: core::fmt::Arguments) {
    canvas.fill(Rect::new(16, 28, 31, 7), BLACK);
    canvas.centred_text(29, WHITE, text);
}

/// A side's monster, and beside it what that side is waiting for.
fn seat(canvas: &mut Canvas, y: i32, state: &State, side: Side, pad: Pad, tick: i32) {
    let (Seat { bot, ready, pad_lost }, colours) = (state.seats[side], livery(side));
    let (sprite, eye_row) = art::monster(side, ready, tick / 8);
    canvas.sprite(4, y, sprite);
    canvas.set(6, y + eye_row + 1, BLACK);
    canvas.set(9, y + eye_row + 1, BLACK);

    let mut say = |colour, text: core::fmt::Arguments| canvas.text(13, y + 1, colour, text);
    let pulse = |colour| mix(colour, WHITE, 12 + sine(tick, 12));
    // The countdown takes turns with the reason for it.
    let bot_in_ms = state.seats.bot_in_ms().filter(|ms| ms / 1000 % 2 == 0 || !pad.is_fitted());
    match bot_in_ms {
        _ if bot => say(colours.body, format_args!("BOT READY")),
        _ if ready => say(colours.body, format_args!("{} READY", colours.name)),
        Some(ms) => say(GOLD, format_args!("BOT IN {}", ms.div_ceil(1000))),
        None if pad_lost => say(pulse(RED), format_args!("PAD {} LOST", side as usize + 1)),
        None => say(pulse(colours.light), format_args!("PRESS {}", pad.name_of(Button::A))),
    }
}
