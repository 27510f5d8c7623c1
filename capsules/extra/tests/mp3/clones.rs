//! With the clones that are sold in place of the real modules.

use tockade_abi::driver::sound::*;
use tockade_abi::settings::Mp3Module;

use crate::rig::*;

const SET_LEVEL: u8 = 0x06;
const PLAY: u8 = 0x0F;

/// Asks for music, and gives the module 8 s from power-on.
fn started(quirks: impl FnOnce(&mut Rig)) -> Rig {
    let mut rig = Rig::cold(Mp3Module::DfPlayer);
    quirks(&mut rig);
    rig.call(PLAY_MUSIC, MUSIC, 0);
    rig.run(8000);
    rig
}

fn slow(rig: &mut Rig) {
    (rig.least_gap_ms, rig.answer_ms) = (350, 300);
}

fn mute(rig: &mut Rig) {
    (rig.least_gap_ms, rig.is_mute) = (350, true);
}

/// Plays effects far apart, at every phase of the routine questions. Gives the longest delay.
fn slowest_effect_ms(rig: &mut Rig) -> u64 {
    let delays = (0..40).map(|_| {
        let (asked_at, before) = (rig.now(), rig.plays.len());
        rig.call(PLAY_EFFECT, EFFECT, 0);
        rig.run(1225);
        let played = rig.plays[before..].iter().find(|&&(_, track)| track == EFFECT);
        played.expect("an effect was lost").0 - asked_at
    });
    delays.max().unwrap()
}

#[test]
fn a_slow_clone_plays_every_sound_at_the_right_volume() {
    for (least_gap_ms, answer_ms) in [(50, 25), (150, 100), (350, 25), (350, 300), (350, 500)] {
        let mut rig = started(|rig| (rig.least_gap_ms, rig.answer_ms) = (least_gap_ms, answer_ms));
        assert!(rig.plays[0].0 < 3500 && rig.volume == LIMIT, "{:?}", rig.plays);
        assert!(slowest_effect_ms(&mut rig) < 1200);
        assert_eq!(rig.harness.take_device_news(), [""; 0]);
    }
}

#[test]
fn a_slow_clone_ends_up_as_it_was_last_asked_whenever_that_was() {
    for delay_ms in (0..1000).step_by(50) {
        let mut rig = started(slow);
        rig.run(delay_ms);
        rig.call(STOP_MUSIC, 0, 0);
        rig.run(10);
        rig.call(SET_VOLUME, 50, 0);
        rig.call(PLAY_MUSIC, OTHER_MUSIC, 0);
        rig.run(1500);
        assert_eq!((rig.playing(), rig.volume), (Some(OTHER_MUSIC), LIMIT / 2), "{delay_ms}");
    }
}

#[test]
fn a_quick_module_is_not_slowed_and_is_not_sent_its_volume_again() {
    for answer_ms in [1, 25, 60] {
        let mut rig = started(|rig| rig.answer_ms = answer_ms);
        rig.take_codes();
        assert!(slowest_effect_ms(&mut rig) <= 2 * 31 + 11);
        for _ in 0..100 {
            rig.call(PLAY_EFFECT, EFFECT, 0);
            rig.run(100);
        }
        let codes = rig.take_codes();
        assert!(codes.iter().filter(|&&code| code == PLAY).count() >= 140);
        assert!(!codes.contains(&SET_LEVEL));
    }
}

#[test]
fn a_slow_clone_is_seldom_sent_its_volume_again() {
    let mut rig = started(slow);
    rig.take_codes();
    slowest_effect_ms(&mut rig);
    assert!(rig.take_codes().iter().filter(|&&code| code == SET_LEVEL).count() <= 1);
}

#[test]
fn a_quick_module_that_noise_made_seem_slow_is_quick_again_within_a_minute_or_so() {
    let mut rig = started(|_| {});
    rig.is_mute = true;
    rig.call(SET_VOLUME, 50, 0);
    rig.run(600);
    rig.is_mute = false;
    rig.run(70_000);
    assert!(slowest_effect_ms(&mut rig) < 100);
}

#[test]
fn a_module_that_counts_no_files_at_first_is_not_taken_for_one_with_no_card() {
    let mut rig = started(|rig| rig.priming_commands = 2);
    assert!(rig.plays[0].0 < 3000, "{:?}", rig.plays);
    assert_eq!(rig.harness.take_device_news(), [""; 0]);
    rig.reboot();
    rig.run(3000);
    assert_eq!(rig.playing(), Some(MUSIC));
    assert_eq!(rig.harness.take_device_news(), ["mp3: restarted by itself; check its power"]);
}

#[test]
fn a_module_that_goes_on_counting_no_files_has_no_card() {
    let rig = started(|rig| rig.priming_commands = u32::MAX);
    assert_eq!(
        (rig.tracks(), rig.harness.take_device_news()),
        (vec![], vec!["mp3: no card".into()])
    );
}

#[test]
fn a_clone_that_never_answers_loops_its_music_and_returns_to_it_after_an_effect() {
    let mut rig = started(mute);
    rig.run(20 * MUSIC_MS);
    assert_eq!((rig.playing(), rig.volume), (Some(MUSIC), LIMIT));
    rig.call(PLAY_EFFECT, EFFECT, 0);
    rig.run(4000 + 2 * MUSIC_MS);
    assert_eq!((rig.playing(), rig.tracks()), (Some(MUSIC), vec![MUSIC, EFFECT, MUSIC]));
    assert!(slowest_effect_ms(&mut rig) < 1200);
    rig.call(STOP_MUSIC, 0, 0);
    rig.run(4000);
    assert_eq!(rig.playing(), None);
    assert_eq!(rig.harness.take_device_news(), ["mp3: not answering"]);
}

#[test]
fn a_clone_that_never_answers_gets_its_volume_back_after_a_brown_out() {
    let mut rig = started(mute);
    rig.reboot();
    rig.run(BOOT_MS + 2300);
    assert_eq!(rig.volume, LIMIT);
}

#[test]
fn a_module_whose_answers_come_back_is_quick_again_with_no_break_in_its_music() {
    let mut rig = started(|rig| rig.is_mute = true);
    rig.is_mute = false;
    rig.run(2500);
    assert_eq!(rig.tracks(), [MUSIC]);
    assert_eq!(rig.harness.take_device_news(), ["mp3: not answering", "mp3: working again"]);
    assert!(slowest_effect_ms(&mut rig) < 100);
}
