//! What crosses the Nucleo's Ethernet socket. The PHY is on the board, so Renode has its model.

use super::Input;

/// A speed in Mbit/s, at half or full duplex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkMode {
    Half10 = 1,
    Full10,
    Half100,
    Full100,
}

impl LinkMode {
    pub(super) const ALL: [Self; 4] = [Self::Half10, Self::Full10, Self::Half100, Self::Full100];

    pub fn megabits(self) -> u32 {
        if matches!(self, Self::Half100 | Self::Full100) { 100 } else { 10 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhyFault {
    /// Its crystal has stopped, so it does nothing at all.
    NoClock = 1,
    /// It does not answer on MDIO.
    Silent,
}

/// A frame has no CRC here. The chip drops one of under 60 bytes.
impl Input {
    /// The inputs of a frame whose last bit arrives now.
    pub fn frame(bytes: &[u8]) -> impl Iterator<Item = Self> {
        Self::pieces(bytes).chain([Self::Frame { len: bytes.len() as u16 }])
    }

    /// The inputs that have this frame arrive back to back from now on. An empty one ends that.
    pub fn flood(bytes: &[u8]) -> impl Iterator<Item = Self> {
        Self::pieces(bytes).chain([Self::Flood { len: bytes.len() as u16 }])
    }

    fn pieces(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.chunks(8).map(|chunk| {
            let mut piece = [0; 8];
            piece[..chunk.len()].copy_from_slice(chunk);
            Self::FramePiece(piece)
        })
    }
}
