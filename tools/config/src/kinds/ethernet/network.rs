//! The keys that put a node in a gallery: its broker, its address and the gallery's key.

use std::net::Ipv4Addr;

use ed25519_dalek::VerifyingKey;
use tockade_abi::{driver::gallery::Settings, manifest::Name};
use zerocopy::FromZeros;

use crate::document::{Table, Value, mistake};

const MQTT_PORT: u16 = 1883;
const NTP_PORT: u16 = 123;
const NEED_A_BROKER: [&str; 7] =
    ["key", "username", "password", "time_server", "address", "router", "dns"];

/// `None` for a node that names no broker.
pub fn read(keys: &mut Table) -> Option<Settings> {
    let (broker, others) = (keys.optional("broker"), NEED_A_BROKER.map(|key| keys.optional(key)));
    if broker.is_none() {
        for value in others.iter().flatten() {
            needs(value, "`broker`", "only a node with a broker has the network app that reads it");
        }
    }
    let [key, username, password, time_server, address, router, dns] = &others;
    let mut settings = Settings::new_zeroed();
    (settings.broker, settings.broker_port) =
        server(broker.as_ref()?, MQTT_PORT).unwrap_or(NOWHERE);
    (settings.time_server, settings.time_server_port) =
        time_server.as_ref().and_then(|it| server(it, NTP_PORT)).unwrap_or(NOWHERE);
    settings.key = key.as_ref().and_then(public_key).unwrap_or_default();
    settings.username = username.as_ref().and_then(credential).unwrap_or(Name::EMPTY);
    settings.password = password.as_ref().and_then(credential).unwrap_or(Name::EMPTY);
    if let (Some(password), None) = (password, username) {
        needs(password, "`username`", "MQTT sends a password only with a user's name");
    }

    let Some(address) = address else {
        for value in [router, dns].into_iter().flatten() {
            needs(value, "`address`", "with no fixed address, DHCP supplies this");
        }
        return Some(settings);
    };
    let Some(subnet) = Subnet::read(address) else { return Some(settings) };
    (settings.address, settings.prefix_bits) = (subnet.own.octets(), subnet.prefix_bits);
    settings.router = router.as_ref().and_then(|it| subnet.router(it)).unwrap_or_default();
    settings.dns = dns.as_ref().and_then(host_address).map_or([0; 4], |it| it.octets());
    let servers =
        [(&broker, settings.broker.as_str()), (time_server, settings.time_server.as_str())];
    let dns_text = dns.as_ref().and_then(|it| it.toml().as_str()).unwrap_or_default().trim();
    for (value, host) in servers.into_iter().chain([(dns, dns_text)]) {
        let Some(value) = value.as_ref().filter(|_| !host.is_empty()) else { continue };
        match host.parse() {
            Err(_) if dns.is_none() => {
                needs(
                    value,
                    "`dns`",
                    "a node with a fixed address cannot look up a name without it",
                );
            }
            Ok(host) if router.is_none() && !subnet.holds(host) => {
                needs(value, "`router`", "it is outside the network of this node's `address`");
            }
            _ => {}
        }
    }
    Some(settings)
}

const NOWHERE: (Name, u16) = (Name::EMPTY, 0);

fn needs(value: &Value, other: &str, why: &str) {
    let message = format!("`{}` needs {other} beside it", value.name());
    value.report(mistake(value.key_place(), message).with_help(why));
}

/// Reads `host` or `host:port`.
fn server(value: &Value, usual_port: u16) -> Option<(Name, u16)> {
    let example = format!("write a host and any port, as in `hub.museum.org:{usual_port}`");
    let text = value.text()?.trim().to_ascii_lowercase();
    if text.contains("://") {
        return value.refuse("this cannot be a URL, and a board does not speak TLS", example);
    }
    if text.matches(':').count() > 1 {
        return value.refuse("a board speaks only IPv4", example);
    }
    let (host, port) = match text.split_once(':') {
        Some((host, port)) => (host.trim(), port.trim().parse().unwrap_or(0)),
        None => (text.as_str(), usual_port),
    };
    let host = host.strip_suffix('.').unwrap_or(host);
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
    };
    if port == 0 {
        value.refuse("a port is a number from 1 to 65535", example)
    } else if !host.split('.').all(is_label) {
        value.refuse(format!("`{}` is not a host's name", host.escape_debug()), example)
    } else if host.len() > Name::MAX_BYTES {
        let message = format!("a host's name can have {} letters", Name::MAX_BYTES);
        value.refuse(message, "give its address instead")
    } else if host == "localhost" {
        refuse_loopback(value)
    } else if host.ends_with(".local") {
        value.refuse(
            "a board cannot look up a name that ends in `.local`",
            "give its address instead",
        )
    } else if host.chars().all(|it| it.is_ascii_digit() || it == '.') {
        Some((Name::new(&parse_address(value, host)?.to_string()), port))
    } else {
        Some((Name::new(host), port))
    }
}

