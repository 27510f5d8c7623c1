//! Choosing a game, and the cycle of demos.

use launcher::{Entry, Menu, Run, Screen};
use tockade_sdk::{Button, Canvas, Control, Input, Pad, Random, STEP_MS, Sound};

use crate::{app, label};

const PRESS: fn() -> Pad = || Pad::AT_REST.pressing(Button::A);

/// Apps 1 and up, each with a demo or without, a step after power-on.
fn menu(demos: &[bool]) -> Menu {
    let mut menu = Menu::EMPTY;
    menu.idle_s = 60;
    for (number, &has_demo) in (1..).zip(demos) {
        let app = app(&format!("game-{number}"), Some(label(b"", has_demo.into())));
        menu.entries.push(Entry::new(number, &app)).unwrap();
    }
    menu.step(&Input::default(), false);
    menu
}

fn chosen(menu: &Menu) -> u32 {
    menu.chosen().unwrap().app
}

fn stick(x: i32) -> Input {
    Pad::AT_REST.pushing(x, 0).into()
}

/// Keeps the controls as they are for up to a minute, and returns the first launch and its time.
fn hold(menu: &mut Menu, input: Input) -> Option<(Run, u32)> {
    (1..3000).find_map(|step| menu.step(&input, false).map(|run| (run, step * STEP_MS)))
}

fn wait(menu: &mut Menu) -> Option<(Run, u32)> {
    hold(menu, Input::default())
}

fn picture(menu: &Menu) -> Canvas {
    let mut canvas = Canvas::default();
    menu.draw(&mut canvas);
    canvas
}

#[test]
fn each_flick_of_a_stick_moves_one_place_and_the_row_goes_round() {
    let mut menu = menu(&[true; 3]);
    let after = |x| {
        menu.step(&stick(x), true);
        (chosen(&menu), menu.effect().is_some())
    };
    assert_eq!(
        [2047, 2047, 0, 2047, 0, 2047, -2048].map(after),
        [(2, true), (2, false), (2, false), (3, true), (3, false), (1, true), (3, true)]
    );
}

#[test]
fn either_player_chooses_and_starts_with_a_or_start() {
    for (player, button) in [(0, Button::A), (1, Button::A), (1, Button::Start)] {
        let mut menu = menu(&[true; 3]);
        for pad in [Pad::AT_REST.pushing(-2048, 0), Pad::AT_REST.pressing(button)] {
            let mut input = Input::default();
            input.pads[player] = pad;
            menu.step(&input, true);
        }
        assert_eq!(menu.effect(), Some(Sound::SELECT));
        assert_eq!(wait(&mut menu), Some((Run::game(3), 400)));
    }
}

#[test]
fn a_pad_that_only_tilts_works_the_menu() {
    let mut menu = menu(&[true; 3]);
    let pad = Pad::AT_REST.fitted_with(&[Control::X, Control::Tilt, Control::A]);
    menu.step(&pad.pushing(400, 0).into(), true);
    assert_eq!(chosen(&menu), 2);
}

#[test]
fn a_stick_that_sticks_or_trembles_moves_once_and_does_not_hold_off_the_demos() {
    let mut menu = menu(&[true; 7]);
    let lost = Pad::AT_REST.lost().into();
    for input in [stick(700), stick(650), stick(700), lost, stick(700)] {
        menu.step(&input, false);
    }
    assert_eq!(hold(&mut menu, stick(700)), Some((Run::demo(2), 14_920)));
}

#[test]
fn an_idle_menu_falls_silent_and_cycles_through_the_games_that_have_demos() {
    let mut menu = menu(&[true, false, true]);
    assert_eq!(menu.music(), Some(Sound::MENU_MUSIC));
    let next = |_| {
        let (run, after_ms) = wait(&mut menu).unwrap();
        menu.resume(Run { age_ms: 20_000, ..run }, 100_000);
        assert_eq!(menu.music(), None);
        (run, after_ms)
    };
    assert_eq!(
        [0; 3].map(next),
        [(Run::demo(1), 14_980), (Run::demo(3), 3000), (Run::demo(1), 3000)]
    );
}

#[test]
fn with_no_demos_an_idle_menu_is_silent_until_someone_comes() {
    let mut menu = menu(&[false; 2]);
    assert_eq!((wait(&mut menu), menu.music()), (None, None));
    menu.step(&stick(300), true);
    assert_eq!(menu.music(), Some(Sound::MENU_MUSIC));
}

#[test]
fn a_menu_that_is_on_trial_has_no_music() {
    let mut menu = menu(&[false; 2]);
    menu.is_silent = true;
    assert_eq!(menu.music(), None);
}

#[test]
fn a_demo_that_ends_at_once_or_cannot_start_is_passed_over() {
    let mut menu = menu(&[true; 3]);
    let (run, _) = wait(&mut menu).unwrap();
    menu.resume(run, 15_000);
    let (run, _) = wait(&mut menu).unwrap();
    menu.refuse(run);
    assert_eq!((run, wait(&mut menu)), (Run::demo(2), Some((Run::demo(3), 3000))));
}

