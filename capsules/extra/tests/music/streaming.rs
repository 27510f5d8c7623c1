//! The `stream` driver.

use std::cell::RefCell;
use std::rc::Rc;

use tockade_abi::driver::stream::*;
use tockade_abi::{Driver, ErrorCode, Span, settings};
use tockade_capsules_extra::vs1053::{CHUNK_BYTES, Vs1053};
use tockade_exhibit::Adjustments;
use tockade_harness::{App, Clock, Harness, Setup};

use crate::bus::Bus;
use crate::card::pattern;
use crate::decoder::{Decoder, FILL, Fault};
use crate::{boot, request};

const CD_RATE: u64 = 176_400;
/// Odd, so that writes and chunks fall everywhere in the kernel's buffer.
const WRITE_BYTES: usize = 999;
const GREEDY: &str = "vs1053: stuck, with DREQ high; resetting it";
const WELL: &str = "vs1053: working again";

struct Rig {
    harness: Harness,
    app: App,
    decoder: Rc<RefCell<Decoder>>,
    buffer: Span,
}

impl Rig {
    fn new(bytes_per_second: u64) -> Self {
        Self::with(bytes_per_second, None)
    }

    fn with(bytes_per_second: u64, fault: Option<Fault>) -> Self {
        let clock = Clock::default();
        let decoder = Rc::new(RefCell::new(Decoder::new(&clock, bytes_per_second, fault)));
        let bus = Bus::new(&clock, &decoder, CHUNK_BYTES);
        let pins = Decoder::pins(&decoder, &bus);
        let capsule =
            Vs1053::new(bus, pins, vec![0; 32 * 1024].leak(), settings::Vs1053 { volume: 80 });
        let (harness, app) = boot(Setup::new(&clock).capsule(capsule));
        Self { buffer: app.buffer([0; WRITE_BYTES]), harness, app, decoder }
    }

    fn request(&self, number: u32, argument: u32) -> Result<(), ErrorCode> {
        request(&self.app, Driver::Stream, number, [argument, 0]).map(drop)
    }

    fn write(&self, bytes: &[u8]) -> Result<(), ErrorCode> {
        self.app.allow_read_only(Driver::Stream, ALLOW_BYTES, self.buffer);
        bytes.chunks(WRITE_BYTES).try_for_each(|piece| {
            self.app.write(self.buffer.start, piece);
            self.request(WRITE, piece.len() as u32)
        })
    }

    /// Checks that just these bytes arrived, and then the fill that ends a file.
    #[track_caller]
    fn play(&self, file: &[u8]) {
        assert_eq!(self.write(file).and_then(|()| self.request(FINISH, 0)), Ok(()));
        let arrived = self.decoder.borrow_mut().files.pop().unwrap();
        assert!(arrived == [file, &[FILL; 2052]].concat(), "the decoder had other bytes");
    }

    /// Writes `len` bytes no faster than a slow card could supply them.
    fn trickle(&self, len: usize, bytes_per_second: usize) -> Result<(), ErrorCode> {
        pattern(1, len).chunks(bytes_per_second / 100).try_for_each(|piece| {
            self.harness.advance(10);
            self.write(piece)
        })
    }

    fn set_fault(&self, fault: Option<Fault>) {
        self.decoder.borrow_mut().fault = fault;
    }
}

#[test]
fn files_arrive_whole_and_in_time_at_any_rate() {
    for (bytes_per_second, len) in
        [(1000, 5000), (16_000, 100), (16_000, 40_000), (192_000, 300_000)]
    {
        let rig = Rig::new(bytes_per_second);
        for seed in 0..2 {
            rig.play(&pattern(seed, len));
        }
        assert_eq!(rig.decoder.borrow().underruns, 0, "at {bytes_per_second} bytes a second");
        assert_eq!(rig.harness.take_device_news(), [""; 0]);
    }
}

#[test]
fn a_vs1003_gets_zeros_and_a_soft_reset_after_each_file_and_keeps_its_volume() {
    let rig = Rig::with(CD_RATE, Some(Fault::Vs1003));
    for (seed, len) in [(0, 100_000), (1, 100), (2, 5000)] {
        let file = pattern(seed, len);
        assert_eq!(rig.write(&file).and_then(|()| rig.request(FINISH, 0)), Ok(()));
        rig.harness.advance(10);
        let mut decoder = rig.decoder.borrow_mut();
        assert!(decoder.files.pop() == Some([&file[..], &[0; 2052]].concat()));
        assert_eq!((decoder.volume(), decoder.underruns), (0x1414, 0));
    }
    assert_eq!(rig.harness.take_device_news(), [""; 0]);
}

