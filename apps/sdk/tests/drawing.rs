//! The canvas, text, sprites, colours, rectangles and random numbers.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tockade_sdk::embedded_graphics::pixelcolor::raw::RawU16;
use tockade_sdk::embedded_graphics::prelude::*;
use tockade_sdk::embedded_graphics::primitives::{Line, PrimitiveStyle, Rectangle};
use tockade_sdk::{
    Canvas, Colour, Font, Ink, Marquee, Palette, Random, Rect, Scene, Sprite, mix, rgb, sprite,
    text_width,
};

const PALETTE: Palette = &[('.', rgb(0x000000)), ('#', rgb(0xFFFFFF)), ('r', rgb(0xFF0000))];
const FLAG: Sprite = sprite!(PALETTE, "#r. #..", "#.. #rr");

/// The top left corner of what `draw` draws, as text.
fn corner(width: i32, height: i32, draw: impl FnOnce(&mut Canvas)) -> Vec<String> {
    let mut canvas = Canvas::default();
    draw(&mut canvas);
    let letter = |x, y| PALETTE.iter().find(|entry| Some(entry.1) == canvas.get(x, y)).unwrap().0;
    (0..height).map(|y| (0..width).map(|x| letter(x, y)).collect()).collect()
}

fn line(text: &str) -> Vec<String> {
    corner(64, 5, |canvas| canvas.text(0, 0, Colour::WHITE, text))
}

#[test]
fn text_is_three_by_five_on_a_pitch_of_four() {
    let drawn = corner(8, 6, |canvas| canvas.text(0, 0, Colour::WHITE, format_args!("L{}", 4)));
    assert_eq!(drawn, ["#...#.#.", "#...#.#.", "#...###.", "#.....#.", "###...#.", "........"]);
}

#[test]
fn no_two_characters_look_alike() {
    let glyphs: BTreeSet<_> = (' '..='~').map(|character| line(&character.to_string())).collect();
    assert_eq!(glyphs.len(), 95 - 26);
}

#[test]
fn small_letters_are_capitals_and_strangers_are_question_marks() {
    assert_eq!(line("año\nЖ"), line("AÑO??"));
}

/// How each font draws a text.
fn in_each_font(text: &str) -> [Vec<(i32, i32)>; 5] {
    let on_tft = |font: Font| {
        let (mut scene, mut pixels) = (Scene::new(Colour::BLACK), [0; 64 * 20]);
        scene.text(0, 0, font, Colour::WHITE, text);
        scene.render(Rect::new(0, 0, 64, 20), &mut pixels);
        (0..).zip(pixels).filter(|it| it.1 != 0).map(|(i, _)| (i % 64, i / 64)).collect()
    };
    [
        lit(|canvas| canvas.text(0, 8, Colour::WHITE, text)),
        lit(|canvas| canvas.big_text(0, 8, Ink::GOLD, text)),
        on_tft(Font::SMALL),
        on_tft(Font::PLAIN),
        (0..).zip(Marquee::new(32, text).bytes()).map(|(i, &bits)| (i, bits.into())).collect(),
    ]
}

#[test]
fn every_font_has_all_of_latin_1_and_latin_extended_a() {
    let (unknown, blank) = (in_each_font("?"), in_each_font(" "));
    for character in ('!'..='~').chain('¡'..='ſ').filter(|it| !"?\u{AD}".contains(*it)) {
        for (font, drawn) in in_each_font(&character.to_string()).into_iter().enumerate() {
            assert!(drawn != unknown[font] && drawn != blank[font], "{character} in font {font}");
        }
    }
}

#[test]
fn the_accents_of_a_letter_all_look_different() {
    for family in
        ["AÀÁÂÃÄÅĀĂĄ", "CÇĆĈĊČ", "EÈÉÊËĒĔĖĘĚ", "OÒÓÔÕÖØŌŎŐ", "UÙÚÛÜŨŪŬŮŰŲ", "LĹĻĽŁ", "zźżž"]
    {
        let drawn = Vec::from_iter(family.chars().map(|it| in_each_font(&it.to_string())));
        // The marquee has no room to tell a macron from a tilde.
        for font in 0..4 {
            let shapes = BTreeSet::from_iter(drawn.iter().map(|fonts| &fonts[font]));
            assert_eq!(shapes.len(), drawn.len(), "{family} in font {font}");
        }
    }
}

#[test]
fn text_looks_the_same_however_it_was_typed() {
    for (typed, usual) in [
        ("n\u{303}E\u{301}c\u{327}i\u{308}", "ñÉçï"),
        ("a\u{328}r\u{30C}o\u{30B}U\u{30A}s\u{326}", "ąřőŮș"),
        ("\u{301}l’a\u{A0}–\u{AD}", "l'a -"),
        ("ßŒ½", "ssOE1/2"),
    ] {
        assert_eq!(in_each_font(typed), in_each_font(usual), "{usual}");
        assert_eq!(text_width(typed), 4 * usual.chars().count() as i32);
    }
}

