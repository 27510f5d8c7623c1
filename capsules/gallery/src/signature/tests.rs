extern crate std;

use std::vec::Vec;

use curve25519_dalek::constants::EIGHT_TORSION;
use ed25519_dalek::{Signature, Signer, SigningKey, Verifier as _, VerifyingKey};
use hex::FromHex;
use proptest::prelude::*;
use tockade_gallery_wire::command::MAX_BYTES;

use super::*;

const B: EdwardsPoint = ED25519_BASEPOINT_POINT;

/// The key, the message and the signature of tests 1, 2, 3 and "SHA(abc)" in RFC 8032, section 7.1.
const RFC_8032: [[&str; 3]; 4] = [
    [
        "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
        "",
        "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155\
         5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
    ],
    [
        "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
        "72",
        "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da\
         085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00",
    ],
    [
        "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025",
        "af82",
        "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac\
         18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a",
    ],
    [
        "ec172b93ad5e563bf4932c70e1245034c35467ef2efd4d64ebf819683467e2bf",
        "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a\
         2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
        "dc2a4459e7369633a52b1bf277839a00201009a3efbf3ecb69bea2186c26b589\
         09351fc9ac90b3ecfdfbc7c66431e0303dca179c138ac17ad9bef1177331a704",
    ],
];

/// Checks the signature, and that `ed25519-dalek` agrees.
#[track_caller]
fn accepts(key: &[u8; 32], message: &[u8], signature: &[u8; 64]) -> bool {
    let ours = Verifier::new(key).is_some_and(|verifier| {
        let mut progress = Progress::Start;
        loop {
            if let Poll::Ready(is_good) = verifier.check(message, signature, &mut progress) {
                return is_good;
            }
        }
    });
    let theirs = VerifyingKey::from_bytes(key)
        .and_then(|key| key.verify_strict(message, &Signature::from_bytes(signature)));
    assert_eq!(ours, theirs.is_ok());
    ours
}

/// Whether the equation holds, with none of the strict rules.
fn is_good_by_lax_rules(key: &[u8; 32], message: &[u8], signature: &[u8; 64]) -> bool {
    let key = VerifyingKey::from_bytes(key).unwrap();
    key.verify(message, &Signature::from_bytes(signature)).is_ok()
}

fn join(r: [u8; 32], s: [u8; 32]) -> [u8; 64] {
    [r, s].concat().try_into().unwrap()
}

/// Signs with any encodings of the key and of R, which need not be those of `secret` and `nonce`.
fn sign(secret: Scalar, key: &[u8; 32], nonce: Scalar, r: [u8; 32], message: &[u8]) -> [u8; 64] {
    let hash = Sha512::digest([&r, key, message].concat());
    join(r, (nonce + Scalar::from_bytes_mod_order_wide(&hash.into()) * secret).to_bytes())
}

/// The encoding of p + `y`, where p is the field's order.
fn unreduced(y: u8) -> [u8; 32] {
    let mut bytes = [0xFF; 32];
    (bytes[0], bytes[31]) = (0xED + y, 0x7F);
    bytes
}

#[test]
fn the_signatures_of_rfc_8032_are_good_for_their_own_messages_only() {
    for [key, message, signature] in RFC_8032 {
        let (key, signature) = (<_>::from_hex(key).unwrap(), <_>::from_hex(signature).unwrap());
        let message = Vec::from_hex(message).unwrap();
        assert!(accepts(&key, &message, &signature));
        assert!(!accepts(&key, &[&message[..], &[0]].concat(), &signature));
    }
}

#[test]
fn a_signature_with_the_order_of_the_group_added_to_s_is_refused() {
    let [key, _, signature] = RFC_8032[0];
    let mut signature = <[u8; 64]>::from_hex(signature).unwrap();
    let s = |signature: &[u8; 64]| Scalar::from_bytes_mod_order(*signature.last_chunk().unwrap());
    let before = s(&signature);
    let mut carry = 1;
    for (byte, more) in signature[32..].iter_mut().zip((-Scalar::ONE).to_bytes()) {
        [*byte, carry] = (u16::from(*byte) + u16::from(more) + u16::from(carry)).to_le_bytes();
    }
    assert_eq!(s(&signature), before);
    assert!(!accepts(&<_>::from_hex(key).unwrap(), b"", &signature));
}

