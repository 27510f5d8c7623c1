//! Finds API frames in a stream of bytes, whatever else is in it.

use core::mem;

use heapless::Vec;

use super::frame::{ESCAPE, ESCAPE_FLIP, Frame, MAX_BODY_BYTES, START, sum};

/// The start, the length and the sum.
const OVERHEAD_BYTES: usize = 4;

pub struct Decoder {
    escaped: bool,
    /// The start of what may be a frame, without its escapes.
    held: Vec<u8, { MAX_BODY_BYTES + OVERHEAD_BYTES }>,
    after_escape: bool,
    dropped: Dropped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dropped {
    /// The bytes that were part of no frame. An escaped pair counts as one.
    pub bytes: u32,
    pub bad_sums: u32,
}

impl Decoder {
    pub fn new(escaped: bool) -> Self {
        Self { escaped, held: Vec::new(), after_escape: false, dropped: Dropped::default() }
    }

    /// One byte can yield several frames, if a truncated frame had been hiding them.
    pub fn push(&mut self, mut byte: u8, found: &mut dyn FnMut(Frame)) {
        if self.escaped {
            let after_escape = mem::take(&mut self.after_escape);
            match byte {
                START => self.abandon(found),
                _ if self.held.is_empty() => {}
                _ if after_escape => byte ^= ESCAPE_FLIP,
                ESCAPE => return self.after_escape = true,
                _ => {}
            }
        }
        // A scan never leaves as much as the longest frame.
        self.held.extend([byte]);
        self.scan(found);
    }

    pub fn is_mid_frame(&self) -> bool {
        !self.held.is_empty()
    }

    /// Gives up on an unfinished frame. Any whole frames among its bytes are still found.
    pub fn abandon(&mut self, found: &mut dyn FnMut(Frame)) {
        while self.is_mid_frame() {
            self.skip();
            self.scan(found);
        }
    }

    pub fn take_dropped(&mut self) -> Dropped {
        mem::take(&mut self.dropped)
    }

    fn scan(&mut self, found: &mut dyn FnMut(Frame)) {
        loop {
            match *self.held {
                [] | [START] | [START, 0] => return,
                [START, 0, length, ref rest @ ..] if usize::from(length) <= MAX_BODY_BYTES => {
                    let length = usize::from(length);
                    let Some(summed) = rest.get(..=length) else { return };
                    if sum(summed) != 0xFF {
                        self.dropped.bad_sums = self.dropped.bad_sums.saturating_add(1);
                        self.skip();
                    } else if let Some(frame) = Frame::parse(&summed[..length]) {
                        found(frame);
                        self.held.drain(..length + OVERHEAD_BYTES);
                    } else {
                        self.skip();
                    }
                }
                _ => self.skip(),
            }
        }
    }

    /// Drops the first byte, and all up to the next that could start a frame. With escapes, any
    /// `7E` held past the first is data.
    fn skip(&mut self) {
        let next_start = self.held.iter().skip(1).position(|&byte| byte == START && !self.escaped);
        let count = next_start.map_or(self.held.len(), |position| position + 1);
        self.held.drain(..count);
        self.dropped.bytes = self.dropped.bytes.saturating_add(count as u32);
    }
}
