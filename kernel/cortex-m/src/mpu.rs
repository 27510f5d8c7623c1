//! Works out MPU regions that cover a process's memory exactly. Nothing is ever rounded outwards.

use core::slice::IterMut;

use tockade_abi::Span;

pub const REGIONS: usize = 8;

const SMALLEST_REGION_LOG2: u32 = 5;
const SMALLEST_DIVISIBLE_LOG2: u32 = 8;
/// A mebibyte, which is more than any app has.
const LARGEST_REGION_LOG2: u32 = 20;

const RBAR_VALID: u32 = 1 << 4;
const RASR_ENABLE: u32 = 1;
const RASR_NORMAL_MEMORY: u32 = 1 << 17;
/// These are the process's rights. Under both, the kernel can still read and write.
const RASR_READ_EXECUTE: u32 = 0b010 << 24;
const RASR_READ_WRITE: u32 = 0b011 << 24 | 1 << 28;

/// The words to write to the MPU for one region.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub rbar: u32,
    pub rasr: u32,
}

/// Regions that give a process exactly its `flash` and `ram`, or `None` if the MPU cannot do that.
/// The unused regions are disabled, so that none survives from the process before.
///
/// This is only arithmetic. [`Processor`](crate::Processor) alone writes regions to the MPU.
pub fn regions(flash: Span, ram: Span) -> Option<[Region; REGIONS]> {
    let mut regions =
        core::array::from_fn(|number| Region { rbar: RBAR_VALID | number as u32, rasr: 0 });
    let mut unused = regions.iter_mut();
    cover(flash, RASR_READ_EXECUTE, &mut unused)?;
    cover(ram, RASR_READ_WRITE, &mut unused)?;
    Some(regions)
}

/// Covers `span` from its start, each time with the region that reaches furthest.
fn cover(span: Span, access: u32, unused: &mut IterMut<Region>) -> Option<()> {
    let mut from = span.start;
    while from < span.end() {
        let region = unused.next()?;
        // Of the regions that reach equally far, this keeps the smallest.
        let mut best = Piece { base: 0, shape: 0, end: from };
        for size_log2 in SMALLEST_REGION_LOG2..=LARGEST_REGION_LOG2 {
            if let Some(piece) = Piece::new(size_log2, from, span.end())
                && piece.end > best.end
            {
                best = piece;
            }
        }
        if best.end == from {
            return None;
        }
        region.rbar |= best.base;
        region.rasr = access | RASR_NORMAL_MEMORY | best.shape | RASR_ENABLE;
        from = best.end;
    }
    Some(())
}

/// The part of a span that one region covers.
struct Piece {
    base: u32,
    /// RASR's size and subregion fields.
    shape: u32,
    end: u32,
}

impl Piece {
    /// As much of `from..limit` as a region of this size can cover, starting exactly at `from`.
    fn new(size_log2: u32, from: u32, limit: u32) -> Option<Self> {
        let divisible = size_log2 >= SMALLEST_DIVISIBLE_LOG2;
        let size = 1 << size_log2;
        let step = 1 << if divisible { size_log2 - 3 } else { size_log2 };
        let base = from - from % size;
        let end = base.checked_add(size)?.min(limit - limit % step);
        if from & (step - 1) != 0 || end <= from {
            return None;
        }
        let enabled: u32 = (1 << ((end - base) / step)) - (1 << ((from - base) / step));
        let disabled = if divisible { !enabled & 0xFF } else { 0 };
        Some(Self { base, shape: disabled << 8 | (size_log2 - 1) << 1, end })
    }
}
