//! A game's title and icon. They follow its start-up words, since `tockloader` cannot cope with a
//! header that is long enough for them. TABs depend on this layout.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// From the first byte of the app's binary.
pub const OFFSET: usize = 32;
pub const MAGIC: [u8; 8] = *b"Tockade1";
pub const ICON_SIDE: usize = 16;

/// The game can play itself.
pub const HAS_DEMO: u8 = 1 << 0;

#[derive(Clone, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Label {
    pub magic: [u8; 8],
    pub flags: u8,
    pub reserved: [u8; 7],
    /// ASCII, padded with zeros. It fills one line of a panel.
    pub title: [u8; 16],
    /// Rows of RGB565, the byte with red first.
    pub icon: [[[u8; 2]; ICON_SIDE]; ICON_SIDE],
}

impl Label {
    pub fn find(binary: &[u8]) -> Option<&Self> {
        let (label, _) = Self::ref_from_prefix(binary.get(OFFSET..)?).ok()?;
        (label.magic == MAGIC).then_some(label)
    }
}
