//! The rules of the radio boats, on the host.

mod admiral;
mod craft;
mod helm;
mod messages;
mod pond;

use boats::message::{Address, Air, Heard, Message, Node, Order, Serial};

const RED_KEY: Serial = Serial(0x1235);
const BLUE_KEY: Serial = Serial(0x0A7A);

/// What a node has sent, as its address and three bytes.
#[derive(Default)]
struct Sent(Vec<(u16, [u8; 3])>);

impl Air for Sent {
    fn send(&mut self, to: Address, message: Message) {
        self.0.push((to.0, message.encode()));
    }
}

fn from(node: Node, message: Message) -> Heard {
    Heard::new(node.into(), &message.encode()).unwrap()
}

fn ordered(order: Order) -> Heard {
    from(Node::Admiral, Message::Order(order))
}
