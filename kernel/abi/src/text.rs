//! Text for visitors. The apps draw it, and the tools check it and draw the kernel's banners.

mod letter;
pub mod small_font;

pub use letter::{Letter, Mark, compose, for_each_letter, is_covered, letter_count};
