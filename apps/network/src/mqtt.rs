//! One MQTT 5 connection, in terms of the board's own topics.
//!
//! Everything goes at QoS 0. TCP already delivers it unless the connection breaks, and the next
//! connection publishes everything again.

mod transport;

use core::fmt::{self, Write};
use core::task::Poll;

use embassy_futures::poll_once;
use embassy_time::{Duration, with_timeout};
use heapless::String;
use minimq::{
    ConfigBuilder, Connection, Error, PeerError, PubError, Publication, ReasonCode, RetainHandling,
    Session, SubscriptionOptions, TopicFilter, Will,
};
use tockade_abi::driver::gallery::Settings;
use tockade_gallery_wire::command::{self, BoardId};
use tockade_gallery_wire::{message, topic};

use self::transport::Transport;
use crate::json::{self, Text};
use crate::notices::Notice;
use crate::stack::Stream;

/// Of a whole packet. A longer one is dropped.
pub const MAX_INCOMING_BYTES: usize = 768;
const MAX_TOPIC_BYTES: usize = 48;
/// The fixed header, the topic and its length, and the length of no properties.
const MAX_HEADER_BYTES: usize = 5 + 2 + MAX_TOPIC_BYTES + 1;
const _: () = assert!(MAX_HEADER_BYTES + command::MAX_BYTES <= MAX_INCOMING_BYTES);

const KEEP_ALIVE_S: u16 = 10;
const HANDSHAKE_TIME: Duration = Duration::from_secs(5);

/// The topics that end in a number.
#[derive(Clone, Copy, PartialEq)]
pub enum List {
    Apps,
    Scores,
    Days,
    Wear,
    Crashes,
}

impl List {
    pub const ALL: [Self; 5] = [Self::Apps, Self::Scores, Self::Days, Self::Wear, Self::Crashes];

