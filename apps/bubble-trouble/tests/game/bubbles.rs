//! How bubbles bounce and split.

use std::iter;

use bubble_trouble::rules::{Bubble, Size};

use crate::{bubble_at, playing, wait};

fn flight(bubble: Bubble) -> impl Iterator<Item = Bubble> {
    iter::successors(Some(bubble), |bubble| Some(bubble.moved()))
}

#[test]
fn a_small_bubble_falls_and_rebounds_on_its_parabola() {
    let rows: Vec<_> = flight(Bubble::new(Size::Small, 10, 1)).take(14).map(|b| b.y).collect();
    assert_eq!(rows, [30, 30, 30, 31, 33, 35, 37, 39, 42, 46, 50, 54, 50, 46]);
}

#[test]
fn each_size_bounces_between_its_own_apex_and_the_floor() {
    let sizes =
        [(Size::Large, 9, 12, 50, 28), (Size::Medium, 7, 20, 52, 26), (Size::Small, 5, 30, 54, 22)];
    for (size, pixels, apex, landing, period) in sizes {
        let rows: Vec<_> = flight(Bubble::new(size, 4, 1)).take(300).map(|b| b.y).collect();
        assert_eq!(size.pixels(), pixels);
        assert_eq!((rows.iter().min(), rows.iter().max()), (Some(&apex), Some(&landing)));
        assert_eq!(rows[period..], rows[..300 - period]);
    }
}

#[test]
fn a_bubble_crosses_one_column_a_move_and_turns_at_the_walls() {
    let path: Vec<_> = flight(Bubble::new(Size::Medium, 4, 1)).take(300).collect();
    assert!(path.windows(2).all(|pair| (pair[0].x - pair[1].x).abs() == 1));
    assert_eq!(path.iter().map(|b| b.x).min(), Some(3));
    assert_eq!(path.iter().map(|b| b.bounds().right()).max(), Some(60));
}

#[test]
fn a_wall_leaves_the_arc_alone() {
    let rows = |x, dx| flight(Bubble::new(Size::Large, x, dx)).take(20).map(|b| b.y);
    assert!(rows(8, -1).eq(rows(8, 1)));
    assert!(rows(47, 1).eq(rows(8, 1)));
}

#[test]
fn bubbles_move_every_tenth_of_a_second() {
    let mut state = playing(1);
    let columns = [80, 20, 80, 20].map(|ms| {
        wait(&mut state, ms);
        state.attempt.bubbles[0].x
    });
    assert_eq!(columns, [4, 5, 5, 6]);
}

#[test]
fn halves_fly_up_and_apart_and_then_bounce_like_their_size() {
    let halves = bubble_at(Size::Large, 20, 40).halves().unwrap();
    let starts = halves.map(|half| (half.size, half.x, half.y, half.dx));
    assert_eq!(starts, [(Size::Medium, 20, 38, -1), (Size::Medium, 22, 38, 1)]);

    let rows: Vec<_> = flight(halves[0]).take(80).map(|b| b.y).collect();
    assert_eq!((rows[1], rows[12], rows[27]), (34, 10, 52));
    assert_eq!(rows[27..].iter().min(), Some(&20));
}

#[test]
fn a_medium_bubble_leaves_two_small_ones_and_those_leave_nothing() {
    let halves = bubble_at(Size::Medium, 20, 30).halves().unwrap();
    assert_eq!(halves.map(|half| (half.size, half.halves())), [(Size::Small, None); 2]);
}

#[test]
fn wherever_a_bubble_is_split_its_halves_stay_in_the_arena() {
    let arena = tockade_sdk::Rect::new(3, 8, 58, 51);
    let halves = |parent: Bubble| parent.halves().into_iter().flatten();
    let mediums = flight(Bubble::new(Size::Large, 4, 1)).take(200).flat_map(halves);
    for medium in mediums.flat_map(|half| flight(half).take(30)) {
        for bubble in halves(medium).flat_map(|half| flight(half).take(30)).chain([medium]) {
            assert_eq!(bubble.bounds().intersection(arena), Some(bubble.bounds()));
        }
    }
}
