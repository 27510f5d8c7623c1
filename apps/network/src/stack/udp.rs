//! One datagram and its answer. The port is random, and is open only while an answer is awaited.

use core::net::SocketAddrV4;

use embassy_time::{Duration, with_timeout};
use smoltcp::socket::udp::{PacketBuffer, PacketMetadata, Socket};

use super::{Inner, Stack};
use crate::{sntp, until};

pub struct Buffers {
    headers: [[PacketMetadata; 1]; 2],
    payloads: [[u8; sntp::PACKET_BYTES]; 2],
}

impl Buffers {
    pub const EMPTY: Self =
        Self { headers: [[PacketMetadata::EMPTY; _]; _], payloads: [[0; _]; _] };

    pub fn socket(&mut self) -> Socket<'_> {
        let Self { headers: [from, to], payloads: [received, to_send] } = self;
        let received = PacketBuffer::new(&mut from[..], &mut received[..]);
        Socket::new(received, PacketBuffer::new(&mut to[..], &mut to_send[..]))
    }
}

impl<'a> Inner<'a> {
    fn udp(&mut self) -> &mut Socket<'a> {
        self.sockets.get_mut(self.udp)
    }

    fn ask(&mut self, server: SocketAddrV4, request: &[u8]) -> Option<()> {
        let own_port = self.random_port();
        self.udp().bind(own_port).ok()?;
        self.udp().send_slice(request, server).ok()
    }
}

impl Stack<'_> {
    /// Gives the first of the server's datagrams that `read` accepts, if one comes in time.
    pub async fn exchange<T>(
        &self,
        server: SocketAddrV4,
        request: &[u8],
        patience: Duration,
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Option<T> {
        self.0.borrow_mut().ask(server, request);
        let answer = until(|| {
            let inner = &mut *self.0.borrow_mut();
            let (bytes, from) = inner.udp().recv().ok()?;
            (from.endpoint == server.into()).then(|| read(bytes))?
        });
        let answer = with_timeout(patience, answer).await;
        self.0.borrow_mut().udp().close();
        answer.ok()
    }
}
