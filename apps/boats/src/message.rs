//! Who is who, and the three bytes that they say to each other.

use serde::{Deserialize, Serialize};

pub const MOST_PLAYERS: u8 = 12;

/// Helms and craft are numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Helm(u8),
    Craft(u8),
    Admiral,
}

/// A radio's 16-bit address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub u16);

impl Address {
    pub const EVERYONE: Self = Self(0xFFFF);

    pub fn node(self) -> Option<Node> {
        match self.0.to_be_bytes() {
            [0xBC | 0xAF, 0xFF] => Some(Node::Admiral),
            [0xBC, number @ 1..=MOST_PLAYERS] => Some(Node::Helm(number)),
            [0xAF, number @ 1..=MOST_PLAYERS] => Some(Node::Craft(number)),
            _ => None,
        }
    }
}

impl From<Node> for Address {
    fn from(node: Node) -> Self {
        Self(u16::from_be_bytes(match node {
            Node::Helm(number) => [0xBC, number],
            Node::Craft(number) => [0xAF, number],
            Node::Admiral => [0xBC, 0xFF],
        }))
    }
}

impl Node {
    /// Its place among all helms and craft, from 0.
    pub(crate) fn place(self) -> Option<u32> {
        match self {
            Self::Helm(number) => Some(2 * u32::from(number) - 2),
            Self::Craft(number) => Some(2 * u32::from(number) - 1),
            Self::Admiral => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Team {
    Red,
    Blue,
}

/// The two bytes of an iButton that follow its family code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Serial(pub u16);

impl Serial {
    /// A key counts once this many reads in a row have found it.
    const STEADY_READS: u32 = 30;

    pub fn accept(([_, low, high, ..], reads): ([u8; 8], u32)) -> Option<Self> {
        (reads >= Self::STEADY_READS).then_some(Self(u16::from_le_bytes([low, high])))
    }

    pub fn team(self) -> Team {
        if self.0 % 2 == 1 { Team::Red } else { Team::Blue }
    }
}

/// What a helm asks of its craft. The default is nothing at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nav {
    /// From -8 to 7.
    pub speed: i8,
    /// From -8 (left) to 7.
    pub direction: i8,
    /// From 0 to 15.
    pub water: u8,
    pub horn: bool,
    pub lamp: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Order {
    StandDown = 0x01,
    Start = 0x02,
    End = 0x04,
    BlueGoal = 0x08,
    RedGoal = 0x10,
    SoftReset = 0x20,
    HardReset = 0x40,
}

impl Order {
    const ALL: [Self; 7] = [
        Self::StandDown,
        Self::Start,
        Self::End,
        Self::BlueGoal,
        Self::RedGoal,
        Self::SoftReset,
        Self::HardReset,
    ];
}

/// A node's answer to a ping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    NoKey,
    Unpaired,
    Paired { with: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    Key(Serial),
    Nav(Nav),
    Order(Order),
    Ping,
    StoodDown,
    Matched,
    /// A helm's answer to a start, when its match has ended and only a hard reset can free it.
    Finished,
    Standing(Standing),
    /// The first and last bytes of what is being answered.
    Ack([u8; 2]),
    /// Asks a helm for its [`Key`](Self::Key), which it no longer broadcasts once it is paired.
    WhichKey,
}

impl Message {
    pub fn encode(self) -> [u8; 3] {
        let nibble = |value: i8| (value.clamp(-8, 7) + 8).cast_unsigned();
        match self {
            Self::Key(Serial(serial)) => [0x01, (serial >> 8) as u8, serial as u8],
            Self::Nav(Nav { speed, direction, water, horn, lamp }) => {
                let specials = u8::from(horn) << 4 | u8::from(lamp) << 5;
                [0x02, nibble(speed) << 4 | nibble(direction), specials | water.min(15)]
            }
            Self::Order(order) => [0x04, 0x00, order as u8],
            Self::Ping => [0x04, 0x00, 0x80],
            Self::StoodDown => [0x08, 0x00, 0x01],
            Self::Matched => [0x08, 0x00, 0x02],
            Self::Finished => [0x40, 0x00, 0x00],
            Self::Standing(Standing::NoKey) => [0x10, 0x01, 0x00],
            Self::Standing(Standing::Unpaired) => [0x10, 0x02, 0x00],
            Self::Standing(Standing::Paired { with }) => [0x10, 0x04, with],
            Self::WhichKey => [0x20, 0x00, 0x00],
            Self::Ack([first, last]) => [0x80, first, last],
        }
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let signed = |nibble: u8| nibble.cast_signed() - 8;
        Some(match *bytes {
            [0x01, high, low] => Self::Key(Serial(u16::from_be_bytes([high, low]))),
            [0x02, motion, extras @ 0..=0x3F] => Self::Nav(Nav {
                speed: signed(motion >> 4),
                direction: signed(motion & 0xF),
                water: extras & 0xF,
                horn: extras & 0x10 != 0,
                lamp: extras & 0x20 != 0,
            }),
            [0x04, 0x00, 0x80] => Self::Ping,
            [0x04, 0x00, code] => {
                Self::Order(Order::ALL.into_iter().find(|&order| order as u8 == code)?)
            }
            [0x08, 0x00, 0x01] => Self::StoodDown,
            [0x08, 0x00, 0x02] => Self::Matched,
            [0x10, 0x01, 0x00] => Self::Standing(Standing::NoKey),
            [0x10, 0x02, 0x00] => Self::Standing(Standing::Unpaired),
            [0x10, 0x04, with @ 1..=MOST_PLAYERS] => Self::Standing(Standing::Paired { with }),
            [0x20, 0x00, 0x00] => Self::WhichKey,
            [0x40, 0x00, 0x00] => Self::Finished,
            [0x80, first, last] => Self::Ack([first, last]),
            _ => return None,
        })
    }

    /// The message that answers this one.
    pub fn ack(self) -> Self {
        let [first, _, last] = self.encode();
        Self::Ack([first, last])
    }
}

/// A message that its sender has the right to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heard {
    pub from: Node,
    /// Where an answer goes. The admiral has two addresses.
    pub address: Address,
    pub message: Message,
}

impl Heard {
    pub fn new(address: Address, bytes: &[u8]) -> Option<Self> {
        let (from, message) = (address.node()?, Message::decode(bytes)?);
        let has_right = match message {
            Message::Key(_) | Message::Nav(_) | Message::Finished => matches!(from, Node::Helm(_)),
            Message::Order(_) | Message::Ping => from == Node::Admiral,
            Message::StoodDown | Message::Matched => matches!(from, Node::Craft(_)),
            Message::Standing(_) | Message::Ack(_) => from != Node::Admiral,
            Message::WhichKey => !matches!(from, Node::Helm(_)),
        };
        has_right.then_some(Self { from, address, message })
    }
}

/// Where a state machine puts what it says.
pub trait Air {
    fn send(&mut self, to: Address, message: Message);
}
