//! A line of text on a MAX7219 display.

use core::fmt::Display;

use tockade_platform::abi::text::small_font::for_each_dot_in_strip;
use tockade_platform::{ErrorCode, screen};

use crate::text_width;

const HEIGHT: usize = 8;
const MOST_MODULES: usize = 8;

/// Rows of pixels, eight to a byte with the leftmost on top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marquee {
    modules: usize,
    bytes: [u8; HEIGHT * MOST_MODULES],
}

impl Marquee {
    /// `text` against the right edge of a display `width` pixels wide. What does not fit is lost
    /// off the left.
    ///
    /// ```
    /// let one = tockade_sdk::Marquee::new(8, 1);
    /// assert_eq!(one.bytes(), [0, 0b010, 0b110, 0b010, 0b010, 0b111, 0, 0]);
    /// ```
    pub fn new(width: u32, text: impl Display) -> Self {
        let mut marquee = Self { modules: (width as usize / 8).min(MOST_MODULES), bytes: [0; _] };
        // The last character needs no gap after it.
        let left = 8 * marquee.modules as i32 + 1 - text_width(&text);
        for_each_dot_in_strip(&text, left, &mut |[x, y]| {
            marquee.bytes[y * marquee.modules + x / 8] |= 0x80 >> (x % 8);
        });
        marquee
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..HEIGHT * self.modules).unwrap_or_default()
    }

    /// Puts `text` on the node's display.
    pub fn show(text: impl Display) -> Result<(), ErrorCode> {
        let [width, _] = screen::size()?;
        screen::write(Self::new(width, text).bytes())
    }
}
