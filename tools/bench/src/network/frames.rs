//! Frames that are made by hand, and the queues through which smoltcp gets and gives its own.

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddrV4};

use smoltcp::phy::{ChecksumCapabilities, Device, DeviceCapabilities, Medium, RxToken, TxToken};
use smoltcp::time::Instant;
use smoltcp::wire::{
    ArpOperation, ArpPacket, ArpRepr, ETHERNET_HEADER_LEN, EthernetAddress, EthernetFrame,
    EthernetProtocol, EthernetRepr, IPV4_HEADER_LEN, IpProtocol, Ipv4Packet, Ipv4Repr,
    UDP_HEADER_LEN, UdpPacket, UdpRepr,
};

use super::{BOARD, ROUTER, ROUTER_MAC};

const MTU_BYTES: usize = 1500;
pub const MAX_DATAGRAM_BYTES: usize = MTU_BYTES - IPV4_HEADER_LEN - UDP_HEADER_LEN;

/// Another machine on the board's network, which has gone wrong.
const BABBLER: Endpoint = Endpoint {
    mac: EthernetAddress([0x52, 0x55, 10, 0, 2, 99]),
    socket: SocketAddrV4::new(Ipv4Addr::new(10, 0, 2, 99), DISCARD_PORT),
};
const DISCARD_PORT: u16 = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Endpoint {
    pub mac: EthernetAddress,
    pub socket: SocketAddrV4,
}

impl Endpoint {
    pub fn router(port: u16) -> Self {
        Self { mac: ROUTER_MAC, socket: SocketAddrV4::new(ROUTER, port) }
    }

    pub fn everyone(port: u16) -> Self {
        let socket = SocketAddrV4::new(Ipv4Addr::BROADCAST, port);
        Self { mac: EthernetAddress::BROADCAST, socket }
    }
}

/// An ARP request for the board, which a network stack must answer each time.
pub fn shortest_broadcast() -> Vec<u8> {
    const PADDED_BYTES: usize = 46;
    let request = ArpRepr::EthernetIpv4 {
        operation: ArpOperation::Request,
        source_hardware_addr: BABBLER.mac,
        source_protocol_addr: *BABBLER.socket.ip(),
        target_hardware_addr: EthernetAddress([0; 6]),
        target_protocol_addr: BOARD,
    };
    let mut payload = [0; PADDED_BYTES];
    request.emit(&mut ArpPacket::new_unchecked(&mut payload));
    frame(BABBLER.mac, EthernetAddress::BROADCAST, EthernetProtocol::Arp, &payload)
}

/// A datagram that a network stack must copy and add up, only to drop it.
pub fn longest_broadcast() -> Vec<u8> {
    datagram(BABBLER, Endpoint::everyone(DISCARD_PORT), &[0x55; MAX_DATAGRAM_BYTES])
}

pub fn datagram(from: Endpoint, to: Endpoint, payload: &[u8]) -> Vec<u8> {
    let (src_addr, dst_addr) = (*from.socket.ip(), *to.socket.ip());
    let (payload_len, checksums) =
        (UDP_HEADER_LEN + payload.len(), ChecksumCapabilities::default());
    let mut bytes = vec![0; IPV4_HEADER_LEN + payload_len];
    let mut packet = Ipv4Packet::new_unchecked(&mut bytes);
    Ipv4Repr { src_addr, dst_addr, next_header: IpProtocol::Udp, payload_len, hop_limit: 64 }
        .emit(&mut packet, &checksums);
    UdpRepr { src_port: from.socket.port(), dst_port: to.socket.port() }.emit(
        &mut UdpPacket::new_unchecked(packet.payload_mut()),
        &src_addr.into(),
        &dst_addr.into(),
        payload.len(),
        |room| room.copy_from_slice(payload),
        &checksums,
    );
    frame(from.mac, to.mac, EthernetProtocol::Ipv4, &bytes)
}

fn frame(
    src_addr: EthernetAddress,
    dst_addr: EthernetAddress,
    ethertype: EthernetProtocol,
    payload: &[u8],
) -> Vec<u8> {
    let mut frame = EthernetFrame::new_unchecked([&[0; ETHERNET_HEADER_LEN], payload].concat());
    EthernetRepr { src_addr, dst_addr, ethertype }.emit(&mut frame);
    frame.into_inner()
}

#[derive(Default)]
pub struct Queues {
    pub incoming: VecDeque<Vec<u8>>,
    pub outgoing: Vec<Vec<u8>>,
}

pub struct Incoming(Vec<u8>);
pub struct Outgoing<'a>(&'a mut Vec<Vec<u8>>);

impl Device for Queues {
    type RxToken<'a> = Incoming;
    type TxToken<'a> = Outgoing<'a>;

    fn receive(&mut self, _: Instant) -> Option<(Incoming, Outgoing<'_>)> {
        Some((Incoming(self.incoming.pop_front()?), Outgoing(&mut self.outgoing)))
    }

    fn transmit(&mut self, _: Instant) -> Option<Outgoing<'_>> {
        Some(Outgoing(&mut self.outgoing))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.medium = Medium::Ethernet;
        capabilities.max_transmission_unit = ETHERNET_HEADER_LEN + MTU_BYTES;
        capabilities
    }
}

impl RxToken for Incoming {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(&self.0)
    }
}

impl TxToken for Outgoing<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, len: usize, write: F) -> R {
        let mut frame = vec![0; len];
        let outcome = write(&mut frame);
        self.0.push(frame);
        outcome
    }
}
