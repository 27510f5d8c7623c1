//! What the expectations of devices say about an exhibit that has not run yet.

use super::*;
use crate::scenario::expect::Observation;
use crate::{Balloons, Pond};

/// The message of a step's expectation, if it fails.
fn failure(exhibit: &str, step: &str) -> Option<String> {
    let text = format!("exhibit = '{exhibit}'\nuntil_ms = 9\nsteps = [{{ at_ms = 1, {step} }}]");
    let mut scenario = Scenario::parse(&text, folder().path()).unwrap();
    let Step { node, verb: Verb::Expect(expectation), .. } = scenario.steps.remove(0) else {
        panic!("`{step}` expects nothing");
    };
    let nodes = Node::unwired(&scenario.exhibit);
    expectation.fault(&Observation {
        devices: &nodes.iter().find(|it| it.name() == node).unwrap().devices,
        console: "",
        processes: &[],
        balloons: Some(&Balloons::default()),
        pond: Some(&Pond::default()),
    })
}

#[test]
fn what_is_so_passes() {
    for (exhibit, step) in [
        ("arcade", "expect_pixel = [63, 2], colour = '#101010'"),
        ("arcade", "expect_playing = 'Nothing'"),
        ("arcade", "expect_led = 'led_red', lit = false"),
        ("arcade", "expect_reading = 'led_red', reading = 'lit', is = false"),
        ("smacman", "node = 'pad1', expect_digits = ' '"),
        ("balloons", "expect_prizes = 1, within = 1"),
        ("crazyball", "expect_area = [470, 790, 10, 3], colour = '#001000'"),
        ("crazyball", "expect_reading = 'Buzzer', reading = 'Beeps', is = 2, within = 2"),
    ] {
        assert_eq!(failure(exhibit, step), None, "{step}");
    }
}

#[test]
fn a_failure_says_what_was_expected_and_what_was_found() {
    let cases = "
        arcade | expect_pixel = [63, 2], colour = '#000011' | pixel [63, 2] to be #000011, not #000000
        arcade | expect_playing = ' 1 / 7' | 01/007 to be playing, not nothing
        arcade | expect_played = '01/008' | 01/008 to have played, but it has not
        arcade | expect_led = 'led_red', lit = true | `led_red` to be lit
        arcade | expect_reading = 'mp3', reading = 'playing', is = '01/007' | `playing` of `mp3` to be \"01/007\", not null
        smacman | node = 'pad1', expect_digits = ' 1:02' | the digits to read \"1:02\", not \"    \"
        smacman | node = 'music', expect_underruns = 1 | the count of underruns to be 1, not 0
        smacman | node = 'music', expect_decoding = true | the decoder to be playing
        smacman | node = 'music', expect_streamed = '3/1', count = 2 | 2 of 3/1, but the count of finished streams is 0
        crazyball | expect_area = [470, 790, 10, 3], colour = '#001100' | the count of #001100 pixels in [470, 790, 10, 3] to be 30, not 0
        crazyball | expect_flickers = 1 | the count of flickers to be 1, not 0
        crazyball | expect_beeps = 1 | the count of beeps to be 1, not 0
        crazyball | expect_tone = 1 | the buzzer's pitch in Hz to be 1, not 0
        crazyball | expect_reading = 'buzzer', reading = 'beeps', is = 2, within = 1 | `beeps` of `buzzer` to be within 1 of 2, not 0
        crazyball | expect_reading = 'buzzer', reading = 'last_tone_hz', is = 440 | `last_tone_hz` of `buzzer` to be 440, not null
        balloons | expect_pulse = 'prize', us = 800, within = 0.5 | the pulse of `prize` in us to be within 0.5 of 800, not 0
        balloons | expect_prizes = 1 | the count of prizes to be 1, not 0
        balloons | expect_strip = 121, colour = '#000001' | LED 121 of the strip to be #000001, not #000000
        helm | node = 'craft1', expect_duty = 'pump', percent = 1 | the duty of `pump` in percent to be within 0.1 of 1, not 0
        helm | node = 'craft1', expect_output = 'horn', on = true | `horn` to be on
        helm | node = 'craft1', expect_boat = [16, 32] | a boat, but it is not on the water";
    for case in cases.trim().lines() {
        let parts: Vec<_> = case.trim().split(" | ").collect();
        assert_eq!(failure(parts[0], parts[1]), Some(format!("expected {}", parts[2])));
    }
}

#[test]
fn no_two_kinds_define_the_same_verb() {
    let mut names: Vec<_> = verbs::verb_names().collect();
    names.sort_unstable();
    assert!(names.is_sorted_by(|one, next| one != next), "{names:?}");
}
