//! The picture at its full size. It reads the rules' state and never changes it.

use core::fmt::Display;

use tockade_sdk::{Colour, Font, Rect, Scene, rgb};

use crate::rules::{BallColour, DEAF_MS, HEIGHT, PADDLE_LENGTH, Phase, Side, State, WIDTH};

pub const WHITE: Colour = rgb(0xFFFFFF);
const BLACK: Colour = rgb(0x000000);
const RED: Colour = rgb(0xFF0000);
const YELLOW: Colour = rgb(0xFFFF00);
const BLUE: Colour = rgb(0x0000FF);
const GREEN: Colour = rgb(0x00FF00);

const BALL_RADIUS: i32 = 10;
const PADDLE_THICKNESS: i32 = 5;
const QUESTION_ROW: i32 = 240;
const ANSWER_ROWS: [i32; 2] = [330, 400];
const ADVICE_ROW: i32 = 520;
/// The figures' names begin in one column, and their numbers in another.
const FIGURE_COLUMNS: [i32; 2] = [4, 162];

const WELCOME: [&str; 4] =
    ["Welcome to mini Project!", "This is the Final Lab.", "Are you ready?", "OK! Let's start."];
const AIM: [&str; 2] = ["Return the ball with your paddle.", "One miss ends the game."];
const CONTROLS: [&str; 4] = [
    "        Lower: keys   Upper: JoyPad",
    "Move    KEY2, KEY0    Left, Right  ",
    "Boost   KEY_UP        Up           ",
    "Pause   KEY1          Start        ",
];

pub fn frame(scene: &mut Scene, state: &State) {
    match state.phase {
        Phase::Welcome if state.welcome_lines() == 0 => {}
        Phase::Welcome => {
            title(scene);
            let lines = WELCOME.into_iter().take(state.welcome_lines() as usize);
            for (y, line) in (280..).step_by(60).zip(lines) {
                scene.centred_text(y, Font::PLAIN, BLUE, line);
            }
        }
        Phase::Difficulty => {
            title(scene);
            prompt(scene, QUESTION_ROW, "Please select the difficulty level:");
            menu(scene, Font::PLAIN.times(2), ["Easy", "Hard"], state.hard);
        }
        Phase::Direction(number) => direction(scene, state, number),
        Phase::Opponent => {
            prompt(scene, QUESTION_ROW, "Please select who you would like to play with:");
            let choices = ["Play with another user with JoyPad.", "Play with CPU, using the keys."];
            menu(scene, Font::PLAIN, choices, state.against_cpu);
        }
        Phase::Countdown => countdown(scene, state),
        Phase::Playing | Phase::Paused => {
            figures(scene, state);
            court(scene, state);
            if state.phase == Phase::Paused {
                scene.banner(380, Font::PLAIN.times(2), [WHITE, RED], "You are in STOP mode");
                scene.centred_text(450, Font::PLAIN, BLACK, "Press KEY1 to go on.");
            }
        }
        Phase::Over { winner } => over(scene, state, winner),
    }
}

/// The name and the aim go above a page's own words, and the controls below them.
fn title(scene: &mut Scene) {
    let large = Font::PLAIN.times(4);
    scene.text(60, 36, large, RED, "Crazy");
    scene.text(260, 36, large, BLUE, "Ball");
    for (y, line) in (132..).step_by(28).zip(AIM) {
        scene.centred_text(y, Font::PLAIN, BLACK, line);
    }
    scene.fill(Rect::new(60, 622, 360, 2), BLUE);
    for (y, line) in [596, 634, 662, 690].into_iter().zip(CONTROLS) {
        scene.centred_text(y, Font::PLAIN, BLACK, line);
    }
}

fn prompt(scene: &mut Scene, y: i32, text: impl Display) {
    scene.banner(y, Font::PLAIN, [WHITE, RED], text);
}

fn menu(scene: &mut Scene, font: Font, choices: [&str; 2], is_second: bool) {
    for (place, (y, choice)) in ANSWER_ROWS.into_iter().zip(choices).enumerate() {
        let is_chosen = place == usize::from(is_second);
        scene.banner(y, font, if is_chosen { [WHITE, BLUE] } else { [BLUE, WHITE] }, choice);
    }
    scene.centred_text(ADVICE_ROW - 42, Font::PLAIN, BLACK, "KEY_UP and KEY1 choose.");
    prompt(scene, ADVICE_ROW, "Press KEY0 to enter.");
}

