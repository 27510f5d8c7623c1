//! Lives, levels, time, score and the operator's keys.

use bubble_trouble::rules::{Attempt, Phase, Size, State};
use tockade_sdk::{Button, Input, Pad};

use crate::bot::Bot;
use crate::{bubble_at, fire, hold, playing, playing_with, wait, wait_out_phase};

fn type_key(state: &mut State, key: u8) {
    state.step(&Input::typed(key));
}

#[test]
fn any_button_starts_a_fresh_game_but_one_that_is_stuck_down_does_not() {
    for button in [Button::A, Button::B, Button::Start] {
        let mut state = State { score: 500, lives: 0, level: 3, ..State::default() };
        hold(&mut state, Pad::default().holding(button), 5000);
        assert_eq!(state.phase, Phase::Title);
        hold(&mut state, Pad::default().pressing(button), 20);
        assert_eq!((state.phase, state.score, state.lives, state.level), (Phase::Intro, 0, 3, 1));
        assert_eq!((wait_out_phase(&mut state), state.phase), (1500, Phase::Playing));
    }
}

#[test]
fn levels_start_with_their_own_bubbles() {
    let start = |level| -> Vec<_> {
        Attempt::new(level).bubbles.iter().map(|b| (b.size, b.x, b.y, b.dx)).collect()
    };
    assert_eq!(start(1), [(Size::Medium, 4, 20, 1)]);
    assert_eq!(start(2), [(Size::Large, 4, 12, 1)]);
    assert_eq!(start(3), [(Size::Large, 4, 12, 1), (Size::Medium, 53, 20, -1)]);
}

#[test]
fn time_runs_out_after_64_columns_and_costs_a_life() {
    for (level, ms) in [(1, 32_000), (2, 32_000), (3, 48_000)] {
        let mut state = State { invulnerable: true, ..playing(level) };
        assert_eq!((wait_out_phase(&mut state), state.phase, state.lives), (ms, Phase::Hit, 2));
    }
}

#[test]
fn a_hit_freezes_play_and_then_the_level_starts_afresh_with_the_score_kept() {
    let mut state =
        State { level: 2, score: 90, ..playing_with(&[bubble_at(Size::Small, 28, 50)]) };
    hold(&mut state, fire().pushing(Pad::FULL, 0), 20);
    let frozen = state.attempt.clone();
    hold(&mut state, fire().pushing(Pad::FULL, 0), 1480);
    assert_eq!((state.phase, &state.attempt), (Phase::Hit, &frozen));

    hold(&mut state, fire().pushing(Pad::FULL, 0), 1500);
    assert_eq!((state.phase, state.score, state.lives, state.level), (Phase::Intro, 90, 2, 2));
    assert_eq!(state.attempt, Attempt::new(2));
}

#[test]
fn the_third_hit_ends_the_game() {
    let mut state = playing(1);
    let phases = [(); 8].map(|()| {
        wait_out_phase(&mut state);
        state.phase
    });
    use Phase::*;
    assert_eq!(phases, [Hit, Intro, Playing, Hit, Intro, Playing, Hit, GameOver]);
}

#[test]
fn clearing_a_level_pays_for_the_columns_left_before_the_timer_moves() {
    let mut state = State { score: 60, ..playing_with(&[bubble_at(Size::Small, 31, 30)]) };
    state.attempt.arrow = Some(bubble_trouble::rules::Arrow { x: 33, tip: 20 });
    state.attempt.elapsed_ms = 12_480;
    wait(&mut state, 20);
    assert_eq!((state.phase, state.score), (Phase::Cleared { bonus: 200 }, 290));
    assert_eq!((wait_out_phase(&mut state), state.phase, state.level), (1500, Phase::Intro, 2));
}

#[test]
fn an_ending_ignores_fire_for_a_second_and_then_one_press_leads_only_to_the_title() {
    for phase in [Phase::GameOver, Phase::Won] {
        let mut state = State { phase, ..State::default() };
        hold(&mut state, fire(), 980);
        assert_eq!(state.phase, phase);
        hold(&mut state, fire(), 20);
        hold(&mut state, Pad::default().holding(Button::A), 1000);
        assert_eq!(state.phase, Phase::Title);
    }
}

#[test]
fn a_pause_freezes_everything() {
    for phase in [Phase::Intro, Phase::Playing, Phase::Hit] {
        let mut unpaused = State { phase, ..playing(3) };
        let mut state = unpaused.clone();
        type_key(&mut state, b'p');
        hold(&mut state, fire().pushing(Pad::FULL, 0), 60_000);
        type_key(&mut state, b'P');
        wait(&mut unpaused, 20);
        assert_eq!(state, unpaused);
    }
}

#[test]
fn the_operator_can_skip_a_level_for_no_bonus_but_only_in_play() {
    let mut state = playing(3);
    type_key(&mut state, b'n');
    assert_eq!((state.phase, state.score), (Phase::Cleared { bonus: 0 }, 0));
    wait_out_phase(&mut state);
    type_key(&mut state, b'n');
    assert_eq!(state.phase, Phase::Won);
}

#[test]
fn the_operator_can_switch_invulnerability_on_and_off() {
    let mut state = playing_with(&[bubble_at(Size::Small, 31, 50)]);
    type_key(&mut state, b'i');
    assert_eq!(state.phase, Phase::Playing);
    type_key(&mut state, b'i');
    assert_eq!(state.phase, Phase::Hit);
}

#[test]
fn a_careful_player_wins_without_losing_a_life() {
    let (mut state, mut bot, mut shots) = (State::default(), Bot::default(), 0);
    while !matches!(state.phase, Phase::Won | Phase::GameOver) {
        shots += u32::from(state.step(&bot.input(&state)).is_some());
    }
    assert_eq!((state.phase, state.lives, shots), (Phase::Won, 3, 3 + 7 + 10));
}

#[test]
fn standing_still_with_fire_held_does_not_win() {
    let mut state = playing(1);
    hold(&mut state, Pad::default().holding(Button::A), 400_000);
    assert_eq!(state.phase, Phase::GameOver);
}