#[test]
fn an_accent_stays_on_the_canvas_and_clear_of_the_line_above() {
    let drawn = |y| corner(3, 6, |canvas| canvas.text(0, y, Colour::WHITE, "Ñ"));
    assert_eq!(drawn(1), ["###", "...", "##.", "#.#", "#.#", "#.#"]);
    assert_eq!(drawn(0), drawn(1));
}

#[test]
fn says_reads_accents() {
    let mut canvas = Canvas::default();
    canvas.legend(0, 0, &[["¡Niño!", "Récord"], ["", "Größe 12"]]);
    for said in ["¡NIÑO! RÉCORD", "nin\u{303}o", "GRÖSSE 12", "Größe"] {
        assert!(canvas.says(said), "{said}");
    }
    for unsaid in ["NINO", "RECORD", "RÈCORD", "GROSSE", "?NI?O!"] {
        assert!(!canvas.says(unsaid), "{unsaid}");
    }
}

#[test]
fn sixteen_centred_characters_fill_the_line() {
    let centred = |text| corner(64, 5, |canvas| canvas.centred_text(0, Colour::WHITE, text));
    assert_eq!(centred("0123456789ABCDEF"), line("0123456789ABCDEF"));
    assert_eq!(centred("GO"), line("       GO"));
}

#[test]
fn a_sprite_has_frames_that_go_round_and_can_be_mirrored_and_recoloured() {
    let drawn = |sprite| corner(4, 2, |canvas| canvas.sprite(0, 0, sprite));
    assert_eq!((FLAG.width(), FLAG.height()), (3, 2));
    assert_eq!(drawn(FLAG.frame(2)), ["#r..", "#..."]);
    assert_eq!(drawn(FLAG.frame(-1)), ["#...", "#rr."]);
    assert_eq!(drawn(FLAG.frame(1).mirrored(true)), ["..#.", "rr#."]);
    const SWAPPED: Palette = &[PALETTE[0], PALETTE[2], PALETTE[1]];
    assert_eq!(drawn(FLAG.recoloured(SWAPPED)), ["r#..", "r..."]);
}

#[test]
fn a_sprite_of_any_shape_and_palette_keeps_its_size_and_its_clear_pixels() {
    const fn greys<const N: usize>() -> [(char, Colour); N] {
        let (mut palette, mut i) = ([('a', Colour::BLACK); N], 0);
        while i < N {
            palette[i] = ((b'a' + i as u8) as char, rgb(0x080808 * i as u32));
            i += 1;
        }
        palette
    }
    const SIXTEEN: Palette = &greys::<16>();
    let (thin, odd) = (sprite!(PALETTE, "#", ".", "r"), sprite!(&greys::<15>(), "o.a"));
    assert_eq!([thin.height(), odd.height()], [3, 1]);
    assert_eq!([0, 1].map(|x| odd.recoloured(SIXTEEN).pixel(x, 0)), [Some(SIXTEEN[14].1), None]);
    assert_eq!([0, 1].map(|x| sprite!(SIXTEEN, "p.").pixel(x, 0)), [Some(SIXTEEN[15].1), None]);
}

#[test]
fn a_sprite_lets_the_background_through_and_is_cut_at_the_edge() {
    let drawn = corner(3, 2, |canvas| {
        canvas.fill(Canvas::AREA, Colour::WHITE);
        canvas.sprite(-1, 0, FLAG);
    });
    assert_eq!(drawn, ["r##", "###"]);
}

#[test]
fn embedded_graphics_draws_on_the_canvas() {
    let drawn = corner(4, 3, |canvas| {
        let Ok(()) = canvas
            .fill_solid(&Rectangle::new(Point::new(2, -5), Size::new(u32::MAX, 6)), Colour::RED);
        let stroke = PrimitiveStyle::with_stroke(Colour::WHITE, 1);
        let Ok(()) =
            Line::new(Point::new(-2, -2), Point::new(99, 99)).into_styled(stroke).draw(canvas);
    });
    assert_eq!(drawn, ["#.rr", ".#..", "..#."]);
}

#[test]
fn random_numbers_reach_both_ends_of_their_range_and_no_further() {
    let mut random = Random::new(1);
    let seen: BTreeSet<_> = (0..200).map(|_| random.between(-2, 1)).collect();
    assert_eq!(seen, BTreeSet::from([-2, -1, 0, 1]));
    assert_ne!(random.between(i32::MIN, i32::MAX), random.between(i32::MIN, i32::MAX));
}

