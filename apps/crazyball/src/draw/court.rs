//! The 480x800 court, scaled down, with the figures beside it; and the last screen.

use tockade_sdk::{Button, Canvas, Colour, Control, Ink, Pad, Rect, STEP_MS, mix, rgb, sine};

use super::art::{self, BLUE, GREY, INK, PAPER, RED, YELLOW, lozenge, sphere};
use super::prompt;
use crate::rules::{BallColour, DEAF_MS, FIRST_DISC_MS, PADDLE_LENGTH, Rally, Side, State};

const DIVIDER: i32 = 39;
/// The first column of the figures.
const FIGURES: i32 = 41;

/// The same on both axes, which keeps angles.
fn scale(length: i32) -> i32 {
    length * 2 / 25
}

pub fn playing(canvas: &mut Canvas, state: &State, pad: Pad, tick: i32) {
    court(canvas, state);
    if state.rally.boosted {
        canvas.text(45, 53, mix(YELLOW, RED, 10 + sine(tick * 4, 10)), "FAST");
        for (row, lag) in [(50, 0), (60, 11)] {
            let streak = Rect::new(FIGURES - 8 + (tick + lag) % 32, row, 8, 1);
            if let Some(streak) = streak.intersection(Rect::new(FIGURES, 0, 23, 64)) {
                canvas.fill(streak, rgb(0x905010));
            }
        }
    } else if pad.has(Control::B) {
        canvas.text(43, 51, rgb(0x485070), "B TO");
        canvas.text(43, 57, rgb(0x485070), "BOOST");
    }
}

pub fn paused(canvas: &mut Canvas, state: &State, tick: i32) {
    playing(canvas, state, Pad::default(), 0);
    lozenge(canvas, Rect::new(0, 19, DIVIDER, 27), rgb(0x181830));
    canvas.big_text(2, 21, Ink::EMBER, "STOP");
    let colour = mix(GREY, INK, 16 + sine(tick, 16));
    canvas.text(10, 33, colour, "PRESS");
    canvas.text(10, 39, colour, "START");
}

pub fn over(canvas: &mut Canvas, state: &State, winner: Side, pad: Pad, tick: i32) {
    let verdict = if winner == Side::Upper { "UPPER WINS" } else { "LOWER WINS" };
    let discs = state.discs();
    for (out, &(colour, radius)) in (1..).zip(discs) {
        // The newest swells to its size.
        let age = (state.phase_ms - FIRST_DISC_MS) / STEP_MS - (out - 1) * 50;
        sphere(
            canvas,
            (32, 32),
            scale(radius).min(2 + age.min(20) as i32 * 3),
            art::colour(colour),
        );
    }
    // The words take turns, and stay clear of the end at which the ball lies.
    let (words_row, prompt_row) = if winner == Side::Upper { (5, 52) } else { (55, 5) };
    if discs.is_empty() {
        canvas.headline(15, Ink::EMBER, tick, "GAME");
        canvas.headline(28, Ink::EMBER, tick - 12, "OVER");
        canvas.centred_text(words_row, YELLOW, verdict);
        if let Some(score) = state.score_to_beat() {
            canvas.centred_text(43, INK, format_args!("TO BEAT: {score}"));
        }
    } else {
        match (state.phase_ms / 1500 % 3, state.score_to_beat()) {
            (0, Some(score)) => {
                canvas.centred_text(words_row, INK, format_args!("TO BEAT: {score}"))
            }
            (1, _) => canvas.centred_text(words_row, RED, "GAME OVER"),
            _ => canvas.centred_text(words_row, YELLOW, verdict),
        }
    }
    if state.phase_ms + STEP_MS >= DEAF_MS {
        prompt(canvas, prompt_row, tick, format_args!("PRESS {}", pad.name_of(Button::A)));
    }
    // The miss is left as it happened, and pointed out.
    paddles(canvas, &state.rally);
    let ball = ball(state.rally.x, state.rally.y);
    let mark = mix(PAPER, GREY, 20 + sine(tick * 2, 12));
    canvas.outline(Rect::new(ball.x - 2, ball.y - 2, 6, 6), mark);
    canvas.fill(ball, art::colour(state.ball_colour()));
}

fn court(canvas: &mut Canvas, state: &State) {
    let rally = &state.rally;
    for x in (1..DIVIDER).step_by(4) {
        canvas.fill(Rect::new(x, 32, 2, 1), rgb(0x182040));
    }
    // An invisible ball must not give itself away by a wake, or by hiding the half-way line.
    if state.ball_colour() != BallColour::Paper {
        let colour = art::colour(state.ball_colour());
        wake(canvas, rally, colour);
        canvas.fill(ball(rally.x, rally.y), colour);
    }
    paddles(canvas, rally);
    canvas.fill(Rect::new(DIVIDER, 0, 1, 64), BLUE);

    let [lower, upper] = rally.scores;
    let figures = [('U', upper), ('L', lower), ('B', rally.bounces), ('T', rally.seconds())];
    for (y, (letter, number)) in (2..).step_by(12).zip(figures) {
        let number = number.min(9999);
        let digits = number.checked_ilog10().unwrap_or(0) as i32 + 1;
        canvas.text(FIGURES + 1, y, RED, letter);
        canvas.text(64 - 4 * digits, y, rgb(0xFF7060), number);
        canvas.fill(Rect::new(FIGURES + 1, y + 8, 21, 1), rgb(0x301018));
    }
}

/// A fading line behind the ball, as far back as the nearest wall or paddle.
fn wake(canvas: &mut Canvas, rally: &Rally, colour: Colour) {
    let longer = rally.dx.abs().max(rally.dy.abs());
    for back in (1..3 + rally.pace).rev() {
        let behind = |at: i32, step: i32| at - step * back * 14 / longer;
        let (x, y) = (behind(rally.x, rally.dx), behind(rally.y, rally.dy));
        if Rally::FLIGHT.contains(x, y) {
            canvas.fill(ball(x, y), mix(PAPER, colour, 12 - back * 10 / (3 + rally.pace)));
        }
    }
}

fn ball(x: i32, y: i32) -> Rect {
    Rect::new(scale(x), scale(y).min(61), 2, 2)
}

fn paddles(canvas: &mut Canvas, rally: &Rally) {
    for (side, row) in [(Side::Lower, 63), (Side::Upper, 0)] {
        let at = rally.paddles[side as usize];
        let (left, right) = (scale(at), scale(at + PADDLE_LENGTH - 1));
        canvas.fill(Rect::new(left, row, right - left + 1, 1), INK);
    }
}
