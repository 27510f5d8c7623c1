//! The line of text in an image that says whose it is, such as `Arcade, node main`. The kernel
//! takes no notice of it. A restore reads it over the console, to refuse another board's backup.

use tockade_abi::{Span, map::APP_FLASH};

use crate::flash::ERASED;

/// Where every release's loader lets a client read, far below the kernel's attributes.
pub const FLASH: Span = Span::new(APP_FLASH.start - 1024, 256);

/// A long title is cut short, so that the node's name always fits.
pub fn encode(title: &str, node: &str) -> Vec<u8> {
    let title = &title[..title.floor_char_boundary(FLASH.len as usize / 2)];
    let mut bytes = format!("{title}, node {node}").into_bytes();
    bytes.resize(FLASH.len as usize, ERASED);
    bytes
}

pub fn decode(flash: &[u8]) -> String {
    // UTF-8 never has this byte.
    let text = flash.split(|&byte| byte == ERASED).next().unwrap_or_default();
    String::from_utf8_lossy(text).into()
}
