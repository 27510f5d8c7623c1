//! The radio driver, in each mode.

use tockade_abi::Driver::Radio;
use tockade_abi::ErrorCode::{Busy, Fail, Invalid, NoAck, NoSupport, Reserve, Size};
use tockade_abi::Reply;
use tockade_abi::driver::radio::*;
use tockade_abi::settings::XbeeMode::{Api, EscapedApi, Transparent};
use tockade_capsules_extra::xbee::{Address, Frame, tally};

use crate::rig::{MODES, Node, flood, tally, wake_other};

#[test]
fn a_packet_is_one_frame_each_way() {
    let node = Node::ready(Api);
    node.send(&[0x02, 0xEA, 0x0F]).unwrap();
    node.module.say([0x7E, 0, 8, 0x81, 0xAF, 5, 0x28, 0, 8, 0, 2, 0x98]);
    let from = Address::Long(7);
    node.module.say(node.wire(Frame::Received { from, rssi: 60, options: 2, data: b"far" }));
    node.harness.advance(20);
    assert_eq!(node.module.take_sent(), [0x7E, 0, 8, 1, 0, 0xAF, 5, 0, 2, 0xEA, 0x0F, 0x4F]);
    assert_eq!(node.receive(), Some((vec![8, 0, 2], 0xAF05, 0x28)));
    assert_eq!(node.receive(), Some((b"far".to_vec(), UNKNOWN_SENDER.into(), 60)));
}

#[test]
fn it_refuses_what_it_cannot_do() {
    let node = Node::ready(Transparent);
    assert_eq!(node.app.command(Radio, ADDRESS, 0, 0), Ok(Reply::One(0xBC03)));
    assert_eq!([node.send(&[]), node.send(&[0; 101])], [Err(Size); 2]);
    assert_eq!(node.app.command(Radio, SEND, 0, u32::MAX), Err(Size));
    assert_eq!(node.request(SEND, 0x1_0000, b"x"), Err(Invalid));
    assert_eq!([SEND_AND_CONFIRM, 6].map(|it| node.request(it, 0, b"x")), [Err(NoSupport); 2]);
}

#[test]
fn a_full_queue_takes_none_of_a_packet_and_sends_all_that_it_took() {
    let (node, data) = (Node::ready(EscapedApi), &[0x7E; 100]);
    assert_eq!([(); 3].map(|()| node.send(data).err()), [None, None, Some(Busy)]);
    node.harness.advance(200);
    let frame = Frame::Send { id: 0, to: Address::Short(0xAF05), options: 0, data };
    assert_eq!(node.module.take_sent(), node.wire(frame).repeat(2));
}

#[test]
fn each_confirmed_packet_gets_its_own_outcome_even_from_a_silent_module() {
    let node = Node::ready(Api);
    let outcomes =
        [(Some(0), 0), (Some(1), NoAck as u32), (Some(2), Busy as u32), (None, Fail as u32)];
    for (id, (status, outcome)) in (1..).zip(outcomes) {
        let sends = [(); 2].map(|()| node.request(SEND_AND_CONFIRM, 2, b"x").err());
        assert_eq!(sends, [None, Some(Busy)]);
        node.harness.advance(10);
        assert_eq!(node.module.take_sent()[4], id);
        node.module.say(node.wire(Frame::SendStatus { id: id - 1, status: 0 }));
        status.inspect(|&status| node.module.say(node.wire(Frame::SendStatus { id, status })));
        assert_eq!(node.app.wait_for(Radio, UPCALL_DELIVERY), [outcome, 0, 0]);
    }
}

#[test]
fn a_listener_is_woken_once_until_it_has_read_everything() {
    for mode in MODES {
        let node = Node::ready(mode);
        for _ in 0..2 {
            node.module.say(node.arrival(b"hello"));
            assert_eq!(node.app.wait().slot, UPCALL_ARRIVED);
            assert_eq!(node.receive().unwrap().0, b"hello");
            node.module.say(node.arrival(b"more"));
            node.harness.advance(20);
            assert_eq!(
                (node.app.take_upcalls(), node.receive_all()),
                (vec![], vec![b"more".to_vec()])
            );
        }
    }
}

