//! The codec, and who may say what.

use boats::message::{Address, Heard, Message, Nav, Node, Order, Serial, Team};
use proptest::prelude::*;

use crate::RED_KEY;

#[test]
fn messages_have_their_published_bytes() {
    let rowing = |speed, direction| Nav { speed, direction, ..Nav::default() };
    let cases = [
        (Message::Key(RED_KEY), [0x01, 0x12, 0x35]),
        (Message::Matched, [0x08, 0x00, 0x02]),
        (Message::Order(Order::Start), [0x04, 0x00, 0x02]),
        (Message::Nav(Nav { water: 15, ..rowing(6, 2) }), [0x02, 0xEA, 0x0F]),
        (Message::Nav(Nav::default()), [0x02, 0x88, 0x00]),
        (Message::Nav(rowing(8, 0)), [0x02, 0xF8, 0x00]),
        (Message::Nav(rowing(-8, 0)), [0x02, 0x08, 0x00]),
        (Message::Nav(Nav { horn: true, lamp: true, ..rowing(0, 8) }), [0x02, 0x8F, 0x30]),
        (Message::Finished, [0x40, 0x00, 0x00]),
        (Message::StoodDown.ack(), [0x80, 0x08, 0x01]),
    ];
    for (message, bytes) in cases {
        assert_eq!(message.encode(), bytes);
    }
}

#[test]
fn a_key_counts_after_thirty_reads_and_an_odd_one_is_red() {
    let rom = [0x01, 0x35, 0x12, 0, 0, 0, 0, 0xC4];
    assert_eq!([29, 30].map(|reads| Serial::accept((rom, reads))), [None, Some(RED_KEY)]);
    assert_eq!([RED_KEY, Serial(0x1234)].map(Serial::team), [Team::Red, Team::Blue]);
}

#[test]
fn a_message_counts_only_from_a_node_that_may_send_it() {
    let senders = |message: Message| {
        let all =
            [0xBC01, 0xBC0C, 0xAF05, 0xBCFF, 0xAFFF, 0xBC00, 0xBC0D, 0xFFFF, 0x1234].into_iter();
        all.filter(|&address| Heard::new(Address(address), &message.encode()).is_some())
            .collect::<Vec<_>>()
    };
    assert_eq!(senders(Message::Order(Order::HardReset)), [0xBCFF, 0xAFFF]);
    assert_eq!(senders(Message::Matched), [0xAF05]);
    assert_eq!(senders(Message::Nav(Nav::default())), [0xBC01, 0xBC0C]);
    assert_eq!(Address::from(Node::Admiral), Address(0xBCFF));
}

proptest! {
    #![proptest_config(tockade_harness::seeded(4000))]

    #[test]
    fn whatever_decodes_encodes_to_the_same_bytes(bit in 0..8, rest in prop::collection::vec(prop_oneof![0..5_u8, any::<u8>()], 0..4)) {
        let bytes = [vec![1_u8 << bit], rest].concat();
        if let Some(message) = Message::decode(&bytes) {
            prop_assert_eq!(&message.encode()[..], &bytes[..]);
        }
    }
}
