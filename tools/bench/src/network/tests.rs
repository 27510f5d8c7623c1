//! A board, played by smoltcp, against servers that each test opens on loopback.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::thread;

use proptest::collection::vec;
use proptest::prelude::*;
use smoltcp::iface::SocketHandle;
use smoltcp::socket::dhcpv4;
use smoltcp::socket::tcp::{Socket, SocketBuffer, State};

use super::frames::MAX_DATAGRAM_BYTES;
use super::*;
use crate::devices::testing::{ms, seeded};

const BOARD_MAC: EthernetAddress = EthernetAddress([2, 0, 0, 0, 0, 1]);
const SENDER: Endpoint = Endpoint { mac: BOARD_MAC, socket: SocketAddrV4::new(BOARD, 5000) };
/// Not the router, though a test's own server is there to show whether anything got through.
const ELSEWHERE: Ipv4Addr = HOST;

struct Board {
    network: Network,
    interface: Interface,
    queues: Queues,
    sockets: SocketSet<'static>,
    now: Duration,
    refused: Vec<Ipv4Addr>,
}

impl Board {
    /// It has had its address by DHCP.
    fn new() -> Self {
        let mut queues = Queues::default();
        let interface = Interface::new(Config::new(BOARD_MAC.into()), &mut queues, Instant::ZERO);
        let (network, sockets) = (Network::new(), SocketSet::new(Vec::new()));
        let mut board =
            Self { network, interface, queues, sockets, now: ms(0), refused: Vec::new() };
        let dhcp = board.sockets.add(dhcpv4::Socket::new());
        let (address, router) = board.run_until(|board| {
            match board.sockets.get_mut::<dhcpv4::Socket>(dhcp).poll()? {
                dhcpv4::Event::Configured(lease) => Some((lease.address, lease.router.unwrap())),
                dhcpv4::Event::Deconfigured => None,
            }
        });
        board.interface.update_ip_addrs(|all| all.extend([address.into()]));
        board.interface.routes_mut().add_default_ipv4_route(router).unwrap();
        board
    }

    fn run_until<T>(&mut self, mut outcome: impl FnMut(&mut Self) -> Option<T>) -> T {
        for _ in 0..20_000 {
            self.now += ms(5);
            self.interface.poll(instant(self.now), &mut self.queues, &mut self.sockets);
            for frame in self.queues.outgoing.drain(..) {
                self.refused.extend(self.network.accept(self.now, &frame).err());
            }
            self.queues.incoming.extend(self.network.poll(self.now));
            if let Some(outcome) = outcome(self) {
                return outcome;
            }
            thread::yield_now();
        }
        panic!("it never happened")
    }

    /// Runs until the connection is made or refused.
    fn connect(&mut self, to: Ipv4Addr, server: &TcpListener, own_port: u16) -> SocketHandle {
        self.network.open_ports = vec![port_of(server)];
        self.try_port(to, server, own_port)
    }

    /// The same, whether or not the port is open.
    fn try_port(&mut self, to: Ipv4Addr, server: &TcpListener, own_port: u16) -> SocketHandle {
        let buffer = || SocketBuffer::new(vec![0; 4096]);
        let (mut socket, port) = (Socket::new(buffer(), buffer()), port_of(server));
        socket.connect(self.interface.context(), (to, port), own_port).unwrap();
        let handle = self.sockets.add(socket);
        self.run_until(|board| (board.tcp(handle).state() != State::SynSent).then_some(handle))
    }

    fn tcp(&mut self, handle: SocketHandle) -> &mut Socket<'static> {
        self.sockets.get_mut(handle)
    }

    fn run_until_closed_at(&mut self, stream: &mut TcpStream) {
        self.run_until(|_| matches!(stream.read(&mut [0]), Ok(0)).then_some(()));
    }
}

fn listen() -> TcpListener {
    TcpListener::bind((HOST, 0)).unwrap()
}

fn port_of(server: &TcpListener) -> u16 {
    server.local_addr().unwrap().port()
}

fn accept(server: &TcpListener) -> TcpStream {
    let (stream, _) = server.accept().unwrap();
    stream.set_nonblocking(true).unwrap();
    stream
}

fn udp_server() -> (UdpSocket, u16) {
    let server = UdpSocket::bind((HOST, 0)).unwrap();
    server.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    let port = server.local_addr().unwrap().port();
    (server, port)
}