fn refuse_loopback<T>(value: &Value) -> Option<T> {
    let help = "give your computer's address on the exhibit's network; an emulated board reaches \
                your computer at 10.0.2.2";
    value.refuse("to a board, this address means the board itself", help)
}

fn host_address(value: &Value) -> Option<Ipv4Addr> {
    parse_address(value, value.text()?)
}

fn parse_address(value: &Value, text: &str) -> Option<Ipv4Addr> {
    match text.trim().parse::<Ipv4Addr>() {
        Ok(it) if it.is_loopback() => refuse_loopback(value),
        Ok(it) if !(it.is_unspecified() || it.is_multicast() || it.is_broadcast()) => Some(it),
        _ => value.refuse(
            format!("`{}` is not a host's IPv4 address", text.trim().escape_debug()),
            "write four numbers up to 255, with no leading zeros, as in `192.168.1.40`",
        ),
    }
}

/// A node's fixed address, and so the network that it is on.
struct Subnet {
    own: Ipv4Addr,
    prefix_bits: u32,
}

impl Subnet {
    fn read(value: &Value) -> Option<Self> {
        let (address, prefix) = value.text()?.split_once('/').unwrap_or((value.text()?, ""));
        let own = parse_address(value, address)?;
        let Ok(prefix_bits @ 1..=30) = prefix.trim().parse() else {
            let help = format!("for a netmask of 255.255.255.0, write `{own}/24`");
            return value.refuse("an address needs the length of its prefix, from 1 to 30", help);
        };
        let host_mask = u32::MAX >> prefix_bits;
        if [0, host_mask].contains(&(own.to_bits() & host_mask)) {
            let help = "the first and last addresses of a network belong to no host";
            return value.refuse(format!("a node cannot have {own} on that network"), help);
        }
        Some(Self { own, prefix_bits })
    }

    fn holds(&self, other: Ipv4Addr) -> bool {
        (self.own.to_bits() ^ other.to_bits()).leading_zeros() >= self.prefix_bits
    }

    fn router(&self, value: &Value) -> Option<[u8; 4]> {
        let router = host_address(value)?;
        if router == self.own || !self.holds(router) {
            return value.must_be(format!("another host of {}/{}", self.own, self.prefix_bits));
        }
        Some(router.octets())
    }
}

/// A user's name or a password, exactly as it is written.
fn credential(value: &Value) -> Option<Name> {
    let text = value.text()?;
    if !(1..=Name::MAX_BYTES).contains(&text.len()) || text.contains(char::is_control) {
        return value.must_be(format!("one line of 1 to {} bytes", Name::MAX_BYTES));
    }
    Some(Name::new(text))
}

fn public_key(value: &Value) -> Option<[u8; 32]> {
    let help = "copy the public key that `tockade gallery` prints when it starts";
    let digits = value.text()?.chars().filter(|it| !it.is_whitespace());
    let digits: Option<Vec<_>> = digits.map(|it| it.to_digit(16)).collect();
    let Some(digits) = digits.filter(|digits| digits.len() == 64) else {
        return value.refuse("a key is 64 hexadecimal digits", help);
    };
    let key = std::array::from_fn(|at| (digits[2 * at] << 4 | digits[2 * at + 1]) as u8);
    // Anybody can sign for a weak key. The other test catches most slips of the hand.
    let point = VerifyingKey::from_bytes(&key).ok().filter(|key| !key.is_weak());
    if !point.is_some_and(|key| key.to_edwards().is_torsion_free()) {
        return value.refuse("this is not an Ed25519 public key", help);
    }
    Some(key)
}