#[test]
fn a_key_of_small_order_is_refused_however_it_is_encoded() {
    let canonical = EIGHT_TORSION.map(|point| point.compress().0);
    for key in canonical.into_iter().chain([[0; 32], unreduced(0), unreduced(1)]) {
        // This needs no secret, and suits one message in eight or more.
        let forgery = join(B.compress().0, Scalar::ONE.to_bytes());
        let message = (0..=255).find(|&it| is_good_by_lax_rules(&key, &[it], &forgery)).unwrap();
        assert!(!accepts(&key, &[message], &forgery));
    }
}

#[test]
fn an_r_of_small_order_is_refused() {
    let secret = Scalar::from(7_u8);
    let key = (secret * B + EIGHT_TORSION[1]).compress().0;
    for r in EIGHT_TORSION {
        let signed = |it| (it, sign(secret, &key, Scalar::ZERO, r.compress().0, &[it]));
        let mut attempts = (0..=255).map(signed);
        let (message, signature) =
            attempts.find(|(it, signature)| is_good_by_lax_rules(&key, &[*it], signature)).unwrap();
        assert!(!accepts(&key, &[message], &signature));
    }
}

#[test]
fn an_r_that_is_not_canonical_is_refused() {
    let secret = Scalar::from(7_u8);
    let key = (secret * B).compress().0;
    let mut minus_zero = EdwardsPoint::default().compress().0;
    minus_zero[31] |= 0x80;
    for r in (0..19).map(unreduced).chain([minus_zero]) {
        assert!(!accepts(&key, b"", &sign(secret, &key, Scalar::ZERO, r, b"")));
    }
}

#[test]
fn points_of_mixed_order_pass_only_where_the_equation_holds_without_the_cofactor() {
    let (secret, nonce) = (Scalar::from(7_u8), Scalar::from(11_u8));
    let key = (secret * B + EIGHT_TORSION[1]).compress().0;
    let r = (nonce * B + EIGHT_TORSION[3]).compress().0;
    let passes = |&it: &u8| accepts(&key, &[it], &sign(secret, &key, nonce, r, &[it]));
    assert!((1..20).contains(&(0..40).filter(passes).count()));
}

proptest! {
    #![proptest_config(tockade_harness::seeded(48))]

    #[test]
    fn a_signature_is_good_until_any_bit_changes(
        secret: [u8; 32],
        message in prop::collection::vec(any::<u8>(), 1..MAX_BYTES),
        bit: prop::sample::Index,
    ) {
        let signer = SigningKey::from_bytes(&secret);
        let (key, signature) = (signer.verifying_key().to_bytes(), signer.sign(&message).to_bytes());
        prop_assert!(accepts(&key, &message, &signature));
        for part in 0..3 {
            let (mut key, mut message, mut signature) = (key, message.clone(), signature);
            let bytes = &mut *[&mut key[..], &mut message, &mut signature][part];
            let bit = bit.index(8 * bytes.len());
            bytes[bit / 8] ^= 1 << (bit % 8);
            prop_assert!(!accepts(&key, &message, &signature));
        }
    }

    #[test]
    fn signed_digits_add_up_to_their_scalar(bytes: [u8; 32]) {
        for scalar in [Scalar::from_bytes_mod_order(bytes), -Scalar::from(bytes[0])] {
            let sum = (0..DIGITS).rev().fold(Scalar::ZERO, |sum, place| {
                let raised = Scalar::from((signed_digit(&scalar, place) + 4).cast_unsigned());
                sum * Scalar::from(8_u8) + raised - Scalar::from(4_u8)
            });
            prop_assert_eq!(sum, scalar);
        }
    }
}
