//! A reply that is being sent. Flash is read as the port makes room, so no buffer is needed.

use tockade_abi::Span;

use crate::wire::Code;

/// Each attribute is an eight-byte key, a length and a value. These spare tockloader its flags.
static ATTRIBUTES: [&[u8]; 3] =
    [b"board\0\0\0\x08nucleof4", b"arch\0\0\0\0\x09cortex-m4", b"appaddr\0\x0a0x08040000"];
const ATTRIBUTE_SLOTS: u8 = 16;
const ATTRIBUTE_BYTES: u32 = 64;
/// A length, then JSON.
const INFO: &[u8] = b"\x15{\"version\":\"Tockade\"}";
const INFO_BYTES: u32 = 193;

#[derive(Default)]
pub struct Reply {
    /// The reply's code, until the code has been sent.
    pub code: Option<Code>,
    left: u32,
    source: Source,
    /// The unsent part of a text payload, which is padded with zeros.
    text: &'static [u8],
    /// The next flash address to send, or the unsent bytes of a word.
    value: u32,
}

#[derive(Default)]
enum Source {
    #[default]
    Text,
    Word,
    Flash,
}

/// Each of these methods sets the payload, and returns the matching reply code.
impl Reply {
    pub fn info(&mut self) -> Code {
        (self.source, self.text, self.left) = (Source::Text, INFO, INFO_BYTES);
        Code::Info
    }

    pub fn attribute(&mut self, slot: u8) -> Code {
        if slot >= ATTRIBUTE_SLOTS {
            return Code::BadAddress;
        }
        self.text = ATTRIBUTES.get(usize::from(slot)).copied().unwrap_or_default();
        (self.source, self.left) = (Source::Text, ATTRIBUTE_BYTES);
        Code::Attribute
    }

    pub fn crc(&mut self, crc: u32) -> Code {
        (self.source, self.value, self.left) = (Source::Word, crc, 4);
        Code::Crc
    }

    pub fn read(&mut self, span: Span) -> Code {
        (self.source, self.value, self.left) = (Source::Flash, span.start, span.len);
        Code::Read
    }
}

impl Reply {
    pub fn is_sent(&self) -> bool {
        self.code.is_none() && self.left == 0
    }

    /// Returns the next byte of the payload. The caller must check that one is left.
    pub fn take_byte(&mut self, read_flash: impl FnOnce(u32) -> u8) -> u8 {
        let value = self.value;
        self.left -= 1;
        match self.source {
            Source::Text => self.text.split_off_first().copied().unwrap_or(0),
            Source::Word => {
                self.value >>= 8;
                value as u8
            }
            Source::Flash => {
                self.value += 1;
                read_flash(value)
            }
        }
    }
}
