//! The ball and the paddles.

use crazyball::rules::keys::{KEY_UP, KEY0, KEY2};
use crazyball::rules::{BallColour, Controls, Event, Phase, Side, State, joypad};

use crate::{REST, at, byte, hold, joy, key, playing, tap, wait_out_phase};

const LOWER: usize = Side::Lower as usize;
const UPPER: usize = Side::Upper as usize;

/// Play, with the ball about to take this step from this place.
fn flying((x, dx): (i32, i32), (y, dy): (i32, i32)) -> State {
    let mut state = playing(0, false);
    (state.rally.x, state.rally.dx, state.rally.y, state.rally.dy) = (x, dx, y, dy);
    state
}

fn stride(state: &mut State) -> (i32, i32) {
    let (x, y) = (state.rally.x, state.rally.y);
    state.step(REST);
    (state.rally.x - x, state.rally.y - y)
}

#[test]
fn the_byte_and_the_difficulty_set_the_serve() {
    let easy = [(2, -1), (2, -3), (2, -5), (2, -7), (-2, -1), (-2, -3), (-2, -5), (-2, -7)];
    for (direction, (dx, dy)) in (0..).zip(easy) {
        for (hard, pace) in [(false, 1), (true, 2)] {
            let mut state = at(Phase::Direction(None));
            state.hard = hard;
            state.step(byte(direction));
            state.phase = Phase::Playing;
            assert_eq!((state.rally.x, state.rally.y, state.rally.paddles), (240, 730, [200; 2]));
            assert_eq!(stride(&mut state), (dx * pace, dy * pace));
        }
    }
}

#[test]
fn direction_3_on_easy_comes_to_the_upper_paddle_on_step_102_at_444() {
    let mut state = playing(3, false);
    assert_eq!((wait_out_phase(&mut state), state.rally.x), (102 * 20, 444));
    assert_eq!(state.phase, Phase::Over { winner: Side::Lower });
}

#[test]
fn a_wall_puts_even_a_fast_ball_on_its_limit_and_counts_once() {
    for (x, limit) in [((11, -8), 10), ((469, 8), 470)] {
        let mut state = flying(x, (400, 1));
        assert_eq!((state.step(REST), state.rally.x), (Some(Event::Bounce), limit));
        assert_eq!(stride(&mut state), (-x.1, 1));
        assert_eq!((state.rally.bounces, state.rally.scores), (1, [0, 0]));
    }
}

#[test]
fn a_ball_that_only_reaches_a_limit_has_not_bounced() {
    for (x, y) in [((12, -2), (21, -1)), ((468, 2), (779, 1))] {
        assert_eq!(flying(x, y).step(REST), None);
    }
}

#[test]
fn a_paddle_returns_a_ball_up_to_five_past_its_ends_at_the_same_angle_and_scores() {
    for (y, limit, defender, winner) in
        [((21, -28), 20, UPPER, Side::Lower), ((779, 28), 780, LOWER, Side::Upper)]
    {
        for x in [195, 285] {
            let mut state = flying((x - 2, 2), y);
            assert_eq!((state.step(REST), state.rally.y), (Some(Event::Bounce), limit));
            assert_eq!(stride(&mut state), (2, -y.1));
            assert_eq!((state.rally.bounces, state.rally.scores[defender]), (1, 1));
            assert_eq!(state.rally.scores[1 - defender], 0);
        }
        for x in [194, 286] {
            let mut state = flying((x - 2, 2), y);
            state.rally.scores[defender] = 50;
            assert_eq!(
                (state.step(REST), state.phase),
                (Some(Event::Miss), Phase::Over { winner })
            );
            hold(&mut state, REST, 500);
            assert_eq!((state.rally.x, state.rally.y, state.rally.bounces), (x, y.0 + y.1, 0));
        }
    }
}

