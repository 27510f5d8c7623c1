//! The router's DHCP server, which has one address to give.

use std::net::Ipv4Addr;

use smoltcp::wire::{
    DHCP_CLIENT_PORT, DHCP_SERVER_PORT, DhcpMessageType, DhcpPacket, DhcpRepr, Ipv4Cidr,
};

use super::frames::{Endpoint, datagram};
use super::{BOARD, PREFIX_BITS, ROUTER};

const LEASE_S: u32 = 24 * 60 * 60;

#[derive(Default)]
pub struct Server {
    pub lease: Option<Ipv4Addr>,
}

impl Server {
    /// The frame that answers a message, if any does.
    pub fn answer(&mut self, message: &[u8]) -> Option<Vec<u8>> {
        let packet = DhcpPacket::new_checked(message).ok()?;
        let asked = DhcpRepr::parse(&packet).ok()?;
        let (message_type, your_ip) = match asked.message_type {
            DhcpMessageType::Discover => (DhcpMessageType::Offer, BOARD),
            DhcpMessageType::Request if asked.requested_ip.unwrap_or(asked.client_ip) == BOARD => {
                self.lease = Some(BOARD);
                (DhcpMessageType::Ack, BOARD)
            }
            DhcpMessageType::Request => (DhcpMessageType::Nak, Ipv4Addr::UNSPECIFIED),
            _ => return None,
        };
        let answer = DhcpRepr {
            message_type,
            your_ip,
            server_ip: ROUTER,
            server_identifier: Some(ROUTER),
            router: Some(ROUTER),
            subnet_mask: Some(Ipv4Cidr::new(BOARD, PREFIX_BITS).netmask()),
            lease_duration: Some(LEASE_S),
            requested_ip: None,
            parameter_request_list: None,
            max_size: None,
            dns_servers: Some([ROUTER].into_iter().collect()),
            ..asked
        };
        let mut bytes = vec![0; answer.buffer_len()];
        answer.emit(&mut DhcpPacket::new_unchecked(&mut bytes)).ok()?;
        let (from, to) = (Endpoint::router(DHCP_SERVER_PORT), Endpoint::everyone(DHCP_CLIENT_PORT));
        Some(datagram(from, to, &bytes))
    }
}
