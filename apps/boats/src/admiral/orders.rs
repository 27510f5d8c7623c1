//! Sends the admiral's orders, one a beat, each until everyone has answered.

use heapless::Deque;

use crate::message::{Address, Air, Heard, Message, Node, Order};

const MOST_SENDS: u8 = 5;

/// A bit for each helm and craft.
pub type Nodes = u32;

pub fn bit(node: Node) -> Nodes {
    node.place().map_or(0, |place| 1 << place)
}

#[derive(Clone, Debug)]
struct Pending {
    order: Order,
    to: Address,
    unanswered: Nodes,
    sends: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Orders(Deque<Pending, 8>);

impl Orders {
    pub fn give(&mut self, order: Order, to: Address, addressees: Nodes) {
        // A referee who is typing faster than they can go out means the latest.
        if self.0.is_full() {
            self.0.pop_front();
        }
        self.0.extend([Pending { order, to, unanswered: addressees, sends: 0 }]);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hear(&mut self, heard: Heard) {
        if let Some(first) = self.0.front_mut()
            && first.sends > 0
            && heard.message == Message::Order(first.order).ack()
        {
            first.unanswered &= !bit(heard.from);
        }
    }

    /// Says whether there was anything to send.
    pub fn beat(&mut self, air: &mut impl Air) -> bool {
        self.0.pop_front_if(|it| it.sends >= MOST_SENDS || (it.sends > 0 && it.unanswered == 0));
        let Some(first) = self.0.front_mut() else { return false };
        first.sends += 1;
        air.send(first.to, Message::Order(first.order));
        true
    }
}
