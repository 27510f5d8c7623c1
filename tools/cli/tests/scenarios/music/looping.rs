//! Smacman's music node, beside the rest of its exhibit.

use crate::rig::{BUILDER, passed, play_traced};

/// Of track 03/001.
const LOOP_MS: u64 = 15_238;

/// Plays the track so many times and on into the next, with no fault of any kind.
pub fn play(loops: u64) {
    let until_ms = loops * (LOOP_MS + 100) + 2000;
    let (mut report, _) = play_traced(
        &BUILDER,
        &format!(
            "exhibit = 'smacman'
            until_ms = {until_ms}
            steps = [
              {{ at_ms = {until_ms}, node = 'music', expect_streamed = '03/001', count = {loops} }},
              {{ at_ms = {until_ms}, node = 'music', expect_decoding = true }},
              {{ at_ms = {until_ms}, node = 'music', expect_process = 'music', faults = 0 }},
            ]"
        ),
    );
    let music = report.nodes.remove("music").unwrap();
    let main = passed(report);
    let decoder = &music.devices["decoder"];
    assert_eq!(decoder["underruns"], 0);
    assert_eq!(decoder["streams"].as_array().unwrap().len() as u64, loops);
    // A second for starting, and under 50 ms of silence at each join.
    assert!(decoder["played_ms"].as_u64().unwrap() > until_ms - 1000 - 50 * loops, "{decoder:?}");
    assert!(music.console.ends_with("music: playing track 03/001\n"), "{}", music.console);
    assert!(
        main.devices["sound"]["played"].as_object().unwrap().get("03/001").is_none(),
        "the music is doubled"
    );
}
