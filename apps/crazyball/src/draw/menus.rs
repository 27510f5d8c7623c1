//! The pages before play.

use tockade_sdk::{Button, Canvas, Control, Ink, Pad, Rect, hop, mix, rgb, sine};

use super::art::{self, BLUE, GREY, INK, PAPER, RAINBOW, YELLOW, lozenge, sphere};
use super::prompt;
use crate::pads::lacks_up_and_down;
use crate::rules::{Rally, State};

const PROMPT_ROW: i32 = 57;

pub fn welcome(canvas: &mut Canvas, lines: u32, tick: i32) {
    if lines >= 1 {
        logo(canvas, tick);
    }
    if lines >= 2 {
        for (ball, colour) in (0..).zip(RAINBOW) {
            sphere(canvas, (9 + ball * 11, 42 - hop(tick * 2 - ball * 9, 11)), 3, colour);
        }
        canvas.fill(Rect::new(4, 46, 55, 1), GREY);
    }
    if lines >= 3 {
        canvas.centred_text(50, INK, "READY?");
    }
    if lines >= 4 {
        prompt(canvas, PROMPT_ROW, tick, format_args!("LET'S START"));
    }
}

pub fn difficulty(canvas: &mut Canvas, hard: bool, pad: Pad, tick: i32) {
    logo(canvas, tick);
    menu(canvas, ["EASY", "HARD"], hard, pad, tick);
}

/// The eight serves fan out from the ball.
pub fn direction(canvas: &mut Canvas, chosen: Option<u8>, pad: Pad, tick: i32) {
    const FOOT: (i32, i32) = (31, 51);
    heading(canvas, tick);
    // Until one is chosen, the light goes from left to right.
    let lit = chosen.unwrap_or([4, 5, 6, 7, 3, 2, 1, 0][tick as usize / 8 % 8]);
    for direction in 0..8 {
        let Rally { dx, dy, .. } = Rally::serve(direction, false);
        let length = ((dx * dx + dy * dy) * 256).unsigned_abs().isqrt() as i32;
        let along = |far: i32| (FOOT.0 + dx * far * 16 / length, FOOT.1 + dy * far * 16 / length);
        let ray = if direction == lit { YELLOW } else { rgb(0x283868) };
        for far in (7..23).filter(|far| (far - tick / 4) & 3 != 0 || direction != lit) {
            let (x, y) = along(far);
            canvas.set(x, y, ray);
        }
        if direction == lit {
            let (x, y) = along(27);
            canvas.text(x - 1, y - 2, INK, direction);
        }
    }
    sphere(canvas, FOOT, 3, art::RED);
    match chosen {
        Some(direction) => canvas.centred_text(13, YELLOW, format_args!("GOT {direction}")),
        None => {
            canvas.centred_text(13, INK, "SEND 0-7");
            prompt(canvas, PROMPT_ROW, tick, format_args!("OR PRESS {}", pad.name_of(Button::A)));
        }
    }
}

pub fn opponent(canvas: &mut Canvas, cpu: bool, pad: Pad, tick: i32) {
    heading(canvas, tick);
    canvas.centred_text(18, INK, "WHO IS UPPER?");
    menu(canvas, ["2 PLAYERS", "CPU"], cpu, pad, tick);
}

pub fn countdown(canvas: &mut Canvas, state: &State, pad: Pad) {
    for (paddle_row, text_row, who) in
        [(0, 3, if state.against_cpu { "CPU" } else { "PLAYER 2" }), (63, 56, "PLAYER 1")]
    {
        canvas.fill(Rect::new(24, paddle_row, 15, 1), INK);
        canvas.centred_text(text_row, INK, who);
    }
    match state.count() {
        Some(count) => {
            // A ring of dots runs out with each second.
            let gone = (state.phase_ms % 1000 * 32 / 1000) as i32;
            for dot in 0..32 {
                let colour = mix(BLUE, PAPER, if dot < gone { 23 } else { 0 });
                canvas.set(31 + sine(dot * 2, 10), 21 - sine(dot * 2 + 16, 10), colour);
            }
            canvas.centred_big_text(16, Ink::of(BLUE), count);
        }
        None => canvas.centred_big_text(16, Ink::GOLD, "VS"),
    }
    canvas.centred_text(35, GREY, if pad.is_tilt() { "TILT MOVES" } else { "STICK MOVES" });
    for (control, y, job) in [(Control::B, 41, "B BOOSTS"), (Control::Start, 47, "START STOPS")] {
        if pad.has(control) {
            canvas.centred_text(y, GREY, job);
        }
    }
}

/// Each letter of CRAZY is one of the ball's colours, and they change places.
fn logo(canvas: &mut Canvas, tick: i32) {
    for (place, letter) in (0..).zip("CRAZY".chars()) {
        let ink = Ink::of(RAINBOW[(place + tick / 32) as usize % 4]);
        canvas.big_text(10 + place * 9, 3 - hop(tick * 2 - place * 8, 3), ink, letter);
    }
    canvas.headline(15, Ink([INK, rgb(0xD8E0F8), GREY, rgb(0x283050)]), tick, "BALL");
}

fn heading(canvas: &mut Canvas, tick: i32) {
    for (place, letter) in (0..).zip("CRAZYBALL".chars()) {
        canvas.text(14 + place * 4, 2, RAINBOW[(place + tick / 32) as usize % 4], letter);
    }
    canvas.fill(Rect::new(2, 9, 59, 1), rgb(0x283868));
}

fn menu(canvas: &mut Canvas, choices: [&str; 2], second: bool, pad: Pad, tick: i32) {
    for (choice, y, chosen) in [(choices[0], 29, !second), (choices[1], 39, second)] {
        if chosen {
            lozenge(canvas, Rect::new(10, y, 43, 9), BLUE);
            let nudge = hop(tick * 2, 3);
            sphere(canvas, (7 - nudge, y + 4), 2, art::RED);
            sphere(canvas, (55 + nudge, y + 4), 2, art::RED);
        }
        canvas.centred_text(y + 2, if chosen { PAPER } else { BLUE }, choice);
    }
    let ways = if lacks_up_and_down(pad) { "LEFT OR RIGHT" } else { "UP OR DOWN" };
    canvas.centred_text(50, GREY, ways);
    prompt(canvas, PROMPT_ROW, tick, format_args!("PRESS {}", pad.name_of(Button::A)));
}