#[test]
fn the_board_is_given_an_address_and_a_router() {
    let board = Board::new();
    assert_eq!(board.interface.ip_addrs(), [IpCidr::new(BOARD.into(), 24)]);
    assert_eq!((board.network.lease(), board.refused), (Some(BOARD), vec![]));
}

#[test]
fn arp_is_answered_for_the_router_alone() {
    let mut network = Network::new();
    let mut request = shortest_broadcast();
    for (target, answers) in [(BOARD, 0), (ELSEWHERE, 0), (ROUTER, 1)] {
        ArpPacket::new_unchecked(&mut request[14..]).set_target_protocol_addr(&target.octets());
        assert_eq!(network.accept(ms(0), &request), Ok(()));
        assert_eq!(network.poll(ms(0)).len(), answers, "{target}");
    }
}

#[test]
fn more_than_any_buffer_holds_goes_to_a_server_and_back_and_then_both_ends_close() {
    let (mut board, server) = (Board::new(), listen());
    let socket = board.connect(ROUTER, &server, 50_000);
    let (mut stream, _) = server.accept().unwrap();
    let echo = thread::spawn(move || {
        let mut all = Vec::new();
        stream.read_to_end(&mut all).unwrap();
        stream.write_all(&all).unwrap();
    });

    let bytes: Vec<u8> = (0..100_000_u32).map(|index| (index % 251) as u8).collect();
    let (mut rest, mut back) = (&bytes[..], Vec::new());
    board.run_until(|board| {
        rest = &rest[board.tcp(socket).send_slice(rest).unwrap()..];
        rest.is_empty().then(|| board.tcp(socket).close())
    });
    board.run_until(|board| {
        if back.is_empty() {
            // The server's thread runs in real time, which the board's would outrun.
            thread::sleep(ms(1));
        }
        let outcome = board.tcp(socket).recv(|more| (more.len(), back.extend_from_slice(more)));
        outcome.err()
    });
    echo.join().unwrap();
    assert!(back == bytes, "{} bytes came back", back.len());
    board.run_until(|board| board.network.sockets.iter().next().is_none().then_some(()));
}

#[test]
fn a_server_that_goes_away_with_bytes_unread_resets_the_board() {
    let (mut board, server) = (Board::new(), listen());
    let socket = board.connect(ROUTER, &server, 50_000);
    let stream = accept(&server);
    board.tcp(socket).send_slice(b"unread").unwrap();
    board.run_until(|_| stream.peek(&mut [0]).ok());
    drop(stream);
    board.run_until(|board| (board.tcp(socket).state() == State::Closed).then_some(()));
    board.run_until(|board| board.network.sockets.iter().next().is_none().then_some(()));
}

#[test]
fn a_board_that_has_restarted_can_use_the_same_ports_again() {
    let (mut board, server) = (Board::new(), listen());
    let forgotten = board.connect(ROUTER, &server, 50_000);
    let mut old = accept(&server);
    board.sockets.remove(forgotten);
    let socket = board.connect(ROUTER, &server, 50_000);
    assert_eq!(board.tcp(socket).state(), State::Established);
    board.run_until_closed_at(&mut old);
}

