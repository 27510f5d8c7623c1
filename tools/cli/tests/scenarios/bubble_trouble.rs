//! Bubble Trouble, played through the arcade's wires and over the air.

use std::fmt::Write;

use bubble_trouble::BubbleTrouble;
use bubble_trouble::rules::{LIVES, Phase, State};
use tockade_bench::{Change, Picture};
use tockade_sdk::{Button, Game, Pad, Random, STEP_MS};

use crate::reading::says;
use crate::rig::{BUILDER, assert_scan_untouched, guests, passed, play, play_traced};

/// By now the MP3 module and the radios have started.
const START_MS: u32 = 3500;
const POP: &str = "02/006";

/// The stick and the button at each step of a game that the demo's player wins, from its first press.
fn unscathed_demo(seed: u64) -> Option<Vec<(i32, bool)>> {
    let mut game = BubbleTrouble::new(Random::new(seed));
    let mut moves = vec![(0, true); 5];
    moves.iter().for_each(|_| game.update(&Pad::AT_REST.pressing(Button::A).into()));
    while game.state.phase != Phase::Won && game.state.lives == LIVES {
        let input = BubbleTrouble::DEMO.unwrap()(&mut game);
        game.update(&input);
        moves.push((input.pads[0].x, input.pads[0].held(Button::A)));
    }
    (game.state.lives == LIVES).then_some(moves)
}

/// Whether the moves also win if the button is slow to come up, as it is by radio.
fn wins_with_a_slow_button(moves: &[(i32, bool)]) -> bool {
    let mut state = State::default();
    state.step(&Pad::AT_REST.pressing(Button::A).into());
    for &[(_, was_down), (x, is_down)] in moves.array_windows() {
        let pad = Pad::AT_REST.pushing(x, 0);
        state.step(&if was_down || is_down { pad.holding(Button::A) } else { pad }.into());
    }
    (state.phase, state.lives) == (Phase::Won, LIVES)
}

/// A time just after the game has read its pad, which leaves a move all of a step to arrive in.
fn in_step(exhibit: &str, prelude: &str) -> u32 {
    /// From the reading of the pad until the panel's model has seen the next picture, at least.
    const PICTURE_LAG_MS: u32 = 4;
    let probe = format!("exhibit = '{exhibit}'\nuntil_ms = 1000\nsteps = [{prelude}]");
    let (_, trace) = play_traced(&BUILDER, &probe);
    let picture = trace.iter().rfind(|line| matches!(line.change, Change::Picture { .. }));
    START_MS + (picture.unwrap().at.as_millis() as u32 - PICTURE_LAG_MS) % STEP_MS
}