#[test]
fn a_corner_counts_two() {
    let mut state = flying((11, -8), (21, -28));
    state.rally.paddles[UPPER] = 15;
    state.step(REST);
    assert_eq!((state.rally.x, state.rally.y, state.rally.bounces), (10, 20, 2));
}

#[test]
fn time_is_whole_seconds_of_play() {
    let mut state = playing(0, false);
    hold(&mut state, REST, 1980);
    assert_eq!(state.rally.seconds(), 1);
    state.step(REST);
    assert_eq!(state.rally.seconds(), 2);
}

#[test]
fn the_ball_starts_red_and_is_invisible_every_sixth_bounce_until_the_game_is_over() {
    use BallColour::*;
    let mut state = playing(0, false);
    for colour in [Red, Yellow, Blue, Green, Ink, Paper, Red, Yellow] {
        state.phase = Phase::Playing;
        assert_eq!(state.ball_colour(), colour);
        state.phase = Phase::Over { winner: Side::Upper };
        assert_eq!(state.ball_colour(), if colour == Paper { Red } else { colour });
        state.rally.bounces += 1;
    }
}

#[test]
fn a_key_moves_the_lower_paddle_25_a_press_and_repeats_every_200_ms() {
    for (held, way) in [(KEY2, -25), (KEY0, 25)] {
        let mut state = playing(0, false);
        (0..3).for_each(|_| tap(&mut state, key(held)));
        for ms in (0..=800).step_by(20) {
            state.step(key(held));
            assert_eq!(state.rally.paddles, [200 + way * (4 + ms / 200), 200]);
        }
    }
}

#[test]
fn paddles_stop_at_the_walls_from_wherever_they_were() {
    for (from, keys, joypad, to) in [(3, KEY2, joypad::LEFT, 0), (397, KEY0, joypad::RIGHT, 400)] {
        let mut state = playing(0, true);
        state.rally.paddles = [from; 2];
        state.step(Controls { keys, joypad, byte: None });
        assert_eq!(state.rally.paddles, [to; 2]);
    }
}

#[test]
fn the_joypad_moves_the_upper_paddle_by_the_pace_every_10_ms_and_both_ways_cancel() {
    let both = joypad::LEFT | joypad::RIGHT;
    for (hard, held, moved) in [
        (false, joypad::LEFT, -10),
        (false, joypad::RIGHT | joypad::B, 10),
        (true, joypad::RIGHT, 20),
        (true, joypad::RIGHT | joypad::UP, 40),
        (false, both, 0),
    ] {
        let mut state = playing(0, hard);
        hold(&mut state, joy(held), 100);
        assert_eq!(state.rally.paddles, [200, 200 + moved]);
    }
}

#[test]
fn there_is_one_boost_a_game_for_whoever_is_first() {
    let boosts = [key(KEY_UP), joy(joypad::UP), joy(joypad::SELECT)];
    for first in boosts {
        let mut state = playing(1, true);
        assert_eq!(state.step(first), Some(Event::Boost));
        assert_eq!(stride(&mut state), (8, -12));
        boosts.into_iter().for_each(|again| tap(&mut state, again));
        assert_eq!(stride(&mut state), (8, -12));
    }
}

#[test]
fn the_cpu_keeps_its_paddle_under_the_ball_and_never_loses() {
    for (direction, hard) in (0..8).flat_map(|direction| [(direction, false), (direction, true)]) {
        let mut state = playing(direction, hard);
        state.against_cpu = true;
        while state.rally.scores[LOWER] < 20 {
            state.rally.paddles[LOWER] = (state.rally.x - 40).clamp(0, 400);
            state.step(if state.rally.scores[LOWER] == 10 { key(KEY_UP) } else { REST });
            assert_eq!(state.phase, Phase::Playing);
            assert_eq!(state.rally.paddles[UPPER], (state.rally.x - 40).clamp(0, 400));
        }
        assert_eq!(state.solo_score(), Some(20));
    }
    assert_eq!(playing(0, false).solo_score(), None);
}
