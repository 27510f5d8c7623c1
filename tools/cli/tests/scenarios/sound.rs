//! Whatever the MP3 module does, the game plays on, and its sound comes back.

use tockade_bench::{Change, NodeReport, TraceLine};

use crate::rig::{BUILDER, assert_scan_untouched, guests, passed, play_traced};

/// The module is ready by then, with the title's music playing.
const STARTED_MS: u64 = 3500;
const PLAY: u8 = 0x0F;
const TRACK_ENDED: u8 = 0x3D;

/// Bubble Trouble alone on the arcade.
#[track_caller]
fn play(until_ms: u64, steps: &str) -> (NodeReport, Vec<TraceLine>) {
    let apps = guests(&["bubble-trouble"]);
    let text = format!("exhibit = 'arcade'\nuntil_ms = {until_ms}\n{apps}\nsteps = [{steps}]");
    let (report, trace) = play_traced(&BUILDER, &text);
    let main = passed(report);
    assert_scan_untouched(&main);
    assert_eq!(main.process("bubble-trouble").unwrap().faults, 0);
    (main, trace)
}

fn tracks(trace: &[TraceLine]) -> Vec<&str> {
    trace.iter().filter_map(|line| line.change["playing"].as_str()).collect()
}

fn ends(trace: &[TraceLine]) -> usize {
    let is_end = |change: &Change| matches!(change, Change::ToChip { rx } if rx[3] == TRACK_ENDED);
    trace.iter().filter(|line| is_end(&line.change)).count()
}

#[test]
fn a_faulty_module_changes_nothing_in_the_game_and_a_doubled_end_nothing_in_its_sound() {
    // The player stands still until a bubble hits.
    let game = |fault| {
        let steps = format!(
            "{{ at_ms = 0, fault = 'mp3', is = '{fault}' }},
             {{ at_ms = 500, set = 'a1', to = 1 }}, {{ at_ms = 600, set = 'a1', to = 0 }}"
        );
        play(12_000, &steps)
    };
    let (healthy, healthy_trace) = game("none");
    assert_eq!(tracks(&healthy_trace), ["02/002", "02/004", "02/002"]);

    for fault in ["double-end", "no-card", "dead"] {
        let (main, trace) = game(fault);
        assert!(main.picture == healthy.picture, "{fault}");
        let is_silent = matches!(fault, "no-card" | "dead");
        assert_eq!(
            tracks(&trace),
            if is_silent { vec![] } else { tracks(&healthy_trace) },
            "{fault}"
        );
        if fault == "double-end" {
            assert!(ends(&trace) > 0 && ends(&trace) == 2 * ends(&healthy_trace));
        }
    }
}

#[test]
fn music_that_is_said_to_end_twice_starts_again_once() {
    let (main, trace) = play(22_000, "{ at_ms = 0, fault = 'mp3', is = 'double-end' }");
    assert_eq!((tracks(&trace), ends(&trace)), (vec!["02/001"; 2], 2));
    let plays = |change: &Change| matches!(change, Change::FromChip { tx } if tx[3] == PLAY);
    assert_eq!(trace.iter().filter(|line| line.device == "mp3" && plays(&line.change)).count(), 2);
    assert!(main.devices["sound"]["playing"].is_string());
}

#[test]
fn the_music_comes_back_at_the_exhibits_volume_after_each_fault() {
    let faults = ["no-card", "dead", "resets"].into_iter().zip((STARTED_MS..).step_by(4000));
    let steps = faults.map(|(fault, at)| {
        format!(
            "{{ at_ms = {at}, expect_playing = '02/001' }},
             {{ at_ms = {at}, fault = 'mp3', is = '{fault}' }},
             {{ at_ms = {0}, expect_playing = 'nothing' }},
             {{ at_ms = {0}, fault = 'mp3', is = 'none' }},",
            at + 500
        )
    });
    let sound = &play(STARTED_MS + 11_000, &steps.collect::<String>()).0.devices["sound"];
    assert!(sound["playing"] == "02/001" && sound["volume"] == 20, "{sound}");
}

#[test]
fn twenty_kilobytes_of_noise_leave_the_next_good_frame_understood() {
    // Straight after the noise comes "card out", which is untrue, so nothing else can tell of it.
    let heard_ms = STARTED_MS + 20_490 * 10_000 / 9600;
    let steps = format!(
        "{{ at_ms = {STARTED_MS}, inject = 'mp3', random = 20_480 }},
         {{ at_ms = {STARTED_MS}, inject = 'mp3', bytes = '7E FF 06 3B 00 00 02 FE BE EF' }},
         {{ at_ms = {heard_ms}, expect_no_console = 'mp3: no card' }},
         {{ at_ms = {}, expect_console = 'mp3: no card' }}",
        heard_ms + 20
    );
    assert!(play(heard_ms + 5000, &steps).0.devices["sound"]["playing"].is_string());
}
