//! How the monsters move, and when they eat.

use smacman::rules::{Court, Event, Gait, Monster, Side};
use tockade_sdk::Random;

use crate::{court, run};

fn places(court: &Court) -> [(i32, i32); 2] {
    court.monsters.map(|monster| (monster.x, monster.y))
}

/// Runs with the ball put back after each step. It is too slow to move within one.
fn run_with_ball_held(court: &mut Court, ms: u32, random: &mut Random) {
    let ball = court.ball;
    for _ in 0..ms / 20 {
        court.step([0; 2], random);
        court.ball = ball;
    }
}

#[test]
fn each_level_starts_them_in_the_other_sides_half() {
    let starts = [1, 2, 3].map(|level| places(&court(level, (32, 1), (32, 1))));
    assert_eq!(starts, [[(5, 56), (58, 7)], [(5, 44), (58, 20)], [(28, 44), (35, 20)]]);
}

#[test]
fn a_monster_eats_a_returned_ball_within_four_pixels_that_is_bound_for_the_paddle_behind_it() {
    for (owner, x, y, inward) in [(Side::Blue, 28, 44, 1), (Side::Green, 35, 20, -1)] {
        let eats = |dx, dy, heading, pot| {
            let mut court = court(3, (x + dx, 1), (y + dy, heading));
            court.pot = pot;
            let events = run(&mut court, [0; 2], 20);
            assert_eq!(court.winner, (events == [Event::Eaten]).then_some(owner));
            court.winner.is_some()
        };
        assert!(eats(4, 4, inward, 2) && eats(-4, -4, inward, 9));
        assert!(!eats(5, 0, inward, 2) && !eats(0, -5, inward, 2));
        assert!(!eats(0, 0, -inward, 2) && !eats(0, 0, inward, 1));
    }
}

#[test]
fn on_level_1_they_set_off_along_the_far_edge_at_a_pixel_every_50_ms() {
    let mut court = court(1, (32, 1), (32, 1));
    for ms in (20..=1000).step_by(20) {
        run(&mut court, [0; 2], 20);
        assert_eq!(places(&court), [(5 + ms / 50, 56), (58 - ms / 50, 7)]);
    }
}

#[test]
fn on_level_1_they_keep_to_the_edge_and_turn_back_at_half_of_the_corners() {
    let (mut court, mut random) = (court(1, (32, 1), (32, 1)), Random::new(1));
    let (mut corners, mut turned_back) = (0, 0);
    for _ in 0..100_000 {
        let before = court.monsters;
        run_with_ball_held(&mut court, 20, &mut random);
        for ((old, new), rows) in before.iter().zip(court.monsters).zip([[35, 56], [7, 28]]) {
            let edges = ([5, 58].contains(&new.x), rows.contains(&new.y));
            assert!((5..=58).contains(&new.x) && (rows[0]..=rows[1]).contains(&new.y));
            assert_ne!(edges, (false, false));
            if new.facing != old.facing {
                assert_eq!(edges, (true, true));
                corners += 1;
                turned_back += i32::from(new.facing == (-old.facing.0, -old.facing.1));
            }
        }
    }
    assert!((46..=54).contains(&(100 * turned_back / corners)), "{turned_back} of {corners}");
}

#[test]
fn on_level_2_one_sweeps_its_line_when_the_ball_comes_in_and_faster_if_they_go_the_same_way() {
    for (vx, stride) in [(1, 2), (-1, 1)] {
        let (mut court, mut random) = (court(2, (32, vx), (29, 1)), Random::new(1));
        run(&mut court, [0; 2], 280);
        assert_eq!(places(&court), [(5, 44), (58, 20)]);
        run(&mut court, [0; 2], 20);
        assert_eq!(court.ball.y.at, 32);
        for steps in 1..70 {
            assert_eq!(places(&court), [((5 + steps * stride).min(58), 44), (58, 20)]);
            run_with_ball_held(&mut court, 100, &mut random);
        }
        let Monster { facing, gait, .. } = court.monsters[0];
        assert_eq!((facing, gait), ((-1, 0), Gait::Sweep { stride: 0 }));
    }
}

#[test]
fn on_level_2_greens_monster_sweeps_when_the_ball_comes_up() {
    let mut court = court(2, (32, -1), (32, -1));
    run(&mut court, [0; 2], 300);
    assert_eq!(places(&court), [(5, 44), (52, 20)]);
}

/// Where the monsters are after `ms` of hunting a ball that stays put.
fn hunted(x: (i32, i32), y: (i32, i32), ms: u32) -> [(i32, i32); 2] {
    let mut court = court(3, x, y);
    run_with_ball_held(&mut court, ms, &mut Random::new(1));
    places(&court)
}

#[test]
fn on_level_3_one_steps_after_the_ball_every_180_ms_and_strides_if_it_is_getting_away() {
    assert_eq!(hunted((50, 1), (50, 1), 160)[0], (28, 44));
    assert_eq!(hunted((50, 1), (50, 1), 180), [(30, 45), (35, 20)]);
    assert_eq!(hunted((50, -1), (36, 1), 360), [(30, 42), (35, 20)]);
    assert_eq!(hunted((10, -1), (10, -1), 360), [(28, 44), (31, 18)]);
}

#[test]
fn on_level_3_they_rest_unless_the_ball_is_in_their_half_and_going_in() {
    for y in [(50, -1), (10, 1), (31, 1), (32, -1)] {
        assert_eq!(hunted((50, 1), y, 900), [(28, 44), (35, 20)]);
    }
}

#[test]
fn on_level_3_one_never_steps_past_the_ball_or_off_its_ground() {
    assert_eq!(hunted((31, 1), (46, 1), 1800)[0], (31, 46));
    assert_eq!(hunted((59, -1), (32, 1), 9000)[0], (58, 35));
    assert_eq!(hunted((4, 1), (5, -1), 9000)[1], (5, 7));
}
