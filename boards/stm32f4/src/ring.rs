//! A queue of bytes in a buffer of any length.

pub(crate) struct Ring {
    bytes: &'static mut [u8],
    oldest: usize,
    len: usize,
}

impl Ring {
    pub const fn new(bytes: &'static mut [u8]) -> Self {
        Self { bytes, oldest: 0, len: 0 }
    }

    pub fn room(&self) -> usize {
        self.bytes.len() - self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Says whether there was room.
    pub fn push(&mut self, byte: u8) -> bool {
        let has_room = self.room() > 0;
        if has_room {
            self.bytes[(self.oldest + self.len) % self.bytes.len()] = byte;
            self.len += 1;
        }
        has_room
    }

    pub fn pop(&mut self) -> Option<u8> {
        self.len = self.len.checked_sub(1)?;
        let byte = self.bytes[self.oldest];
        self.oldest = (self.oldest + 1) % self.bytes.len();
        Some(byte)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_come_out_in_order_and_a_full_ring_refuses_more() {
        extern crate std;
        let mut ring = Ring::new(std::vec![0; 3].leak());
        for first in 0..5 {
            assert_eq!([0, 1, 2, 3].map(|it| ring.push(first + it)), [true, true, true, false]);
            assert_eq!([(); 3].map(|()| ring.pop()), [0, 1, 2].map(|it| Some(first + it)));
            assert!(ring.push(9) && ring.pop() == Some(9) && ring.pop().is_none());
        }
        let mut none = Ring::new(&mut []);
        assert!(!none.push(0) && none.pop().is_none());
    }
}
