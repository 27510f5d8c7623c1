//! The SHA-256 in an app's footers.

use sha2::digest::Output;
use sha2::{Digest, Sha256};

use super::{BASE_HEADER_BYTES, FLAG_ENABLED, FLAG_STICKY, Header, Records, tag};

const FORMAT_SHA256: [u8; 4] = 3_u32.to_le_bytes();

/// `None` if the first entry of `chain` is not an app with such a footer.
///
/// The hash covers the flags, which tockloader changes without making a new one. So it may have
/// been taken with the app enabled or not, and sticky or not.
pub fn sha256_holds(chain: &[u8]) -> Option<bool> {
    let Ok(Some(header)) = &Header::parse(chain) else { return None };
    let (hashed, footers) =
        chain.get(..header.total_bytes as usize)?.split_at_checked(header.binary_end as usize)?;
    let expected = Records(footers)
        .map_while(|(tag, value)| value.filter(|_| tag == tag::CREDENTIALS))
        .find_map(|value| value.strip_prefix(&FORMAT_SHA256))?;

    let (base, rest) = hashed.split_first_chunk::<BASE_HEADER_BYTES>()?;
    Some((0..(FLAG_STICKY | FLAG_ENABLED) as u8 + 1).any(|changed| {
        // The checksum is an exclusive or, so it changes as the flags do.
        let mut base = *base;
        base[8] ^= changed;
        base[12] ^= changed;
        let mut hash = Sha256::new();
        for &part in &[&base, rest] {
            hash.update(part);
        }
        let mut digest = Output::<Sha256>::default();
        hash.finalize_into_reset(&mut digest);
        digest[..] == *expected
    }))
}
