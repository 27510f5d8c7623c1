//! Sticks and tilt pads in; sounds, scores and the demo out.

use smacman::Smacman;
use smacman::rules::{Phase, Side};
use tockade_sdk::{Button, Control, Game, Pad, Random, Sound};

use crate::{playing, win_rally};

fn game() -> Smacman {
    let mut game = Smacman::new(Random::new(1));
    game.state = playing();
    game
}

fn tilt_pad() -> Pad {
    Pad::default().fitted_with(&[Control::Tilt, Control::A])
}

/// Which way each paddle goes when both players do the same.
fn headings(pad: Pad) -> [i32; 2] {
    let mut game = game();
    (0..2).for_each(|_| game.update(&[pad; 2].into()));
    game.state.court.paddles.map(|paddle| paddle.x - 24)
}

#[test]
fn players_who_tilt_face_each_other_and_no_tilt_is_too_steep() {
    for tilt in -2048..=2047 {
        let expected = match tilt {
            ..=-297 => [1, -1],
            -296..=300 => [0, 0],
            301.. => [-1, 1],
        };
        assert_eq!(headings(tilt_pad().pushing(tilt, 0)), expected, "{tilt}");
    }
}

#[test]
fn sticks_move_both_paddles_the_way_they_are_pushed() {
    let pushed = |x| headings(Pad::default().fitted_with(&[Control::X]).pushing(x, 0));
    assert_eq!([-2048, -600, 600, 2047].map(pushed), [[-1, -1], [0, 0], [0, 0], [1, 1]]);
}

#[test]
fn any_button_pauses_once_however_long_it_is_held() {
    for button in [Button::A, Button::B, Button::Start] {
        let mut game = game();
        game.update(&[Pad::default().pressing(button); 2].into());
        (0..50).for_each(|_| game.update(&[Pad::default().holding(button); 2].into()));
        assert_eq!(game.state.phase, Phase::Paused);
    }
}

#[test]
fn a_lost_pad_pauses() {
    let mut game = game();
    game.update(&[tilt_pad(), tilt_pad().lost()].into());
    assert_eq!((game.state.phase, game.state.seats.missing()), (Phase::Paused, Some(Side::Green)));
}

#[test]
fn the_pads_are_given_the_true_scores_with_blues_first() {
    let mut game = game();
    game.state.scores = [12, 98];
    win_rally(&mut game.state, Side::Green, 5);
    assert_eq!(game.scores(), Some([12, 103]));
}

#[test]
fn it_is_at_its_title_only_until_someone_is_ready() {
    let mut game = Smacman::new(Random::new(1));
    assert!(game.is_at_title());
    game.update(&tilt_pad().pressing(Button::A).into());
    assert!(!game.is_at_title());
}

#[test]
fn the_demo_plays_a_whole_game_to_one_tune_with_an_effect_for_each_event() {
    let (mut game, mut heard) = (Smacman::new(Random::new(1)), Vec::new());
    for step in 0..60_000 {
        // The bot seldom misses by itself.
        let input = if step < 500 && game.state.phase == Phase::Playing {
            Pad::default().into()
        } else {
            Smacman::DEMO.unwrap()(&mut game)
        };
        game.update(&input);
        assert_eq!(game.music(), Some(Sound::new(3, 1)));
        heard.extend(game.effect());
    }
    assert!((2..=7).all(|file| heard.contains(&Sound::new(3, file))));
}
