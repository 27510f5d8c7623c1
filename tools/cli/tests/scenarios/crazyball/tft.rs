//! CrazyBall on the TFT. Every picture is held against the one that the rules alone lead to.

use tockade_bench::{NodeReport, Picture};
use tockade_sdk::{Font, STEP_MS, Scene, rgb};

use super::script::{AGAINST_THE_CPU, AGAINST_THE_JOYPAD, Script};
use crate::reading::{says, says_on};
use crate::rig::{BUILDER, passed, play_traced};

/// Plays steps that must pass, with snapshots at these times.
#[track_caller]
fn play(name: &str, until_ms: u32, steps: &str, looks_ms: &[u32]) -> (NodeReport, Vec<Picture>) {
    let look = |ms| format!("{{ at_ms = {ms}, snapshot = 'crazyball-tft-{name}-{ms}.png' }},");
    let looks: String = looks_ms.iter().map(look).collect();
    let (report, _) = play_traced(
        &BUILDER,
        &format!(
            "exhibit = 'crazyball'
            until_ms = {until_ms}
            steps = [{steps} {looks}
              {{ at_ms = {until_ms}, expect_process = 'crazyball-tft', faults = 0 }}]"
        ),
    );
    let pictures = report.snapshots.iter().map(|it| it.picture.clone()).collect();
    let main = passed(report);
    assert_eq!((main.resets, main.devices["screen"]["flickers"].as_u64()), (0, Some(0)));
    (main, pictures)
}

fn shows(picture: &Picture, scene: &Scene) -> bool {
    let mut expected = vec![0; picture.pixels().len()];
    scene.render(Scene::AREA, &mut expected);
    let packed = |&[red, green, blue]: &[u8; 3]| {
        (u16::from(red >> 3) << 11 | u16::from(green >> 2) << 5 | u16::from(blue >> 3)).to_be()
    };
    picture.pixels().iter().map(packed).eq(expected)
}

/// Whether a colour is in just the places where this text has it.
fn has_text(picture: &Picture, (x, y): (i32, i32), font: Font, colour: u32, text: &str) -> bool {
    let mut model = Scene::new(rgb(0));
    model.text(x, y, font, rgb(colour), text);
    let columns = x..x + text.len() as i32 * font.width();
    (y..y + font.height()).flat_map(|y| columns.clone().map(move |x| (x, y))).all(|(x, y)| {
        let [red, green, blue] = picture.pixel(x as usize, y as usize);
        let shown = rgb(u32::from_be_bytes([0, red, green, blue]));
        (shown == rgb(colour)) == (model.get(x, y) == Some(rgb(colour)))
    })
}

/// Every pixel must be right, so there is no trail. The game may be three steps behind, so it
/// keeps to 50 a second.
#[track_caller]
fn assert_follows(script: &Script, pictures: &[Picture], looks_ms: &[u32]) {
    for (picture, &ms) in pictures.iter().zip(looks_ms) {
        let mut scenes = (0..=3).map(|late| Scene::of(&script.game_at(ms - late * STEP_MS)));
        assert!(scenes.any(|scene| shows(picture, &scene)), "at {ms} ms");
    }
}

#[test]
fn it_is_played_to_its_end_against_the_cpu_with_the_keys_and_earns_a_place() {
    let looks_ms = [3900, 5000, 6900, 9500, 13_500, 16_000, 20_000, 24_000, 27_500];
    let initials = "
        { at_ms = 29500, set = 'key1', to = 1 }, { at_ms = 29600, set = 'key1', to = 0 },
        { at_ms = 29800, snapshot = 'crazyball-tft-initials.png' },
        { at_ms = 30000, every_ms = 300, times = 3, set = 'key0', to = 1 },
        { at_ms = 30100, every_ms = 300, times = 3, set = 'key0', to = 0 },
        { at_ms = 31000, snapshot = 'crazyball-tft-table.png' },";
    let (main, pictures) = play("cpu", 31_000, &(AGAINST_THE_CPU.on_tft() + initials), &looks_ms);
    assert_follows(&AGAINST_THE_CPU, &pictures, &looks_ms);
    let end = AGAINST_THE_CPU.game_at(27_500);
    assert!(Scene::of(&end).texts().any(|text| text == "Your score: 2"));
    let [.., initials, table] = &pictures[..] else { panic!("snapshots are missing") };
    let large = Font::PLAIN.times(2);
    // KEY1 is Down, and has moved down a column of letters from A to B.
    assert!(has_text(initials, (150, 292), large, 0xA0A8D0, "A"));
    assert!(has_text(initials, (135, 338), Font::PLAIN.times(5), 0xFFD010, "B"));
    assert!(has_text(initials, (150, 456), large, 0xA0A8D0, "C"));
    assert!(has_text(initials, (90, 566), Font::PLAIN, 0xFFD010, "KEY0"));
    assert!(has_text(table, (120, 275), large, 0xFFFFFF, "BAA           2"));
    assert_eq!(main.devices["beeps"], end.state.rally.bounces);
}

#[test]
fn it_is_played_to_its_end_against_the_joypad_and_the_panel_comes_to_the_same_score() {
    let (script, looks_ms) = (&AGAINST_THE_JOYPAD, [9500, 13_500, 14_700, 16_500, 22_000]);
    let (_, pictures) = play("joypad", 22_000, &script.on_tft(), &looks_ms);
    assert_follows(script, &pictures, &looks_ms);
    let rally = script.game_at(14_700).state.rally;
    assert!(rally.boosted && rally.scores == [1, 1], "{rally:?}");
    assert_eq!(script.game_at(22_000).state.rally.scores, rally.scores);

    let steps = script.on_arcade()
        + "{ at_ms = 14700, snapshot = 'crazyball-same-play.png' },
           { at_ms = 16500, snapshot = 'crazyball-same-end.png' },";
    let (_, pictures) = super::panel::play(16_500, &steps);
    let [lower, upper] = rally.scores;
    for (row, number) in [(1, upper), (58, lower), (22, rally.bounces)] {
        assert!(says_on(&pictures[0], row, &format!(" {number}")), "row {row}");
    }
    assert!(says(&pictures[1], "P1 WINS"));
}

#[test]
fn the_picture_comes_back_after_the_display_browns_out_and_after_the_service_menu() {
    let steps = "
        { at_ms = 3300, fault = 'tft', is = 'browned-out' },
        { at_ms = 3400, fault = 'tft', is = 'none' },
        { at_ms = 5900, expect_console = 'nt35510: working again' },
        { at_ms = 6000, console = 'service' },
        # A tap moves on, and a hold chooses.
        { at_ms = 6500, set = 'key0', to = 1 }, { at_ms = 6600, set = 'key0', to = 0 },
        { at_ms = 7000, expect_console = ' 1  volume' },
        { at_ms = 7200, console = 'exit' },
        { at_ms = 7500, expect_console = 'service: closed' },";
    let (_, pictures) = play("mishaps", 11_000, steps, &[5900, 6400, 7000, 11_000]);
    let menu = Scene::of(&Script(&[]).game_at(0));
    assert!(shows(&pictures[0], &menu) && shows(&pictures[3], &menu));
    assert!(!shows(&pictures[1], &menu) && pictures[1] != pictures[2]);
}
