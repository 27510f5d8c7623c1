//! The stack's one TCP connection, which only ever leads out.

use core::net::SocketAddrV4;

use embassy_time::{Duration, with_timeout};
use embedded_io_async::ErrorKind;
use smoltcp::socket::tcp::{Socket, SocketBuffer, State};
use smoltcp::time;

use super::{Inner, Stack};
use crate::{MAX_INCOMING_BYTES, until};

/// Long enough for three tries.
const CONNECT_TIME: Duration = Duration::from_secs(5);
/// For a server that acknowledges probes, but has stopped reading.
const WRITE_TIME: Duration = Duration::from_secs(10);
/// MQTT's pings notice a dead broker sooner, but a broker can turn those off.
const LONGEST_SILENCE: time::Duration = time::Duration::from_secs(20);

pub struct Buffers {
    received: [u8; MAX_INCOMING_BYTES],
    /// A reply of the loader and an outcome fit together, so neither waits for a delayed ACK.
    to_send: [u8; 896],
}

impl Buffers {
    pub const EMPTY: Self = Self { received: [0; _], to_send: [0; _] };

    pub fn socket(&mut self) -> Socket<'_> {
        let (received, to_send) = (&mut self.received[..], &mut self.to_send[..]);
        let mut socket = Socket::new(SocketBuffer::new(received), SocketBuffer::new(to_send));
        // An install is a long chain of round trips, and either of these would stall each one.
        socket.set_nagle_enabled(false);
        socket.set_ack_delay(None);
        socket
    }
}

pub enum Unconnected {
    Refused,
    NoAnswer,
}

/// Dropping it resets the connection, so a broker that can still hear publishes the will at once.
pub struct Stream<'s, 'a>(&'s Stack<'a>);

impl<'a> Inner<'a> {
    pub(super) fn tcp(&mut self) -> &mut Socket<'a> {
        self.sockets.get_mut(self.tcp)
    }
}

impl<'a> Stack<'a> {
    pub async fn connect(&self, server: SocketAddrV4) -> Result<Stream<'_, 'a>, Unconnected> {
        let stream = Stream(self);
        stream.open(server).ok_or(Unconnected::NoAnswer)?;
        let answer = until(|| {
            let state = self.0.borrow_mut().tcp().state();
            (!matches!(state, State::SynSent | State::SynReceived)).then_some(state)
        });
        match with_timeout(CONNECT_TIME, answer).await {
            Ok(State::Closed) => Err(Unconnected::Refused),
            Ok(_) => Ok(stream),
            Err(_) => Err(Unconnected::NoAnswer),
        }
    }
}

impl Stream<'_, '_> {
    fn open(&self, server: SocketAddrV4) -> Option<()> {
        let inner = &mut *self.0.0.borrow_mut();
        let own_port = inner.random_port();
        let socket = inner.sockets.get_mut::<Socket>(inner.tcp);
        socket.connect(inner.interface.context(), server, own_port).ok()?;
        socket.set_keep_alive(Some(LONGEST_SILENCE / 2));
        socket.set_timeout(Some(LONGEST_SILENCE));
        Some(())
    }

    /// As [`read_now`](Self::read_now), but the bytes stay.
    pub fn peek(&self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let inner = &mut *self.0.0.borrow_mut();
        // Unlike a read, smoltcp's peek does not say that the connection has ended.
        let is_over = !inner.tcp().may_recv();
        inner.tcp().peek_slice(buffer).ok().filter(|_| !is_over).ok_or(ErrorKind::ConnectionReset)
    }

    /// Gives 0 if there is nothing to read yet.
    pub fn read_now(&self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        self.0.0.borrow_mut().tcp().recv_slice(buffer).or(Err(ErrorKind::ConnectionReset))
    }

    /// Waits until there is room for some of the bytes.
    pub async fn write(&self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let written = until(|| {
            let len = self.0.0.borrow_mut().tcp().send_slice(bytes);
            (len != Ok(0) || bytes.is_empty()).then_some(len.or(Err(ErrorKind::ConnectionReset)))
        });
        with_timeout(WRITE_TIME, written).await.unwrap_or(Err(ErrorKind::TimedOut))
    }
}

impl Drop for Stream<'_, '_> {
    fn drop(&mut self) {
        self.0.0.borrow_mut().tcp().abort();
    }
}
