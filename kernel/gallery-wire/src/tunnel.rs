//! A session with the loader, as [`Request`]s in signed commands and [`Piece`]s of replies.
//!
//! Anyone can forge a piece. So each request holds a [`Digest`] of all the pieces that the gallery
//! has believed so far, and the board goes on only if those are the ones that it sent.

use sha2::{Digest as _, Sha256};

use crate::command::MAX_ARGUMENT_BYTES;

pub const MAX_REQUEST_BYTES: usize = MAX_ARGUMENT_BYTES - 4 - 2 - size_of::<Digest>();
pub const MAX_PIECE_BYTES: usize = 512;

/// Ends a session with no change, wherever it has got to.
///
/// A ping drops the draft, so the exit commits nothing. The zero ends any half of an escape.
pub const DROP_AND_EXIT: [u8; 5] = [0, 0xFC, 0x01, 0xFC, 0x22];

/// The loader's reason for refusing a session's first write.
pub const VISITOR_PLAYING: &str = "a visitor is playing";
/// The other such reason.
pub const IN_SERVICE: &str = "the service menu is open";

/// Zeros at the start of a session. Each piece then [adds to it](Piece::added_to).
pub type Digest = [u8; 16];

/// One request and its reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// The gallery chooses this at random.
    pub session: u32,
    /// From 0.
    pub number: u16,
}

impl Step {
    pub fn next(self) -> Self {
        Self { number: self.number.wrapping_add(1), ..self }
    }

    fn split_off(message: &[u8]) -> Option<(Self, &[u8])> {
        let (&[session @ .., low, high], rest) = message.split_first_chunk::<6>()?;
        let (session, number) = (u32::from_le_bytes(session), u16::from_le_bytes([low, high]));
        Some((Self { session, number }, rest))
    }

    fn encode(self) -> impl Iterator<Item = u8> {
        self.session.to_le_bytes().into_iter().chain(self.number.to_le_bytes())
    }
}

/// The argument of [`Action::Loader`](crate::command::Action::Loader).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request<'a> {
    pub step: Step,
    /// Of the replies to all the steps before.
    pub heard: Digest,
    /// For the loader. With none, the board only compares `heard`.
    pub bytes: &'a [u8],
}

impl<'a> Request<'a> {
    pub fn decode(argument: &'a [u8]) -> Option<Self> {
        let (step, rest) = Step::split_off(argument)?;
        let (&heard, bytes) = rest.split_first_chunk()?;
        (bytes.len() <= MAX_REQUEST_BYTES).then_some(Self { step, heard, bytes })
    }

    pub fn encode(&self) -> impl Iterator<Item = u8> {
        self.step.encode().chain(self.heard).chain(self.bytes.iter().copied())
    }
}

/// A message on the `loader` topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    pub step: Step,
    /// Its place in the reply, from 0.
    pub index: u8,
    pub is_last: bool,
    pub bytes: &'a [u8],
}

impl<'a> Piece<'a> {
    pub fn decode(message: &'a [u8]) -> Option<Self> {
        match Step::split_off(message)? {
            (step, &[index, last @ (0 | 1), ref bytes @ ..]) if bytes.len() <= MAX_PIECE_BYTES => {
                Some(Self { step, index, is_last: last == 1, bytes })
            }
            _ => None,
        }
    }

    pub fn encode(&self) -> impl Iterator<Item = u8> {
        self.header().chain(self.bytes.iter().copied())
    }

    /// The first half of the SHA-256 of `digest` and this message.
    pub fn added_to(&self, digest: Digest) -> Digest {
        let mut hash = Sha256::new_with_prefix(digest);
        self.header().for_each(|byte| hash.update([byte]));
        hash.update(self.bytes);
        let hash = hash.finalize();
        core::array::from_fn(|index| hash[index])
    }

    fn header(&self) -> impl Iterator<Item = u8> {
        self.step.encode().chain([self.index, self.is_last.into()])
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::vec::Vec;

    use proptest::{collection::vec, prelude::*};
    use tockade_harness::seeded;

    use super::*;

    #[test]
    fn the_formats_are_as_documented() {
        let step = Step { session: 0x0403_0201, number: 0x0605 };
        let request = Vec::from_iter(Request { step, heard: [7; _], bytes: &[8] }.encode());
        assert_eq!(request, [&[1, 2, 3, 4, 5, 6][..], &[7; 16], &[8]].concat());

        let piece = Piece { step, index: 7, is_last: true, bytes: &[8] };
        let message = Vec::from_iter(piece.encode());
        assert_eq!(message, [1, 2, 3, 4, 5, 6, 7, 1, 8]);
        assert_eq!(piece.added_to([9; _]), Sha256::digest([&[9; 16], &message[..]].concat())[..16]);
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn whatever_decodes_is_encoded_as_it_came(bytes in vec(0..3_u8, 0..600)) {
            let request = Request::decode(&bytes);
            prop_assert_eq!(request.is_some(), (22..=MAX_ARGUMENT_BYTES).contains(&bytes.len()));
            prop_assert!(request.is_none_or(|it| it.encode().eq(bytes.clone())));

            let piece = Piece::decode(&bytes);
            prop_assert_eq!(piece.is_some(), (8..=520).contains(&bytes.len()) && bytes[7] < 2);
            prop_assert!(piece.is_none_or(|it| it.encode().eq(bytes.clone())));
        }
    }
}
