//! The loop that runs a game: controls in, steps, one frame and its sound out.

use tockade_platform::console::{self, Keys};
use tockade_platform::session::{self, Session};
use tockade_platform::{ErrorCode, alarm, println, rng};

use crate::cabinet::Cabinet;
use crate::visit::Visit;
use crate::{Canvas, Game, Random};

/// How often a game in the background asks whether it has the panel.
const BACKGROUND_POLL_MS: u32 = 100;

/// Runs a game until it is the launcher's turn again. [`game!`](crate::game!) calls this.
///
/// In the background the game stands still. It plays without a console, gamepads, sound or a source
/// of random numbers, but not without a screen.
pub fn run<G: Game>(canvas: &mut Canvas) -> Result<(), ErrorCode> {
    let session = session::describe().unwrap_or_default();
    let outcome = console::with_keys(|keys| {
        loop {
            let mut game = G::new(Random::new(seed()));
            while let Err(error) = play(&mut game, session, canvas, keys) {
                match error {
                    ErrorCode::Reserve => alarm::sleep_ms(BACKGROUND_POLL_MS)?,
                    _ => return Err(error),
                }
            }
            if session.has_launcher {
                return Ok(());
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

/// Plays until the visit is over or a driver refuses. Each frame is shown before the next steps are
/// taken, so a game that lacks the panel never moves.
fn play<G: Game>(
    game: &mut G,
    session: Session,
    canvas: &mut Canvas,
    keys: &mut Keys,
) -> Result<(), ErrorCode> {
    let mut cabinet = Cabinet::open()?;
    let mut visit = Visit::new(session);
    loop {
        let steps = cabinet.show(canvas, |canvas| {
            game.draw(canvas);
            visit.draw(canvas);
        })?;

        let (mut input, mut was_worked) = cabinet.read()?;
        input.key = keys.poll();
        was_worked |= input.key.is_some();
        let mut effect = None;
        for _ in 0..steps {
            if visit.step(&input, was_worked, game.is_at_title()) {
                cabinet.play(None, None);
                cabinet.show_scores(None);
                return Ok(());
            }
            let played = G::DEMO.filter(|_| session.is_demo).map_or(input, |demo| demo(game));
            game.update(&played);
            effect = game.effect().or(effect);
            (input, was_worked) = (input.sustained(), false);
        }
        if !session.is_demo {
            cabinet.play(game.music(), effect);
        }
        cabinet.show_scores(game.scores());
    }
}
