//! The sounds on an exhibit's SD cards.

use std::collections::BTreeMap;

use tockade_config::kinds::CardSlot;
use tockade_config::{Exhibit, Sources};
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
    /// Reads the sounds of the exhibit's apps.
    pub fn read(exhibit: &Exhibit) -> Result<Self, Error> {
        let (sources, mut cards) = (Sources::own(), Self::default());
        for node in &exhibit.nodes {
            if node.has_card_slot(CardSlot::Module) {
                cards.modules.insert(node.name.clone(), Card::for_node(&sources, node)?);
            }
            if node.has_card_slot(CardSlot::Socket) {
                cards.socket = Card::for_exhibit(&sources, exhibit)?;
            }
        }
        Ok(cards)
    }
}