#[test]
fn nine_full_packets_wait_in_order_and_the_rest_are_counted() {
    let node = Node::ready(Api);
    let packets: Vec<_> = (0..11).map(|number| vec![number; 100]).collect();
    packets.iter().for_each(|data| node.module.say(node.arrival(data)));
    node.harness.advance(400);
    assert_eq!(node.receive_all(), packets[..9]);
    assert_eq!(tally(&node.harness, tally::UNREAD), 200);
}

#[test]
fn a_packet_waits_for_a_buffer_that_is_big_enough() {
    let node = Node::ready(Api);
    node.module.say(node.arrival(b"hello"));
    node.harness.advance(10);
    for (len, expected) in [(4, Err(Size)), (5, Ok(Reply::Three(5, 0xAF05, 0x28)))] {
        node.app.allow_read_write(Radio, ALLOW_INCOMING, node.app.buffer(vec![0; len]));
        assert_eq!(node.app.command(Radio, RECEIVE, 0, 0), expected);
    }
}

#[test]
fn the_radio_is_its_owners_until_that_ends_and_leaves_nothing_for_the_next() {
    let node = Node::ready(Api);
    let other = wake_other(&node.harness);
    node.request(SEND_AND_CONFIRM, 2, b"x").unwrap();
    node.module.say(node.arrival(b"old"));
    node.harness.advance(10);
    assert_eq!([SEND, LISTEN, RECEIVE].map(|it| other.command(Radio, it, 0, 0)), [Err(Reserve); 3]);

    node.app.crash();
    other.subscribe(Radio, UPCALL_DELIVERY);
    other.allow_read_write(Radio, ALLOW_INCOMING, other.buffer([0; 8]));
    assert_eq!(other.command(Radio, LISTEN, 0, 0), Ok(Reply::Done));
    node.harness.advance(1500);
    assert_eq!(other.command(Radio, RECEIVE, 0, 0), Ok(Reply::Three(0, 0, 0)));
    assert_eq!((other.take_upcalls(), tally(&node.harness, tally::UNREAD)), (vec![], 3));
}

#[test]
fn a_cut_frame_is_not_obeyed_and_the_whole_one_behind_it_is_not_lost() {
    for (mode, first) in [Api, EscapedApi].into_iter().flat_map(|mode| {
        [vec![0x02, 0xEA, 0x0F], vec![0x7E, 0x00, 0x08], vec![0x7D; 100]].map(|data| (mode, data))
    }) {
        let node = Node::ready(mode);
        let (cut, whole) = (node.arrival(&first), node.arrival(&[0x04, 0x7E, 0x02]));
        for len in 0..cut.len() {
            node.module.say([&cut[..len], &whole].concat());
            node.harness.advance(120);
            assert_eq!(node.receive_all(), [[0x04, 0x7E, 0x02]], "{mode:?}, cut at {len}");
        }
    }
}

#[test]
fn a_frame_is_given_up_after_50_ms_without_a_byte() {
    for (gap_ms, packets, stray) in [(49, 1, 0), (51, 0, 12)] {
        let node = Node::ready(Api);
        let frame = node.arrival(b"abc");
        node.module.have_said(&frame[..6]);
        node.harness.advance(gap_ms);
        node.module.have_said(&frame[6..]);
        node.harness.advance(1);
        assert_eq!(
            (node.receive_all().len(), tally(&node.harness, tally::STRAY)),
            (packets, stray)
        );
    }
}

#[test]
fn bad_sums_stray_starts_and_the_ports_losses_are_counted() {
    let node = Node::ready(Api);
    let (good, mut bad) = (node.arrival(b"yes"), node.arrival(b"no!"));
    bad[9] ^= 1;
    node.module.state().losses = 7;
    node.module.say([&bad[..], &[0x7E, 0x7E], &good].concat());
    node.harness.advance(10);
    assert_eq!(node.receive_all(), [b"yes"]);
    let tallies =
        [tally::BAD_SUMS, tally::STRAY, tally::GARBLED].map(|it| tally(&node.harness, it));
    assert_eq!(tallies, [1, 14, 7]);
}

#[test]
fn after_a_megabyte_of_noise_the_next_packet_is_understood() {
    for mode in MODES {
        let node = Node::ready(mode);
        flood(&node.harness, &node.module, || {});
        let counted = tally(&node.harness, tally::STRAY) + tally(&node.harness, tally::UNREAD);
        assert!(counted > 1_040_000);
        node.receive_all();
        node.module.say(node.arrival(b"still here"));
        node.harness.advance(60);
        assert_eq!(node.receive_all(), [b"still here"]);
    }
}
