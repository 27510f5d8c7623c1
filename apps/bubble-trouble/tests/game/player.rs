//! Walking, shooting and being hit.

use bubble_trouble::rules::{Arrow, Bubble, Phase, Size, State};
use tockade_sdk::{Button, Pad};

use crate::{bubble_at, fire, hold, playing, playing_with, wait};

fn stick(adc: i32) -> Pad {
    Pad::default().pushing(adc - 2048, 0)
}

fn invulnerable() -> State {
    State { invulnerable: true, ..playing(1) }
}

/// The bubble shot when the arrow's tip rises to row 30 of column 10.
fn shot_among(bubbles: &[Bubble]) -> Option<Bubble> {
    let mut state = playing_with(bubbles);
    state.attempt.arrow = Some(Arrow { x: 10, tip: 31 });
    let shot = state.step(&Pad::default().into());
    assert_eq!(state.attempt.arrow.is_none(), shot.is_some());
    assert_eq!(state.score, if shot.is_some() { 30 } else { 0 });
    shot
}

#[test]
fn the_player_walks_a_pixel_every_40_ms_outside_the_middle_of_the_stick() {
    // 1375 is the last reading that scales to 41, and 2752 the first that scales to 84.
    for (adc, x) in
        [(0, 19), (1375, 19), (1376, 29), (2048, 29), (2751, 29), (2752, 39), (4095, 39)]
    {
        let mut state = playing(1);
        hold(&mut state, stick(adc), 400);
        assert_eq!(state.attempt.player.x, x, "stick at {adc}");
    }
}

#[test]
fn the_player_stops_at_the_walls() {
    for (adc, x) in [(0, 3), (4095, 52)] {
        let mut state = invulnerable();
        hold(&mut state, stick(adc), 3000);
        assert_eq!(state.attempt.player.x, x);
    }
}

#[test]
fn the_arrow_rises_a_row_a_step_in_its_own_column_and_goes_at_the_ceiling() {
    let mut state = playing(1);
    hold(&mut state, fire(), 20);
    assert_eq!(state.attempt.arrow, Some(Arrow { x: 33, tip: 45 }));
    hold(&mut state, stick(4095).pressing(Button::A), 37 * 20);
    assert_eq!(state.attempt.arrow, Some(Arrow { x: 33, tip: 8 }));
    wait(&mut state, 20);
    assert_eq!(state.attempt.arrow, None);
}

#[test]
fn holding_fire_shoots_again_once_the_arrow_has_gone() {
    let mut state = playing(1);
    hold(&mut state, Pad::default().holding(Button::A), 40 * 20);
    assert_eq!(state.attempt.arrow, Some(Arrow { x: 33, tip: 45 }));
}

#[test]
fn the_player_moves_before_the_arrow_starts() {
    let mut state = playing(1);
    hold(&mut state, stick(0).pressing(Button::A), 20);
    assert_eq!(state.attempt.arrow, Some(Arrow { x: 32, tip: 45 }));
}

#[test]
fn tip_and_thread_shoot_what_they_touch_and_nothing_else() {
    let cases = [
        ((8, 26), true),
        ((8, 25), false),
        ((8, 54), true),
        ((6, 40), true),
        ((5, 40), false),
        ((10, 40), true),
        ((11, 40), false),
    ];
    for ((x, y), is_shot) in cases {
        let bystander = bubble_at(Size::Small, 50, 10);
        let shot = shot_among(&[bubble_at(Size::Small, x, y), bystander]);
        assert_eq!(shot.is_some(), is_shot, "bubble at {x}, {y}");
    }
}

#[test]
fn one_arrow_shoots_the_lowest_bubble_and_then_the_leftmost() {
    let (higher, lower) = (bubble_at(Size::Small, 7, 42), bubble_at(Size::Large, 9, 40));
    let left = bubble_at(Size::Small, 8, 44);
    assert_eq!(shot_among(&[higher, lower]), Some(lower));
    assert_eq!(shot_among(&[lower, higher]), Some(lower));
    assert_eq!(shot_among(&[lower, left, higher]), Some(left));
}

#[test]
fn a_shot_bubble_is_replaced_by_its_halves() {
    let parent = bubble_at(Size::Large, 30, 37);
    let mut state = playing_with(&[parent]);
    hold(&mut state, fire(), 20);
    assert_eq!(state.attempt.bubbles[..], parent.halves().unwrap());
}

#[test]
fn a_bubble_hits_when_its_box_meets_the_players() {
    let cases = [
        ((25, 50), false),
        ((26, 50), true),
        ((36, 50), true),
        ((37, 50), false),
        ((31, 41), false),
        ((31, 42), true),
    ];
    for ((x, y), hits) in cases {
        let mut state = playing_with(&[bubble_at(Size::Small, x, y)]);
        wait(&mut state, 20);
        assert_eq!(state.phase == Phase::Hit, hits, "bubble at {x}, {y}");
    }
}

#[test]
fn a_bubble_wider_than_the_player_hits_too() {
    let mut state = playing_with(&[bubble_at(Size::Large, 29, 40)]);
    wait(&mut state, 20);
    assert_eq!(state.phase, Phase::Hit);
}

#[test]
fn two_bubbles_and_the_timer_together_cost_one_life() {
    let mut state = playing_with(&[Bubble::new(Size::Small, 28, 1); 2]);
    state.attempt.bubbles.iter_mut().for_each(|b| *b = (0..10).fold(*b, |b, _| b.moved()));
    state.attempt.player.x = 36;
    state.attempt.elapsed_ms = 31_980;
    wait(&mut state, 1000);
    assert!(state.attempt.player_is_touched() && state.attempt.columns_left() == 0);
    assert_eq!((state.phase, state.lives), (Phase::Hit, 2));
}

#[test]
fn shooting_the_last_bubble_as_it_touches_clears_the_level() {
    let mut state = playing_with(&[bubble_at(Size::Small, 31, 44)]);
    hold(&mut state, fire(), 20);
    assert_eq!((state.phase, state.lives), (Phase::Cleared { bonus: 320 }, 3));
}
