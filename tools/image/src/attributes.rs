//! The records just below the apps, which tell a loader's client about the board. They are Tock's
//! kernel attributes: read downwards, each has a length, a type and a value.

use std::iter;

use tockade_abi::{
    Span, TOCK_VERSION,
    map::{APP_FLASH, APP_RAM, KERNEL_FLASH},
};

use crate::inventory;

/// Holds all of the records, with room for more.
pub const FLASH: Span = Span::new(APP_FLASH.start - 128, 128);

/// Version 1 of the format.
const END: &[u8] = b"\0\0\0\x01TOCK";

mod kind {
    pub const APP_RAM: u16 = 0x0101;
    pub const KERNEL_BINARY: u16 = 0x0102;
    pub const KERNEL_VERSION: u16 = 0x0103;

    // Tockade's own are the lowest, since tockloader stops at a type that it does not know.
    pub const DISPLAY: u16 = 0x8001;
    pub const INVENTORY: u16 = 0x8002;
    pub const RESERVED_RAM: u16 = 0x8003;
}

/// The bytes that end where the apps begin.
pub fn encode(
    kernel_bytes: u32,
    display: Option<[u32; 2]>,
    inventory: Span,
    reserved_ram: &[Span],
) -> Vec<u8> {
    let (major, minor) = TOCK_VERSION;
    let tocks = [
        (kind::KERNEL_VERSION, [u32::from(major) | u32::from(minor) << 16, 0]),
        (kind::KERNEL_BINARY, [KERNEL_FLASH.start, kernel_bytes]),
        (kind::APP_RAM, [APP_RAM.start, APP_RAM.len]),
    ];
    let inventory = (kind::INVENTORY, [inventory.start, inventory.len]);
    let reserved_ram = reserved_ram.iter().map(|it| (kind::RESERVED_RAM, [it.start, it.len]));
    let own = [inventory]
        .into_iter()
        .chain(reserved_ram)
        .chain(display.map(|size| (kind::DISPLAY, size)));
    let mut bytes = Vec::new();
    for (kind, value) in own.chain(tocks) {
        bytes.extend(value.map(u32::to_le_bytes).as_flattened());
        bytes.extend([kind, size_of_val(&value) as u16].map(u16::to_le_bytes).as_flattened());
    }
    [&bytes, END].concat()
}

/// The width and height of the display, if the bytes of [`FLASH`] give them.
pub fn display(bytes: &[u8]) -> Option<[u32; 2]> {
    values(kind::DISPLAY, bytes).next()
}

/// Where the board's [`Inventory`](crate::Inventory) is. An older kernel has none.
pub fn inventory(bytes: &[u8]) -> Option<Span> {
    let [start, len] = values(kind::INVENTORY, bytes).next()?;
    (start == inventory::FLASH.start && len <= inventory::FLASH.len).then(|| Span::new(start, len))
}

/// The parts of app RAM that devices have, as the bytes of [`FLASH`] give them.
pub fn reserved_ram(bytes: &[u8]) -> Vec<Span> {
    let spans = values(kind::RESERVED_RAM, bytes).map(|[start, len]| Span::new(start, len));
    let mut spans = Vec::from_iter(spans);
    spans.reverse();
    spans
}

/// The value of each record of this type, from the highest down.
fn values(wanted: u16, bytes: &[u8]) -> impl Iterator<Item = [u32; 2]> {
    let mut rest = bytes.strip_suffix(END).unwrap_or_default();
    iter::from_fn(move || {
        loop {
            let (below, &[kind @ .., l0, l1]) = rest.split_last_chunk::<4>()?;
            let value;
            (rest, value) =
                below.split_at(below.len().checked_sub(u16::from_le_bytes([l0, l1]).into())?);
            if u16::from_le_bytes(kind) == wanted {
                let (&[first, second], []) = value.as_chunks() else { return None };
                return Some([first, second].map(u32::from_le_bytes));
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_read_back_unless_there_is_none_or_it_is_cut() {
        let listed = Span::new(inventory::FLASH.start, 700);
        for size in [None, Some([128, 32])] {
            let bytes = encode(90_000, size, listed, &[]);
            let flash = [&[0xFF; 58], &bytes[..]].concat();
            assert_eq!((display(&flash), inventory(&flash)), (size, Some(listed)));
            assert!((1..=bytes.len()).all(|cut| inventory(&bytes[cut..]).is_none()));
        }
    }

    #[test]
    fn reserved_ram_is_read_back_beside_a_display() {
        for reserved in
            [vec![], vec![Span::new(APP_RAM.start, 512), Span::new(APP_RAM.end() - 64, 64)]]
        {
            let bytes = encode(90_000, Some([64, 64]), Span::default(), &reserved);
            assert_eq!((reserved_ram(&bytes), display(&bytes)), (reserved, Some([64, 64])));
        }
    }
}
