//! With a module, a card or a wire that does not work.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tockade_abi::driver::sound::*;
use tockade_abi::settings::Mp3Module;
use tockade_kernel::Micros;

use crate::rig::*;

/// Plays on as a game would, and every call must succeed.
fn play_on(rig: &mut Rig, seconds: u32) {
    for _ in 0..seconds {
        rig.call(PLAY_EFFECT, EFFECT, 0);
        rig.run(1000);
    }
}

#[test]
fn a_doubled_end_of_track_does_not_cut_the_next_one_short() {
    for reports in [&[0, 11], &[0, 60], &[0, 300]] {
        let mut rig = Rig::with_music();
        rig.end_reports_ms = reports;
        rig.call(PLAY_EFFECT, EFFECT, 0);
        rig.run(EFFECT_MS + 2 * MUSIC_MS);
        assert_eq!(rig.tracks(), [MUSIC, EFFECT, MUSIC, MUSIC]);
    }
}

#[test]
fn a_lost_end_of_track_is_made_good_within_a_second() {
    let mut rig = Rig::with_music();
    rig.end_reports_ms = &[];
    rig.call(PLAY_EFFECT, EFFECT, 0);
    rig.run(EFFECT_MS + 1100);
    assert_eq!(rig.tracks(), [MUSIC, EFFECT, MUSIC]);
    rig.run(MUSIC_MS + 1100);
    assert_eq!(rig.tracks(), [MUSIC, EFFECT, MUSIC, MUSIC]);
}

#[test]
fn a_missing_effect_is_named_once_and_the_music_goes_on() {
    let mut rig = Rig::with_music();
    for _ in 0..3 {
        rig.call(PLAY_EFFECT, MISSING, 1000);
        rig.run(200);
        assert_eq!(rig.playing(), Some(MUSIC));
    }
    assert_eq!(rig.harness.take_device_news(), ["mp3: track 99/001 is not on the card"]);
    assert_eq!(rig.tally("mp3 tracks missing"), 3);
}

#[test]
fn a_missing_track_is_a_trouble_until_it_plays_or_the_card_is_changed() {
    let mends: [fn(&mut Rig); 2] = [
        |rig| {
            rig.has_every_track = true;
            rig.call(PLAY_EFFECT, MISSING, 0);
        },
        |rig| {
            rig.set_card(false);
            rig.run(100);
            rig.set_card(true);
        },
    ];
    for mend in mends {
        let mut rig = Rig::with_music();
        rig.call(PLAY_EFFECT, MISSING, 0);
        rig.run(4000);
        assert_eq!(rig.harness.troubles(), ["mp3: track 99/001 is not on the card"]);
        mend(&mut rig);
        rig.run(4000);
        assert_eq!(rig.harness.troubles(), [""; 0]);
    }
}

#[test]
fn missing_music_is_silence_and_is_seldom_tried_again() {
    let mut rig = Rig::with_music();
    rig.call(PLAY_MUSIC, MISSING, 0);
    rig.run(200);
    assert_eq!(rig.playing(), None);
    play_on(&mut rig, 8);
    assert_eq!((rig.plays.len(), rig.tally("mp3 tracks missing")), (9, 2));
    rig.call(PLAY_MUSIC, OTHER_MUSIC, 0);
    rig.run(70);
    assert_eq!(rig.playing(), Some(OTHER_MUSIC));
}

#[test]
fn music_comes_back_with_the_card_whether_or_not_the_module_tells_of_it() {
    for announces in [true, false] {
        let mut rig = Rig::with_music();
        rig.announces = announces;
        rig.set_card(false);
        play_on(&mut rig, 10);
        assert_eq!(rig.harness.take_device_news(), ["mp3: no card"]);
        rig.set_card(true);
        rig.run(1600);
        assert_eq!(rig.tracks(), [MUSIC, MUSIC]);
        assert_eq!(rig.harness.take_device_news(), ["mp3: working again"]);
    }
}

#[test]
fn a_board_that_starts_with_no_card_or_no_module_says_which() {
    for (is_dead, news) in [(false, "mp3: no card"), (true, "mp3: not answering")] {
        let mut rig = Rig::cold(Mp3Module::Yx5300);
        (rig.has_card, rig.is_dead) = (false, is_dead);
        play_on(&mut rig, 30);
        assert_eq!(rig.harness.take_device_news(), [news]);
    }
}

#[test]
fn a_module_that_resets_plays_again_and_is_announced_once() {
    let mut rig = Rig::with_music();
    for _ in 0..3 {
        rig.reboot();
        rig.run(BOOT_MS + 600);
        assert_eq!((rig.playing(), rig.volume), (Some(MUSIC), LIMIT));
    }
    assert_eq!(rig.harness.take_device_news(), ["mp3: restarted by itself; check its power"]);
    assert_eq!(rig.tally("mp3 restarts"), 3);
}

#[test]
fn a_module_that_resets_without_a_word_never_plays_at_full_volume() {
    for delay_ms in (0..2000).step_by(100) {
        let mut rig = Rig::with_music();
        rig.announces = false;
        rig.reboot();
        rig.run(delay_ms);
        play_on(&mut rig, 2);
        assert_eq!((rig.playing(), rig.volume), (Some(MUSIC), LIMIT));
    }
}

#[test]
fn a_dead_module_that_comes_back_plays_the_music_of_the_moment() {
    for announces in [true, false] {
        let mut rig = Rig::with_music();
        (rig.is_dead, rig.announces) = (true, announces);
        play_on(&mut rig, 20);
        rig.call(PLAY_MUSIC, OTHER_MUSIC, 0);
        assert_eq!(rig.harness.take_device_news(), ["mp3: not answering"]);
        rig.is_dead = false;
        rig.reboot();
        rig.run(6000);
        assert_eq!(rig.tracks()[..2], [MUSIC, OTHER_MUSIC]);
        assert_eq!(rig.harness.take_device_news(), ["mp3: working again"]);
    }
}

#[test]
fn a_garbled_order_is_sent_again() {
    for frames_spared in 0..2 {
        let mut rig = Rig::with_music();
        rig.call(SET_VOLUME, 50, 0);
        rig.call(PLAY_EFFECT, EFFECT, 0);
        rig.run(10 * frames_spared);
        rig.garbles_next = true;
        rig.run(150);
        assert_eq!((rig.playing(), rig.volume), (Some(EFFECT), LIMIT / 2));
    }
}

#[test]
fn after_a_megabyte_of_noise_the_next_good_frame_is_understood() {
    let mut rig = Rig::with_music();
    let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[7; 16]);
    let mut noise = [0; 1024];
    for _ in 0..1024 {
        // The module's own replies fall between the bursts.
        random.fill_bytes(&mut noise);
        rig.port.type_in(noise);
        rig.run(100);
    }
    rig.port.type_in([&noise[..], &report(0x3B, 2)].concat());
    rig.harness.advance_by(Micros(1040 * tockade_harness::fake::Serial::BYTE_TIME.0));
    assert_eq!(rig.harness.take_device_news(), ["mp3: no card"]);
    assert_eq!(rig.tally("mp3 bytes dropped"), 1025 * 1024);
    assert!(rig.plays.len() > 30, "the music looped meanwhile");
    assert_eq!(rig.game.status().restarts, 0);
}
