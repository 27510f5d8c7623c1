//! Who is on the pond, as far as the admiral has heard.

use serde::{Deserialize, Serialize};

use super::orders::{Nodes, bit};
use crate::message::{Heard, MOST_PLAYERS, Message, Node, Order, Standing, Team};

/// A node that has missed this many pings in a row has gone.
const MOST_MISSED_PINGS: u8 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Seat {
    /// For the helm and the craft of this number, how many more pings each may miss.
    patience: [u8; 2],
    /// The helm's.
    team: Option<Team>,
    is_paired: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    seats: [Seat; MOST_PLAYERS as usize],
    /// Those that last said that they hold a key.
    keyed: Nodes,
    /// Those not yet known to have heard the last hard reset.
    unreset: Nodes,
}

impl Roster {
    pub fn boats(&self, team: Team) -> usize {
        self.seats.iter().filter(|seat| seat.is_paired && seat.team == Some(team)).count()
    }

    pub(super) fn present(&self) -> Nodes {
        let nodes = (1..).zip(&self.seats).flat_map(|(number, seat)| {
            [Node::Helm(number), Node::Craft(number)].into_iter().zip(seat.patience)
        });
        nodes.filter(|&(_, patience)| patience > 0).map(|(node, _)| bit(node)).sum()
    }

    /// Paired helms whose broadcast key it missed.
    pub(super) fn strangers(&self) -> impl Iterator<Item = Node> {
        let seats = (1..).zip(&self.seats);
        seats
            .filter(|(_, seat)| seat.is_paired && seat.team.is_none())
            .map(|(number, _)| Node::Helm(number))
    }

    pub(super) fn has_any_key(&self) -> bool {
        self.keyed & self.present() != 0
    }

    pub(super) fn has_heard_reset(&self, node: Node) -> bool {
        self.unreset & bit(node) == 0
    }

    /// Says whether the sender turns out to have missed the last hard reset.
    pub(super) fn hear(&mut self, Heard { from, message, .. }: Heard) -> bool {
        let Some(place) = from.place().map(|place| place as usize) else { return false };
        self.seats[place / 2].patience[place % 2] = MOST_MISSED_PINGS;
        if [Message::Standing(Standing::NoKey), Message::Order(Order::HardReset).ack()]
            .contains(&message)
        {
            self.unreset &= !bit(from);
            self.keyed &= !bit(from);
        } else if !self.has_heard_reset(from) {
            return matches!(message, Message::Standing(_));
        } else if let Message::Standing(_) = message {
            self.keyed |= bit(from);
        }
        let seat = &mut self.seats[place / 2];
        match (from, message) {
            (_, Message::Key(serial)) => {
                // A helm that changes teams has left its craft.
                seat.is_paired &= seat.team.is_none_or(|team| team == serial.team());
                seat.team = Some(serial.team());
            }
            (Node::Helm(_), Message::Standing(Standing::NoKey)) => {
                (seat.team, seat.is_paired) = (None, false)
            }
            (Node::Helm(_), Message::Standing(standing)) => {
                seat.is_paired = standing != Standing::Unpaired
            }
            _ => {}
        }
        false
    }

    pub(super) fn note_ping(&mut self) {
        for seat in &mut self.seats {
            seat.patience = seat.patience.map(|left| left.saturating_sub(1));
            seat.is_paired &= seat.patience[0] > 0;
        }
    }

    pub(super) fn note_reset(&mut self) {
        (self.keyed, self.unreset) = (0, self.present() | self.keyed | self.unreset);
        self.seats
            .iter_mut()
            .for_each(|seat| *seat = Seat { patience: seat.patience, ..Seat::default() });
    }
}
