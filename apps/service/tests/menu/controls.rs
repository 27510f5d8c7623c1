//! The menu worked with the exhibit's own controls.

use service::{Level, Order, Page, Reading};
use tockade_platform::abi::driver::service::EVERY_GAME;
use tockade_sdk::Control::{self, A, B, Start, Tilt, X, Y};
use tockade_sdk::{Button, Canvas, Pad, Random};

use crate::Rig;

const STICK: &[Control] = &[X, Y, A, B, Start];

/// `<>^v` flick the stick, `a` and `b` tap, `A` holds for 2.1 s, and `H` holds for 4 s.
fn work(rig: &mut Rig, controls: &[Control], moves: &str) {
    let rest = Pad::AT_REST.fitted_with(controls);
    for sign in moves.chars() {
        rig.step(rest);
        rig.step(match sign {
            '<' => rest.pushing(-2000, 0),
            '>' => rest.pushing(2000, 0),
            '^' => rest.pushing(0, -2000),
            'v' => rest.pushing(0, 2000),
            'b' => rest.pressing(Button::B),
            _ => rest.pressing(Button::A),
        });
        let held_steps = match sign {
            'A' => 105,
            'H' => 200,
            _ => 0,
        };
        (0..held_steps).for_each(|_| rig.step(rest.holding(Button::A)));
        rig.step(rest);
    }
}

#[test]
fn any_pad_can_set_the_brightness_and_leave() {
    let ways: [(&[Control], _); 3] =
        [(STICK, "vavvv^bba"), (&[Tilt, A], ">a<<a<<a"), (&[A], "aAaaaaaaaaAaaaaaaaA")];
    for (controls, moves) in ways {
        let mut rig = Rig::new();
        work(&mut rig, controls, moves);
        assert_eq!((rig.booth.levels, rig.menu.is_open()), ([100, 80], false), "{controls:?}");
    }
}

#[test]
fn the_panel_cannot_be_dimmed_to_nothing_but_the_sound_can() {
    let mut rig = Rig::new();
    work(&mut rig, STICK, "a<<<<<<<<<<<<ava<<<<<<<<<<<<");
    assert_eq!((rig.booth.levels, rig.menu.page()), ([0, 10], Page::Level(Level::Brightness)));
}

#[test]
fn only_a_long_hold_on_yes_erases_scores() {
    let ways: [(&[Control], _, _); 2] = [(STICK, "^^aHava", "aaAAa"), (&[A], "aaaaaaaAHAa", "AAA")];
    for (controls, to_yes, too_short) in ways {
        let mut rig = Rig::new();
        work(&mut rig, controls, &format!("{to_yes}{too_short}"));
        rig.wait(5000);
        assert_eq!((rig.menu.chosen().label.as_str(), rig.booth.orders.len()), ("yes", 0));
        work(&mut rig, controls, "H");
        assert_eq!(rig.booth.orders, [Order::ResetScores(EVERY_GAME)], "{controls:?}");
    }
}

#[test]
fn another_button_that_has_stuck_does_not_finish_the_hold() {
    let (mut rig, rest) = (Rig::new(), Pad::AT_REST.fitted_with(STICK));
    work(&mut rig, STICK, "^^av");
    let stuck = [rest.holding(Button::Start), rest.holding(Button::A)];
    rig.menu.step([stuck[0].pressing(Button::A), stuck[1]], &mut rig.booth);
    (0..300).for_each(|_| rig.menu.step(stuck, &mut rig.booth));
    assert_eq!((rig.menu.chosen().label.as_str(), rig.booth.orders.len()), ("yes", 0));
}

#[test]
fn nor_does_a_stick_that_has_stuck_move_the_question_to_yes() {
    let (mut rig, stuck) = (Rig::new(), Pad::AT_REST.fitted_with(STICK).pushing(2000, 0));
    work(&mut rig, STICK, "v");
    rig.step(stuck);
    rig.send("reset\r");
    for _ in 0..100 {
        rig.step(stuck);
        assert_eq!(rig.menu.chosen().label, "no");
    }
}

#[test]
fn the_console_follows_the_stick_and_the_stick_the_console() {
    let mut rig = Rig::new();
    work(&mut rig, STICK, "vva");
    assert!(rig.look().contains("== games =="));
    rig.send("chase\r");
    work(&mut rig, STICK, "b");
    assert_eq!(rig.menu.chosen().label, "chase");
}

#[test]
fn among_the_inputs_controls_are_only_tested_until_one_is_held() {
    let mut rig = Rig::new();
    work(&mut rig, STICK, "vvvaab^v<>");
    rig.booth.readings[2] = Reading::Counts { counts: 0, is_lit: true };
    rig.wait(3000);
    assert_eq!(rig.menu.chosen().value, "LIT 0");
    work(&mut rig, STICK, "A");
    assert_eq!((rig.menu.page(), rig.menu.chosen().label.as_str()), (Page::Top, "inputs"));
}

#[test]
fn it_closes_after_three_minutes_whatever_a_faulty_input_does() {
    let mut rig = Rig::new();
    rig.wait(170_000);
    rig.send("inputs\r");
    for second in 0..179 {
        rig.booth.readings[0] = Reading::Switch { is_down: second % 2 == 0 };
        rig.wait(1000);
    }
    assert!(rig.menu.is_open());
    rig.wait(1000);
    assert!(!rig.menu.is_open());
}

#[test]
fn no_mix_of_gestures_and_keys_upsets_it() {
    let (mut rig, mut random) = (Rig::new(), Random::new(1));
    let lines = ["1\r", "2 2 2\r", "3 1 6\r", "7 1\r", "back\r", "9", "é\x1B[A\0", "\x7F", "5\r"];
    for _ in 0..5000 {
        work(&mut rig, STICK, random.pick(&["^", "v", "v", "a", "a", "b"]));
        let printed = if random.one_in(4) { rig.send(random.pick(&lines)) } else { rig.look() };
        assert!(printed.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | 8)));
        if !rig.menu.is_open() {
            rig.menu.open(&rig.booth);
        }
    }
}

#[test]
fn inputs_whose_long_names_differ_only_in_their_number_look_different() {
    let [first, second] = ["left-flipper1", "left-flipper2"].map(|name| {
        let (mut rig, mut canvas) = (Rig::new(), Canvas::default());
        rig.booth.devices[1].name = name.try_into().unwrap();
        rig.send("inputs\r");
        rig.menu.draw(&mut canvas);
        canvas
    });
    assert!(first != second);
}
