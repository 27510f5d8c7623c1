//! The loop that runs a game: controls in, steps, one frame out.

use tockade_platform::console::{self, Keys};
use tockade_platform::{ErrorCode, alarm, gamepad, println, rng, screen};

use crate::{Canvas, Game, Input, Pad, Random, STEP_MS};

/// After a longer stall the game carries on from where it was, rather than leap past the player.
const MOST_STEPS_A_FRAME: u32 = 5;
/// How often a game in the background asks whether it has the panel.
const BACKGROUND_POLL_MS: u32 = 100;

/// Runs a game for as long as it can have the panel. [`game!`](crate::game!) calls this.
///
/// In the background the game stands still. It plays without a console, gamepads or a source of
/// random numbers, but not without a screen.
pub fn run<G: Game>(canvas: &mut Canvas) -> Result<(), ErrorCode> {
    let mut game = G::new(Random::new(seed()));
    let outcome = console::with_keys(|keys| {
        loop {
            match play(&mut game, canvas, keys) {
                Err(ErrorCode::Reserve) => alarm::sleep_ms(BACKGROUND_POLL_MS)?,
                stopped => return stopped,
            }
        }
    });
    outcome.inspect_err(|error| {
        println!("stopped with error {error:?}: a game needs the screen, frames and alarm drivers");
    })
}

fn seed() -> u64 {
    let mut bytes = [0; 8];
    match rng::fill(&mut bytes) {
        Ok(()) => u64::from_le_bytes(bytes),
        Err(_) => alarm::now().unwrap_or_default().into(),
    }
}

/// Plays until a driver refuses. Each frame is shown before the next steps are taken, so a game
/// that lacks the panel never moves.
fn play(game: &mut impl Game, canvas: &mut Canvas, keys: &mut Keys) -> Result<(), ErrorCode> {
    let [_, height] = screen::size()?;
    let height = height.min(Canvas::AREA.height as u32) as u16;
    screen::set_window(0, 0, Canvas::AREA.width as u16, height)?;
    let players = gamepad::count().unwrap_or(0);
    loop {
        canvas.blank();
        game.draw(canvas);
        screen::write(canvas.fit(height))?;
        let missed = screen::show(STEP_MS * 1000)?;

        let mut input = Input { key: keys.poll(), ..Input::default() };
        for (player, pad) in (0..players).zip(&mut input.pads) {
            *pad = Pad::from_reading(gamepad::read(player)?);
        }
        for _ in 0..=missed.min(MOST_STEPS_A_FRAME - 1) {
            game.update(&input);
            input = input.sustained();
        }
    }
}
