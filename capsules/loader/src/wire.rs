//! tockloader's framing. A request is its payload, `FC` and a command. A reply is `FC`, a code and
//! its payload. `FC` in a payload is doubled.

use tockade_abi::Span;

pub const ESCAPE: u8 = 0xFC;
pub const PAGE_BYTES: usize = 512;
const ADDRESS_BYTES: usize = 4;
const LONGEST_PAYLOAD: usize = ADDRESS_BYTES + PAGE_BYTES;

pub mod command {
    /// No client sends this command. The byte appears when the last client vanished just after an
    /// `FC`, and the next client's `00 FC 05` follows.
    pub const NONE: u8 = 0x00;
    pub const PING: u8 = 0x01;
    pub const INFO: u8 = 0x03;
    pub const RESET: u8 = 0x05;
    pub const ERASE_PAGE: u8 = 0x06;
    pub const WRITE_PAGE: u8 = 0x07;
    pub const READ: u8 = 0x11;
    pub const ATTRIBUTE: u8 = 0x14;
    pub const CRC: u8 = 0x15;
    pub const EXIT: u8 = 0x22;
    /// Tockade's own command, which tockloader never sends.
    pub const OPEN_STORE: u8 = 0x80;
}

/// A request's payload stays in the [`Decoder`] until the next byte is pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Ping,
    /// Comes before most requests, to throw away any stray payload.
    Reset,
    Info,
    Attribute,
    Read,
    Crc,
    ErasePage,
    WritePage,
    /// Lets the rest of the session read and write the store, for a backup or a restore.
    OpenStore,
    Exit,
    Unknown,
    /// A known command, with a payload of the wrong length.
    Garbled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Code {
    Pong = 0x11,
    BadAddress = 0x12,
    Failed = 0x13,
    BadArguments = 0x14,
    Ok = 0x15,
    Unknown = 0x16,
    Read = 0x20,
    Attribute = 0x22,
    Crc = 0x23,
    Info = 0x25,
}

/// Whether `FC` and then `byte`, arriving among console input, start a client's session.
pub fn begins_exchange(byte: u8) -> bool {
    matches!(byte, command::PING | command::RESET | command::EXIT)
}

pub struct Decoder {
    /// The payload's length, which keeps counting when the buffer is full.
    len: usize,
    is_escaped: bool,
    payload: [u8; LONGEST_PAYLOAD],
}

impl Default for Decoder {
    fn default() -> Self {
        Self { payload: [0; _], len: 0, is_escaped: false }
    }
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Request> {
        let was_escaped = core::mem::take(&mut self.is_escaped);
        match (was_escaped, byte == ESCAPE) {
            (false, true) => self.is_escaped = true,
            (true, false) => return Some(self.finish(byte)),
            _ => {
                if let Some(place) = self.payload.get_mut(self.len) {
                    *place = byte;
                }
                self.len = self.len.saturating_add(1);
            }
        }
        None
    }

    /// Drops any unfinished request, and goes on as if `FC` had just arrived.
    pub fn restart_after_escape(&mut self) {
        (self.len, self.is_escaped) = (0, true);
    }

    /// The slot number in an attribute request.
    pub fn slot(&self) -> u8 {
        self.payload[0]
    }

    /// The range of a read or a CRC request. In a page request, only the start is meaningful.
    pub fn span(&self) -> Span {
        let [a, b, c, d, e, f, g, h, ..] = self.payload;
        Span::new(u32::from_le_bytes([a, b, c, d]), u32::from_le_bytes([e, f, g, h]))
    }

    pub fn page(&self) -> &[u8] {
        &self.payload[ADDRESS_BYTES..]
    }

    fn finish(&mut self, command: u8) -> Request {
        let len = core::mem::take(&mut self.len);
        let (request, payload_bytes) = match command {
            // No reset precedes these commands, so the buffer may hold the start of an older
            // request.
            command::PING => return Request::Ping,
            command::RESET | command::NONE => return Request::Reset,
            command::EXIT => return Request::Exit,
            command::INFO => (Request::Info, 0),
            command::OPEN_STORE => (Request::OpenStore, 0),
            command::ATTRIBUTE => (Request::Attribute, 1),
            command::READ => {
                // A read request's length field has only two bytes.
                (self.payload[6], self.payload[7]) = (0, 0);
                (Request::Read, 6)
            }
            command::CRC => (Request::Crc, 8),
            command::ERASE_PAGE => (Request::ErasePage, ADDRESS_BYTES),
            command::WRITE_PAGE => (Request::WritePage, LONGEST_PAYLOAD),
            _ => return Request::Unknown,
        };
        if len == payload_bytes { request } else { Request::Garbled }
    }
}

/// The escaped form of one byte of a reply's payload.
pub fn escaped(byte: &u8) -> &[u8] {
    if *byte == ESCAPE { &[ESCAPE; 2] } else { core::slice::from_ref(byte) }
}