fn coordinate() -> impl Strategy<Value = i32> {
    prop_oneof![4 => -8..72, 1 => any::<i32>(), 1 => Just(i32::MIN), 1 => Just(i32::MAX)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_fill_covers_just_the_pixels_of_its_box(
        x in coordinate(), y in coordinate(), width in coordinate(), height in coordinate(),
    ) {
        let (mut canvas, area) = (Canvas::default(), Rect::new(x, y, width, height));
        canvas.fill(area, Colour::RED);
        let within = |at: i32, start: i32, len: i32| (0..len.into()).contains(&(i64::from(at) - i64::from(start)));
        for (column, row) in (0..64 * 64).map(|i| (i % 64, i / 64)) {
            let inside = within(column, x, width) && within(row, y, height);
            prop_assert_eq!(canvas.get(column, row) == Some(Colour::RED), inside);
            prop_assert_eq!(area.contains(column, row), inside);
        }
    }

    #[test]
    fn nothing_drawn_far_outside_shows(x in coordinate(), y in coordinate()) {
        let mut canvas = Canvas::default();
        canvas.text(x, y, Colour::RED, "88");
        canvas.sprite(x, y, FLAG);
        canvas.blend(x, y, Colour::RED, 16);
        prop_assert!(Rect::new(-6, -4, 70, 68).contains(x, y) || canvas == Canvas::default());
    }

    #[test]
    fn a_mix_moves_each_channel_by_itself(from: u16, to: u16, share in -4..40i32) {
        let [from, to] = [from, to].map(|raw| Colour::from(RawU16::new(raw)));
        let part = share.clamp(0, 32);
        let channel = |of: fn(&Colour) -> u8| {
            ((i32::from(of(&from)) * (32 - part) + i32::from(of(&to)) * part) / 32) as u8
        };
        let expected = Colour::new(channel(Colour::r), channel(Colour::g), channel(Colour::b));
        prop_assert_eq!(mix(from, to, share), expected);
    }
}

fn lit(draw: impl FnOnce(&mut Canvas)) -> Vec<(i32, i32)> {
    let mut canvas = Canvas::default();
    draw(&mut canvas);
    let points = (0..64).flat_map(|x| (0..64).map(move |y| (x, y)));
    points.filter(|&(x, y)| canvas.get(x, y) != Some(Colour::BLACK)).collect()
}

#[test]
fn every_big_letter_and_digit_has_a_shape_of_its_own_within_its_box() {
    let big = |letter| lit(|canvas| canvas.big_text(0, 0, Ink::GOLD, letter));
    let shapes: BTreeSet<_> = ('A'..='Z').chain('0'..='9').chain("!-:?".chars()).map(big).collect();
    assert_eq!(shapes.len(), 40);
    assert!(shapes.iter().flatten().all(|&(x, y)| x < 8 && y < 11));
    assert_eq!([big('a'), big('Ж')], [big('A'), big('?')]);
}

#[test]
fn seven_big_letters_fit_on_a_line_and_any_far_off_it_are_left_out() {
    let count = |text| lit(|canvas| canvas.centred_big_text(9, Ink::ICE, text)).len();
    assert_eq!(count("MMMMMMM"), 7 * count("M"));
    for far in [i32::MIN, i32::MAX] {
        assert_eq!(lit(|canvas| canvas.big_text(far, 0, Ink::ICE, "AB")), []);
        assert_eq!(lit(|canvas| canvas.headline(far, Ink::ICE, far, "AB")), []);
    }
}

#[test]
fn an_outline_is_a_box_without_its_inside() {
    let outline = |area| corner(5, 3, |canvas| canvas.outline(area, Colour::WHITE));
    assert_eq!(outline(Rect::new(1, 0, 4, 3)), [".####", ".#..#", ".####"]);
    assert_eq!(outline(Rect::new(1, 1, 0, 2)), ["....."; 3]);
}

#[test]
fn a_png_of_many_colours_is_drawn_exactly_in_every_frame_and_both_ways_round() {
    const RAMP: tockade_sdk::Sprite = tockade_sdk::png!("art/ramp.png", frame = (16, 9));
    let (mut canvas, behind) = (Canvas::default(), rgb(0x00FF00));
    canvas.fill(Canvas::AREA, behind);
    canvas.sprite(0, 0, RAMP);
    canvas.sprite(16, 0, RAMP.frame(1));
    assert_eq!(
        (RAMP.height(), canvas.get(0, 0), canvas.get(0, 9)),
        (9, Some(behind), Some(behind))
    );
    for (x, y) in (1..32 * 9).map(|i| (i % 32, i / 32)) {
        let colour = Some(rgb((x << 19 | y << 3) as u32));
        assert_eq!(canvas.get(x, y), colour);
        assert_eq!(RAMP.frame(x / 16).mirrored(true).pixel(15 - x % 16, y), colour);
    }
}
