//! Smacman against the bot, by radio, with a fifth of all packets lost.
//!
//! A long run of bad luck rightly pauses the game, so this player is no script: it watches the panel.

use std::time::Duration;

use tockade_bench::{Action, Air, Bench, Description, Picture};
use tockade_config::Exhibit;

use crate::reading::{says, shouts};
use crate::rig::{BUILDER, emulator};

const LOOK: Duration = Duration::from_millis(100);
const WIN_TUNE: &str = "03/007";

/// Plays until the game is won or so many rallies are over, and checks both pads' digits against
/// the panel after each. Returns the digits and the panel as they then are.
pub fn play(mut rallies: u32, limit: Duration) -> ([u32; 2], Picture) {
    let exhibit = Exhibit::load("smacman").unwrap();
    let images = BUILDER.build(&exhibit, &Default::default()).unwrap();
    let mut emulator = emulator();
    let mut bench = Bench::new(&mut emulator, &exhibit, images).unwrap();
    bench.advance(Duration::from_secs(3)).unwrap();
    bench.apply("main", &Action::Air(Air { loss: 0.2, ..Air::default() })).unwrap();

    let (mut looks, mut looks_at_scores, mut is_won) = (0, 0, false);
    loop {
        assert!(bench.now() < limit, "still playing at {:?}", digits(&bench));
        let main = bench.node("main").unwrap();
        let picture = main.picture().unwrap().clone();
        is_won |= main
            .first(Description::playback)
            .unwrap()
            .track
            .as_ref()
            .is_some_and(|it| it.number() == WIN_TUNE);
        let is_scored = ["CHOMP!", "MISSED", "LEVEL"].iter().any(|word| says(&picture, word));
        looks_at_scores = if is_scored || is_won { looks_at_scores + 1 } else { 0 };

        // By the eighth look the sparks have gone, and a poll has got through.
        if looks_at_scores == 8 {
            let scores = digits(&bench);
            for (row, score) in [15, 38].into_iter().zip(scores) {
                let agree = is_won || shouts(&picture, row, &score.to_string());
                assert!(agree, "{scores:?} at {:?}", bench.now());
            }
            rallies -= 1;
            if is_won || rallies == 0 {
                assert_the_air_was_bad_and_nothing_broke(&mut bench);
                return (scores, picture);
            }
        }

        let presses = looks % 10 == 0 && (says(&picture, "PAUSED") || says(&picture, "TILT TO"));
        // Enough of a sway to count as being there, and too little to steer.
        let to = if looks / 50 % 2 == 0 { 150 } else { -150 };
        bench.apply("pad1", &Action::set("button", presses)).unwrap();
        bench.apply("pad1", &Action::set("tilt", to)).unwrap();
        bench.advance(LOOK).unwrap();
        looks += 1;
    }
}

fn digits(bench: &Bench) -> [u32; 2] {
    let read = |pad| bench.node(pad).unwrap().report()["digits"].as_str().unwrap().to_owned();
    let (shown, on_other_pad) = (read("pad1"), read("pad2"));
    assert_eq!(shown, on_other_pad);
    let (blue, green) = shown.split_once(':').unwrap();
    [blue, green].map(|score| score.trim().parse().unwrap())
}

fn assert_the_air_was_bad_and_nothing_broke(bench: &mut Bench) {
    assert_eq!(bench.complaints(), []);
    for name in ["main", "pad1", "pad2"] {
        assert!(bench.processes(name).unwrap().iter().all(|process| process.faults == 0));
        let node = bench.node(name).unwrap();
        let link = &node.report()["radio"];
        let [lost, received] = ["lost", "received"].map(|key| link[key].as_u64().unwrap());
        let percent_lost = 100 * lost / (lost + received);
        assert!(node.resets() == 0 && (14..=24).contains(&percent_lost), "{name}: {link:?}");
    }
}
