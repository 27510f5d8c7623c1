//! API frames on the serial line, plain or escaped.

const START: u8 = 0x7E;
const ESCAPE: u8 = 0x7D;
const XON: u8 = 0x11;
const XOFF: u8 = 0x13;
const ESCAPED_BIT: u8 = 0x20;
/// An AT query.
const SHORTEST_FRAME: usize = 8;
/// A request to send the most data to a 64-bit address.
const LONGEST_BODY: usize = 11 + super::MAX_PAYLOAD_BYTES;

/// `body` is the frame's type and fields.
pub fn encode(body: &[u8], escaped: bool) -> Vec<u8> {
    let mut line = vec![START];
    for byte in [&(body.len() as u16).to_be_bytes(), body, &[!sum(body)]].concat() {
        match byte {
            START | ESCAPE | XON | XOFF if escaped => line.extend([ESCAPE, byte ^ ESCAPED_BIT]),
            _ => line.push(byte),
        }
    }
    line
}

fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}

#[derive(Default)]
pub struct Decoder {
    /// What has followed the start byte, if there has been one.
    frame: Option<Vec<u8>>,
    after_escape: bool,
}

impl Decoder {
    /// At a frame's end, gives its body or what was wrong with it.
    pub fn push(&mut self, byte: u8, escaped: bool) -> Option<Result<Vec<u8>, &'static str>> {
        if byte == START && (escaped || self.frame.is_none()) {
            self.after_escape = false;
            return self.frame.replace(Vec::new()).map(|_| Err("was cut short by a bare 7E"));
        }
        let frame = self.frame.as_mut()?;
        match byte {
            XON | XOFF if escaped => return self.end(Err("has a bare 11 or 13")),
            _ if std::mem::take(&mut self.after_escape) => frame.push(byte ^ ESCAPED_BIT),
            ESCAPE if escaped => self.after_escape = true,
            _ => frame.push(byte),
        }
        let (length, rest) = frame.split_first_chunk()?;
        let length = usize::from(u16::from_be_bytes(*length));
        let outcome = match length {
            0 => Err("is empty"),
            _ if length > LONGEST_BODY => Err("is too long"),
            _ if rest.len() <= length => return None,
            _ if sum(rest) != 0xFF => Err("has a bad checksum"),
            _ => Ok(rest[..length].to_vec()),
        };
        self.end(outcome)
    }

    /// The fewest more bytes that can complete a frame which means anything.
    pub fn bytes_to_go(&self) -> usize {
        let Some(frame) = &self.frame else { return SHORTEST_FRAME };
        let to_go = match frame.split_first_chunk() {
            Some((length, rest)) => usize::from(u16::from_be_bytes(*length)) + 1 - rest.len(),
            None => SHORTEST_FRAME - 1 - frame.len(),
        };
        to_go.min(SHORTEST_FRAME)
    }

    fn end<T>(&mut self, outcome: T) -> Option<T> {
        self.frame = None;
        Some(outcome)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::devices::testing::{bytes, seeded};

    fn decode(line: &[u8], escaped: bool) -> Vec<Result<Vec<u8>, &'static str>> {
        let mut decoder = Decoder::default();
        line.iter().filter_map(|&byte| decoder.push(byte, escaped)).collect()
    }

    #[test]
    fn known_frames_encode_to_the_byte() {
        for (body, escaped, line) in [
            ("01 01 00 02 00 48 69", false, "7E 00 07 01 01 00 02 00 48 69 4A"),
            ("01 7D 00 02 00 7E 11", true, "7E 00 07 01 7D 5D 00 02 00 7D 5E 7D 31 F0"),
            ("01 01 00 02 00 7D", true, "7E 00 06 01 01 00 02 00 7D 5D 7D 5E"),
        ] {
            assert_eq!(encode(&bytes(body), escaped), bytes(line));
        }
    }

    #[test]
    fn each_kind_of_bad_frame_is_named() {
        for (line, escaped, fault) in [
            ("7E 00 02 8A 00 76", false, "has a bad checksum"),
            ("7E 00 00", false, "is empty"),
            ("7E 00 70", false, "is too long"),
            ("7E 00 02 8A 7E", true, "was cut short by a bare 7E"),
            ("7E 00 02 8A 13", true, "has a bare 11 or 13"),
        ] {
            assert_eq!(decode(&bytes(line), escaped), [Err(fault)]);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_body_comes_back(
            body in prop::collection::vec(any::<u8>(), 1..=LONGEST_BODY),
            escaped: bool,
        ) {
            prop_assert_eq!(decode(&encode(&body, escaped), escaped), [Ok(body)]);
        }
    }
}
