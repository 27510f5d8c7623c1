//! The TCP/IP stack that the tasks share: the board's address, and the names of servers.

mod tcp;
mod udp;

use core::cell::RefCell;
use core::mem;
use core::net::Ipv4Addr;

use embassy_time::Duration;
use fastrand::Rng;
use smoltcp::config::DNS_MAX_SERVER_COUNT;
use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet, SocketStorage};
use smoltcp::socket::{dhcpv4, dns};
use smoltcp::time::{self, Instant};
use smoltcp::wire::{DnsQueryType, EthernetAddress, IpAddress, Ipv4Cidr};
use tockade_abi::driver::gallery::Settings;

pub use self::tcp::{Stream, Unconnected};
use crate::device::Device;
use crate::{Machine, until};

/// Left to itself, smoltcp would wait ten seconds after an offer is lost.
const DHCP_RETRY: time::Duration = time::Duration::from_secs(2);
const FIRST_EPHEMERAL_PORT: u16 = 0xC000;

pub struct Buffers {
    tcp: tcp::Buffers,
    udp: udp::Buffers,
    /// The tasks take turns.
    dns: [Option<dns::DnsQuery>; 1],
}

impl Buffers {
    pub const EMPTY: Self =
        Self { tcp: tcp::Buffers::EMPTY, udp: udp::Buffers::EMPTY, dns: [None] };
}

pub struct Stack<'a>(RefCell<Inner<'a>>);

struct Inner<'a> {
    machine: &'a dyn Machine,
    interface: Interface,
    sockets: SocketSet<'a>,
    tcp: SocketHandle,
    udp: SocketHandle,
    dns: SocketHandle,
    /// `None` with a fixed address.
    dhcp: Option<SocketHandle>,
    settings: &'a Settings,
    has_link: bool,
    rng: Rng,
}

impl<'a> Stack<'a> {
    #[inline(never)]
    pub fn new(
        machine: &'a dyn Machine,
        settings: &'a Settings,
        seed: u64,
        buffers: &'a mut Buffers,
        storage: &'a mut [SocketStorage<'a>; 4],
    ) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut config = Config::new(EthernetAddress(machine.mac_address()).into());
        config.random_seed = rng.u64(..);
        let mut sockets = SocketSet::new(&mut storage[..]);
        Self(RefCell::new(Inner {
            interface: Interface::new(config, &mut Device { machine, arrival: None }, now()),
            tcp: sockets.add(buffers.tcp.socket()),
            udp: sockets.add(buffers.udp.socket()),
            dns: sockets.add(dns::Socket::new(&[], &mut buffers.dns[..])),
            dhcp: (settings.address == [0; 4]).then(|| sockets.add(dhcp_client())),
            machine,
            sockets,
            settings,
            has_link: false,
            rng,
        }))
    }

    /// Takes in one frame, and says whether there was one.
    #[inline(never)]
    pub fn receive(&self) -> bool {
        let inner = &mut *self.0.borrow_mut();
        inner.follow_link();
        let mut frame = [0; _];
        let (machine, arrival) = (inner.machine, inner.machine.receive(&mut frame));
        let device = &mut Device { machine, arrival };
        inner.interface.poll_ingress_single(now(), device, &mut inner.sockets);
        inner.follow_dhcp();
        arrival.is_some()
    }

    /// Sends a frame for each socket that has one due, and gives the time until more will be.
    #[inline(never)]
    pub fn transmit(&self) -> Duration {
        let Inner { interface, machine, sockets, .. } = &mut *self.0.borrow_mut();
        let now = now();
        interface.poll_egress(now, &mut Device { machine: *machine, arrival: None }, sockets);
        let delay = interface.poll_delay(now, sockets);
        delay.map_or(Duration::MAX, |delay| Duration::from_millis(delay.total_millis()))
    }

    pub fn has_link(&self) -> bool {
        self.0.borrow().has_link
    }

    /// `None` with no link, too.
    pub fn address(&self) -> Option<Ipv4Addr> {
        self.0.borrow().interface.ipv4_addr()
    }

    pub fn fork_rng(&self) -> Rng {
        self.0.borrow_mut().rng.fork()
    }

    /// `host` is a name or an address. Each DNS server has ten seconds to answer.
    pub async fn resolve(&self, host: &str) -> Option<Ipv4Addr> {
        if let Ok(address) = host.parse() {
            return Some(address).filter(is_unicast);
        }
        let query = until(|| {
            let Inner { interface, sockets, dns, .. } = &mut *self.0.borrow_mut();
            let socket = sockets.get_mut::<dns::Socket>(*dns);
            let query = socket.start_query(interface.context(), host, DnsQueryType::A);
            (!matches!(query, Err(dns::StartQueryError::NoFreeSlot))).then_some(query)
        });
        let query = query.await.ok()?;
        let answer = until(|| {
            let Inner { sockets, dns, .. } = &mut *self.0.borrow_mut();
            let answer = sockets.get_mut::<dns::Socket>(*dns).get_query_result(query);
            (answer != Err(dns::GetQueryResultError::Pending)).then_some(answer)
        });
        let &IpAddress::Ipv4(address) = answer.await.ok()?.first()?;
        Some(address).filter(is_unicast)
    }
}

