//! Ends each of a board's TCP connections at the router, and carries its bytes on to this
//! computer's loopback.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddrV4, TcpStream};
use std::time::Duration;

use smoltcp::iface::{SocketHandle, SocketSet};
use smoltcp::socket::tcp::{Socket, SocketBuffer, State};
use smoltcp::wire::{TcpPacket, TcpSeqNumber};

use super::{HOST, MAX_FLOWS, ROUTER};

const BUFFER_BYTES: usize = 16 * 1024;
/// Loopback answers at once, unless the server has stopped accepting.
const CONNECT_TIME: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Relay {
    flows: VecDeque<Flow>,
}

struct Flow {
    board: SocketAddrV4,
    port: u16,
    first_sequence: TcpSeqNumber,
    socket: SocketHandle,
    stream: TcpStream,
}

impl Drop for Flow {
    /// A process that is being started holds a copy of the socket, which would delay a mere close.
    fn drop(&mut self) {
        self.stream.shutdown(Shutdown::Both).ok();
    }
}

impl Relay {
    /// Has the router listen for this SYN, if the computer takes the connection. Otherwise the
    /// router has no socket for it, and answers with a reset.
    pub fn open(&mut self, board: Ipv4Addr, syn: &TcpPacket<&[u8]>, sockets: &mut SocketSet) {
        let (board, port) = (SocketAddrV4::new(board, syn.src_port()), syn.dst_port());
        let same = self.flows.iter().position(|flow| (flow.board, flow.port) == (board, port));
        if same.is_some_and(|index| self.flows[index].first_sequence == syn.seq_number()) {
            return;
        }
        // A board that has restarted may use the ports of a connection that it has forgotten.
        let unwanted = same.or((self.flows.len() == MAX_FLOWS).then_some(0));
        if let Some(flow) = unwanted.and_then(|index| self.flows.remove(index)) {
            sockets.remove(flow.socket);
        }

        let buffer = || SocketBuffer::new(vec![0; BUFFER_BYTES]);
        let mut socket = Socket::new(buffer(), buffer());
        socket.set_nagle_enabled(false);
        if socket.listen((ROUTER, port)).is_ok()
            && let Ok(stream) = connect(port)
        {
            let (first_sequence, socket) = (syn.seq_number(), sockets.add(socket));
            self.flows.push_back(Flow { board, port, first_sequence, socket, stream });
        }
    }

    pub fn carry(&mut self, sockets: &mut SocketSet) {
        self.flows.retain_mut(|flow| {
            let socket = sockets.get_mut::<Socket>(flow.socket);
            let is_over = !socket.is_active() && !socket.can_recv();
            if is_over {
                sockets.remove(flow.socket);
            } else if carry(socket, &mut flow.stream).is_err() {
                // The socket stays until the next call, to send its reset.
                socket.abort();
                socket.recv(|bytes| (bytes.len(), ())).ok();
            }
            !is_over
        });
    }
}

fn connect(port: u16) -> io::Result<TcpStream> {
    let stream = TcpStream::connect_timeout(&(HOST, port).into(), CONNECT_TIME)?;
    stream.set_nonblocking(true)?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Moves what each side has room for, and passes on the end of either's bytes.
fn carry(socket: &mut Socket, stream: &mut TcpStream) -> io::Result<()> {
    if socket.can_recv() {
        let outcome = socket.recv(|bytes| moved(stream.write(bytes)));
        outcome.map_err(io::Error::other)??;
    }
    let has_board_finished = matches!(socket.state(), State::CloseWait | State::LastAck);
    if has_board_finished && !socket.can_recv() {
        // It fails if the computer's side has gone too, which the next read shows.
        stream.shutdown(Shutdown::Write).ok();
    }
    if socket.can_send() {
        let outcome = socket.send(|room| moved(stream.read(room)));
        if outcome.map_err(io::Error::other)?? == Some(0) {
            socket.close();
        }
    }
    Ok(())
}

/// For smoltcp, how many bytes a read or a write moved; and for its caller the same, or `None` if it
/// would have had to wait.
fn moved(outcome: io::Result<usize>) -> (usize, io::Result<Option<usize>>) {
    match outcome {
        Ok(len) => (len, Ok(Some(len))),
        Err(error) if error.kind() == ErrorKind::WouldBlock => (0, Ok(None)),
        Err(error) => (0, Err(error)),
    }
}
