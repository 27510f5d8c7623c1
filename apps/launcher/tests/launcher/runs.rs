//! When the launcher ends a game.

use launcher::{Ending, Run};

#[test]
fn a_game_is_ended_only_once_its_own_countdown_is_overdue() {
    let run = Run { age_ms: 500_000, ..Run::game(1) };
    assert_eq!(
        [62_999, 63_000].map(|idle_ms| run.ending(idle_ms, 60)),
        [None, Some(Ending::Abandoned)]
    );
}

#[test]
fn a_game_that_started_long_after_the_last_input_has_its_full_time() {
    let ending = |age_ms| Run { age_ms, ..Run::game(1) }.ending(u32::MAX, 60);
    assert_eq!([62_999, 63_000].map(ending), [None, Some(Ending::Abandoned)]);
}

#[test]
fn with_no_idle_time_or_a_huge_one_a_game_is_never_ended() {
    let run = Run { age_ms: u32::MAX, ..Run::game(1) };
    assert_eq!([0, u32::MAX].map(|idle_s| run.ending(u32::MAX, idle_s)), [None, None]);
}

#[test]
fn a_demo_is_ended_after_its_turn_whatever_it_is_doing() {
    for (idle_s, turn_ms) in [(60, 20_000), (0, 20_000), (5, 5000)] {
        let ending = |age_ms| Run { age_ms, ..Run::demo(1) }.ending(u32::MAX, idle_s);
        assert_eq!([turn_ms - 1, turn_ms].map(ending), [None, Some(Ending::DemoOver)]);
    }
}

#[test]
fn a_demo_that_ignores_an_input_is_ended() {
    assert_eq!(Run { age_ms: 1000, ..Run::demo(1) }.ending(200, 60), Some(Ending::DemoOver));
}
