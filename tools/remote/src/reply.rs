//! Puts one reply of the loader's together, from pieces that come in any order.

use std::collections::BTreeMap;

use tockade_gallery_wire::tunnel::{Digest, Piece, Step};

#[derive(Default)]
pub struct Reply {
    step: Step,
    /// The first to come for each index, and whether it is the last.
    pieces: BTreeMap<u8, (Vec<u8>, bool)>,
}

impl Reply {
    pub fn to(step: Step) -> Self {
        Self { step, pieces: BTreeMap::new() }
    }

    /// Ignores any message that is not a piece of this reply.
    pub fn add(&mut self, message: &[u8]) {
        if let Some(piece) = Piece::decode(message).filter(|piece| piece.step == self.step) {
            self.pieces.entry(piece.index).or_insert((piece.bytes.into(), piece.is_last));
        }
    }

    /// Once no piece is missing: the reply, and `digest` with its pieces added.
    pub fn whole(&self, digest: Digest) -> Option<(Vec<u8>, Digest)> {
        let pieces = self.pieces()?;
        let bytes = pieces.iter().flat_map(|piece| piece.bytes).copied().collect();
        Some((bytes, pieces.iter().fold(digest, |digest, piece| piece.added_to(digest))))
    }

    pub fn is_whole(&self) -> bool {
        self.pieces().is_some()
    }

    fn pieces(&self) -> Option<Vec<Piece<'_>>> {
        let (&last, _) = self.pieces.iter().find(|(_, (_, is_last))| *is_last)?;
        let piece = |index| {
            let (bytes, is_last) = self.pieces.get(&index)?;
            Some(Piece { step: self.step, index, is_last: *is_last, bytes })
        };
        (0..=last).map(piece).collect()
    }
}
