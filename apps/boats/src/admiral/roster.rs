//! Who is on the pond, as far as the admiral has heard.

use serde::{Deserialize, Serialize};

use super::orders::{Nodes, bit};
use crate::message::{Heard, MOST_PLAYERS, Message, Node, Standing, Team};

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
pub struct Roster([Seat; MOST_PLAYERS as usize]);

impl Roster {
    pub fn boats(&self, team: Team) -> usize {
        self.0.iter().filter(|seat| seat.is_paired && seat.team == Some(team)).count()
    }

    pub(super) fn present(&self) -> Nodes {
        let nodes = (1..).zip(&self.0).flat_map(|(number, seat)| {
            [Node::Helm(number), Node::Craft(number)].into_iter().zip(seat.patience)
        });
        nodes.filter(|&(_, patience)| patience > 0).map(|(node, _)| bit(node)).sum()
    }

    /// Paired helms whose broadcast key it missed.
    pub(super) fn strangers(&self) -> impl Iterator<Item = Node> {
        let seats = (1..).zip(&self.0);
        seats
            .filter(|(_, seat)| seat.is_paired && seat.team.is_none())
            .map(|(number, _)| Node::Helm(number))
    }

    pub(super) fn hear(&mut self, Heard { from, message, .. }: Heard) {
        let Some(place) = from.place().map(|place| place as usize) else { return };
        let seat = &mut self.0[place / 2];
        seat.patience[place % 2] = MOST_MISSED_PINGS;
        match (from, message) {
            (_, Message::Key(serial)) => seat.team = Some(serial.team()),
            (Node::Helm(_), Message::Standing(Standing::NoKey)) => {
                (seat.team, seat.is_paired) = (None, false)
            }
            (Node::Helm(_), Message::Standing(standing)) => {
                seat.is_paired = standing != Standing::Unpaired
            }
            _ => {}
        }
    }

    pub(super) fn note_ping(&mut self) {
        for seat in &mut self.0 {
            seat.patience = seat.patience.map(|left| left.saturating_sub(1));
            seat.is_paired &= seat.patience[0] > 0;
        }
    }

    pub(super) fn unpair_all(&mut self) {
        self.0
            .iter_mut()
            .for_each(|seat| *seat = Seat { patience: seat.patience, ..Seat::default() });
    }
}