impl Inner<'_> {
    /// A cable that comes back may lead to another network.
    fn follow_link(&mut self) {
        let has_link = self.machine.has_link();
        if mem::replace(&mut self.has_link, has_link) == has_link {
            return;
        }
        let &Settings { address, prefix_bits, router, dns, .. } = self.settings;
        let fixed = Some(address.into()).filter(|it| has_link && is_unicast(it));
        let fixed = fixed.map(|address| Ipv4Cidr::new(address, prefix_bits.min(32) as u8));
        self.configure(fixed, Some(router.into()), &[dns.into()]);
        if let Some(dhcp) = self.dhcp {
            self.sockets.get_mut::<dhcpv4::Socket>(dhcp).reset();
        }
    }

    fn follow_dhcp(&mut self) {
        let Some(dhcp) = self.dhcp else { return };
        match self.sockets.get_mut::<dhcpv4::Socket>(dhcp).poll() {
            Some(dhcpv4::Event::Configured(lease)) => {
                let dhcpv4::Config { address, router, dns_servers, .. } = lease;
                self.configure(Some(address), router, &dns_servers);
            }
            Some(dhcpv4::Event::Deconfigured) => self.configure(None, None, &[]),
            None => {}
        }
    }

    fn configure(&mut self, own: Option<Ipv4Cidr>, router: Option<Ipv4Addr>, dns: &[Ipv4Addr]) {
        if self.interface.ipv4_addr() != own.map(|own| own.address()) {
            self.tcp().abort();
        }
        self.interface.update_ip_addrs(|all| *all = own.into_iter().map(Into::into).collect());
        let routes = self.interface.routes_mut();
        routes.remove_default_ipv4_route();
        if let Some(router) = router.filter(is_unicast) {
            routes.add_default_ipv4_route(router).expect("there is no other route");
        }
        let servers = dns.iter().copied().filter(is_unicast).map(Into::into);
        let servers: heapless::Vec<_, DNS_MAX_SERVER_COUNT> =
            servers.take(DNS_MAX_SERVER_COUNT).collect();
        self.sockets.get_mut::<dns::Socket>(self.dns).update_servers(&servers);
    }

    fn random_port(&mut self) -> u16 {
        self.rng.u16(FIRST_EPHEMERAL_PORT..)
    }
}

fn dhcp_client<'a>() -> dhcpv4::Socket<'a> {
    let mut client = dhcpv4::Socket::new();
    let mut retries = client.get_retry_config();
    (retries.discover_timeout, retries.initial_request_timeout) = (DHCP_RETRY, DHCP_RETRY);
    client.set_retry_config(retries);
    client
}

/// DHCP and DNS servers can name any address, and smoltcp panics at a router that is not unicast.
fn is_unicast(address: &Ipv4Addr) -> bool {
    IpAddress::from(*address).is_unicast()
}

fn now() -> Instant {
    Instant::from_millis(embassy_time::Instant::now().as_millis() as i64)
}
