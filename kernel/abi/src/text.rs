//! Text for visitors. The apps draw it, and the tools check it and draw the kernel's banners.

pub mod banner;
mod letter;
pub mod small_font;
mod wording;
pub mod words;

pub use letter::{Letter, Mark, compose, for_each_letter, is_covered, letter_count};
pub use wording::{Language, Wording};