#[test]
fn the_input_that_ends_a_demo_chooses_nothing() {
    let mut menu = menu(&[true; 3]);
    menu.resume(Run { age_ms: 5000, ..Run::demo(2) }, 10);
    for _ in 0..20 {
        menu.step(&PRESS().pushing(2047, 0).into(), true);
    }
    assert_eq!(hold(&mut menu, stick(2047)), Some((Run::demo(2), 15_100)));
}

#[test]
fn a_game_that_cannot_start_is_reported_and_the_menu_goes_on() {
    let mut menu = menu(&[false; 2]);
    menu.step(&PRESS().into(), true);
    let (run, _) = wait(&mut menu).unwrap();
    menu.refuse(run);
    menu.step(&Input::default(), false);
    assert_eq!((menu.screen(), menu.effect()), (Screen::Refusal, Some(Sound::BACK)));
    assert_eq!(picture(&menu).get(9, 58), Some(tockade_sdk::rgb(0xFF3828)));

    assert_eq!(wait(&mut menu), None);
    menu.step(&PRESS().into(), true);
    assert_eq!(wait(&mut menu), Some((run, 400)));
}

#[test]
fn with_no_games_it_says_so_and_launches_nothing() {
    let mut menu = menu(&[]);
    assert_eq!(hold(&mut menu, PRESS().pushing(2047, 0).into()), None);
    let mut captioned = picture(&menu);
    captioned.caption(46, tockade_sdk::rgb(0xFFFFFF), "INSTALL ONE");
    assert!(captioned == picture(&menu), "the words are there already");
}

#[test]
fn under_mashing_every_frame_is_drawn_and_differs_from_the_last() {
    let mut random = Random::new(1);
    for games in 1..=7 {
        let mut menu = menu(&[true; 7][..games]);
        for _ in 0..600 {
            let before = picture(&menu);
            let pad = if random.between(0, 99) == 0 { PRESS() } else { Pad::AT_REST };
            let x = if random.between(0, 5) == 0 { random.between(-2048, 2047) } else { 0 };
            if let Some(run) = menu.step(&pad.pushing(x, 0).into(), true) {
                menu.resume(run, 0);
            }
            assert!(menu.screen() == Screen::Opening || picture(&menu) != before);
        }
    }
}

#[test]
fn the_chosen_game_stays_chosen_while_others_come_and_go() {
    let mut menu = menu(&[true; 3]);
    let (first, third) = (menu.entries[0].clone(), menu.entries[2].clone());
    menu.step(&stick(2000), true);
    for app in [1, 3, 3, 9] {
        menu.withdraw(app);
        assert_eq!(chosen(&menu), 2);
    }
    menu.offer(third);
    menu.offer(first);
    let row: Vec<_> = menu.entries.iter().map(|entry| entry.app).collect();
    assert_eq!((row, chosen(&menu)), (vec![1, 2, 3], 2));
}

#[test]
fn a_game_that_is_withdrawn_as_it_opens_starts_no_other() {
    let mut menu = menu(&[false; 2]);
    menu.step(&PRESS().into(), true);
    menu.withdraw(1);
    assert_eq!((wait(&mut menu), chosen(&menu)), (None, 2));
}

#[test]
fn the_demos_pass_over_a_withdrawn_game() {
    let mut menu = menu(&[true, true, false, true]);
    let (run, _) = wait(&mut menu).unwrap();
    menu.resume(run, u32::MAX);
    menu.withdraw(2);
    assert_eq!(wait(&mut menu).unwrap().0, Run::demo(4));
}

#[test]
fn with_every_game_withheld_nothing_starts_and_nobody_is_told_to_install_one() {
    let mut menu = menu(&[true]);
    let game = menu.entries[0].clone();
    menu.withdraw(1);
    assert_eq!((hold(&mut menu, PRESS().into()), menu.music()), (None, None));
    let with_none_installed = picture(&menu);
    menu.has_withheld = true;
    assert!(picture(&menu) != with_none_installed);
    menu.offer(game);
    assert_eq!(wait(&mut menu).unwrap().0, Run::demo(1));
}

#[test]
fn on_32_rows_the_chosen_icon_is_whole_above_its_title_and_the_prompt() {
    let (mut menu, mut canvas) = (menu(&[true; 3]), Canvas::SHORT);
    let pad = Pad::AT_REST.fitted_with(&[Control::X, Control::A, Control::Start]);
    menu.step(&pad.into(), false);
    menu.draw(&mut canvas);
    assert!(canvas.area().height == 32 && canvas.says("GAME 1") && canvas.says("PRESS A"));
    for (y, row) in (2..).zip(menu.chosen().unwrap().icon) {
        assert!((24..).zip(row).all(|(x, colour)| canvas.get(x, y) == Some(colour)));
    }
}
