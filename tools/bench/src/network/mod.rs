//! A user-mode network for one board, which needs no root and no tap device.
//!
//! It has a router, which gives the board its address. The router stands for this computer: what the
//! board sends to one of its ports goes to that port of [`HOST`], if the user has opened it. A board
//! may be running a stranger's code, so every other destination is refused.

mod dhcp;
mod dns;
mod frames;
mod tcp;
#[cfg(test)]
mod tests;
mod udp;

use std::net::{Ipv4Addr, SocketAddrV4};
use std::time::Duration;

use smoltcp::iface::{Config, Interface, SocketSet};
use smoltcp::phy::ChecksumCapabilities;
use smoltcp::time::Instant;
use smoltcp::wire::{
    ArpPacket, DHCP_SERVER_PORT, EthernetAddress, EthernetFrame, EthernetProtocol, IpCidr,
    IpProtocol, Ipv4Packet, Ipv4Repr, TcpPacket, UdpPacket,
};

use self::frames::{Endpoint, Queues, datagram};
pub use self::frames::{longest_broadcast, shortest_broadcast};

/// The only address that a socket is ever opened to.
const HOST: Ipv4Addr = Ipv4Addr::LOCALHOST;
/// These are as in QEMU's user-mode network.
const ROUTER: Ipv4Addr = Ipv4Addr::new(10, 0, 2, 2);
const BOARD: Ipv4Addr = Ipv4Addr::new(10, 0, 2, 15);
const PREFIX_BITS: u8 = 24;
const ROUTER_MAC: EthernetAddress = EthernetAddress([0x52, 0x55, 10, 0, 2, 2]);
/// Of TCP, and as many of UDP. One more closes the oldest.
const MAX_FLOWS: usize = 16;

pub struct Network {
    router: Interface,
    queues: Queues,
    sockets: SocketSet<'static>,
    tcp: tcp::Relay,
    udp: udp::Relay,
    dhcp: dhcp::Server,
    /// The ports of [`HOST`] that the board may reach.
    pub open_ports: Vec<u16>,
}

impl Default for Network {
    fn default() -> Self {
        Self::new()
    }
}

impl Network {
    pub fn new() -> Self {
        let mut queues = Queues::default();
        let mut router = Interface::new(Config::new(ROUTER_MAC.into()), &mut queues, Instant::ZERO);
        router.update_ip_addrs(|all| all.extend([IpCidr::new(ROUTER.into(), PREFIX_BITS)]));
        // So that it answers a packet for another address with a refusal, and not with silence.
        router.set_any_ip(true);
        let (tcp, udp, dhcp, open_ports) = Default::default();
        Self { router, queues, sockets: SocketSet::new(Vec::new()), tcp, udp, dhcp, open_ports }
    }

    /// The address that the board has been given.
    pub fn lease(&self) -> Option<Ipv4Addr> {
        self.dhcp.lease
    }

    /// Takes a frame from the board. Fails with its destination if that is refused. A frame that is
    /// malformed, or is for nobody here, is dropped as on any network.
    pub fn accept(&mut self, now: Duration, bytes: &[u8]) -> Result<(), Ipv4Addr> {
        let Ok(frame) = EthernetFrame::new_checked(bytes) else { return Ok(()) };
        let is_for_router = [ROUTER_MAC, EthernetAddress::BROADCAST].contains(&frame.dst_addr());
        let is_wanted =
            |arp: ArpPacket<&[u8]>| arp.target_protocol_addr() == ROUTER.octets().as_slice();
        match frame.ethertype() {
            _ if !is_for_router => {}
            EthernetProtocol::Arp
                if ArpPacket::new_checked(frame.payload()).is_ok_and(is_wanted) =>
            {
                self.give_to_router(now, bytes);
            }
            EthernetProtocol::Ipv4 => return self.route(now, &frame).map_or(Ok(()), Err),
            _ => {}
        }
        Ok(())
    }

    /// Serves the computer's sockets, and gives the frames that are now due to the board.
    pub fn poll(&mut self, now: Duration) -> Vec<Vec<u8>> {
        self.tcp.carry(&mut self.sockets);
        self.router.poll(instant(now), &mut self.queues, &mut self.sockets);
        self.queues.outgoing.drain(..).chain(self.udp.replies()).collect()
    }

    /// Gives the packet's destination if that is refused.
    fn route(&mut self, now: Duration, frame: &EthernetFrame<&[u8]>) -> Option<Ipv4Addr> {
        let packet = Ipv4Packet::new_checked(frame.payload()).ok()?;
        let Ipv4Repr { src_addr, dst_addr, next_header, .. } =
            Ipv4Repr::parse(&packet, &ChecksumCapabilities::default()).ok()?;
        let (source, destination) = (&src_addr.into(), &dst_addr.into());
        let is_to_all = frame.dst_addr().is_broadcast();
        let mut is_refused = dst_addr != ROUTER;
        match next_header {
            IpProtocol::Udp => {
                let udp = UdpPacket::new_checked(packet.payload()).ok();
                let udp = udp.filter(|udp| udp.verify_checksum(source, destination))?;
                let socket = SocketAddrV4::new(src_addr, udp.src_port());
                let board = Endpoint { mac: frame.src_addr(), socket };
                if udp.dst_port() == DHCP_SERVER_PORT && (is_to_all || dst_addr == ROUTER) {
                    self.queues.outgoing.extend(self.dhcp.answer(udp.payload()));
                    return None;
                }
                if udp.dst_port() == dns::PORT && dst_addr == ROUTER {
                    let frame = |it: Vec<u8>| datagram(Endpoint::router(dns::PORT), board, &it);
                    let answer = dns::answer(udp.payload());
                    self.queues.outgoing.extend(answer.map(frame));
                    return None;
                }
                is_refused |= !self.open_ports.contains(&udp.dst_port());
                if !is_refused {
                    self.udp.send(board, udp.dst_port(), udp.payload());
                    return None;
                }
            }
            IpProtocol::Tcp if dst_addr == ROUTER => {
                let tcp = TcpPacket::new_checked(packet.payload()).ok();
                let tcp = tcp.filter(|tcp| tcp.verify_checksum(source, destination))?;
                is_refused = !self.open_ports.contains(&tcp.dst_port());
                if tcp.syn() && !tcp.ack() && !is_refused {
                    self.tcp.open(src_addr, &tcp, &mut self.sockets);
                }
            }
            IpProtocol::Tcp => {}
            _ if dst_addr == ROUTER => {}
            // The router would answer a ping for any address.
            _ => return (!is_to_all).then_some(dst_addr),
        }
        if !is_to_all {
            self.give_to_router(now, frame.as_ref());
        }
        (!is_to_all && is_refused).then_some(dst_addr)
    }

    fn give_to_router(&mut self, now: Duration, frame: &[u8]) {
        self.queues.incoming.push_back(frame.to_vec());
        self.router.poll_ingress_single(instant(now), &mut self.queues, &mut self.sockets);
    }
}

fn instant(time: Duration) -> Instant {
    Instant::from_micros(time.as_micros() as i64)
}
