//! Both protocols, against their published examples and any bytes at all.

use proptest::collection::vec;
use proptest::prelude::*;
use tockade_harness::seeded;
use tockade_pad_wire::polled::{Decoder, Message, Scores, Seat};
use tockade_pad_wire::stream::Sample;

fn message() -> impl Strategy<Value = Message> {
    let seat = || prop_oneof![Just(Seat::Blue), Just(Seat::Green)];
    prop_oneof![
        (seat(), [0..120u32, 0..120])
            .prop_map(|(to, scores)| Message::Poll { to, scores: Scores::capped(scores) }),
        (seat(), -2048..2048i16, any::<bool>()).prop_map(|(from, tilt, pressed)| Message::Reply {
            from,
            tilt,
            pressed
        }),
    ]
}

#[test]
fn polled_frames_are_as_documented() {
    let scores = Scores::capped([12, 34]);
    for (message, frame) in [
        (Message::Poll { to: Seat::Blue, scores }, [0xDE, 0x90, 0xD2, 0x04, 0xAD]),
        (Message::Poll { to: Seat::Green, scores }, [0xDE, 0xD0, 0xD2, 0x04, 0xAD]),
        (
            Message::Reply { from: Seat::Blue, tilt: 600, pressed: false },
            [0xDE, 0x64, 0x58, 2, 0xAD],
        ),
        (
            Message::Reply { from: Seat::Green, tilt: -595, pressed: true },
            [0xDE, 0x78, 0xAD, 13, 0xAD],
        ),
    ] {
        assert_eq!((message.encode(), Message::decode(frame)), (frame, Some(message)));
    }
}

#[test]
fn each_score_is_capped_at_99() {
    assert_eq!(Scores::capped([100, 7]).digits(), [9, 9, 0, 7]);
    assert_eq!(Scores::capped([7, u32::MAX]).digits(), [0, 7, 9, 9]);
}

#[test]
fn only_six_headers_and_only_possible_data_are_accepted() {
    let accepted = |data: u16| -> Vec<u8> {
        let [low, high] = data.to_le_bytes();
        (0..=255).filter(|&it| Message::decode([0xDE, it, low, high, 0xAD]).is_some()).collect()
    };
    assert_eq!(accepted(0xFFF), [0x64, 0x68, 0x74, 0x78, 0x90, 0xD0]);
    assert_eq!([accepted(0x1000), accepted(9999)], [[0x90, 0xD0]; 2]);
    assert_eq!(accepted(10_000), []);
    assert_eq!(Message::decode([0xDE, 0x64, 0, 0, 0xAC]), None);
}

#[test]
fn stream_bytes_are_as_documented() {
    for (x, fire, byte) in [(0, false, 0x3E), (2047, true, 0xFD), (-2048, true, 0x80)] {
        let sample = Sample { x, fire };
        assert_eq!((sample.encode(), Sample::decode(byte)), (byte, sample));
    }
    assert_eq!([126, 127].map(Sample::decode), [Sample::decode(125); 2]);
}

#[test]
fn a_streamed_stick_gives_a_game_the_same_step_as_a_wired_one() {
    let step = |x: i16| (i32::from(x) + 2048) * 125 / 4095;
    for x in -2048..2048 {
        assert_eq!(step(Sample::decode(Sample { x, fire: false }.encode()).x), step(x));
    }
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_frame_survives_a_cut_one_before_it(first in message(), cut in 0..5usize, second in message()) {
        let mut decoder = Decoder::default();
        let bytes = first.encode().into_iter().take(cut).chain(second.encode());
        let found: Vec<_> = bytes.filter_map(|byte| decoder.push(byte, |_| true)).collect();
        prop_assert_eq!((found, decoder.take_dropped()), (vec![second], cut as u32));
    }

    #[test]
    fn every_byte_is_in_a_message_or_counted(
        bytes in vec(prop_oneof![any::<u8>(), Just(0xDE), Just(0x64), Just(0), Just(0xAD)], 0..500),
    ) {
        let mut decoder = Decoder::default();
        let found = bytes.iter().filter_map(|&byte| decoder.push(byte, |_| true)).count();
        decoder.abandon();
        prop_assert_eq!(found * 5 + decoder.take_dropped() as usize, bytes.len());
    }
}
