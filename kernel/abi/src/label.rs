//! A game's title and icon, and what it needs of an exhibit. They follow its start-up words, since
//! `tockloader` cannot cope with a header that is long enough for them.
//!
//! TABs depend on this layout. A new field goes at the end, and is announced by a flag.

use zerocopy::little_endian::U16;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, TryFromBytes};

use crate::canvas;
use crate::need::Need;

/// From the first byte of the app's binary.
pub const OFFSET: usize = 32;
pub const MAGIC: [u8; 8] = *b"Tockade1";
pub const ICON_SIDE: usize = 16;

/// The game can play itself.
pub const HAS_DEMO: u8 = 1 << 0;
/// The game draws nothing, and needs no display.
pub const NO_CANVAS: u8 = 1 << 1;

#[derive(Clone, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Label {
    pub magic: [u8; 8],
    pub flags: u8,
    /// The width and height of the game's canvas. See [`canvas`](Self::canvas).
    pub canvas: [U16; 2],
    /// How many [`Need`]s follow the icon.
    pub need_count: u8,
    /// Bit 8 of each character of the title, which takes it from Latin-1 to Latin Extended-A.
    pub title_high_bits: U16,
    /// The low 8 bits of each, padded with zeros. It fills one line of a panel.
    pub title: [u8; 16],
    /// Rows of RGB565, the byte with red first.
    pub icon: [[[u8; 2]; ICON_SIDE]; ICON_SIDE],
}

impl Label {
    /// With no title, icon or demo.
    pub const fn new([width, height]: [u32; 2]) -> Self {
        Self {
            magic: MAGIC,
            flags: if width == 0 { NO_CANVAS } else { 0 },
            canvas: [U16::new(width as u16), U16::new(height as u16)],
            need_count: 0,
            title_high_bits: U16::ZERO,
            title: [0; _],
            icon: [[[0; 2]; _]; _],
        }
    }

    /// # Panics
    /// If the title is too long, or has a character that a label cannot hold.
    pub const fn set_title(&mut self, title: &str) {
        let codes = crate::text::compose::<16>(title)
            .expect("a title is up to 16 letters of Latin-1 and Latin Extended-A");
        let (mut high_bits, mut i) = (0, 0);
        while i < codes.len() {
            self.title[i] = codes[i] as u8;
            high_bits |= codes[i] >> 8 << i;
            i += 1;
        }
        self.title_high_bits = U16::new(high_bits);
    }

    /// A stranger's label may have any characters here, such as controls.
    pub fn title(&self) -> impl Iterator<Item = char> {
        let high_bits = u32::from(self.title_high_bits);
        let codes =
            (0..).zip(self.title).map(move |(i, low)| (high_bits >> i & 1) << 8 | u32::from(low));
        codes.take_while(|&code| code != 0).filter_map(char::from_u32)
    }

    pub fn find(binary: &[u8]) -> Option<&Self> {
        let (label, _) = Self::ref_from_prefix(binary.get(OFFSET..)?).ok()?;
        (label.magic == MAGIC).then_some(label)
    }

    /// The devices that the game in this binary declares. `None` if it has no label, or if the list
    /// is cut short or has a kind that is newer than this release.
    pub fn find_needs(binary: &[u8]) -> Option<&[Need]> {
        let count = Self::find(binary)?.need_count.into();
        let list = binary.get(OFFSET + size_of::<Self>()..)?;
        <[Need]>::try_ref_from_prefix_with_elems(list, count).ok().map(|(needs, _)| needs)
    }

    /// A label from before canvases were declared has zeros, and its game has the usual canvas.
    /// A game with [`NO_CANVAS`] has one of 0x0, which fits any display.
    pub fn canvas(&self) -> [u32; 2] {
        match self.canvas.map(u32::from) {
            [0, 0] if self.flags & NO_CANVAS == 0 => canvas::USUAL,
            size => size,
        }
    }
}

/// A label and its list, as they lie in a binary.
#[repr(C)]
pub struct LabelWithNeeds<const N: usize>(pub Label, pub [Need; N]);
