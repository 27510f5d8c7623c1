//! The sounds on an exhibit's SD cards.

use std::collections::BTreeMap;

use tockade_config::{Exhibit, Kind, Node, Sources};
use tockade_sound::Card;

use crate::Error;

/// What the cards hold when a run begins.
#[derive(Clone, Debug, Default)]
pub struct Cards {
    /// The card in each node's MP3 module, by the node's name.
    pub modules: BTreeMap<String, Card>,
    /// The card that a chip reads for itself, which is the same for every node.
    pub socket: Card,
}

impl Cards {
    /// Reads the tunes of the exhibit's apps.
    pub fn read(exhibit: &Exhibit) -> Result<Self, Error> {
        let (sources, mut cards) = (Sources::own(), Self::default());
        for node in &exhibit.nodes {
            if Self::has_module(node) {
                cards.modules.insert(node.name.clone(), Card::for_node(&sources, node)?);
            }
            if node.devices.iter().any(|device| matches!(device.kind, Kind::SdCard(_))) {
                cards.socket = Card::for_exhibit(&sources, exhibit)?;
            }
        }
        Ok(cards)
    }

    /// Whether a node has a device that plays tracks from a card of its own.
    pub fn has_module(node: &Node) -> bool {
        node.devices.iter().any(|device| matches!(device.kind, Kind::Mp3(_)))
    }
}