/// The quickest of some wins as a scenario's steps, and when it ends.
fn winning_steps([node, stick, button]: [&str; 3], start_ms: u32) -> (String, u32) {
    let wins = (0..200).filter_map(unscathed_demo).filter(|moves| wins_with_a_slow_button(moves));
    let moves = wins.min_by_key(Vec::len).expect("a win");

    let (mut steps, mut before, mut at_ms) = (String::new(), (0, false), start_ms);
    for now in moves {
        let mut set = |name, to| {
            writeln!(steps, r#"{{ at_ms = {at_ms}, node = "{node}", set = "{name}", to = {to} }},"#)
        };
        if now.0 != before.0 {
            set(stick, 2048 + now.0).unwrap();
        }
        if now.1 != before.1 {
            set(button, now.1.into()).unwrap();
        }
        (before, at_ms) = (now, at_ms + STEP_MS);
    }
    (steps, at_ms)
}

fn assert_won_with_its_sounds(exhibit: &str, prelude: &str, controls: [&str; 3]) {
    let (steps, won_ms) = winning_steps(controls, in_step(exhibit, prelude));
    let until_ms = won_ms + 800;
    let (report, trace) = play_traced(
        &BUILDER,
        &format!(
            r#"exhibit = "{exhibit}"
            until_ms = {until_ms}
            steps = [
              {prelude}
              {steps}
              {{ at_ms = {until_ms}, expect_process = "bubble-trouble", faults = 0 }},
            ]"#
        ),
    );
    assert_scan_untouched(&passed(report));

    let heard = trace.iter().filter_map(|line| Some((line.at, line.change["playing"].as_str()?)));
    let heard: Vec<_> = heard.filter(|(_, track)| track.starts_with("02/")).collect();
    let (pops, mut music): (Vec<_>, Vec<_>) =
        heard.iter().map(|&(_, track)| track).partition(|&track| track == POP);
    music.dedup();
    assert_eq!(music, ["02/001", "02/002", "02/003", "02/007"], "{heard:?}");
    assert_eq!(pops.len(), 3 + 7 + 10, "{heard:?}");
    for &[(popped, first), (resumed, second)] in heard.array_windows() {
        let has_waited = (900..1200).contains(&(resumed - popped).as_millis());
        assert!(first != POP || second == POP || has_waited, "{popped:?} in {heard:?}");
    }
}

#[test]
fn it_is_won_from_the_arcades_menu_with_its_sounds() {
    let choose = r#"{ at_ms = 300, set = "a1", to = 1 }, { at_ms = 400, set = "a1", to = 0 },"#;
    assert_won_with_its_sounds("arcade", choose, ["main", "x1", "a1"]);
}

#[test]
fn it_is_won_by_radio_with_its_sounds() {
    assert_won_with_its_sounds("bubble-trouble", "", ["pad1", "stick", "fire"]);
}

#[test]
fn a_visitor_at_the_second_pad_chooses_it_is_told_how_to_play_and_leave_and_plays() {
    let (report, _) = play_traced(
        &BUILDER,
        r#"exhibit = "arcade"
        until_ms = 4500
        steps = [
          { at_ms = 300, every_ms = 1200, times = 2, set = "a2", to = 1 },
          { at_ms = 400, every_ms = 1200, times = 2, set = "a2", to = 0 },
          { at_ms = 1400, snapshot = "second-pad-title.png" },
          { at_ms = 3100, set = "x2", to = 4095 },
          { at_ms = 4000, snapshot = "second-pad-play.png" },
        ]"#,
    );
    let [title, play] = [0, 1].map(|shot| report.snapshots[shot].picture.clone());
    passed(report);
    for line in ["POP ALL BUBBLES", "STICK TO DODGE", "A TO SHOOT", "HOLD START: MENU"] {
        assert!(says(&title, line), "{line}");
    }
    assert!(coat(&play) > 48 && !says(&play, "MENU"));
}

/// The first column of the hero's coat.
fn coat(picture: &Picture) -> usize {
    let is_coat = |[red, green, blue]: [u8; 3]| green > 200 && red.max(blue) < green - 20;
    (0..64).find(|&x| is_coat(picture.pixel(x, 54))).unwrap()
}

#[test]
fn the_player_stops_when_the_pad_dies_and_walks_on_when_it_is_back() {
    let (report, _) = play_traced(
        &BUILDER,
        r#"exhibit = "bubble-trouble"
        until_ms = 10500
        steps = [
          { at_ms = 3000, console = "attach" },
          { at_ms = 3100, console = "i" },
          { at_ms = 3500, node = "pad1", set = "fire", to = 1 },
          { at_ms = 3600, node = "pad1", set = "fire", to = 0 },
          { at_ms = 5100, node = "pad1", set = "stick", to = 4095 },
          { at_ms = 5200, node = "pad1", power = "off" },
          { at_ms = 5600, snapshot = "pad-lost.png" },
          { at_ms = 6200, snapshot = "pad-still-lost.png" },
          { at_ms = 6200, node = "pad1", power = "on" },
          { at_ms = 10500, snapshot = "pad-back.png" },
        ]"#,
    );
    let seen = |picture: &Picture| {
        let is_warning = |[red, green, _]: [u8; 3]| red > 200 && green < 80;
        (coat(picture), (0..64).any(|x| is_warning(picture.pixel(x, 9))))
    };
    let seen: Vec<_> = report.snapshots.iter().map(|it| seen(&it.picture)).collect();
    passed(report);
    assert!(matches!(seen[..], [(35..=42, true), _, (53.., false)]), "{seen:?}");
    assert_eq!(seen[0], seen[1]);
}

#[test]
fn it_shows_fifty_frames_a_second() {
    let frames = |until_ms| {
        let main = play(&format!(
            r#"exhibit = "arcade"
            until_ms = {until_ms}
            {}
            steps = [{{ at_ms = 100, set = "a1", to = 1 }}]"#,
            guests(&["bubble-trouble"]),
        ));
        main.scan.unwrap().frames_shown
    };
    assert_eq!(frames(3700) - frames(1700), 100);
}
