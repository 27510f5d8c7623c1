//! The gallery's own connection to the broker.

mod catch_up;

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::mem;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::str::FromStr;
use std::time::Duration;

use rumqttc::{AsyncClient, ConnectReturnCode, ConnectionError, Event, MqttOptions, Packet};
use rumqttc::{Outgoing, QoS, StateError, SubscribeReasonCode};
use tockade_gallery_wire::topic;

use self::catch_up::CatchUp;
use crate::Fleet;

pub const MQTT_PORT: u16 = 1883;
/// A broker that has gone without a word is missed within twice this.
const KEEP_ALIVE: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// MQTT's own limit. The client hangs up on a packet that is over its limit, so with a lower one, a
/// single long retained message would keep the gallery off the broker for good.
const MAX_PACKET_BYTES: usize = 1 << 28;
/// Room to clear every topic that a board can have.
const MAX_UNSENT: usize = 4096;

/// `[user@]HOST[:PORT]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokerAddress {
    pub user: Option<String>,
    /// An IPv6 address is in brackets.
    pub host: String,
    pub port: u16,
}

impl FromStr for BrokerAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = match text.trim().split_once("://") {
            Some((scheme, rest)) if matches!(&*scheme.to_lowercase(), "mqtt" | "tcp") => rest,
            Some(_) => return Err("boards speak only plain MQTT, with no TLS or WebSocket"),
            None => text.trim(),
        };
        let (user, place) = text.rsplit_once('@').map_or((None, text), |(it, at)| (Some(it), at));
        if user.is_some_and(|user| user.contains(':')) {
            return Err("a password goes in a file or the environment, where others cannot see it");
        }
        let place = place.trim_end_matches('/');
        let (host, port) = match place.rsplit_once(':') {
            Some((host, port)) if !place.ends_with(']') => (host, port.parse().ok()),
            _ => (place, Some(MQTT_PORT)),
        };
        let in_brackets = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        let is_host = match in_brackets {
            Some(address) => address.parse::<Ipv6Addr>().is_ok(),
            None => host.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it)),
        };
        match port {
            _ if host.is_empty() || !is_host || user == Some("") => {
                Err("write it as in `mqtt.example.org`, `192.168.1.5:1883` or `gallery@[fd00::5]`")
            }
            None | Some(0) => Err("a port is a number from 1 to 65535"),
            Some(port) => Ok(Self { user: user.map(String::from), host: host.into(), port }),
        }
    }
}

impl From<SocketAddr> for BrokerAddress {
    fn from(address: SocketAddr) -> Self {
        let host = match address.ip() {
            IpAddr::V4(ip) => ip.to_string(),
            IpAddr::V6(ip) => format!("[{ip}]"),
        };
        Self { user: None, host, port: address.port() }
    }
}

/// Without the user.
impl fmt::Display for BrokerAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// Feeds the fleet until it is dropped, connecting as often as need be.
pub async fn run(fleet: Fleet, broker: BrokerAddress, password: Option<String>) {
    // Two galleries with one name would throw each other off the broker.
    let name = format!("gallery{:016x}", RandomState::new().hash_one(()));
    let mut options = MqttOptions::new(name, broker.host, broker.port);
    options.set_keep_alive(KEEP_ALIVE).set_max_packet_size(MAX_PACKET_BYTES, MAX_PACKET_BYTES);
    if let Some(user) = broker.user {
        options.set_credentials(user, password.unwrap_or_default());
    }
    loop {
        fleet.lose_broker(session(&fleet, options.clone()).await);
        tokio::time::sleep(RETRY_AFTER).await;
    }
}

/// Returns why it ended. Each session has a new client, so nothing unsent is carried over.
async fn session(fleet: &Fleet, options: MqttOptions) -> String {
    let (client, mut events) = AsyncClient::new(options, MAX_UNSENT);
    events.network_options.set_tcp_nodelay(true);
    let everything = format!("{}/#", topic::ROOT);
    let (mut catch_up, mut is_subscribed) = (CatchUp::new(client.clone()), false);
    loop {
        match events.poll().await {
            Ok(Event::Incoming(Packet::ConnAck(_))) => {
                _ = client.try_subscribe(&everything, QoS::AtMostOnce);
            }
            Ok(Event::Incoming(Packet::SubAck(answer))) => {
                if !mem::replace(&mut is_subscribed, true) {
                    if answer.return_codes.contains(&SubscribeReasonCode::Failure) {
                        return format!("it does not let the gallery read {everything}");
                    }
                    fleet.gain_broker(client.clone());
                }
                catch_up.subscribed();
            }
            Ok(Event::Incoming(Packet::UnsubAck(_))) => catch_up.unsubscribed(),
            Ok(Event::Outgoing(Outgoing::PingReq)) => catch_up.pinged(),
            Ok(Event::Incoming(Packet::PingResp)) => catch_up.ping_answered(),
            Ok(Event::Incoming(Packet::Publish(message))) => {
                if let Some((id, topic)) =
                    fleet.take(&message.topic, &message.payload, message.retain)
                {
                    catch_up.heard(id, topic, message.retain);
                }
            }
            Ok(_) => {}
            Err(error) => return explain(error),
        }
    }
}

fn explain(error: ConnectionError) -> String {
    use ConnectReturnCode::{BadUserNamePassword, NotAuthorized};
    match error {
        ConnectionError::ConnectionRefused(BadUserNamePassword | NotAuthorized) => {
            "it wants another user name or password".into()
        }
        ConnectionError::NetworkTimeout
        | ConnectionError::FlushTimeout
        | ConnectionError::MqttState(StateError::AwaitPingResp) => "it does not answer".into(),
        ConnectionError::MqttState(StateError::ConnectionAborted) => "it hung up".into(),
        ConnectionError::Io(error) | ConnectionError::MqttState(StateError::Io(error)) => {
            error.to_string()
        }
        error => error.to_string(),
    }
}
