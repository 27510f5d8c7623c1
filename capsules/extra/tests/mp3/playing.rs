//! With a module that works.

use tockade_abi::driver::{EXISTS, sound::*};
use tockade_abi::settings::Mp3Module;
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_exhibit::Adjustments;

use crate::rig::*;

#[test]
fn start_up_resets_selects_the_card_and_sets_the_volume_before_anything_plays() {
    for module in [Mp3Module::Yx5300, Mp3Module::DfPlayer] {
        let mut rig = Rig::cold(module);
        rig.call(PLAY_MUSIC, MUSIC, 0);
        rig.run(1500);
        let (times, codes): (Vec<_>, Vec<_>) =
            rig.frames.iter().map(|(when, frame)| (*when, frame[3])).unzip();
        assert_eq!(codes, [0x0C, 0x09, 0x48, 0x06, 0x43, 0x0F]);
        assert!(times[1] - times[0] >= BOOT_MS + 200 && times[2] - times[1] >= 200, "{times:?}");
        assert_eq!((rig.playing(), rig.volume), (Some(MUSIC), LIMIT));
        assert!(rig.harness.take_device_news().is_empty());
    }
}

#[test]
fn a_clone_that_never_announces_itself_still_plays() {
    let mut rig = Rig::cold(Mp3Module::DfPlayer);
    rig.announces = false;
    rig.call(PLAY_MUSIC, MUSIC, 0);
    rig.run(4000);
    assert_eq!(rig.playing(), Some(MUSIC));
    assert!(rig.harness.take_device_news().is_empty());
}

#[test]
fn a_module_that_is_slow_from_cold_is_not_taken_for_one_with_no_card() {
    for boot_ms in (2900..4900).step_by(25) {
        let mut rig = Rig::cold(Mp3Module::DfPlayer);
        rig.booted_at = boot_ms;
        rig.say(boot_ms, 0x3F, 2);
        rig.call(PLAY_MUSIC, MUSIC, 0);
        rig.run(boot_ms + 1000);
        assert_eq!(
            (rig.playing(), rig.harness.take_device_news()),
            (Some(MUSIC), vec![]),
            "{boot_ms}"
        );
    }
}

#[test]
fn an_effect_from_before_start_up_is_not_played_late() {
    let mut rig = Rig::cold(Mp3Module::DfPlayer);
    rig.call(PLAY_EFFECT, EFFECT, 0);
    rig.run(3000);
    assert_eq!((rig.tracks(), rig.volume), (vec![], LIMIT));
}

#[test]
fn music_loops_and_asking_for_it_again_changes_nothing() {
    let mut rig = Rig::with_music();
    for _ in 0..70 {
        rig.call(PLAY_MUSIC, MUSIC, 0);
        rig.run(100);
    }
    assert_eq!(rig.tracks(), [MUSIC; 3]);
    for [(first, _), (second, _)] in rig.plays.array_windows() {
        assert!((MUSIC_MS..MUSIC_MS + 70).contains(&(second - first)));
    }
}

#[test]
fn an_effect_is_prompt_and_the_music_comes_back_at_its_end() {
    let mut rig = Rig::with_music();
    rig.call(PLAY_EFFECT, EFFECT, 0);
    rig.run(35);
    assert_eq!(rig.playing(), Some(EFFECT));
    rig.run(EFFECT_MS + 70);
    assert_eq!(rig.tracks(), [MUSIC, EFFECT, MUSIC]);
}

#[test]
fn music_comes_back_a_set_time_after_the_latest_effect() {
    for delay_ms in [200, 1000] {
        let mut rig = Rig::with_music();
        for _ in 0..2 {
            rig.call(PLAY_EFFECT, EFFECT, delay_ms);
            rig.run(u64::from(delay_ms) - 5);
        }
        assert_eq!(rig.tracks(), [MUSIC, EFFECT, EFFECT]);
        rig.run(75);
        assert_eq!(rig.tracks(), [MUSIC, EFFECT, EFFECT, MUSIC]);
    }
}

