//! What has come over the air and not been read: packets, or a transparent radio's bytes.

use core::mem;

use heapless::Deque;
use tockade_abi::ErrorCode;

/// Each packet is stored behind its length, its sender and its signal strength.
const HEADER_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrival {
    /// 0 if nothing was waiting.
    pub len: usize,
    pub sender: u16,
    /// In -dBm.
    pub rssi: u8,
}

/// A queue of received data. When the queue is full, new data is dropped.
#[derive(Default)]
pub struct Inbox {
    bytes: Deque<u8, 1024>,
    dropped_bytes: u32,
}

impl Inbox {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn push_byte(&mut self, byte: u8) {
        self.dropped_bytes += u32::from(self.bytes.push_back(byte).is_err());
    }

    pub fn pop_byte(&mut self) -> Option<u8> {
        self.bytes.pop_front()
    }

    /// Says how many it moved.
    pub fn pop_bytes(&mut self, buffer: &mut [u8]) -> usize {
        buffer.iter_mut().map_while(|slot| self.pop_byte().map(|byte| *slot = byte)).count()
    }

    /// An empty packet would read as the end of the queue, so it is not kept.
    pub fn push_packet(&mut self, sender: u16, rssi: u8, data: &[u8]) {
        if data.is_empty() || HEADER_BYTES + data.len() > self.bytes.capacity() - self.len() {
            self.dropped_bytes += data.len() as u32;
            return;
        }
        let [high, low] = sender.to_be_bytes();
        self.bytes.extend([data.len() as u8, high, low, rssi].iter().chain(data).copied());
    }

    /// A packet that does not fit stays where it is.
    pub fn pop_packet(&mut self, buffer: &mut [u8]) -> Result<Arrival, ErrorCode> {
        let len = self.bytes.front().map_or(0, |&len| usize::from(len));
        let data = buffer.get_mut(..len).ok_or(ErrorCode::Size)?;
        let mut header = [0; HEADER_BYTES];
        self.pop_bytes(&mut header);
        self.pop_bytes(data);
        let [_, high, low, rssi] = header;
        Ok(Arrival { len, sender: u16::from_be_bytes([high, low]), rssi })
    }

    pub fn take_dropped_bytes(&mut self) -> u32 {
        mem::take(&mut self.dropped_bytes)
    }
}
