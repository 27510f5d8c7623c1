//! Checks an Ed25519 signature (RFC 8032) a slice at a time, since a whole check would hold a game
//! up for longer than a frame.
//!
//! A signature is a point R and a scalar s. It is good if R = \[s]B − \[k]A, where B is the base
//! point, A is the key, and k is a hash of R, A and the message. The two products share their
//! doublings (Straus's method). The scalars are taken in radix 8, because times 8 is the only run of
//! doublings that `curve25519-dalek` offers. Nothing here is secret, so time may depend on the data.

use core::task::Poll;

use curve25519_dalek::constants::ED25519_BASEPOINT_POINT;
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use sha2::{Digest, Sha512};

/// A scalar is under 2^253, and its signed digits need one bit more.
const DIGITS: usize = 254_usize.div_ceil(3);
/// These take about as long as the last slice, whose field inversion cannot be divided.
const DIGITS_PER_SLICE: usize = 3;

/// A public key, made ready for checks.
pub struct Verifier {
    key: [u8; 32],
    base: Multiples,
    minus_key: Multiples,
}

/// How far a check has got.
#[derive(Default)]
#[expect(clippy::large_enum_variant, reason = "there is one, and no heap")]
pub enum Progress {
    #[default]
    Start,
    Summing {
        s: Scalar,
        k: Scalar,
        sum: EdwardsPoint,
        digits_left: usize,
    },
}

impl Verifier {
    /// `None` unless `key` is a point of large order. Anyone could sign for one of small order, such
    /// as a key of zeros.
    pub fn new(key: &[u8; 32]) -> Option<Self> {
        let point = CompressedEdwardsY(*key).decompress().filter(|it| !it.is_small_order())?;
        let (base, minus_key) = (Multiples::of(&ED25519_BASEPOINT_POINT), Multiples::of(&-point));
        Some(Self { key: *key, base, minus_key })
    }

    /// Does one slice of a check, and is ready with whether the signature is good. It accepts just
    /// what `verify_strict` of `ed25519-dalek` does.
    pub fn check(
        &self,
        message: &[u8],
        signature: &[u8; 64],
        progress: &mut Progress,
    ) -> Poll<bool> {
        let ([r, s], []) = signature.as_chunks() else { return Poll::Ready(false) };
        match progress {
            Progress::Start => {
                // Otherwise anyone could make a second signature by adding the group's order to s.
                let Some(s) = Scalar::from_canonical_bytes(*s).into_option() else {
                    return Poll::Ready(false);
                };
                let (k, sum) = (self.challenge(r, message), EdwardsPoint::default());
                *progress = Progress::Summing { s, k, sum, digits_left: DIGITS };
            }
            // Comparing the encodings also refuses an R that is not canonical.
            Progress::Summing { sum, digits_left: 0, .. } => {
                return Poll::Ready(sum.compress().0 == *r);
            }
            Progress::Summing { s, k, sum, digits_left } => {
                for place in (0..*digits_left).rev().take(DIGITS_PER_SLICE) {
                    *sum = sum.mul_by_cofactor();
                    self.base.add_to(sum, signed_digit(s, place));
                    self.minus_key.add_to(sum, signed_digit(k, place));
                    *digits_left = place;
                }
                if *digits_left == 0 && sum.is_small_order() {
                    return Poll::Ready(false);
                }
            }
        }
        Poll::Pending
    }

    // Out of line, so that the hash's state is not on the stack under the other slices.
    #[inline(never)]
    fn challenge(&self, r: &[u8; 32], message: &[u8]) -> Scalar {
        let mut hash = Sha512::new();
        for part in [r, &self.key, message] {
            hash.update(part);
        }
        Scalar::from_bytes_mod_order_wide(&hash.finalize().into())
    }
}

/// One, two and three times a point. Four times is needed too seldom to be worth its RAM.
struct Multiples([EdwardsPoint; 3]);

impl Multiples {
    fn of(point: &EdwardsPoint) -> Self {
        let twice = point + point;
        Self([*point, twice, twice + point])
    }

    fn add_to(&self, sum: &mut EdwardsPoint, times: i8) {
        let mut left = usize::from(times.unsigned_abs());
        while left > 0 {
            let part = left.min(self.0.len());
            if times > 0 {
                *sum += &self.0[part - 1];
            } else {
                *sum -= &self.0[part - 1];
            }
            left -= part;
        }
    }
}

/// A digit from −4 to 4, by Booth's recoding: a digit's top bit counts as −4, and is carried into
/// the next digit.
fn signed_digit(scalar: &Scalar, place: usize) -> i8 {
    let bit = |index: usize| (scalar[index / 8] >> (index % 8) & 1).cast_signed();
    let lowest = 3 * place;
    let carry = lowest.checked_sub(1).map_or(0, bit);
    carry + bit(lowest) + 2 * bit(lowest + 1) - 4 * bit(lowest + 2)
}

#[cfg(test)]
mod tests;
