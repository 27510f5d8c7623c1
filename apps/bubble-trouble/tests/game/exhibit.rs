//! The game on an exhibit: its sound, its prompts, a lost pad and its demo.

use bubble_trouble::BubbleTrouble;
use bubble_trouble::rules::{Phase, Size, State};
use tockade_sdk::{Button, Control, Game, Input, Pad, Random, STEP_MS, Sound};

use crate::picture::{game, picture};
use crate::{bubble_at, fire, playing, playing_with};

const WIRED: &[Control] = &[Control::X, Control::Y, Control::A, Control::B, Control::Start];
const RADIO: &[Control] = &[Control::X, Control::A];

fn track(file: u8) -> Option<Sound> {
    Some(Sound::new(2, file))
}

#[test]
fn each_screen_has_its_music_but_for_a_hit_or_a_pause() {
    let music = |phase, level| game(State { phase, ..playing(level) }).music();
    assert_eq!(music(Phase::Title, 3), track(1));
    for phase in [Phase::Intro, Phase::Playing, Phase::Cleared { bonus: 0 }] {
        assert_eq!([1, 2, 3].map(|level| music(phase, level)), [2, 3, 3].map(track));
    }
    assert_eq!([music(Phase::GameOver, 1), music(Phase::Won, 3)], [5, 7].map(track));
    assert_eq!(music(Phase::Hit, 1), None);
    assert_eq!(game(State { paused: true, ..playing(1) }).music(), None);
}

/// The effects of the next `ms`, with this pad.
fn effects(state: State, pad: Pad, ms: u32) -> Vec<Sound> {
    let mut game = game(state);
    let step = |_| {
        game.update(&pad.into());
        game.effect()
    };
    (0..ms / STEP_MS).filter_map(step).collect()
}

#[test]
fn a_shot_pops_once_and_holds_the_music_off_for_a_second() {
    let state = playing_with(&[bubble_at(Size::Small, 31, 40)]);
    assert_eq!(effects(state, fire(), 1000), [Sound::new(2, 6).lasting_ms(1000)]);
}

#[test]
fn a_touch_and_the_end_of_the_time_sound_alike() {
    let touched = playing_with(&[bubble_at(Size::Small, 31, 50)]);
    assert_eq!(effects(touched, Pad::AT_REST, 1000), [Sound::new(2, 4)]);
    let untouchable = State { invulnerable: true, ..playing(1) };
    assert_eq!(effects(untouchable, Pad::AT_REST, 33_000), [Sound::new(2, 4)]);
}

fn says(state: State, pad: Pad, text: &str) -> bool {
    let mut game = game(state);
    game.update(&pad.into());
    picture(&game).says(text)
}

#[test]
fn the_title_gives_the_aim_and_names_the_controls_that_the_pad_has() {
    for (controls, lines) in [
        (WIRED, ["STICK TO DODGE", "A TO SHOOT", "PRESS A"]),
        (RADIO, ["STICK TO DODGE", "FIRE TO SHOOT", "PRESS FIRE"]),
        (&[Control::Tilt, Control::A], ["TILT TO DODGE", "FIRE TO SHOOT", "PRESS FIRE"]),
    ] {
        for line in lines.into_iter().chain(["POP ALL BUBBLES"]) {
            assert!(says(State::default(), Pad::AT_REST.fitted_with(controls), line), "{line}");
        }
    }
}

#[test]
fn either_pad_starts_a_game_and_plays_it_while_the_other_is_ignored() {
    for player in [0, 1] {
        let mut game = game(State::default());
        let mut step = |own: Pad, other: Pad| {
            game.update(&if player == 0 { [own, other] } else { [other, own] }.into());
            game.state.clone()
        };
        assert_eq!(step(fire(), Pad::AT_REST).phase, Phase::Intro);
        let (right, left) = (Pad::AT_REST.pushing(Pad::FULL, 0), fire().pushing(-Pad::FULL, 0));
        let state = (0..95).map(|_| step(right, left)).reduce(|_, last| last).unwrap();
        assert_eq!((state.attempt.player.x, state.attempt.arrow), (39, None));
    }
}

#[test]
fn a_lost_pad_is_reported_and_the_game_goes_on() {
    let pad = Pad::AT_REST.fitted_with(RADIO);
    assert!(says(State::default(), pad.lost(), "NO PAD SIGNAL"));
    assert!(says(playing(1), pad.lost(), "NO PAD SIGNAL"));
    assert!(!says(playing(1), pad, "NO PAD SIGNAL"));

    let mut game = game(playing(1));
    game.update(&pad.lost().into());
    assert_eq!(game.state.attempt.elapsed_ms, STEP_MS);
}

#[test]
fn no_frame_of_the_title_is_like_the_last() {
    let mut game = game(State::default());
    for _ in 0..1024 {
        let before = picture(&game);
        game.update(&Input::default());
        assert!(picture(&game) != before);
    }
}

/// The state at each step of a demo.
fn demo(seed: u64) -> impl Iterator<Item = State> {
    let mut game = BubbleTrouble::new(Random::new(seed));
    std::iter::repeat_with(move || {
        let input = BubbleTrouble::DEMO.unwrap()(&mut game);
        game.update(&input);
        game.state.clone()
    })
}

#[test]
fn the_demo_wins_most_games_and_not_in_the_same_way() {
    let ending =
        |seed| demo(seed).find(|state| matches!(state.phase, Phase::Won | Phase::GameOver));
    let wins = (0..40).filter_map(ending).filter(|state| state.phase == Phase::Won);
    let scores: Vec<_> = wins.map(|state| state.score).collect();
    assert!(scores.len() >= 30 && scores.iter().any(|&score| score != scores[0]), "{scores:?}");
}

#[test]
fn the_demo_starts_another_game_after_each() {
    let mut phases = demo(0).take(20_000).map(|state| state.phase);
    assert!(phases.any(|phase| matches!(phase, Phase::Won | Phase::GameOver)));
    assert!(phases.any(|phase| phase == Phase::Playing));
}

#[test]
fn what_an_operator_left_on_does_not_outlast_them() {
    let mut over = game(State { phase: Phase::GameOver, invulnerable: true, ..playing(1) });
    (0..60).for_each(|_| over.update(&Input::default()));
    over.update(&Pad::default().pressing(Button::A).into());
    assert!(over.is_at_title() && !over.state.invulnerable);
    over.update(&Input::typed(b'p'));
    assert!(!over.is_at_title(), "the idle countdown must end a pause there too");
}

#[test]
fn a_game_that_the_operator_helped_earns_no_high_score() {
    for (key, score) in [(b' ', 90), (b'n', 0), (b'I', 0)] {
        let mut game = game(State { score: 90, ..playing(1) });
        game.update(&Input::typed(key));
        assert_eq!(game.final_scores(), [None; 2]);
        (game.state.phase, game.state.invulnerable) = (Phase::GameOver, false);
        assert_eq!(game.final_scores(), [Some(score), None]);
    }
}
