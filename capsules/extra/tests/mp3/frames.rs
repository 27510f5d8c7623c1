//! The wire format.

use proptest::collection::vec;
use proptest::prelude::*;
use tockade_abi::settings::Mp3Module::{DfPlayer, Yx5300};
use tockade_capsules_extra::mp3::frame::{Decoder, Order, Report, Track};
use tockade_harness::seeded;

use crate::rig::report;

fn decode(decoder: &mut Decoder, bytes: &[u8]) -> Vec<Report> {
    bytes.iter().filter_map(|&byte| decoder.push(byte)).collect()
}

#[test]
fn a_yx5300_gets_eight_bytes_and_a_dfplayer_a_sum_too() {
    assert_eq!(Order::SelectCard.encode(Yx5300), *b"\x7E\xFF\x06\x09\x00\x00\x02\xEF");
    assert_eq!(Order::SetVolume(30).encode(Yx5300), *b"\x7E\xFF\x06\x06\x00\x00\x1E\xEF");
    assert_eq!(Order::SetVolume(15).encode(DfPlayer), *b"\x7E\xFF\x06\x06\x00\x00\x0F\xFE\xE6\xEF");
    assert_eq!(Order::Reset.encode(DfPlayer), *b"\x7E\xFF\x06\x0C\x00\x00\x00\xFE\xEF\xEF");
    let play = Order::Play(Track::new(0x0102).unwrap());
    assert_eq!(play.encode(DfPlayer), *b"\x7E\xFF\x06\x0F\x00\x01\x02\xFE\xE9\xEF");
}

#[test]
fn replies_as_real_modules_send_them_are_understood() {
    let bytes = b"\x7E\xFF\x06\x3F\x00\x00\x02\xFE\xBA\xEF\x7E\xFF\x06\x40\x00\x00\x06\xFE\xB5\xEF";
    assert_eq!(decode(&mut Decoder::default(), bytes), [Report::Booted, Report::NotFound]);
}

/// Mostly the bytes that frames are made of.
fn awkward_byte() -> impl Strategy<Value = u8> {
    prop_oneof![Just(0x7E), Just(0xEF), Just(0xFF), Just(0x06), any::<u8>()]
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn every_frame_is_found_after_noise_and_a_cut_frame(
        parts in vec((vec(awkward_byte(), 0..30), 0..9usize, [awkward_byte(), awkward_byte()]), 1..8),
    ) {
        let mut decoder = Decoder::default();
        for (noise, cut, value) in parts {
            let count = u16::from_be_bytes(value);
            let bytes = [&noise, &report(0x3D, 1)[..cut], &report(0x48, count)].concat();
            prop_assert_eq!(decode(&mut decoder, &bytes), [Report::FileCount(count)]);
            prop_assert_eq!(decoder.take_dropped() as usize, noise.len() + cut);
        }
    }

    #[test]
    fn a_frame_with_any_byte_wrong_is_not_handed_up(
        code: u8, value: u16, index in 0..10usize, flip in 1..=255u8,
    ) {
        let mut frame = report(code, value);
        frame[index] ^= flip;
        prop_assert_eq!(decode(&mut Decoder::default(), &frame), []);
    }
}