fn direction(scene: &mut Scene, state: &State, number: Option<u8>) {
    let Some(number) = number else {
        prompt(scene, QUESTION_ROW, "Press KEY0 for a random direction.");
        return scene.centred_text(ANSWER_ROWS[1], Font::SMALL, BLACK, "Or send 0 to 7 by USART.");
    };
    let way = if state.rally.dx > 0 { "right" } else { "left" };
    prompt(scene, QUESTION_ROW, format_args!("The ball will set off to the {way}."));
    let text = format_args!("The random number received is: {number}");
    scene.centred_text(ANSWER_ROWS[0], Font::PLAIN, BLUE, text);
}

fn countdown(scene: &mut Scene, state: &State) {
    let opponent = if state.against_cpu { "CPU" } else { "another user with JoyPad" };
    prompt(scene, QUESTION_ROW, format_args!("You are playing with {opponent}."));
    if let Some(count) = state.count() {
        scene.centred_text(320, Font::PLAIN.times(10), BLUE, count);
    }
    scene.centred_text(600, Font::PLAIN, BLACK, "KEY2 and KEY0 move the lower paddle.");
    scene.centred_text(640, Font::PLAIN, BLACK, "Watch out: every sixth bounce hides the ball!");
}

fn figures(scene: &mut Scene, State { rally, .. }: &State) {
    let [names, numbers] = FIGURE_COLUMNS;
    if rally.boosted {
        scene.text(names, 628, Font::SMALL, RED, "Acceleration.");
    }
    let [lower, upper] = rally.scores;
    for (y, name, number) in [
        (664, "Number of Bounces:", rally.bounces),
        (700, "Upper Player Score:", upper),
        (736, "Lower Player Score:", lower),
        (772, "Time:", rally.seconds()),
    ] {
        scene.text(names, y, Font::SMALL, RED, name);
        scene.text(numbers, y, Font::SMALL, RED, number);
    }
}

fn court(scene: &mut Scene, state: &State) {
    let rally = &state.rally;
    for (side, y) in [(Side::Upper, 0), (Side::Lower, HEIGHT - PADDLE_THICKNESS)] {
        let x = rally.paddles[side as usize];
        scene.fill(Rect::new(x, y, PADDLE_LENGTH, PADDLE_THICKNESS), BLACK);
    }
    // A white ball would give itself away as it passed over the figures.
    if state.ball_colour() != BallColour::Paper {
        scene.disc(rally.x, rally.y, BALL_RADIUS, colour(state.ball_colour()));
    }
}

/// The words keep clear of the discs, and of both ends, where the ball may lie.
fn over(scene: &mut Scene, state: &State, winner: Side) {
    for &(shade, radius) in state.discs() {
        scene.disc(WIDTH / 2, HEIGHT / 2, radius, colour(shade));
    }
    scene.centred_text(60, Font::PLAIN.times(4), RED, "Game Over");
    let winner = if winner == Side::Upper { "Upper" } else { "Lower" };
    scene.centred_text(648, Font::PLAIN.times(2), BLUE, format_args!("{winner} Player Wins!"));
    if let Some(score) = state.solo_score() {
        scene.centred_text(694, Font::PLAIN, BLUE, format_args!("Your score: {score}"));
    }
    if state.phase_ms >= DEAF_MS {
        prompt(scene, 730, "Press KEY0 to play again.");
    }

    court(scene, state);
    const REVIEW: &str = "Death review";
    let (ball, gap) = (&state.rally, 2 * BALL_RADIUS);
    let width = REVIEW.len() as i32 * Font::PLAIN.width();
    let x = if ball.x < WIDTH / 2 { ball.x + gap } else { ball.x - gap - width };
    scene.text(x, (ball.y - 10).clamp(8, HEIGHT - 28), Font::PLAIN, RED, REVIEW);
}

fn colour(colour: BallColour) -> Colour {
    match colour {
        BallColour::Red => RED,
        BallColour::Yellow => YELLOW,
        BallColour::Blue => BLUE,
        BallColour::Green => GREEN,
        BallColour::Ink => BLACK,
        BallColour::Paper => WHITE,
    }
}
