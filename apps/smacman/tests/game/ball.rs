//! The ball and the paddles.

use std::collections::HashSet;

use smacman::rules::{Court, Event, Paddle, Side};
use tockade_sdk::Random;

use crate::{court, playing, run};

#[test]
fn paddles_start_in_the_middle_and_move_a_pixel_every_30_ms_as_far_as_the_walls() {
    let mut court = playing().court;
    for ms in (20..=900).step_by(20) {
        run(&mut court, [1, -1], 20);
        assert_eq!(court.paddles.map(|p| p.x), [(24 + ms / 30).min(46), (24 - ms / 30).max(2)]);
    }
}

#[test]
fn a_serve_leaves_the_middle_any_of_four_ways_and_is_steeper_at_each_level() {
    let mut random = Random::new(1);
    for level in 1..=3 {
        let serves = (0..40).map(|_| Court::serve(level, [Paddle::CENTRED; 2], &mut random));
        let ways = serves.map(|Court { ball, pot, .. }| {
            assert_eq!(
                (ball.x.at, ball.y.at, ball.x.speed, ball.y.speed, pot),
                (32, 32, 1, level, 1)
            );
            (ball.x.heading, ball.y.heading)
        });
        assert_eq!(ways.collect::<HashSet<_>>(), [(1, 1), (1, -1), (-1, 1), (-1, -1)].into());
    }
}

#[test]
fn each_unit_of_speed_is_a_quarter_of_a_pixel_every_25_ms() {
    for speed in 1..=4 {
        let mut court = court(1, (10, speed), (52, -speed));
        for ms in (20..=1000).step_by(20) {
            run(&mut court, [0; 2], 20);
            let flown = ms / 25 * speed / 4;
            assert_eq!((court.ball.x.at, court.ball.y.at), (10 + flown, 52 - flown));
        }
    }
}

#[test]
fn the_ball_turns_once_on_reaching_either_wall() {
    for (start, wall) in [((5, -1), 4), ((58, 1), 59)] {
        let mut court = court(1, start, (32, 1));
        assert_eq!(run(&mut court, [0; 2], 180), [Event::Wall]);
        assert_eq!(court.ball.x.at, wall);
        assert_eq!((run(&mut court, [0; 2], 20), court.ball.x.at), (vec![], start.0));
    }
}

#[test]
fn a_paddle_returns_a_ball_that_is_one_past_its_end_and_no_further() {
    for (y, miss_row, attacker) in [((7, -4), 3, Side::Green), ((56, 4), 60, Side::Blue)] {
        for (x, returned) in [(22, false), (23, true), (40, true), (41, false)] {
            let mut court = court(2, (x, 1), y);
            let events = run(&mut court, [0; 2], 100);
            if returned {
                assert_eq!((events, court.pot, court.winner), (vec![Event::Return], 2, None));
            } else {
                assert_eq!(
                    (events, court.pot, court.winner),
                    (vec![Event::Miss], 1, Some(attacker))
                );
                assert_eq!(court.ball.y.at, miss_row);
            }
        }
    }
}

#[test]
fn a_ball_that_is_leaving_or_is_already_past_is_not_returned() {
    let mut leaving = court(2, (32, 1), (5, 1));
    assert_eq!((run(&mut leaving, [0; 2], 400), leaving.ball.y.at), (vec![], 9));
    assert_eq!(run(&mut court(2, (32, 1), (6, -1)), [0; 2], 400), [Event::Miss]);
}

#[test]
fn the_ball_moves_across_before_it_meets_the_paddle() {
    assert_eq!(run(&mut court(2, (22, 4), (7, -4)), [0; 2], 40), [Event::Return]);
}

/// The speeds that a ball going right comes off blue's paddle with.
fn spun(level: i32, (vx, vy): (i32, i32), paddle_x: i32, heading: i32) -> (i32, i32) {
    let mut court = court(level, (paddle_x + 6, vx), (7, -vy));
    court.paddles[0].x = paddle_x;
    while court.pot == 1 {
        assert_eq!(court.winner, None);
        run(&mut court, [heading, 0], 20);
    }
    (court.ball.x.speed, court.ball.y.speed)
}

#[test]
fn a_swing_with_the_ball_flattens_its_path_and_one_against_steepens_it() {
    assert_eq!([1, 0, -1].map(|heading| spun(1, (2, 2), 24, heading)), [(3, 1), (2, 2), (1, 3)]);
}

#[test]
fn spin_keeps_speeds_from_1_to_4_and_the_ball_as_steep_as_the_level() {
    assert_eq!(spun(1, (4, 1), 24, 1), (4, 1));
    assert_eq!(spun(1, (1, 4), 24, -1), (1, 4));
    assert_eq!(spun(3, (1, 3), 24, 1), (2, 3));
}

#[test]
fn a_paddle_that_has_stopped_or_is_held_against_a_wall_gives_no_spin() {
    assert_eq!([spun(1, (2, 2), 46, 1), spun(1, (2, 2), 2, -1)], [(2, 2); 2]);

    let mut court = court(2, (30, 2), (10, -2));
    run(&mut court, [1, 0], 180);
    assert_eq!(run(&mut court, [0; 2], 20), [Event::Return]);
    assert_eq!((court.ball.x.speed, court.ball.y.speed), (2, 2));
}

#[test]
fn the_bot_follows_a_ball_that_is_more_than_three_pixels_off() {
    let heading = |x| court(1, (x, 1), (32, 1)).bot_heading(Side::Green);
    assert_eq!([28, 29, 35, 36].map(heading), [-1, 0, 0, 1]);
}
