//! Servers that are not what they should be, played by the test.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use smoltcp::wire::{Ipv4Packet, UdpPacket};
use tockade_bench::Network;
use tockade_harness::seeded;

use crate::mosquitto::{full_name, packet, string};
use crate::samples::{self, BOARD};
use crate::stand_ins::NOW_MS;
use crate::world::World;

const ACCEPTED: [u8; 5] = [0x20, 3, 0, 0, 0];

struct Peer {
    listener: TcpListener,
    world: World,
}

impl Peer {
    fn new() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let world = World::new(|it| it.broker_port = listener.local_addr().unwrap().port());
        Self { listener, world }
    }

    /// Sends these bytes on the board's next connection.
    fn answer(&mut self, bytes: &[u8]) -> TcpStream {
        let mut accepted = None;
        self.world.run_until(60, |_| {
            accepted = self.listener.accept().ok();
            accepted.is_some()
        });
        let (mut stream, _) = accepted.unwrap();
        stream.write_all(bytes).unwrap();
        self.world.run_for(1);
        stream
    }

    /// A mere close would be delayed by any process that another test is starting.
    fn answer_and_hang_up(&mut self, bytes: &[u8]) {
        // It fails if the board has hung up first.
        self.answer(bytes).shutdown(Shutdown::Both).ok();
    }

    fn assert_board_reports(&mut self) {
        let mut bytes = [0; 4096];
        let len = self.answer(&ACCEPTED).read(&mut bytes).unwrap();
        assert!(String::from_utf8_lossy(&bytes[..len]).contains(&full_name(BOARD, "online")));
        assert!(len > 500, "{len} bytes");
    }
}

#[test]
fn each_way_to_fail_a_handshake_is_named() {
    let answers: [(&[u8], _); 5] = [
        (b"", "does not answer"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "does not answer"),
        (&[0x20, 2, 0, 1], "does not answer in MQTT 5"),
        (&[0x20, 3, 0, 0x84, 0], "does not answer in MQTT 5"),
        (&[0x20, 3, 0, 0x89, 0], "refuses with reason code 137"),
    ];
    for (answer, notice) in answers {
        let mut peer = Peer::new();
        let _open = [peer.answer(answer), peer.answer(answer)];
        assert_eq!(peer.world.console()[1..], [format!("the broker 10.0.2.2:PORT {notice}")]);
    }
}

#[test]
fn a_broker_that_drops_each_connection_is_tried_ever_less_often_and_fills_no_log() {
    let mut peer = Peer::new();
    (0..20).for_each(|_| peer.answer_and_hang_up(&ACCEPTED));
    assert!(NOW_MS.get() > 100_000);
    assert_eq!(peer.world.console().len(), 3);
}

#[test]
fn a_refused_subscription_is_said_and_the_reports_go_on() {
    let mut peer = Peer::new();
    let mut stream = peer.answer(&ACCEPTED);
    stream.write_all(&packet(0x90, &[&[0, 1, 0, 0x87, 0x87]])).unwrap();
    peer.world.run_for(3);
    assert_eq!(peer.world.console()[2..], ["the broker 10.0.2.2:PORT refuses a subscription"]);
}

#[test]
fn a_packet_over_the_limit_is_passed_over() {
    let command =
        |payload: &[u8]| packet(0x30, &[&string(&full_name(BOARD, "command")), &[0], payload]);
    let mut peer = Peer::new();
    let _open =
        peer.answer(&[&ACCEPTED[..], &command(&[0x30; 20_000]), &command(b"next")].concat());
    assert_eq!(peer.world.kernel().commands, [b"next"]);
}

#[test]
fn a_router_that_cannot_be_one_is_not_used() {
    for router in [[0; 4], [224, 0, 0, 1], [255; 4]] {
        let mut world = World::new(|it| {
            (it.address, it.prefix_bits, it.router) = ([10, 0, 3, 15], 24, router);
        });
        world.run_for(6);
        assert_eq!(world.console()[1], "the broker 10.0.2.2:PORT does not answer");
    }
}

fn damaged(mut bytes: Vec<u8>, damage: &[(Index, u8)]) -> Vec<u8> {
    damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
    bytes
}

/// Or the stack would drop a damaged frame before it had read much of it.
fn mend_checksums(frame: &mut [u8]) {
    let Ok(mut ip) = Ipv4Packet::new_checked(&mut frame[14..]) else { return };
    ip.fill_checksum();
    if let Ok(mut udp) = UdpPacket::new_checked(ip.payload_mut()) {
        udp.set_checksum(0);
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_board_outlasts_any_bytes_from_a_broker(
        damage in vec(any::<(Index, u8)>(), 0..4),
        noise in vec(any::<u8>(), 0..40),
    ) {
        let session = [
            packet(0x20, &[&[0, 0, 11, 0x13, 0, 9, 0x21, 0, 9, 0x27, 0, 0, 9, 0]]),
            packet(0x31, &[&string(&full_name(BOARD, "days/9")), &[2, 1, 1], b"[]"]),
            packet(0x34, &[&string("a"), &[0, 7, 0]]),
            packet(0x62, &[&[0, 7]]),
            packet(0x90, &[&[0, 1, 0, 0, 0]]),
            packet(0xD0, &[]),
            packet(0x30, &[&string(&full_name(BOARD, "command")), &[0], b"x"]),
        ];
        let mut peer = Peer::new();
        peer.answer_and_hang_up(&[damaged(session.concat(), &damage), noise].concat());
        peer.assert_board_reports();
    }

    #[test]
    fn the_board_outlasts_any_answers_to_dhcp_and_dns(
        nth in 0..4_usize,
        damage in vec((any::<Index>(), prop_oneof![Just(0), Just(224), any::<u8>()]), 1..12),
    ) {
        let mut world = World::new(|it| it.broker = samples::name(b"host.tockade.test"));
        for _ in 0..nth {
            world.run_until(5, |world| !world.board.incoming.borrow().is_empty());
            world.step();
        }
        world.run_until(5, |world| !world.board.incoming.borrow().is_empty());
        for frame in world.board.incoming.borrow_mut().iter_mut() {
            *frame = damaged(frame.clone(), &damage);
            mend_checksums(frame);
        }
        world.run_for(12);
        world.board.has_link.set(false);
        world.run_for(25);
        world.network = Network::new();
        world.board.has_link.set(true);
        world.console();
        world.run_for(2);
        prop_assert_eq!(&world.console()[0], "address 10.0.2.15");
    }
}
