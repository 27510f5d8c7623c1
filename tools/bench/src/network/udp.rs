//! Carries a board's datagrams to this computer's loopback, and their answers back.

use std::collections::VecDeque;
use std::io;
use std::net::UdpSocket;

use super::frames::{Endpoint, MAX_DATAGRAM_BYTES, datagram};
use super::{HOST, MAX_FLOWS};

/// From one flow at a time, so that a server that never stops cannot hold the bench up.
const MOST_REPLIES: usize = 16;

#[derive(Default)]
pub struct Relay {
    flows: VecDeque<Flow>,
}

struct Flow {
    board: Endpoint,
    port: u16,
    /// It is connected, so it hears from no other port.
    socket: UdpSocket,
}

impl Relay {
    /// A datagram that cannot be sent is lost, as UDP allows.
    pub fn send(&mut self, board: Endpoint, port: u16, payload: &[u8]) {
        let known = self.flows.iter().position(|flow| (flow.board, flow.port) == (board, port));
        let known = known.and_then(|index| self.flows.remove(index));
        if let Some(flow) = known.or_else(|| Flow::open(board, port).ok()) {
            flow.socket.send(payload).ok();
            if self.flows.len() == MAX_FLOWS {
                self.flows.pop_front();
            }
            self.flows.push_back(flow);
        }
    }

    /// A datagram that is too long for one frame is dropped.
    pub fn replies(&self) -> impl Iterator<Item = Vec<u8>> {
        self.flows.iter().flat_map(|flow| {
            let mut bytes = [0; MAX_DATAGRAM_BYTES + 1];
            let next = move || {
                let len = flow.socket.recv(&mut bytes).ok()?;
                let frame = || datagram(Endpoint::router(flow.port), flow.board, &bytes[..len]);
                Some((len <= MAX_DATAGRAM_BYTES).then(frame))
            };
            std::iter::from_fn(next).take(MOST_REPLIES).flatten()
        })
    }
}

impl Flow {
    fn open(board: Endpoint, port: u16) -> io::Result<Self> {
        let socket = UdpSocket::bind((HOST, 0))?;
        socket.connect((HOST, port))?;
        socket.set_nonblocking(true)?;
        Ok(Self { board, port, socket })
    }
}
