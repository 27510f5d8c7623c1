//! The memory map. TABs and stored data depend on it, so it is the same for every exhibit.

use core::fmt;

const KIB: u32 = 1024;

pub const FLASH: Span = Span::new(0x0800_0000, 2048 * KIB);
/// What `<node>.bin` covers.
pub const FLASH_BANK_1: Span = Span::new(0x0800_0000, 1024 * KIB);
pub const KERNEL_FLASH: Span = Span::new(0x0800_0000, 192 * KIB);
/// The service app, which comes with the kernel and takes no slot.
pub const SERVICE_FLASH: Span = Span::new(KERNEL_FLASH.end(), SLOT_FLASH_BYTES);
/// A networked node's [`Settings`](crate::driver::gallery::Settings). They hold a password, so they
/// are outside the flash that the loader's clients can read.
pub const NETWORK_SETTINGS_FLASH: Span = Span::new(SERVICE_FLASH.end(), 4 * KIB);
/// Holds the [`Manifest`](crate::manifest::Manifest).
pub const MANIFEST_FLASH: Span = Span::new(NETWORK_SETTINGS_FLASH.end(), 18 * KIB);
/// Describes the board to the loader's clients, and ends with Tock's kernel attributes.
pub const ATTRIBUTES_FLASH: Span = Span::new(APP_FLASH.start - 8 * KIB, 8 * KIB);
const _: () = assert!(MANIFEST_FLASH.end() <= ATTRIBUTES_FLASH.start);
/// Starts where `tockloader` expects apps.
pub const APP_FLASH: Span = Span::new(0x0804_0000, 256 * KIB);
/// A networked node's network app. It has a sector to itself, so it can run through an install.
pub const NETWORK_FLASH: Span = Span::new(APP_FLASH.end(), 128 * KIB);
/// Scores, settings and audits: the five small sectors of bank 2.
pub const STORAGE_FLASH: Span = Span::new(FLASH_BANK_1.end(), 128 * KIB);
/// Where the loader gathers changes: the seven large sectors of bank 2.
pub const STAGING_FLASH: Span = Span::new(STORAGE_FLASH.end(), 896 * KIB);
/// SRAM1.
pub const APP_RAM: Span = Span::new(0x2000_0000, 112 * KIB);
/// SRAM2 and SRAM3, which DMA reads without contending with apps.
pub const DMA_RAM: Span = Span::new(APP_RAM.end(), 80 * KIB);
/// Core-coupled RAM, out of DMA's reach.
pub const KERNEL_RAM: Span = Span::new(0x1000_0000, 64 * KIB);
/// The part of the kernel's stack that is set aside for a node's devices: their capsules, and a
/// display's canvas.
pub const DEVICE_STACK_BYTES: usize = 23 * 1024 + 576;

pub const SLOT_FLASH_BYTES: u32 = 32 * KIB;

/// A place that a fixed-address app is linked for. A bigger app takes an aligned pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub flash: Span,
    pub ram: Span,
}

/// Slot 0 has RAM to itself, for an app that runs beside any other. The rest share three blocks.
pub const SLOTS: [Slot; crate::MAX_PROCESSES] = {
    const fn slot(number: u32, ram: Span) -> Slot {
        let flash = Span::new(APP_FLASH.start + number * SLOT_FLASH_BYTES, SLOT_FLASH_BYTES);
        Slot { flash, ram }
    }
    let a = Span::new(APP_RAM.start, 32 * KIB);
    let b = Span::new(a.end(), 32 * KIB);
    let c = Span::new(b.end(), 32 * KIB);
    let own = Span::new(c.end(), 16 * KIB);
    [
        slot(0, own),
        slot(1, a),
        slot(2, b),
        slot(3, c),
        slot(4, a),
        slot(5, b),
        slot(6, c),
        slot(7, a),
    ]
};

/// No other app runs beside the service app, so it can have any one's RAM.
pub const SERVICE_SLOT: Slot = Slot { flash: SERVICE_FLASH, ram: SLOTS[1].ram };

/// The RAM that a node with Ethernet keeps from its apps, for DMA. It is the end of the block of
/// slots 3 and 6, and so on another port of the bus matrix than the scan's frames.
pub const ETHERNET_RAM: Span = Span::new(SLOTS[3].ram.end() - 8 * KIB, 8 * KIB);

/// Where a networked node keeps its `gallery` capsule. An app's RAM is a power of two, so this costs
/// slots 3 and 6 nothing more than [`ETHERNET_RAM`] does.
pub const GALLERY_RAM: Span = Span::new(ETHERNET_RAM.start - 8 * KIB, 8 * KIB);

/// The network app has half of the block of slots 2 and 5. A game of the usual size needs only the
/// other half, so it still fits every slot.
pub const NETWORK_SLOT: Slot =
    Slot { flash: NETWORK_FLASH, ram: Span::new(SLOTS[2].ram.end() - 16 * KIB, 16 * KIB) };

/// The number and the span of the flash sector that holds `address`.
pub const fn sector(address: u32) -> Option<(u8, Span)> {
    if !FLASH.contains(Span::new(address, 1)) {
        return None;
    }
    let (bank, offset) = ((address - FLASH.start) / FLASH_BANK_1.len, address % FLASH_BANK_1.len);
    let (number, bytes) = match offset / KIB {
        kib @ ..64 => (kib / 16, 16 * KIB),
        64..128 => (4, 64 * KIB),
        kib => (4 + kib / 128, 128 * KIB),
    };
    Some(((12 * bank + number) as u8, Span::new(address - address % bytes, bytes)))
}

/// A range of addresses. Its tests hold for any values, since apps supply them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub const fn new(start: u32, len: u32) -> Self {
        Self { start, len }
    }

    /// The first address past the span.
    pub const fn end(self) -> u32 {
        self.start.saturating_add(self.len)
    }

    pub const fn contains(self, inner: Span) -> bool {
        let offset = inner.start.wrapping_sub(self.start);
        offset <= self.len && inner.len <= self.len - offset
    }

    pub const fn overlaps(self, other: Span) -> bool {
        self.start < other.end() && other.start < self.end()
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}..{:#010x}", self.start, self.end())
    }
}
