//! From the welcome to the last screen.

use std::collections::BTreeSet;

use crazyball::rules::keys::{KEY_UP, KEY0, KEY1, KEY2};
use crazyball::rules::{BallColour, Event, Phase, Rally, Side, State, joypad};
use tockade_sdk::Random;

use crate::{REST, at, byte, hold, joy, key, playing, tap, wait_out_phase};

const OVER: Phase = Phase::Over { winner: Side::Upper };

#[test]
fn the_welcome_is_blank_then_adds_a_line_each_half_second_whatever_is_pressed() {
    let mut state = State::new(Random::new(1));
    for ms in (0..2500).step_by(20) {
        assert_eq!((state.phase, state.welcome_lines()), (Phase::Welcome, ms / 500));
        state.step(if ms % 40 == 0 { key(KEY0 | KEY1) } else { REST });
    }
    assert_eq!((state.phase, state.hard, state.against_cpu), (Phase::Difficulty, false, false));
}

#[test]
fn up_picks_a_menus_first_choice_and_down_its_second_on_keys_and_joypad() {
    for (up, down) in [(key(KEY_UP), key(KEY1)), (joy(joypad::UP), joy(joypad::DOWN))] {
        let (mut difficulty, mut opponent) = (at(Phase::Difficulty), at(Phase::Opponent));
        for (press, second) in
            [(up, false), (down, true), (down, true), (key(KEY2), true), (up, false)]
        {
            tap(&mut difficulty, press);
            tap(&mut opponent, press);
            assert_eq!((difficulty.hard, opponent.against_cpu), (second, second));
        }
    }
}

#[test]
fn key0_a_or_start_confirms_once_however_long_it_is_held() {
    for press in [key(KEY0), joy(joypad::A), joy(joypad::START)] {
        for (menu, next) in
            [(Phase::Difficulty, Phase::Direction(None)), (Phase::Opponent, Phase::Countdown)]
        {
            let mut state = at(menu);
            assert_eq!((hold(&mut state, press, 900), state.phase), (vec![Event::Confirmed], next));
        }
    }
}

#[test]
fn only_the_bytes_0_to_7_raw_or_as_digits_are_a_direction() {
    for value in 0..=255 {
        let mut state = at(Phase::Direction(None));
        state.step(byte(value));
        let expected = (value & !7 == 0 || value & !7 == 0x30).then_some(value & 7);
        assert_eq!(state.phase, Phase::Direction(expected));
    }
}

#[test]
fn a_byte_is_heard_only_while_one_is_asked_for() {
    use Phase::*;
    for phase in
        [Welcome, Difficulty, Direction(Some(1)), Opponent, Countdown, Playing, Paused, OVER]
    {
        let (mut told, mut untold) = (at(phase), at(phase));
        tap(&mut told, byte(7));
        tap(&mut untold, REST);
        assert_eq!(told, untold);
    }
}

#[test]
fn the_direction_is_awaited_for_ever_and_then_shown_for_two_seconds() {
    let mut state = at(Phase::Direction(None));
    hold(&mut state, REST, 60_000);
    state.step(byte(2));
    assert_eq!((wait_out_phase(&mut state), state.phase), (2000, Phase::Opponent));
}

#[test]
fn a_visitor_who_only_confirms_plays_against_the_cpu_every_time() {
    let mut state = at(Phase::Difficulty);
    for _ in 0..2 {
        while state.phase != Phase::Playing {
            tap(&mut state, key(KEY0));
        }
        assert!(state.against_cpu);
        wait_out_phase(&mut state);
    }
}

#[test]
fn key0_draws_any_direction_at_random() {
    let draw = |seed| {
        let mut state = State::new(Random::new(seed));
        state.phase = Phase::Direction(None);
        state.step(key(KEY0));
        let Phase::Direction(Some(direction)) = state.phase else { panic!("{state:?}") };
        assert_eq!(state.rally, Rally::serve(direction, false));
        direction
    };
    assert_eq!((0..100).map(draw).collect::<BTreeSet<_>>(), (0..8).collect());
}

#[test]
fn the_countdown_names_the_opponent_then_counts_3_2_1_0_for_a_second_each() {
    let mut state = at(Phase::Countdown);
    for (count, next) in [None, Some(3), Some(2), Some(1), Some(0)].into_iter().zip([3, 2, 1, 0, 9])
    {
        assert_eq!((state.phase, state.count()), (Phase::Countdown, count));
        assert_eq!((hold(&mut state, REST, 980), state.count()), (vec![], count));
        assert_eq!(state.step(REST), (next <= 3).then_some(Event::Count(next)));
    }
    assert_eq!((state.phase, state.rally.elapsed_ms), (Phase::Playing, 0));
}

#[test]
fn key1_or_start_stops_everything_until_the_next_press() {
    for (stop, resume) in [(key(KEY1), joy(joypad::START)), (joy(joypad::START), key(KEY1))] {
        let mut state = playing(0, false);
        hold(&mut state, REST, 500);
        let rally = state.rally.clone();
        hold(&mut state, stop, 3000);
        hold(&mut state, key(KEY0 | KEY_UP), 3000);
        assert_eq!(state.phase, Phase::Paused);
        state.step(resume);
        assert_eq!((state.phase, state.rally), (Phase::Playing, rally));
    }
}

#[test]
fn the_cpus_joypad_is_dead_in_play_and_in_a_pause() {
    for phase in [Phase::Playing, Phase::Paused] {
        let (mut pressed, mut left_alone) = (at(phase), at(phase));
        (pressed.against_cpu, left_alone.against_cpu) = (true, true);
        tap(&mut pressed, joy(!joypad::RIGHT));
        tap(&mut left_alone, REST);
        assert_eq!(pressed, left_alone);
    }
}

#[test]
fn after_three_seconds_the_last_screen_adds_a_disc_a_second() {
    use BallColour::*;
    let discs = [(Red, 240), (Yellow, 180), (Blue, 120), (Green, 60)];
    let mut state = at(OVER);
    for out in [0, 0, 0, 1, 2, 3, 4, 4] {
        assert_eq!(state.discs(), &discs[..out]);
        hold(&mut state, REST, 980);
        assert_eq!(state.discs(), &discs[..out]);
        state.step(REST);
    }
}

#[test]
fn after_a_second_a_press_starts_again_from_the_difficulty_with_all_reset() {
    for press in [key(KEY0), joy(joypad::START)] {
        let mut state = playing(3, true);
        (state.hard, state.against_cpu) = (true, true);
        tap(&mut state, key(KEY_UP));
        wait_out_phase(&mut state);
        hold(&mut state, REST, 940);
        tap(&mut state, press);
        assert_eq!(state.phase, OVER);
        hold(&mut state, press, 500);
        assert_eq!((state.phase, state.hard, state.against_cpu), (Phase::Difficulty, false, false));
        assert_eq!(state.rally, Rally::serve(0, false));
    }
}

#[test]
fn only_a_game_against_the_cpu_earns_a_high_score() {
    use tockade_sdk::Game;
    let mut game = crate::game(playing(0, false));
    game.state.rally.scores = [7, 8];
    assert_eq!(game.final_scores(), [None; 2]);
    game.state.phase = Phase::Over { winner: crazyball::rules::Side::Upper };
    assert_eq!(game.final_scores(), [Some(0), None]);
    game.state.against_cpu = true;
    assert_eq!(game.final_scores(), [Some(7), None]);
}
