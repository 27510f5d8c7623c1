//! Sticks, buttons and the console in; sounds and the demo out.

use crazyball::CrazyBall;
use crazyball::rules::{Phase, Side};
use tockade_sdk::{Button, Control, Game, Input, Pad, Random, Sound};

use crate::{at, game, playing};

fn stick(x: i32, y: i32) -> Pad {
    Pad::default().pushing(x * Pad::FULL, y * Pad::FULL)
}

fn press(button: Button) -> Pad {
    Pad::default().pressing(button)
}

/// What `player` does for one step, and then a step of rest. Returns the first step's sound.
fn tap(game: &mut CrazyBall, player: usize, pad: Pad) -> Option<Sound> {
    let mut pads = [Pad::default(); 2];
    pads[player] = pad;
    game.update(&pads.into());
    let effect = game.effect();
    game.update(&Input::default());
    effect
}

#[test]
fn either_pad_works_the_menus_and_sideways_confirms_nothing() {
    for (player, confirm) in
        [(0, Button::A), (0, Button::Start), (1, Button::A), (1, Button::Start)]
    {
        let mut game = game(at(Phase::Difficulty));
        for (pad, hard) in [(stick(0, 1), true), (stick(1, 0), true), (stick(-1, -1), false)] {
            tap(&mut game, player, pad);
            assert_eq!((game.state.phase, game.state.hard), (Phase::Difficulty, hard));
        }
        assert_eq!(tap(&mut game, player, press(confirm)), Some(Sound::SELECT));
        tap(&mut game, player, press(confirm));
        assert!(matches!(game.state.phase, Phase::Direction(Some(_))));
    }
}

#[test]
fn a_pad_with_no_up_and_down_picks_by_left_and_right() {
    let mut game = game(at(Phase::Difficulty));
    for (x, hard) in [(1, true), (-1, false)] {
        let pad = stick(x, 0).fitted_with(&[Control::X, Control::A]);
        assert_eq!((tap(&mut game, 0, pad), game.state.hard), (Some(Sound::BLIP), hard));
    }
}

#[test]
fn with_one_pad_the_cpu_is_the_only_opponent() {
    let mut game = game(at(Phase::Opponent));
    game.update(&stick(0, -1).fitted_with(&[Control::X, Control::Y, Control::A]).into());
    assert!(game.state.against_cpu);
}

#[test]
fn against_the_cpu_the_lower_paddle_goes_to_the_pad_that_chose_that() {
    for player in [0, 1] {
        let mut game = game(at(Phase::Opponent));
        tap(&mut game, player, stick(0, 1));
        tap(&mut game, player, press(Button::A));
        while game.state.phase != Phase::Playing {
            game.update(&Input::default());
        }
        tap(&mut game, player, stick(1, 0));
        tap(&mut game, 1 - player, stick(-1, 0));
        assert_eq!(game.state.rally.paddles[Side::Lower as usize], 225);
    }
}

#[test]
fn a_typed_byte_is_the_direction() {
    let mut game = game(at(Phase::Direction(None)));
    game.update(&Input::typed(b'5'));
    assert_eq!(game.state.phase, Phase::Direction(Some(5)));
}

#[test]
fn in_play_a_stick_moves_its_paddle_and_neither_a_nor_down_nor_a_diagonal_does_more() {
    for (player, paddles) in [(0, [225, 200]), (1, [200, 202])] {
        let mut game = game(playing(0, false));
        for pad in [press(Button::A), stick(0, 1), stick(-1, -1), stick(1, 0), stick(1, 1)] {
            tap(&mut game, player, pad);
            assert_eq!((game.state.phase, game.state.rally.boosted), (Phase::Playing, false));
        }
        assert_eq!(game.state.rally.paddles, paddles);
    }
}

#[test]
fn b_or_straight_up_boosts_and_start_stops() {
    for (player, boost) in
        [0, 1].into_iter().flat_map(|p| [(p, press(Button::B)), (p, stick(0, -1))])
    {
        let mut game = game(playing(0, false));
        assert_eq!(tap(&mut game, player, boost), Some(Sound::POWER_UP));
        for phase in [Phase::Paused, Phase::Playing] {
            tap(&mut game, player, press(Button::Start));
            assert_eq!(game.state.phase, phase);
        }
    }
}

#[test]
fn the_demo_plays_the_cpu_clicking_at_each_bounce_until_it_loses_and_starts_again() {
    let (mut game, mut clicks) = (CrazyBall::new(Random::new(1)), 0);
    let mut play_while = |game: &mut CrazyBall, goes_on: fn(Phase) -> bool| {
        for _ in 0..5000 {
            if !goes_on(game.state.phase) {
                return clicks;
            }
            let input = CrazyBall::DEMO.unwrap()(game);
            game.update(&input);
            clicks += u32::from(game.effect() == Some(Sound::CLICK));
        }
        panic!("stuck in {:?}", game.state.phase)
    };
    assert!(game.is_at_title() && game.music() == Some(Sound::MENU_MUSIC));
    let clicks = play_while(&mut game, |phase| phase != Phase::Over { winner: Side::Upper });
    assert!(game.state.solo_score() >= Some(3) && !game.is_at_title());
    assert_eq!(
        (clicks, game.effect(), game.music()),
        (game.state.rally.bounces, Some(Sound::LOSE), None)
    );
    play_while(&mut game, |phase| phase != Phase::Playing);
}
