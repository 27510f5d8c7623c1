//! Signs commands for one board, and installs and backs up through them.

mod key;

pub use key::{Key, KeyError};
