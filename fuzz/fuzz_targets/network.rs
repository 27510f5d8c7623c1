//! Any frames from the cable, any answers to its datagrams and any bytes from a broker: the network
//! app never panics, never ends and never stops resting.

#![no_main]

#[path = "../../apps/network/tests/network/stand_ins.rs"]
mod stand_ins;

use std::rc::Rc;

use embassy_futures::poll_once;
use libfuzzer_sys::fuzz_target;
use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet};
use smoltcp::phy::{Device, DeviceCapabilities, Medium, RxToken, TxToken};
use smoltcp::socket::tcp::{Socket, SocketBuffer};
use smoltcp::time::Instant;
use smoltcp::wire::{
    EthernetAddress, Icmpv4Packet, IpCidr, IpProtocol, Ipv4Address, Ipv4Packet, TcpPacket,
    UdpPacket,
};
use tockade_abi::driver::gallery::{Outcome, Settings};
use tockade_abi::manifest::Name;
use zerocopy::FromZeros;

use self::stand_ins::{App, Board, MAC_ADDRESS, NOW_MS};

const PEER: Ipv4Address = Ipv4Address::new(10, 0, 2, 2);
const BROKER_PORT: u16 = 1883;
const ETHERNET_BYTES: usize = 14;
/// Of Ethernet, and IPv4 without options.
const HEADER_BYTES: usize = ETHERNET_BYTES + 20;

// The first byte chooses the settings. Each step after it is a kind, a length and that many bytes.
fuzz_target!(|input: &[u8]| {
    let Some((&choices, mut steps)) = input.split_first() else { return };
    let mut world = World::new(choices);
    world.run(10);
    while let [kind, len, rest @ ..] = steps {
        let bytes;
        (bytes, steps) = rest.split_at(rest.len().min((*len).into()));
        let board = world.board.clone();
        let deliver = |frame: Vec<u8>| board.incoming.borrow_mut().push_back(mended(frame));
        match kind % 8 {
            0 => deliver([&MAC_ADDRESS, bytes].concat()),
            1 => deliver(altered(world.last_heard.clone(), kind / 8, bytes)),
            2 => deliver(altered(turned_round(world.last_datagram.clone()), kind / 8, bytes)),
            3 => board.has_link.set(!board.has_link.get()),
            4 => NOW_MS.set(NOW_MS.get() + 1000 * u64::from(kind / 8)),
            5 => board.kernel.borrow_mut().latest = Ok(Outcome::new_zeroed()),
            _ => _ = world.socket().send_slice(bytes),
        }
        world.run(3);
    }
    let has_rested = (0..200).any(|_| {
        world.run(1);
        world.board.rest_ms.get() > 0
    });
    assert!(has_rested);
});

/// The board, and a peer that answers ARP and accepts a connection.
struct World {
    board: Rc<Board>,
    app: App,
    peer: Interface,
    sockets: SocketSet<'static>,
    socket: SocketHandle,
    last_heard: Vec<u8>,
    last_datagram: Vec<u8>,
}

impl World {
    fn new(choices: u8) -> Self {
        let has = |bit: u8| choices >> bit & 1 != 0;
        NOW_MS.set(0);
        let board = Board::new(Settings {
            broker: Name::new(if has(0) { "broker" } else { "10.0.2.2" }),
            broker_port: BROKER_PORT,
            time_server: Name::new(if has(1) { "10.0.2.2" } else { "" }),
            time_server_port: 123,
            address: if has(2) { [0; 4] } else { [10, 0, 2, 15] },
            prefix_bits: 24,
            dns: PEER.octets(),
            ..Settings::new_zeroed()
        });
        let config = Config::new(EthernetAddress([2, 0, 0, 0, 0, 2]).into());
        let mut peer = Interface::new(config, &mut Cable(&board), Instant::ZERO);
        peer.update_ip_addrs(|all| all.extend([IpCidr::new(PEER.into(), 24)]));
        let mut sockets = SocketSet::new(Vec::new());
        let buffer = || SocketBuffer::new(vec![0; 4096]);
        let socket = sockets.add(Socket::new(buffer(), buffer()));
        let (app, last_heard, last_datagram) = (board.start_app(1), Vec::new(), Vec::new());
        Self { board, app, peer, sockets, socket, last_heard, last_datagram }
    }