#[test]
fn a_flood_of_calls_leaves_no_backlog() {
    let mut rig = Rig::with_music();
    for count in 0..500 {
        rig.call(PLAY_EFFECT, EFFECT, 0);
        rig.call(PLAY_MUSIC, [MUSIC, OTHER_MUSIC][count % 2], 0);
        rig.run(2);
    }
    assert!(rig.plays.len() > 15, "effects were heard meanwhile");
    rig.call(PLAY_EFFECT, OTHER_EFFECT, 0);
    rig.run(65);
    assert_eq!(rig.playing(), Some(OTHER_EFFECT));
    rig.plays.clear();
    rig.run(2000);
    assert_eq!(rig.tracks(), [OTHER_MUSIC]);
}

#[test]
fn stopping_the_music_lets_an_effect_play_out() {
    let mut rig = Rig::with_music();
    rig.call(PLAY_EFFECT, EFFECT, 100);
    rig.call(STOP_MUSIC, 0, 0);
    rig.run(EFFECT_MS);
    assert_eq!(rig.playing(), Some(EFFECT));
    rig.run(5000);
    assert_eq!(rig.tracks(), [MUSIC, EFFECT]);

    let mut rig = Rig::with_music();
    rig.call(STOP_MUSIC, 0, 0);
    rig.run(35);
    assert_eq!(rig.playing(), None);
}

#[test]
fn volume_is_a_share_of_the_limit_and_never_more() {
    let mut rig = Rig::with_music();
    for (percent, level) in [(50, 10), (0, 0), (101, LIMIT), (1, 1), (u32::MAX, LIMIT)] {
        rig.call(SET_VOLUME, percent, 0);
        rig.run(70);
        assert_eq!(rig.volume, level);
    }
    assert_eq!(rig.tracks(), [MUSIC]);
}

#[test]
fn the_technicians_volume_takes_effect_at_once_and_outlasts_the_game() {
    let mut rig = Rig::with_music();
    rig.call(SET_VOLUME, 50, 0);
    for (volume_percent, level) in [(0, 0), (255, LIMIT / 2), (1, 1), (50, LIMIT / 4)] {
        rig.harness
            .supervisor(|it| it.adjust(Adjustments { volume_percent, ..Default::default() }));
        rig.run(70);
        assert_eq!(rig.volume, level);
    }
    assert_eq!(rig.tracks(), [MUSIC]);
    rig.game.crash();
    rig.run(100);
    assert_eq!(rig.volume, LIMIT / 2);
}

#[test]
fn what_is_not_a_track_is_refused() {
    let rig = Rig::ready();
    for number in [PLAY_MUSIC, PLAY_EFFECT] {
        for track in [0x0001, 0x0100, 0x6401, 0x1_0101] {
            assert_eq!(rig.game.command(Driver::Sound, number, track, 0), Err(ErrorCode::Invalid));
        }
    }
    assert_eq!(rig.game.command(Driver::Sound, 99, 0, 0), Err(ErrorCode::NoSupport));
}

#[test]
fn a_background_process_cannot_touch_the_sound() {
    let mut rig = Rig::with_apps(Mp3Module::DfPlayer, &["game", "other"]);
    let other = rig.harness.app("other");
    assert_eq!(other.command(Driver::Sound, EXISTS, 0, 0), Ok(Reply::Done));
    for number in [PLAY_MUSIC, PLAY_EFFECT, STOP_MUSIC, SET_VOLUME] {
        assert_eq!(other.command(Driver::Sound, number, EFFECT, 0), Err(ErrorCode::Reserve));
    }
    rig.run(2000);
    assert_eq!(rig.tracks(), []);
}

#[test]
fn the_sound_and_its_volume_end_with_their_process() {
    let ends: [fn(&Rig); 2] = [|rig| rig.game.crash(), |rig| rig.game.exit(0, 0)];
    for end in ends {
        let mut rig = Rig::with_music();
        rig.call(SET_VOLUME, 50, 0);
        rig.run(100);
        end(&rig);
        rig.run(35);
        assert_eq!(rig.playing(), None);
        rig.run(5000);
        assert_eq!((rig.tracks(), rig.volume), (vec![MUSIC], LIMIT));
    }
}

#[test]
fn a_quiet_module_is_asked_one_question_a_second() {
    let mut rig = Rig::ready();
    rig.frames.clear();
    rig.run(10_000);
    assert_eq!(rig.frames.len(), 10);
}
