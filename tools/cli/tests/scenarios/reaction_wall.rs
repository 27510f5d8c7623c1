//! The reaction wall, from coin to prize in each language.

use std::sync::LazyLock;

use tockade_bench::{NodeReport, Picture, TraceLine};

use crate::reading::{says, shouts};
use crate::rig::{BUILDER, passed, play_traced};

/// The buttons in the order in which they light. The emulator's random numbers never change.
const ORDER: &str = "729396345318541736715457825898545681875845846";
/// When each play's hits begin. Each hit comes a millisecond later in its frame than the last.
const FIRST_HITS_MS: [u32; 2] = [10_500, 44_000];
const HIT_EVERY_MS: u32 = 601;

fn tap(at_ms: u32, button: &str) -> String {
    let set = |at_ms, to| format!("{{ at_ms = {at_ms}, set = '{button}', to = {to} }},");
    set(at_ms, 1) + &set(at_ms + 60, 0)
}

/// The English play has just enough hits. Four more lamps light, and the Spanish play beats it.
fn hits() -> impl Iterator<Item = (u32, char)> {
    let plays = FIRST_HITS_MS.into_iter().zip([&ORDER[..20], &ORDER[24..]]);
    plays.flat_map(|(first_ms, order)| {
        (first_ms..).step_by(HIT_EVERY_MS as usize).zip(order.chars())
    })
}

struct Evening {
    report: NodeReport,
    trace: Vec<TraceLine>,
    /// With the time of each.
    pictures: Vec<(u32, Picture)>,
}

static EVENING: LazyLock<Evening> = LazyLock::new(|| {
    let mut steps = String::from(
        "{ at_ms = 2000, set = 'slot', to = 1 },
        { at_ms = 5500, expect_playing = '04/002' },
        { at_ms = 28000, expect_strip = 59, colour = '#00A010' },
        { at_ms = 28000, expect_pulse = 'gate', us = 0 },
        { at_ms = 29900, expect_pulse = 'gate', us = 2000 },
        { at_ms = 29900, expect_playing = '04/003' },
        { at_ms = 31000, expect_pulse = 'gate', us = 1000 },
        { at_ms = 35200, expect_playing = '05/001' },
        { at_ms = 35400, set = 'slot', to = 1 },
        { at_ms = 39000, expect_playing = '05/002' },
        { at_ms = 63400, expect_pulse = 'gate', us = 2000 },
        { at_ms = 63400, expect_playing = '05/003' },
        { at_ms = 70500, power = 'off' },
        { at_ms = 70600, power = 'on' },",
    );
    // The first and the third are made without a credit.
    for (at_ms, button) in [
        (1000, "button1"),
        (3000, "button5"),
        (34_600, "button1"),
        (34_800, "language"),
        (36_000, "button9"),
    ] {
        steps += &tap(at_ms, button);
    }
    steps.extend(hits().map(|(at_ms, button)| tap(at_ms, &format!("button{button}"))));
    let mut looks = Vec::from_iter(hits().map(|(at_ms, _)| at_ms + 200));
    looks.extend([1500, 2800, 35_300, 71_500]);
    looks.sort_unstable();
    steps.extend(looks.iter().map(|ms| format!("{{ at_ms = {ms}, snapshot = 'wall-{ms}.png' }},")));

    let text = format!("exhibit = 'reaction-wall'\nuntil_ms = 71500\nsteps = [{steps}]");
    let (report, trace) = play_traced(&BUILDER, &text);
    let pictures = looks.into_iter().zip(report.snapshots.iter().map(|it| it.picture.clone()));
    Evening { pictures: pictures.collect(), report: passed(report), trace }
});

fn picture_at(at_ms: u32) -> &'static Picture {
    &EVENING.pictures.iter().find(|(ms, _)| *ms == at_ms).unwrap().1
}

#[test]
fn a_coin_buys_one_play_and_a_prize_in_each_language_and_the_record_outlasts_the_power() {
    for (at_ms, texts) in [
        (1500, ["INSERT A COIN", "CREDITS 0", "RECORD 00"]),
        (2800, ["HIT ANY BUTTON TO START", "CREDITS 1", "20 HITS WIN A PRIZE"]),
        (35_300, ["ECHA UNA MONEDA", "CRÉDITOS 0", "RÉCORD 20"]),
        (71_500, ["INSERT A COIN", "CREDITS 0", "RECORD 21"]),
    ] {
        for text in texts {
            assert!(says(picture_at(at_ms), text), "no {text} at {at_ms} ms");
        }
    }
    assert_eq!(EVENING.report.scan.unwrap().torn_frames, 0);
}

#[test]
fn each_reaction_time_is_the_one_on_the_wires_to_within_a_millisecond() {
    // A play's first lamp may have been lit since the countdown.
    let errors_ms =
        hits().filter(|(at_ms, _)| !FIRST_HITS_MS.contains(at_ms)).map(|(at_ms, button)| {
            let lit = EVENING.trace.iter().filter(|line| line.device == format!("lamp{button}"));
            let lit_ms = lit.map(|line| line.at.as_secs_f64() * 1e3).rfind(|&ms| ms < at_ms.into());
            let true_ms = f64::from(at_ms) - lit_ms.unwrap();
            let shown_ms =
                (560..620).find(|ms| shouts(picture_at(at_ms + 200), 36, &ms.to_string()));
            f64::from(shown_ms.unwrap()) - true_ms
        });
    let errors_ms = Vec::from_iter(errors_ms);
    assert!(errors_ms.len() == 39 && errors_ms.iter().all(|ms| ms.abs() < 1.0), "{errors_ms:?}");
}