#[test]
fn one_connection_too_many_closes_the_oldest() {
    let (mut board, server) = (Board::new(), listen());
    let ports = (50_000..).take(MAX_FLOWS + 1);
    let connect = |port| {
        board.connect(ROUTER, &server, port);
        accept(&server)
    };
    let mut streams: Vec<_> = ports.map(connect).collect();
    board.run_until_closed_at(&mut streams[0]);
    assert_eq!(streams[1].read(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_connection_to_any_other_address_is_reset_and_reaches_no_socket() {
    let (mut board, server) = (Board::new(), listen());
    let socket = board.connect(ELSEWHERE, &server, 50_000);
    assert_eq!(board.tcp(socket).state(), State::Closed);
    assert_eq!(board.refused, [ELSEWHERE]);
    assert!(board.network.sockets.iter().next().is_none());
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn no_port_is_open_until_the_user_opens_it() {
    let (mut board, server) = (Board::new(), listen());
    let socket = board.try_port(ROUTER, &server, 50_000);
    assert_eq!((board.tcp(socket).state(), &board.refused), (State::Closed, &vec![ROUTER]));
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    let (server, port) = udp_server();
    let send = |network: &mut Network, bytes: &[u8]| {
        network.accept(ms(0), &datagram(SENDER, Endpoint::router(port), bytes))
    };
    assert_eq!(send(&mut board.network, b"shut"), Err(ROUTER));
    board.network.open_ports = vec![port];
    assert_eq!(send(&mut board.network, b"open"), Ok(()));
    let mut bytes = [0; 4];
    server.recv(&mut bytes).unwrap();
    assert_eq!(&bytes, b"open");
}

#[test]
fn a_datagram_reaches_a_server_and_its_answers_come_back_if_they_fit_a_frame() {
    let (mut network, (server, port)) = (Network::new(), udp_server());
    network.open_ports = vec![port];
    network.accept(ms(0), &datagram(SENDER, Endpoint::router(port), b"time?")).unwrap();
    let mut bytes = [0; 16];
    let (len, client) = server.recv_from(&mut bytes).unwrap();
    assert_eq!(&bytes[..len], b"time?");

    let longest = [7; MAX_DATAGRAM_BYTES];
    for answer in [&[7; MAX_DATAGRAM_BYTES + 1][..], &longest] {
        server.send_to(answer, client).unwrap();
    }
    let frames = (0..20_000).map(|_| network.poll(ms(0))).find(|frames| !frames.is_empty());
    assert_eq!(frames.unwrap(), [datagram(Endpoint::router(port), SENDER, &longest)]);
}

#[test]
fn a_datagram_for_any_other_address_reaches_no_socket() {
    let (mut network, (server, port)) = (Network::new(), udp_server());
    network.open_ports = vec![port];
    let to = Endpoint { mac: ROUTER_MAC, socket: SocketAddrV4::new(ELSEWHERE, port) };
    assert_eq!(network.accept(ms(0), &datagram(SENDER, to, b"astray")), Err(ELSEWHERE));
    network.accept(ms(0), &datagram(SENDER, Endpoint::everyone(port), b"to all")).unwrap();
    network.accept(ms(0), &datagram(SENDER, Endpoint::router(port), b"first")).unwrap();
    let mut bytes = [0; 16];
    let len = server.recv(&mut bytes).unwrap();
    assert_eq!(&bytes[..len], b"first");
}

#[test]
fn dns_knows_the_router_by_one_name_in_any_case_and_knows_no_other() {
    let ask = |name: &[u8], kind: u8| {
        let query = [&[0xAB, 0xCD, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0], name, &[0, kind, 0, 1]].concat();
        let response = dns::answer(&query).unwrap();
        assert_eq!(response[..2], query[..2]);
        (response[3], response[7], response.ends_with(&ROUTER.octets()))
    };
    assert_eq!(ask(b"\x04Host\x07TOCKADE\x04test\0", 1), (0, 1, true));
    assert_eq!(ask(b"\x04host\x07tockade\x04test\0", 28), (0, 0, false));
    assert_eq!(ask(b"\x05other\x04test\0", 1), (3, 0, false));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_dns_query_gets_one_frame_at_most(question in vec(any::<u8>(), 0..1460)) {
        let query = [&[0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0], &question[..]].concat();
        let mut network = Network::new();
        let frame = datagram(SENDER, Endpoint::router(dns::PORT), &query);
        prop_assert_eq!(network.accept(ms(0), &frame), Ok(()));
        prop_assert!(matches!(&network.poll(ms(0))[..], [] | [_]));
    }

    /// No frame here is for the router's own ports, so none can open a socket.
    #[test]
    fn a_damaged_frame_does_no_harm(
        kind in 0..3_usize,
        damage in vec((12..42_usize, any::<u8>()), 0..4),
        len in 0..400_usize,
    ) {
        let (_server, port) = udp_server();
        let to = Endpoint { mac: ROUTER_MAC, socket: SocketAddrV4::new(ELSEWHERE, port) };
        let mut frame = match kind {
            0 => shortest_broadcast(),
            1 => datagram(SENDER, to, &[0; 20]),
            _ => datagram(SENDER, Endpoint::everyone(DHCP_SERVER_PORT), &[1; 300]),
        };
        damage.into_iter().for_each(|(place, byte)| frame[place] = byte);
        frame.truncate(len);
        let mut network = Network::new();
        network.accept(ms(0), &frame).ok();
        prop_assert!(network.poll(ms(0)).len() <= 1 && network.lease().is_none());
    }
}