#[test]
fn the_app_can_stall_for_as_long_as_a_card_may_but_not_for_ever() {
    let rig = Rig::new(CD_RATE);
    for (stall_ms, underruns) in [(150, 0), (150, 0), (300, 1)] {
        rig.write(&pattern(0, 60_000)).unwrap();
        rig.harness.advance(stall_ms);
        rig.write(&[0; 100]).unwrap();
        assert_eq!(rig.decoder.borrow().underruns, underruns);
    }
}

#[test]
fn stopping_drops_what_waits_and_the_next_file_starts_clean() {
    let rig = Rig::new(CD_RATE);
    let file = pattern(1, 50_000);
    rig.write(&file).unwrap();
    assert_eq!(rig.request(STOP, 0), Ok(()));
    let arrived = rig.decoder.borrow_mut().files.pop().unwrap();
    let (start, fill) = arrived.split_at(arrived.len() - 2052);
    assert!(start.len() < 20_000 && file.starts_with(start) && fill == [FILL; 2052]);
    assert_eq!([rig.request(STOP, 0), rig.request(FINISH, 0)], [Ok(()); 2]);
    rig.play(&pattern(2, 5000));
}

#[test]
fn volume_is_a_share_of_the_exhibits_limit_and_of_the_technicians() {
    let rig = Rig::new(CD_RATE);
    for (asked, volume_percent, register) in [
        (u32::MAX, 100, 0x1414),
        (50, 100, 0x3C3C),
        (100, 50, 0x3C3C),
        (0, 100, 0xFEFE),
        (100, 0, 0xFEFE),
    ] {
        rig.app.command(Driver::Stream, SET_VOLUME, asked, 0).unwrap();
        rig.harness.supervisor(|supervisor| {
            supervisor.adjust(Adjustments { volume_percent, ..Default::default() })
        });
        rig.harness.advance(50);
        assert_eq!(rig.decoder.borrow().volume(), register);
    }
}

#[test]
fn it_has_one_owner_and_falls_silent_when_that_ends() {
    let rig = Rig::new(CD_RATE);
    rig.write(&pattern(1, 50_000)).unwrap();
    let other = rig.harness.app("other");
    for number in [WRITE, FINISH, STOP, SET_VOLUME] {
        assert_eq!(other.command(Driver::Stream, number, 0, 0), Err(ErrorCode::Reserve));
    }
    rig.app.crash();
    rig.harness.advance(5);
    assert_eq!(rig.decoder.borrow().volume(), 0xFEFE);
    // While the old file is still being ended.
    let rig = Rig { buffer: rig.app.buffer([0; WRITE_BYTES]), ..rig };
    rig.play(&pattern(2, 5000));
    assert_eq!(rig.decoder.borrow().volume(), 0x1414);
}

#[test]
fn a_write_must_keep_its_buffer_and_wait_its_turn() {
    let rig = Rig::new(1000);
    assert_eq!(rig.request(WRITE, 1), Err(ErrorCode::Size));
    rig.write(&[0; 32 * 1024]).unwrap();
    rig.harness.advance(500);
    rig.write(&[0; 2048]).unwrap();
    rig.app.command(Driver::Stream, WRITE, WRITE_BYTES as u32, 0).unwrap();
    assert_eq!(rig.request(FINISH, 0), Err(ErrorCode::Busy));
    rig.app.allow_read_only(Driver::Stream, ALLOW_BYTES, Span::default());
    assert_eq!(rig.app.wait_for(Driver::Stream, UPCALL_DONE), [ErrorCode::Size as u32, 0, 0]);
}

#[test]
fn a_stuck_decoder_is_reset_until_it_comes_back() {
    let rig = Rig::new(CD_RATE);
    rig.write(&pattern(1, 50_000)).unwrap();
    rig.set_fault(Some(Fault::DreqLow));
    assert_eq!(rig.write(&pattern(1, 50_000)), Err(ErrorCode::Fail));
    rig.harness.advance(10_000);
    assert_eq!(rig.write(&[0]), Err(ErrorCode::Off));
    rig.set_fault(None);
    rig.harness.advance(1100);
    rig.play(&pattern(2, 5000));
    let news = ["vs1053: stuck, with DREQ low; resetting it", "vs1053: not answering", WELL];
    assert_eq!(rig.harness.take_device_news(), news);
}

