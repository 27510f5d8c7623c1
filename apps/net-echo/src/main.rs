//! Tests an Ethernet link. It gets an address by DHCP, prints it and answers pings. With a `port`
//! setting, it also connects to that TCP port of its router, and sends back whatever it is sent.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

mod port;

use smoltcp::iface::{Config, Interface, PollIngressSingleResult, SocketSet, SocketStorage};
use smoltcp::socket::{dhcpv4, tcp};
use smoltcp::time::{Duration, Instant};
use smoltcp::wire::{EthernetAddress, Ipv4Address};
use tockade_platform::Driver::{Alarm, Ethernet};
use tockade_platform::abi::driver::{alarm::UPCALL_FIRED, ethernet::UPCALL_NEWS};
use tockade_platform::syscall::{Mailbox, subscribe, wait};
use tockade_platform::{ErrorCode, alarm, ethernet, exhibit, println, rng, session};

use self::port::Port;

tockade_platform::main!(start, stack_bytes = 12 * 1024);

/// With nothing to echo, the loop still has to come round to its heartbeat and its next try.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(10);
const FIRST_EPHEMERAL_PORT: u16 = 0xC000;

fn start() -> Result<(), ErrorCode> {
    let woken = Mailbox::new(None);
    subscribe(Ethernet, UPCALL_NEWS, &woken, || subscribe(Alarm, UPCALL_FIRED, &woken, run))
}

fn run() -> Result<(), ErrorCode> {
    let (mut port, mut clock) = (Port::IDLE, Clock::default());
    let mut config = Config::new(EthernetAddress(ethernet::address()?).into());
    config.random_seed = u64::from_le_bytes(random()?);
    let mut interface = Interface::new(config, &mut port, clock.now()?);

    let (mut received, mut to_send) = ([0; 1024], [0; 1024]);
    let mut storage = [SocketStorage::EMPTY; 2];
    let mut sockets = SocketSet::new(&mut storage[..]);
    let dhcp = sockets.add(dhcp_client());
    let buffer = |bytes| tcp::SocketBuffer::new(bytes);
    let tcp = sockets.add(tcp::Socket::new(buffer(&mut received[..]), buffer(&mut to_send[..])));

    let server_port = exhibit::setting("port").and_then(|port| u16::try_from(port).ok());
    let (mut router, mut had_link, mut next_try) = (None, false, Instant::ZERO);
    loop {
        session::heartbeat();
        let (now, has_link) = (clock.now()?, ethernet::has_link()?);
        if core::mem::replace(&mut had_link, has_link) != has_link {
            // The cable may now lead to another network.
            sockets.get_mut::<dhcpv4::Socket>(dhcp).reset();
            sockets.get_mut::<tcp::Socket>(tcp).abort();
        }
        // One frame a round, so that a flood cannot keep the loop from the rest.
        let arrival = interface.poll_ingress_single(now, &mut port, &mut sockets);
        if let Some(event) = sockets.get_mut::<dhcpv4::Socket>(dhcp).poll() {
            router = configure(&mut interface, event);
        }

        let socket = sockets.get_mut::<tcp::Socket>(tcp);
        if let Some(server) = router.zip(server_port)
            && !socket.is_open()
            && now >= next_try
        {
            next_try = now + RETRY;
            let own_port = FIRST_EPHEMERAL_PORT | u16::from_le_bytes(random()?);
            socket.connect(interface.context(), server, own_port).or(Err(ErrorCode::Fail))?;
            socket.set_keep_alive(Some(SILENCE / 2));
            socket.set_timeout(Some(SILENCE));
        }
        echo(socket);
        interface.poll_egress(now, &mut port, &mut sockets);

        let pause = interface.poll_delay(now, &sockets).unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT);
        if arrival == PollIngressSingleResult::None {
            alarm::fire_in_ms((pause.total_millis() as u32).max(1))?;
            wait();
        }
    }
}

/// Left to itself, it would wait ten seconds after an offer is lost.
fn dhcp_client() -> dhcpv4::Socket<'static> {
    let mut client = dhcpv4::Socket::new();
    let mut retries = client.get_retry_config();
    (retries.discover_timeout, retries.initial_request_timeout) = (RETRY, RETRY);
    client.set_retry_config(retries);
    client
}

/// Returns the router.
fn configure(interface: &mut Interface, event: dhcpv4::Event) -> Option<Ipv4Address> {
    interface.update_ip_addrs(|addresses| addresses.clear());
    interface.routes_mut().remove_default_ipv4_route();
    let dhcpv4::Event::Configured(lease) = event else { return None };
    println!("net-echo: address {}", lease.address);
    interface.update_ip_addrs(|addresses| addresses.extend([lease.address.into()]));
    interface.routes_mut().add_default_ipv4_route(lease.router?).ok()?;
    lease.router
}

fn echo(socket: &mut tcp::Socket) {
    let mut bytes = [0; 256];
    loop {
        let room = (socket.send_capacity() - socket.send_queue()).min(bytes.len());
        match socket.recv_slice(&mut bytes[..room]) {
            Ok(len @ 1..) => _ = socket.send_slice(&bytes[..len]),
            Err(tcp::RecvError::Finished) => return socket.close(),
            _ => return,
        }
    }
}

fn random<const N: usize>() -> Result<[u8; N], ErrorCode> {
    let mut bytes = [0; N];
    rng::fill(&mut bytes).map(|()| bytes)
}

/// The alarm's ticks, which wrap, as a time that does not.
#[derive(Default)]
struct Clock {
    ticks: u64,
}

impl Clock {
    fn now(&mut self) -> Result<Instant, ErrorCode> {
        self.ticks += u64::from(alarm::now()?.wrapping_sub(self.ticks as u32));
        Ok(Instant::from_millis((self.ticks / u64::from(alarm::TICKS_PER_SECOND / 1000)) as i64))
    }
}
