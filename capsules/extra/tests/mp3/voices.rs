//! Voices, which nothing cuts off, and which always end.

use tockade_abi::driver::sound::*;
use tockade_abi::settings::Mp3Module;
use tockade_abi::{Driver, Reply};

use crate::rig::*;

/// The rig plays any track outside the stock folder for [`MUSIC_MS`].
const VOICE: u32 = 0x0A01;
const OTHER_VOICE: u32 = 0x0A02;
const VOICE_MS: u64 = MUSIC_MS;

type Quirks = fn(&mut Rig);

const MUTE: Quirks = |rig| (rig.least_gap_ms, rig.is_mute) = (350, true);
/// Each with the longest that it takes to notice an end.
const MODULES: [(&str, Quirks, u64); 6] = [
    ("quick", |_| {}, 50),
    ("ends twice", |rig| rig.end_reports_ms = &[0, 30], 50),
    ("reports no end", |rig| rig.end_reports_ms = &[], 1100),
    ("no files at first", |rig| rig.priming_commands = 2, 50),
    ("slow", |rig| (rig.least_gap_ms, rig.answer_ms, rig.end_reports_ms) = (350, 500, &[500]), 550),
    ("mute", MUTE, 400),
];

fn cold(quirks: Quirks) -> Rig {
    let mut rig = Rig::cold(Mp3Module::DfPlayer);
    quirks(&mut rig);
    rig.call(PLAY_MUSIC, MUSIC, 0);
    rig
}

fn is_speaking(rig: &Rig) -> bool {
    rig.game.command(Driver::Sound, IS_SPEAKING, 0, 0) == Ok(Reply::One(1))
}

/// Does something in every step until the voice is over, and gives how long that took.
#[track_caller]
fn wait_ms(rig: &mut Rig, mut meanwhile: impl FnMut(&mut Rig)) -> u64 {
    let from = rig.now();
    while is_speaking(rig) {
        assert!(rig.now() - from < 700_000, "the voice never ends");
        meanwhile(rig);
        rig.run(20);
    }
    rig.now() - from
}

#[test]
fn on_every_module_a_voice_is_heard_whole_through_effects_and_then_the_music_returns() {
    for (name, quirks, most_late_ms) in MODULES {
        // From power-on, and then at each phase of the routine questions and of an effect's end.
        let mut rig = cold(quirks);
        for delay_ms in (0..1400).step_by(70) {
            rig.call(PLAY_VOICE, VOICE, VOICE_MS as u32);
            wait_ms(&mut rig, |rig| rig.call(PLAY_EFFECT, EFFECT, 100));
            let &(began, track) = rig.plays.iter().rfind(|it| it.1 != MUSIC).unwrap();
            let late_ms = (rig.now() - began).checked_sub(VOICE_MS);
            assert!(
                track == VOICE && late_ms.is_some_and(|it| it <= most_late_ms + 40),
                "{name}, {delay_ms}: {late_ms:?} {:?}",
                rig.plays
            );
            rig.run(1200);
            assert_eq!(rig.playing(), Some(MUSIC), "{name}");
            rig.call(PLAY_EFFECT, EFFECT, 0);
            rig.run(delay_ms);
        }
    }
}

#[test]
fn a_module_that_says_it_is_playing_for_ever_holds_a_voice_for_ten_more_seconds() {
    let mut rig = Rig::with_music();
    rig.call(PLAY_VOICE, VOICE, VOICE_MS as u32);
    let waited_ms = wait_ms(&mut rig, |rig| (rig.repeats, rig.end_reports_ms) = (true, &[]));
    assert!((13_000..13_600).contains(&waited_ms), "{waited_ms}");
}

#[test]
fn a_newer_voice_replaces_an_older_and_a_voice_can_be_stopped() {
    let mut rig = Rig::with_music();
    for voice in [VOICE, OTHER_VOICE, OTHER_VOICE] {
        rig.call(PLAY_VOICE, voice, 0);
        rig.run(VOICE_MS - 100);
    }
    assert!(is_speaking(&rig));
    rig.call(STOP_VOICE, 0, 0);
    assert!(!is_speaking(&rig));
    rig.run(70);
    assert_eq!(rig.tracks(), [MUSIC, VOICE, OTHER_VOICE, OTHER_VOICE, MUSIC]);
}

#[test]
fn a_module_that_answers_is_believed_over_the_length_that_was_given() {
    for length_ms in [0, 100, 60_000] {
        let mut rig = Rig::with_music();
        rig.call(PLAY_VOICE, VOICE, length_ms);
        assert!(wait_ms(&mut rig, |_| {}).abs_diff(VOICE_MS) < 100);
    }
}

#[test]
fn on_a_mute_module_a_voice_of_no_known_length_is_given_five_seconds() {
    let mut rig = cold(MUTE);
    rig.run(9000);
    rig.call(PLAY_VOICE, VOICE, 0);
    assert!((5000..6500).contains(&wait_ms(&mut rig, |_| {})));
}

fn restart_often(rig: &mut Rig) {
    if rig.now() % 2500 < 20 {
        rig.reboot();
    }
}

#[test]
fn a_voice_ends_whatever_goes_wrong() {
    let faults: [(&str, Quirks, u64); 5] = [
        ("dead", |rig| rig.is_dead = true, 15_000),
        ("no card", |rig| rig.set_card(false), 100),
        ("always starting", |rig| rig.reboot(), 15_000),
        ("restarts", restart_often, 15_000),
        ("plays for ever", |rig| rig.repeats = true, 601_000),
    ];
    for (name, fault, most_ms) in faults {
        let mut rig = Rig::with_music();
        rig.call(PLAY_VOICE, VOICE, VOICE_MS as u32);
        assert!(wait_ms(&mut rig, fault) <= most_ms, "{name}");
    }
}

#[test]
fn a_missing_voice_is_named_and_ends_at_once() {
    let mut rig = Rig::with_music();
    rig.call(PLAY_VOICE, MISSING, 9000);
    assert!(wait_ms(&mut rig, |_| {}) < 200);
    assert_eq!(rig.harness.take_device_news(), ["mp3: track 99/001 is not on the card"]);
}

#[test]
fn a_voice_is_not_blamed_for_the_missing_effect_before_it() {
    let mut rig = Rig::with_music();
    rig.call(PLAY_EFFECT, MISSING, 0);
    rig.run(5);
    rig.call(PLAY_VOICE, VOICE, 0);
    assert!(wait_ms(&mut rig, |_| {}) >= VOICE_MS);
    assert_eq!(rig.harness.take_device_news(), [""; 0]);
}