#[test]
fn a_dreq_that_sticks_high_in_play_is_noticed() {
    let rig = Rig::new(16_000);
    rig.write(&pattern(1, 50_000)).unwrap();
    rig.decoder.borrow_mut().find_sound();
    rig.set_fault(Some(Fault::DreqHigh));
    assert_eq!(rig.write(&pattern(1, 1_200_000)), Err(ErrorCode::Fail));
    rig.harness.advance(3000);
    rig.set_fault(None);
    rig.harness.advance(1100);
    rig.play(&pattern(2, 5000));
    assert_eq!(rig.harness.take_device_news(), [GREEDY, WELL]);
}

#[test]
fn that_is_noticed_however_slowly_the_app_supplies_bytes() {
    let rig = Rig::new(16_000);
    rig.harness.advance(100);
    rig.decoder.borrow_mut().find_sound();
    rig.set_fault(Some(Fault::DreqHigh));
    assert_eq!(rig.trickle(120_000, 20_000), Err(ErrorCode::Fail));
    assert_eq!(rig.harness.take_device_news(), [GREEDY]);
}

#[test]
fn that_is_noticed_between_files_that_are_too_short_to_test_it() {
    let rig = Rig::new(16_000);
    rig.play(&pattern(1, 5000));
    rig.set_fault(Some(Fault::DreqHigh));
    let play = |_| rig.write(&pattern(1, 5000)).and_then(|()| rig.request(FINISH, 0));
    assert!((0..10).try_for_each(play).is_err());
    assert_eq!(rig.harness.take_device_news(), [GREEDY]);
}

#[test]
fn an_app_that_cannot_keep_up_is_not_taken_for_that() {
    for supplied in [50_000, 170_000] {
        let rig = Rig::new(192_000);
        rig.harness.advance(100);
        rig.decoder.borrow_mut().find_sound();
        assert_eq!(rig.trickle(4 * supplied, supplied), Ok(()));
        assert_eq!(rig.harness.take_device_news(), [""; 0]);
    }
}

#[test]
fn a_volume_that_noise_has_changed_is_put_right_within_a_second() {
    let rig = Rig::new(CD_RATE);
    rig.play(&pattern(1, 5000));
    rig.decoder.borrow_mut().set_full_volume();
    rig.harness.advance(1010);
    assert_eq!(rig.decoder.borrow().volume(), 0x1414);
}

#[test]
fn neither_a_long_tag_nor_the_fastest_sound_is_taken_for_that() {
    for (bytes_per_second, is_sound) in [(10_000_000, false), (192_000, true)] {
        let rig = Rig::new(bytes_per_second);
        rig.write(&pattern(1, 50_000)).unwrap();
        if is_sound {
            rig.decoder.borrow_mut().find_sound();
        }
        assert_eq!(rig.write(&pattern(1, 1_200_000)), Ok(()));
        assert_eq!(rig.harness.take_device_news(), [""; 0]);
    }
}

#[test]
fn a_brown_out_is_noticed_and_the_app_is_told_even_if_it_was_not_waiting() {
    let rig = Rig::new(16_000);
    rig.write(&pattern(1, 30_000)).unwrap();
    rig.harness.advance(100);
    rig.decoder.borrow_mut().brown_out();
    rig.harness.advance(1100);
    assert_eq!(rig.write(&[0]), Err(ErrorCode::Fail));
    rig.play(&pattern(2, 5000));
    assert_eq!(rig.decoder.borrow().volume(), 0x1414);
    assert_eq!(
        rig.harness.take_device_news(),
        ["vs1053: had lost its settings; resetting it", WELL]
    );
}

#[test]
fn a_missing_decoder_or_a_dreq_that_is_always_high_is_reported_once() {
    for (fault, news) in [(Fault::Unplugged, "vs1053: not answering"), (Fault::DreqHigh, GREEDY)] {
        let rig = Rig::with(CD_RATE, Some(fault));
        rig.harness.advance(10_000);
        assert_eq!(rig.write(&[0]), Err(ErrorCode::Off));
        rig.set_fault(None);
        rig.harness.advance(1100);
        rig.play(&pattern(2, 5000));
        assert_eq!(rig.harness.take_device_news(), [news, WELL]);
    }
}

#[test]
fn a_cancel_that_never_clears_costs_a_reset_and_no_music() {
    let rig = Rig::new(CD_RATE);
    rig.set_fault(Some(Fault::NeverCancels));
    for seed in 0..2 {
        rig.play(&pattern(seed, 5000));
    }
    assert_eq!(
        rig.harness.context(|context| Vec::from_iter(context.shared.counters())),
        [("decoder resets", 2)]
    );
}