    fn socket(&mut self) -> &mut Socket<'static> {
        self.sockets.get_mut(self.socket)
    }

    fn run(&mut self, rounds: usize) {
        for _ in 0..rounds {
            assert!(poll_once(self.app.as_mut()).is_pending());
            let is_udp = |frame: &&Vec<u8>| frame[12..14] == [8, 0] && frame[23] == 17;
            if let Some(frame) = self.board.outgoing.borrow().iter().rfind(is_udp) {
                self.last_datagram.clone_from(frame);
            }
            // Each of these fails unless the socket is in the state for it.
            self.socket().listen(BROKER_PORT).ok();
            self.socket().recv(|bytes| (bytes.len(), ())).ok();
            let now = Instant::from_millis(NOW_MS.get() as i64);
            self.peer.poll(now, &mut Cable(&self.board), &mut self.sockets);
            if let Some(frame) = self.board.incoming.borrow().back() {
                self.last_heard.clone_from(frame);
            }
            NOW_MS.set(NOW_MS.get() + 10);
        }
    }
}

/// With its addresses and ports swapped, a request keeps the id that its answer must have.
fn turned_round(mut frame: Vec<u8>) -> Vec<u8> {
    if frame.len() > HEADER_BYTES {
        frame[..6].copy_from_slice(&MAC_ADDRESS);
        frame.copy_within(26..30, 30);
        frame[26..30].copy_from_slice(&PEER.octets());
        frame[HEADER_BYTES..][..4].rotate_left(2);
    }
    frame
}

/// Flips bits from a place on, and makes the frame longer if it must.
fn altered(mut frame: Vec<u8>, place: u8, flips: &[u8]) -> Vec<u8> {
    let start = HEADER_BYTES + 8 * usize::from(place);
    frame.resize(frame.len().max(start + flips.len()), 0);
    frame[start..].iter_mut().zip(flips).for_each(|(byte, flip)| *byte ^= flip);
    frame
}

/// The fuzzer would never find the right lengths and checksums by itself.
fn mended(mut frame: Vec<u8>) -> Vec<u8> {
    if frame.len() < HEADER_BYTES || frame[12..15] != [8, 0, 0x45] {
        return frame;
    }
    let len = (frame.len() - ETHERNET_BYTES) as u16;
    let mut ip = Ipv4Packet::new_unchecked(&mut frame[ETHERNET_BYTES..]);
    ip.set_total_len(len);
    ip.fill_checksum();
    let (from, to, protocol) = (ip.src_addr().into(), ip.dst_addr().into(), ip.next_header());
    match (protocol, ip.payload_mut()) {
        (IpProtocol::Tcp, bytes) if bytes.len() >= 20 => {
            TcpPacket::new_unchecked(bytes).fill_checksum(&from, &to);
        }
        (IpProtocol::Udp, bytes) if bytes.len() >= 8 => {
            let mut udp = UdpPacket::new_unchecked(bytes);
            udp.set_len(len - 20);
            udp.fill_checksum(&from, &to);
        }
        (IpProtocol::Icmp, bytes) if bytes.len() >= 8 => {
            Icmpv4Packet::new_unchecked(bytes).fill_checksum();
        }
        _ => {}
    }
    frame
}

/// The peer's end of the board's cable.
struct Cable<'a>(&'a Board);
struct Frame(Vec<u8>);

impl<'a> Device for Cable<'a> {
    type RxToken<'b>
        = Frame
    where
        Self: 'b;
    type TxToken<'b>
        = Cable<'a>
    where
        Self: 'b;

    fn receive(&mut self, _: Instant) -> Option<(Frame, Self)> {
        let mut frames = self.0.outgoing.borrow_mut();
        (!frames.is_empty()).then(|| (Frame(frames.remove(0)), Self(self.0)))
    }

    fn transmit(&mut self, _: Instant) -> Option<Self> {
        Some(Self(self.0))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        (capabilities.medium, capabilities.max_transmission_unit) = (Medium::Ethernet, 1514);
        capabilities
    }
}

impl RxToken for Frame {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(&self.0)
    }
}

impl TxToken for Cable<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, len: usize, write: F) -> R {
        let mut frame = vec![0; len];
        let outcome = write(&mut frame);
        self.0.incoming.borrow_mut().push_back(frame);
        outcome
    }
}
