//! From the title to the winner.

use smacman::rules::{Controls, Court, Event, Paddle, Phase, Side, State};
use tockade_sdk::Random;

use crate::{PRESS, REST, court, hold, hold_out_phase, playing, win_rally};

#[test]
fn a_game_starts_when_both_have_pressed_in_either_order() {
    for (first, second) in [([PRESS, REST], [REST, PRESS]), ([REST, PRESS], [PRESS, REST])] {
        let mut state = State::new(Random::new(1));
        hold(&mut state, first, 80);
        assert_eq!(state.phase, Phase::Splash);
        state.step(second);
        assert_eq!((state.phase, state.level, state.scores), (Phase::Playing, 1, [0, 0]));
    }
}

#[test]
fn either_pauses_and_however_often_one_presses_it_takes_both_to_resume() {
    for (one, other) in [([PRESS, REST], [REST, PRESS]), ([REST, PRESS], [PRESS, REST])] {
        let mut state = playing();
        for presses in 1..5 {
            state.step(one);
            hold(&mut state, one, 20 * presses);
            assert_eq!(state.phase, Phase::Paused);
            state.step(other);
            assert_eq!(state.phase, Phase::Playing);
        }
        // The press that pauses does not also say "ready".
        state.step(one);
        state.step(other);
        assert_eq!(state.phase, Phase::Paused);
    }
}

#[test]
fn play_goes_on_exactly_where_it_stopped() {
    let steer = [Controls { heading: 1, ..REST }; 2];
    let mut state = playing();
    hold(&mut state, steer, 340);
    let mut unbroken = state.clone();
    state.step([PRESS, REST]);
    hold(&mut state, steer, 5020);
    state.step([PRESS; 2]);
    for _ in 0..100 {
        assert_eq!(state.court, unbroken.court);
        assert_eq!(state.step(steer), unbroken.step(steer));
    }
}

#[test]
fn three_returns_and_then_a_blue_miss_give_green_four() {
    let mut state = playing();
    state.court = court(2, (27, 1), (56, 4));
    let mut events = Vec::new();
    while state.phase == Phase::Playing {
        // Straight up and down, far from the monsters. Blue leaves after its one return.
        state.court.ball.x.at = 32;
        state.court.monsters = court(2, (32, 1), (32, 1)).monsters;
        let heading = if state.court.pot >= 3 { -1 } else { 0 };
        events.extend(state.step([Controls { heading, ..REST }, REST]));
    }
    assert_eq!(events, [Event::Return, Event::Return, Event::Return, Event::Miss]);
    assert_eq!((state.phase, state.scores), (Phase::Scored(Side::Green), [0, 4]));
}

#[test]
fn an_eaten_ball_pays_the_monsters_owner_and_ends_only_the_rally() {
    let mut state = playing();
    state.court = court(2, (6, 1), (44, 1));
    state.court.pot = 7;
    assert_eq!(state.step([REST; 2]), Some(Event::Eaten));
    assert_eq!((state.phase, state.scores), (Phase::Scored(Side::Blue), [7, 0]));
    hold_out_phase(&mut state, [REST; 2]);
    assert_eq!(state.phase, Phase::Playing);
}

#[test]
fn a_second_after_a_rally_all_but_the_paddles_starts_afresh_and_presses_meanwhile_do_nothing() {
    let mut state = playing();
    win_rally(&mut state, Side::Blue, 5);
    state.court.paddles = [Paddle { x: 2 }, Paddle { x: 40 }];
    assert_eq!(hold_out_phase(&mut state, [Controls { heading: 1, ..PRESS }; 2]), 1000);
    let Court { ball, paddles, monsters, pot, .. } = state.court;
    assert_eq!((state.phase, ball.x.at, ball.y.at, pot), (Phase::Playing, 32, 32, 1));
    assert_eq!((paddles.map(|paddle| paddle.x), monsters), ([2, 40], playing().court.monsters));
}

#[test]
fn the_level_rises_when_either_score_passes_33_and_66() {
    for side in Side::BOTH {
        let mut state = playing();
        for (pot, level, rises) in [(33, 1, false), (1, 2, true), (32, 2, false), (1, 3, true)] {
            win_rally(&mut state, side, pot);
            hold(&mut state, [REST; 2], 980);
            assert_eq!(state.step([REST; 2]), rises.then_some(Event::LevelUp));
            assert_eq!((state.level, state.court.ball.y.speed), (level, level));
        }
    }
}

#[test]
fn a_hundred_or_more_wins() {
    for (side, last_pot) in [(Side::Blue, 1), (Side::Green, 9)] {
        let mut state = playing();
        assert_eq!(win_rally(&mut state, side, 99), Some(Event::Miss));
        hold_out_phase(&mut state, [REST; 2]);
        assert_eq!(win_rally(&mut state, side, last_pot), Some(Event::Win));
        assert_eq!((state.phase, state.scores[side as usize]), (Phase::Won(side), 99 + last_pot));
    }
}

#[test]
fn after_two_seconds_either_button_leaves_the_last_screen_and_resets_everything() {
    for press in [[PRESS, REST], [REST, PRESS]] {
        let mut state = playing();
        win_rally(&mut state, Side::Green, 70);
        hold_out_phase(&mut state, [REST; 2]);
        win_rally(&mut state, Side::Green, 30);
        state.court.paddles[0].x = 2;
        assert_eq!(hold_out_phase(&mut state, press), 2000);
        assert_eq!((state.phase, state.level, state.scores), (Phase::Splash, 1, [0, 0]));
        assert_eq!((state.seats, state.court.paddles), (Default::default(), [Paddle::CENTRED; 2]));
    }
}