    fn name(self) -> &'static str {
        [topic::APPS, topic::SCORES, topic::DAYS, topic::WEAR, topic::CRASHES][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Item {
    pub list: List,
    pub number: u8,
}

#[derive(Clone, Copy)]
pub enum Topic {
    /// Not retained.
    Passing(&'static str),
    Retained(&'static str),
    /// Retained.
    Item(Item),
}

pub enum Heard<'a> {
    Command(&'a [u8]),
    /// The broker keeps a message here, which an earlier connection left.
    Retained(Item),
    SubscriptionRefused,
    Other,
}

/// The connection is of no more use.
pub struct Lost;

/// Writes a message and gives its length, or `None` if there is nothing to publish after all.
pub type Writer<'a> = dyn FnMut(&mut [u8]) -> Option<usize> + 'a;

pub struct Buffers {
    incoming: [u8; MAX_INCOMING_BYTES],
    /// It also holds the subscription, until the broker has answered that.
    outgoing: [u8; MAX_HEADER_BYTES + message::MAX_BYTES + 2 * MAX_TOPIC_BYTES],
}

impl Buffers {
    pub const EMPTY: Self = Self { incoming: [0; _], outgoing: [0; _] };

    /// A new session, so that no command waits at the broker while the board is away.
    #[inline(never)]
    pub fn session<'a>(&'a mut self, board: &BoardId, settings: &'a Settings) -> Session<'a> {
        let configure = |buffers| {
            let will = Will::new(&full_name(board, topic::ONLINE), b"false", &[])?.retained();
            let config = ConfigBuilder::new(buffers).keepalive_interval(KEEP_ALIVE_S).will(will)?;
            let config = config.client_id(&text(format_args!("{}", Text::Hex(board))))?;
            match settings.username.as_str() {
                "" => Ok(config),
                username => config.auth(username, settings.password.as_str().as_bytes()),
            }
        };
        let config = configure(minimq::Buffers::new(&mut self.incoming, &mut self.outgoing));
        Session::new(config.expect("the topic and the id are short"))
    }
}

pub struct Link<'s, 'b, 'a> {
    connection: Connection<'s, 'b, Transport<'s, 'a>>,
    /// What each of the board's topics begins with.
    prefix: String<MAX_TOPIC_BYTES>,
}

impl<'s, 'b, 'a> Link<'s, 'b, 'a> {
    pub async fn open(
        session: &'s mut Session<'b>,
        stream: Stream<'s, 'a>,
        board: &BoardId,
    ) -> Result<Self, Notice> {
        match with_timeout(HANDSHAKE_TIME, session.connect(Transport::new(stream))).await {
            Ok(Ok(connection)) => Ok(Self { connection, prefix: full_name(board, "") }),
            Ok(Err(Error::Peer(PeerError::Rejected(reason)))) => Err(match reason {
                ReasonCode::BadUsernameOrPassword | ReasonCode::NotAuthorized => {
                    Notice::BadPassword
                }
                ReasonCode::UnsupportedProtocol => Notice::NotMqtt5,
                reason => Notice::Rejected(u8::from(&reason)),
            }),
            Ok(Err(Error::Peer(_))) => Err(Notice::NotMqtt5),
            Ok(Err(_)) => Err(Notice::Refused),
            Err(_) => Err(Notice::NoAnswer),
        }
    }

    /// To commands, and to the board's own lists, to learn what the broker still keeps of them.
    pub async fn subscribe(&mut self) -> Result<(), Lost> {
        let [commands, lists] =
            [topic::COMMAND, "+/+"].map(|name| text(format_args!("{}{name}", self.prefix)));
        let options = SubscriptionOptions::default().retain_as_published();
        let filters = [
            TopicFilter::new(&commands).options(options.retain_behavior(RetainHandling::Never)),
            TopicFilter::new(&lists).options(options.ignore_local_messages()),
        ];
        self.connection.subscribe(&filters, &[]).await.map(drop).or(Err(Lost))
    }

    /// Undoes the will.
    pub async fn announce(&mut self) -> Result<bool, Lost> {
        self.publish(Topic::Retained(topic::ONLINE), &mut |room| json::write(&true, room)).await
    }

    /// Says whether a message was sent. It is written straight into the packet, to save RAM.
    pub async fn publish(&mut self, topic: Topic, write: &mut Writer<'_>) -> Result<bool, Lost> {
        let name = self.name_of(topic);
        let mut publication = Publication::new(&name, |room: &mut [u8]| {
            room.get_mut(..message::MAX_BYTES).and_then(write).ok_or(())
        });
        if !matches!(topic, Topic::Passing(_)) {
            publication = publication.retain();
        }
        match self.connection.publish(publication).await {
            Ok(_) => Ok(true),
            // A message that is over the broker's own limit would be so at every new connection.
            Err(PubError::Payload(()) | PubError::Session(Error::Resource(_))) => Ok(false),
            Err(PubError::Session(_)) => Err(Lost),
        }
    }

    /// Reads a packet if a whole one has come, and keeps up the pings.
    #[inline(never)]
    pub fn listen(&mut self) -> Result<Option<Heard<'_>>, Lost> {
        let message = match poll_once(self.connection.poll()) {
            Poll::Pending => return Ok(None),
            Poll::Ready(Ok(Some(message))) => message,
            Poll::Ready(Ok(None)) => return Ok(Some(Heard::Other)),
            Poll::Ready(Err(Error::Peer(PeerError::Rejected(_)))) => {
                return Ok(Some(Heard::SubscriptionRefused));
            }
            Poll::Ready(Err(_)) => return Err(Lost),
        };
        let heard = match (message.topic().strip_prefix(self.prefix.as_str()), message.retained()) {
            (Some(topic::COMMAND), false) => Some(Heard::Command(message.payload())),
            (Some(name), true) => parse_item(name).map(Heard::Retained),
            _ => None,
        };
        Ok(heard.or(Some(Heard::Other)))
    }

    fn name_of(&self, topic: Topic) -> String<MAX_TOPIC_BYTES> {
        match topic {
            Topic::Passing(name) | Topic::Retained(name) => {
                text(format_args!("{}{name}", self.prefix))
            }
            Topic::Item(Item { list, number }) => {
                text(format_args!("{}{}/{number}", self.prefix, list.name()))
            }
        }
    }
}

fn parse_item(name: &str) -> Option<Item> {
    List::ALL.into_iter().find_map(|list| {
        let number = name.strip_prefix(list.name())?.strip_prefix('/')?.parse().ok()?;
        Some(Item { list, number })
    })
}

fn full_name(board: &BoardId, name: &str) -> String<MAX_TOPIC_BYTES> {
    text(format_args!("{}/{}/{name}", topic::ROOT, Text::Hex(board)))
}

fn text(parts: fmt::Arguments) -> String<MAX_TOPIC_BYTES> {
    let mut text = String::new();
    text.write_fmt(parts).expect("every topic fits");
    text
}
