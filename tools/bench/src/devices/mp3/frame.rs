//! The frames of both modules, with a sum or without.

const START: u8 = 0x7E;
const VERSION: u8 = 0xFF;
const LENGTH: u8 = 0x06;
const END: u8 = 0xEF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub code: u8,
    pub wants_ack: bool,
    pub value: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Shape,
    Sum,
}

/// A frame from the module, which always has the sum.
pub fn encode(code: u8, value: u16) -> [u8; 10] {
    let [high, low] = value.to_be_bytes();
    let [sum_high, sum_low] = sum(&[VERSION, LENGTH, code, 0, high, low]);
    [START, VERSION, LENGTH, code, 0, high, low, sum_high, sum_low, END]
}

/// Reads all that has come since the last frame, or gives nothing if more is needed.
pub fn decode(bytes: &[u8]) -> Option<Result<Frame, Flaw>> {
    let [START, VERSION, LENGTH, code, ack @ (0 | 1), high, low, ref tail @ ..] = *bytes else {
        let may_grow =
            bytes.len() < 7 && bytes.iter().zip([START, VERSION, LENGTH]).all(|(a, b)| *a == b);
        return (!may_grow).then_some(Err(Flaw::Shape));
    };
    let frame = Frame { code, wants_ack: ack == 1, value: u16::from_be_bytes([high, low]) };
    // No sum begins with EF, so the two forms cannot be mistaken.
    match *tail {
        [END] => Some(Ok(frame)),
        [] | [_] | [_, _] => None,
        [high, low, END] if [high, low] == sum(&bytes[1..7]) => Some(Ok(frame)),
        [_, _, END] => Some(Err(Flaw::Sum)),
        _ => Some(Err(Flaw::Shape)),
    }
}

fn sum(bytes: &[u8]) -> [u8; 2] {
    bytes.iter().fold(0u16, |sum, &byte| sum.wrapping_sub(byte.into())).to_be_bytes()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::devices::testing::{bytes, seeded};

    #[test]
    fn known_frames_agree_to_the_byte() {
        assert_eq!(encode(0x40, 6)[..], bytes("7E FF 06 40 00 00 06 FE B5 EF"));
        let play = Frame { code: 0x0F, wants_ack: true, value: 0x0102 };
        assert_eq!(decode(&bytes("7E FF 06 0F 01 01 02 FE E8 EF")), Some(Ok(play)));
        assert_eq!(decode(&bytes("7E FF 06 0F 01 01 02 EF")), Some(Ok(play)));
        assert_eq!(decode(&bytes("7E FF 06 0F 01 01 02 FE E9 EF")), Some(Err(Flaw::Sum)));
        assert_eq!(decode(&bytes("7E FF 06 0F 01 01 02 FE E8 00")), Some(Err(Flaw::Shape)));
        assert_eq!(decode(&bytes("7E 7E")), Some(Err(Flaw::Shape)));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_frame_is_read_at_its_last_byte_and_no_sooner(code: u8, value: u16) {
            let line = encode(code, value);
            prop_assert!((1..line.len()).all(|length| decode(&line[..length]).is_none()));
            prop_assert_eq!(decode(&line), Some(Ok(Frame { code, wants_ack: false, value })));
        }
    }
}
