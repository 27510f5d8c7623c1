//! How a game appears in a launcher's menu, and what it tells the tools of itself.

use tockade_platform::abi::label::{self, ICON_SIDE, Label};

use crate::kept::check_kept;
use crate::sprite::parse_art;
use crate::{CanvasOf, Devices, Game};

/// Makes an [`Icon`] from a PNG file or from 16 rows of 16 letters, while compiling.
///
/// A file is read as by [`png!`](crate::png!). One that is smaller than 16x16 is centred.
///
/// ```
/// const BATS: tockade_sdk::Icon = tockade_sdk::icon!("art/bat.png");
/// assert_ne!(BATS, tockade_sdk::Icon::NONE);
/// ```
///
/// In text, each letter of the palette has a colour written as `0xRRGGBB`, and `.` is black.
///
/// ```
/// const FLAG: tockade_sdk::Icon = tockade_sdk::icon!(
///     &[('r', 0xFF2020), ('w', 0xFFFFFF)],
///     "..wrrrrrrrrrrr..",
///     "..wrrrrrrrrr....",
///     // ... and 14 more rows.
/// #   "..w.............", "..w.............", "..w.............", "..w.............",
/// #   "..w.............", "..w.............", "..w.............", "..w.............",
/// #   "..w.............", "..w.............", "..w.............", "..w.............",
/// #   "..w.............", "..w.............",
/// );
/// ```
#[macro_export]
macro_rules! icon {
    ($file:literal $(,)?) => {
        const { $crate::Icon::from_pixels($crate::macro_support::icon_pixels!($file)) }
    };
    ($palette:expr, $($row:literal),+ $(,)?) => {
        const { $crate::Icon::from_art($palette, [$($row),+]) }
    };
}

/// A game's 16x16 picture, made by [`icon!`](crate::icon!).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Icon([[[u8; 2]; ICON_SIDE]; ICON_SIDE]);

impl Icon {
    /// All black, for which a launcher makes one up.
    pub const NONE: Self = Self([[[0; 2]; ICON_SIDE]; ICON_SIDE]);

    #[doc(hidden)]
    pub const fn from_pixels(pixels: [u16; ICON_SIDE * ICON_SIDE]) -> Self {
        let (mut icon, mut i) = (Self::NONE, 0);
        while i < pixels.len() {
            icon.0[i / ICON_SIDE][i % ICON_SIDE] = pixels[i].to_be_bytes();
            i += 1;
        }
        icon
    }

    /// The palette is of numbers because a [`Colour`](crate::Colour) cannot be read while compiling.
    #[doc(hidden)]
    pub const fn from_art(palette: &[(char, u32)], rows: [&str; ICON_SIDE]) -> Self {
        assert!(rows[0].len() == ICON_SIDE, "an icon is 16 letters wide");
        let cells: [u8; ICON_SIDE * ICON_SIDE] = parse_art(palette, &rows);
        let (mut icon, mut i) = (Self::NONE, 0);
        while i < cells.len() {
            if (cells[i] as usize) < palette.len() {
                let hex = palette[cells[i] as usize].1;
                let rgb565 = (hex >> 8 & 0xF800) | (hex >> 5 & 0x07E0) | (hex >> 3 & 0x001F);
                icon.0[i / ICON_SIDE][i % ICON_SIDE] = (rgb565 as u16).to_be_bytes();
            }
            i += 1;
        }
        icon
    }
}

/// What [`game!`](crate::game!) puts in the binary for a launcher and the tools to read.
pub const fn label_of<G, D: Devices, const W: usize, const H: usize>() -> Label
where
    G: Game<CanvasOf<W, H>, D>,
{
    label_with::<G, _, D>(CanvasOf::<W, H>::SIZE)
}

/// The label of a game that needs a display of this size.
pub const fn label_with<G: Game<C, D>, C, D: Devices>(size: [u32; 2]) -> Label {
    check_kept(G::KEPT);
    check_kept(G::KEPT_FOR_A_DAY);
    assert!(size[0] != 0 || !G::HIGH_SCORES, "high scores need a display");
    let mut label = Label { icon: G::ICON.0, need_count: D::NEEDS.len() as u8, ..Label::new(size) };
    label.flags |= if G::DEMO.is_some() { label::HAS_DEMO } else { 0 };
    label.set_title(G::TITLE);
    label
}
