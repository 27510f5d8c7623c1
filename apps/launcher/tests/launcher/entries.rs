//! What is shown for an app.

use launcher::{Entry, Menu};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tockade_platform::abi::label::HAS_DEMO;
use tockade_sdk::{Canvas, rgb};

use crate::{app, label};

#[test]
fn an_app_is_shown_by_its_own_title_and_icon() {
    let mut label = label(b"Snake II", HAS_DEMO);
    label.icon[0][..8].fill([0xF8, 0x00]);
    let entry = Entry::new(3, &app("snake", Some(label)));
    assert_eq!((entry.app, entry.title.as_str(), entry.has_demo), (3, "Snake II", true));
    assert_eq!(
        [entry.icon[0][7], entry.icon[7][0], entry.accent],
        [0xFF0000, 0, 0xFF0000].map(rgb)
    );
}

#[test]
fn an_app_with_no_label_or_a_blank_one_gets_its_name_and_an_icon_of_its_own() {
    let entry = Entry::new(1, &app("my_first-game-of-many", None));
    assert_eq!((entry.title.as_str(), entry.has_demo), ("my first game of", false));
    assert_eq!(entry, Entry::new(1, &app("my_first-game-of-many", Some(label(b"   ", 0)))));
    assert_ne!(entry.icon, Entry::new(1, &app("blink", None)).icon);
}

#[test]
fn a_title_keeps_its_accents_however_they_were_typed() {
    for (typed, shown) in [
        ("¡Niño! Récord 16", "¡Niño! Récord 16"),
        ("Nin\u{303}o Z\u{307}uk", "Niño Żuk"),
        ("ĀŁŐŠŽāłőšžÀÉÎÕÜÿ", "ĀŁŐŠŽāłőšžÀÉÎÕÜÿ"),
        ("L’Île Țara Fuß", "L'Île Ţara Fuß"),
        ("\u{A0}Allez\u{A0}!\u{A0}", "Allez !"),
    ] {
        let mut label = label(b"", 0);
        label.set_title(typed);
        assert_eq!(Entry::new(1, &app("x", Some(label))).title, shown);
    }
}

#[test]
fn text_that_would_work_a_terminal_is_defused() {
    let title = |name, label| Entry::new(1, &app(name, label)).title;
    assert_eq!(title("x", Some(label(b" \x1b[2J\r\n\x9b \0tail", 0))), "?[2J???");
    assert_eq!(title("caf\u{e9}\u{7}", None), "café?");
    assert_eq!(title("--", None), "?");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_name_and_label_make_one_printable_line_that_can_be_drawn(
        name in prop::collection::vec(any::<char>(), 0..60),
        title in prop::collection::vec(any::<u8>(), 0..17),
        icon: [[[u8; 2]; 16]; 16],
        flags: u8,
    ) {
        let label = tockade_platform::abi::label::Label { icon, ..label(&title, flags) };
        let entry = Entry::new(1, &app(&String::from_iter(name), Some(label)));
        prop_assert!(!entry.title.chars().any(char::is_control));
        prop_assert!(!entry.title.trim().is_empty());
        let mut menu = Menu::EMPTY;
        menu.entries.push(entry).unwrap();
        menu.draw(&mut Canvas::default());
    }
}

#[test]
fn only_a_label_can_say_that_an_app_does_not_fit() {
    let wide = app("wide", Some(tockade_platform::abi::label::Label::new([128, 64])));
    assert!(wide.fit([128, 64]).is_ok() && wide.fit([64, 64]).is_err());
    assert!(app("plain", None).fit([32, 16]).is_ok());
}
