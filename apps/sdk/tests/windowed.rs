//! Drawing by windows, against the real TFT capsule.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tockade_platform::screen;
use tockade_sdk::embedded_graphics::mono_font::{MonoTextStyle, ascii};
use tockade_sdk::embedded_graphics::prelude::*;
use tockade_sdk::embedded_graphics::text::{Baseline, Text};
use tockade_sdk::{Canvas, Colour, Easel, Font, Rect, Scene, rgb};
use tockade_testbed::{Config, Display, board};

const PAPER: Colour = rgb(0x204060);
const INK: Colour = rgb(0xFF8000);

fn easel() -> Box<Easel> {
    Config { display: Display::Tft, ..Config::default() }.boot();
    screen::set_size(screen::TFT_SIZE).unwrap();
    // The kernel clears the glass in the first frame.
    (0..2).for_each(|_| _ = screen::pace(20_000).unwrap());
    Box::default()
}

/// Paints a frame, checks it against the whole scene, and returns how many pixels were written.
fn paint(easel: &mut Easel, list: impl Fn(&mut Scene)) -> usize {
    easel.paint(PAPER, &list).unwrap();
    screen::pace(20_000).unwrap();
    let (mut scene, mut whole) = (Scene::new(PAPER), vec![0; 480 * 800]);
    list(&mut scene);
    scene.render(Scene::AREA, &mut whole);
    let board = board();
    let (pixels, frame) = (&board.tft().chip.borrow().memory, *board.tft_frames().last().unwrap());
    assert!(pixels.iter().map(|it| it.to_be()).eq(whole), "the picture has a trail");
    assert_eq!(frame.rewritten, 0);
    frame.written
}

#[test]
fn only_what_has_changed_is_written() {
    let mut easel = easel();
    let ball_at = |x| {
        move |scene: &mut Scene| {
            scene.text(90, 95, Font::PLAIN, rgb(0xFFFFFF), "under the ball");
            scene.disc(x, 100, 10, INK);
            scene.fill(Rect::new(0, 700, 480, 100), INK);
        }
    };
    let written = [100, 100, 102, 300, -500].map(|x| paint(&mut easel, ball_at(x)));
    assert_eq!(written, [480 * 800, 0, 23 * 21, 2 * 21 * 21, 21 * 21]);
    easel.forget();
    assert_eq!(paint(&mut easel, ball_at(-500)), 480 * 800);
}

#[test]
fn text_at_its_own_size_is_what_embedded_graphics_draws() {
    for (font, face) in [(Font::SMALL, ascii::FONT_8X13_BOLD), (Font::PLAIN, ascii::FONT_10X20)] {
        for letters in (' '..='~').chain(['Ж', '\t']).collect::<Vec<_>>().chunks(6) {
            let (text, mut model) = (String::from_iter(letters), Canvas::default());
            let style = MonoTextStyle::new(&face, INK);
            Text::with_baseline(&text, Point::new(-2, 3), style, Baseline::Top)
                .draw(&mut model)
                .unwrap();
            let mut scene = Scene::new(rgb(0));
            scene.text(-2, 3, font, INK, &text);
            assert!(
                (0..64 * 32).all(|at| scene.get(at % 64, at / 64) == model.get(at % 64, at / 64))
            );
        }
    }
}

#[test]
fn a_long_line_is_cut_and_wild_numbers_draw_nothing_amiss() {
    let written = paint(&mut easel(), |scene| {
        scene.text(0, 0, Font::SMALL, INK, "x".repeat(200));
        assert_eq!(scene.texts().next().unwrap().len(), 72);
        for wild in [i32::MIN, -1, i32::MAX] {
            scene.disc(wild, wild, wild, INK);
            scene.disc(0, 0, wild, INK);
            scene.fill(Rect::new(wild, 0, wild, wild), INK);
            scene.banner(wild, Font::PLAIN.times(255), [INK, PAPER], "x".repeat(60));
            scene.text(wild, 0, Font::PLAIN.times(0), INK, "x");
        }
    });
    assert_eq!(written, 480 * 800);
}

#[test]
#[should_panic = "a scene holds up to 48 items"]
fn one_item_too_many_is_not_left_out_in_silence() {
    let mut scene = Scene::new(PAPER);
    (0..=Scene::MOST_ITEMS).for_each(|_| scene.disc(9, 9, 9, INK));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    /// Each scene picks from the same few items, so they come, go, repeat and change places.
    #[test]
    fn any_scene_after_any_other_looks_as_if_painted_afresh(
        items in prop::collection::vec((0..3, -60..520, -60..840, 1..200, any::<u32>()), 12),
        scenes in prop::collection::vec(prop::collection::vec(0..12_usize, 0..=48), 8),
    ) {
        let mut easel = easel();
        for picks in scenes {
            paint(&mut easel, |scene| {
                for (shape, x, y, size, colour) in picks.iter().map(|&pick| items[pick]) {
                    match shape {
                        0 => scene.fill(Rect::new(x, y, size, 200 - size), rgb(colour)),
                        1 => scene.disc(x, y, size / 2, rgb(colour)),
                        _ => scene.text(x, y, Font::PLAIN.times(size as u8 % 5), rgb(colour), size),
                    }
                }
            });
        }
    }
}
