//! The buzzer.

use std::cell::Cell;
use std::rc::Rc;

use tockade_abi::driver::buzzer::*;
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_capsules_extra::buzzer::Buzzer;
use tockade_exhibit::Adjustments;
use tockade_harness::{App, Clock, Harness, Setup};
use tockade_hil::TonePin;

use crate::{ENDINGS, boot};

/// The frequency and duty that are sounding.
#[derive(Clone, Default)]
struct Pin(Rc<Cell<Option<(u32, u32)>>>);

impl TonePin for Pin {
    fn play(&mut self, hz: u32, duty_percent: u32) {
        self.0.set(Some((hz, duty_percent)));
    }

    fn silence(&mut self) {
        self.0.set(None);
    }
}

impl Pin {
    fn hz(&self) -> Option<u32> {
        self.0.get().map(|(hz, _)| hz)
    }
}

fn rig() -> (Harness, App, Pin) {
    let pin = Pin::default();
    let (harness, game) = boot(Setup::new(&Clock::default()).capsule(Buzzer::new(pin.clone())));
    game.subscribe(Driver::Buzzer, UPCALL_DONE);
    (harness, game, pin)
}

#[test]
fn tones_follow_each_other_and_each_has_its_upcall() {
    let (harness, game, pin) = rig();
    harness.app("other").park();
    assert_eq!(game.command(Driver::Buzzer, TONE, 440, 100), Ok(Reply::Done));
    assert_eq!(game.command(Driver::Buzzer, TONE, 880, 50), Ok(Reply::Done));
    assert_eq!(game.command(Driver::Buzzer, TONE, 220, 50), Err(ErrorCode::Busy));
    for (millis, hz, upcalls) in
        [(99, Some(440), 0), (2, Some(880), 1), (48, Some(880), 0), (2, None, 1)]
    {
        harness.advance(millis);
        assert_eq!((pin.hz(), game.take_upcalls().len()), (hz, upcalls));
    }
}

#[test]
fn a_tone_now_replaces_both_the_one_playing_and_the_one_waiting() {
    let (harness, game, pin) = rig();
    for (number, hz, millis) in [(TONE, 440, 1000), (TONE, 880, 1000), (TONE_NOW, 2000, 5)] {
        game.command(Driver::Buzzer, number, hz, millis).unwrap();
    }
    assert_eq!(pin.hz(), Some(2000));
    harness.advance(6);
    assert_eq!((pin.hz(), game.take_upcalls().len()), (None, 1));
}

#[test]
fn stopping_is_at_once_and_only_for_a_tone_that_plays() {
    let (_, game, pin) = rig();
    assert_eq!(game.command(Driver::Buzzer, STOP, 0, 0), Err(ErrorCode::Off));
    game.command(Driver::Buzzer, TONE, 440, 1000).unwrap();
    game.command(Driver::Buzzer, TONE, 880, 1000).unwrap();
    assert_eq!(game.command(Driver::Buzzer, STOP, 0, 0), Ok(Reply::Done));
    assert_eq!((pin.hz(), game.take_upcalls().len()), (None, 2));
}

#[test]
fn pitch_and_length_are_limited_and_zero_is_a_rest() {
    let (harness, game, pin) = rig();
    for hz in [19, 20_001, u32::MAX] {
        assert_eq!(game.command(Driver::Buzzer, TONE, hz, 10), Err(ErrorCode::Invalid));
    }
    game.command(Driver::Buzzer, TONE, 0, 10).unwrap();
    game.command(Driver::Buzzer, TONE, 20, u32::MAX).unwrap();
    for (millis, hz) in [(9, None), (LONGEST_MS, Some(20)), (2, None)] {
        harness.advance(millis);
        assert_eq!(pin.hz(), hz);
    }
}

#[test]
fn it_is_the_foregrounds_and_falls_silent_however_that_ends() {
    for end in ENDINGS {
        let (harness, game, pin) = rig();
        game.command(Driver::Buzzer, TONE, 440, 1000).unwrap();
        for number in [TONE, TONE_NOW, STOP] {
            let refusal = harness.app("other").command(Driver::Buzzer, number, 880, 10);
            assert_eq!(refusal, Err(ErrorCode::Reserve));
        }
        game.command(Driver::Buzzer, TONE, 880, 1000).unwrap();
        end(&harness, &game);
        harness.advance(1);
        assert_eq!(pin.hz(), None);
        harness.advance(1100);
        assert_eq!(pin.hz(), None);
    }
}

#[test]
fn the_technicians_volume_narrows_the_pulse() {
    let (harness, game, pin) = rig();
    for (volume_percent, sound) in [(100, Some((440, 50))), (10, Some((440, 5))), (0, None)] {
        harness.supervisor(|supervisor| {
            supervisor.adjust(Adjustments { volume_percent, ..Default::default() })
        });
        game.command(Driver::Buzzer, TONE_NOW, 440, 100).unwrap();
        assert_eq!(pin.0.get(), sound);
    }
}
