//! How a game describes itself to a launcher, and its pad to a player.

use tockade_platform::abi::label::{HAS_DEMO, MAGIC};
use tockade_sdk::{Button, Canvas, Control, Game, Icon, Input, Pad, Random, icon, label_of};

struct Plain;
struct Dressed;

impl Game for Plain {
    fn new(_: Random) -> Self {
        Self
    }
    fn update(&mut self, _: &Input) {}
    fn draw(&self, _: &mut Canvas) {}
}

impl Game for Dressed {
    const TITLE: &str = "Flag";
    #[rustfmt::skip]
    const ICON: Icon = icon!(
        &[('r', 0xFF0000), ('g', 0x00FF00), ('b', 0x0000FF)],
        "................", ".rgb............", "................", "................",
        "................", "................", "................", "................",
        "................", "................", "................", "................",
        "................", "................", "................", "................",
    );
    const DEMO: Option<fn(&mut Self) -> Input> = Some(|_| Input::default());

    fn new(_: Random) -> Self {
        Self
    }
    fn update(&mut self, _: &Input) {}
    fn draw(&self, _: &mut Canvas) {}
}

#[test]
fn a_label_holds_the_title_the_icon_with_red_first_and_whether_there_is_a_demo() {
    let label = label_of::<Dressed, _, _, _>();
    assert_eq!((label.magic, label.flags), (MAGIC, HAS_DEMO));
    assert_eq!(&label.title, b"Flag\0\0\0\0\0\0\0\0\0\0\0\0");
    assert_eq!(label.icon[1][..4], [[0, 0], [0xF8, 0x00], [0x07, 0xE0], [0x00, 0x1F]]);
}

#[test]
fn a_game_that_declares_nothing_has_a_blank_label() {
    let label = label_of::<Plain, _, _, _>();
    assert_eq!((label.flags, label.title, label.icon), Default::default());
}

#[test]
fn a_lone_button_needs_no_letter() {
    let name = |controls| Pad::AT_REST.fitted_with(controls).name_of(Button::A);
    assert_eq!(name(&[Control::X, Control::A]), "BUTTON");
    assert_eq!(name(&[Control::X, Control::A, Control::Start]), "A");
}

#[test]
fn a_tilt_counts_sooner_than_a_push() {
    let dx = |controls| Pad::AT_REST.fitted_with(controls).pushing(-400, 0).dx();
    assert_eq!([dx(&[Control::X]), dx(&[Control::X, Control::Tilt])], [0, -1]);
}
