//! `tockade test` runs these on your computer. One update is 20 ms of play.

use tockade_sdk::{Button, Pad};

use super::*;

/// Starts a game, and plays for 30 seconds.
fn play(should_flap: impl Fn(&Flight) -> bool) -> Flight {
    let (mut game, flap) = (Flight::new(Random::new(1)), Pad::default().pressing(Button::A));
    game.update(&flap.into());
    for _ in 0..1500 {
        let pad = if !game.is_over && should_flap(&game) { flap } else { Pad::default() };
        game.update(&pad.into());
    }
    game
}

#[test]
fn a_player_who_aims_for_the_gaps_keeps_flying() {
    let game = play(|game| game.y / 16 + HERO.height() + 2 > game.gap.bottom());
    assert_eq!((game.score, game.is_over), (20, false));
}

#[test]
fn a_player_who_does_nothing_hits_the_first_wall() {
    let game = play(|_| false);
    assert_eq!((game.score, game.is_over), (0, true));
}
