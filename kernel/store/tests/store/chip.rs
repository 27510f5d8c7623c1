//! Flash that is as unkind after a cut as flash can be.
//!
//! The bits that a torn write was clearing stay weak until they are cleared again or erased, and read
//! afresh at each boot. A half-erased sector reads as anything at each boot, until it is erased.

use std::cell::RefCell;
use std::ops::Range;

use tockade_hil::{Flash, FlashError};
use tockade_store::Store;

/// With the proportions of the real one, and small enough to fill often.
pub const SMALL: usize = 4096;
pub const REAL: usize = 128 * 1024;

#[derive(Clone)]
pub struct Chip {
    pub bytes: Vec<u8>,
    pub state: RefCell<State>,
}

#[derive(Clone, Default)]
pub struct State {
    base: usize,
    len: usize,
    random: u64,
    /// Words and erases since this boot.
    pub operations: usize,
    cut_at: Option<usize>,
    /// Each word's offset, and its weak bits.
    weak: Vec<(usize, u32)>,
    /// Each with what it held.
    half_erased: Vec<(Range<usize>, Vec<u8>)>,
    /// By sector.
    pub erases: [u32; 5],
    /// A word's offset, and its bits that cannot be cleared.
    pub stuck_high: Option<(usize, u32)>,
    pub cannot_erase: bool,
    /// The operations that the driver refuses, because the supply is low.
    pub dip: Range<usize>,
}

pub struct Powered<'a>(&'a RefCell<State>);

impl Chip {
    pub fn holding(bytes: Vec<u8>) -> Self {
        Self { bytes, state: RefCell::default() }
    }

    pub fn blank(len: usize) -> Self {
        Self::holding(vec![0xFF; len])
    }

    pub fn seeded(mut self, seed: usize) -> Self {
        self.state.get_mut().random = seed as u64;
        self
    }

    pub fn boot<R>(&mut self, run: impl FnOnce(&mut Store) -> R) -> R {
        self.boot_until(None, |store, _| run(store))
    }

    /// The power goes part of the way through operation `cut_at`, and nothing changes after that.
    pub fn boot_until<R>(
        &mut self,
        cut_at: Option<usize>,
        run: impl FnOnce(&mut Store, &Powered) -> R,
    ) -> R {
        let state = self.state.get_mut();
        (state.base, state.len) = (self.bytes.as_ptr().addr(), self.bytes.len());
        (state.operations, state.cut_at) = (0, cut_at);
        for (offset, bits) in state.weak.clone() {
            let word = self.bytes[offset..].first_chunk_mut().unwrap();
            let high = [0, bits, bits & state.random() as u32][state.random() % 3];
            *word = (u32::from_le_bytes(*word) & !bits | high).to_le_bytes();
        }
        for (sector, old) in state.half_erased.clone() {
            let (style, edge) = (state.random() % 6, state.random() % old.len());
            for (at, (byte, old)) in self.bytes[sector].iter_mut().zip(old).enumerate() {
                let noise = state.random() as u8;
                *byte =
                    [old, 0xFF, 0, noise, old | noise, if at < edge { old } else { noise }][style];
            }
        }
        let powered = Powered(&self.state);
        run(&mut Store::mount(&powered, &mut self.bytes), &powered)
    }
}

impl State {
    /// SplitMix64.
    fn random(&mut self) -> usize {
        self.random = self.random.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.random ^ self.random >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) as usize
    }

    fn refuses(&mut self) -> bool {
        let is_low = self.dip.contains(&self.operations);
        self.operations += usize::from(is_low);
        is_low
    }

    /// Counts an operation, and says how it stands to the cut.
    fn begin(&mut self) -> std::cmp::Ordering {
        self.operations += 1;
        (self.operations - 1).cmp(&self.cut_at.unwrap_or(usize::MAX))
    }
}

impl Powered<'_> {
    pub fn is_cut(&self) -> bool {
        let state = self.0.borrow();
        state.cut_at.is_some_and(|at| state.operations > at)
    }
}

impl Flash for Powered<'_> {
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError> {
        let state = &mut *self.0.borrow_mut();
        let start = target.as_ptr().addr() - state.base;
        assert!(target.len() == bytes.len() && (start | bytes.len()).is_multiple_of(4));
        let words = target.as_chunks_mut().0.iter_mut().zip(bytes.as_chunks().0);
        for (offset, (word, wanted)) in (start..).step_by(4).zip(words) {
            if state.refuses() {
                return Err(FlashError);
            }
            let (old, wanted) = (u32::from_le_bytes(*word), u32::from_le_bytes(*wanted));
            let order = state.begin();
            if order.is_lt() {
                let stuck = state.stuck_high.filter(|it| it.0 == offset).map_or(0, |it| it.1);
                *word = (old & (wanted | stuck)).to_le_bytes();
                state.weak.iter_mut().filter(|it| it.0 == offset).for_each(|it| it.1 &= wanted);
                state.weak.retain(|it| it.1 != 0);
            } else if order.is_eq() {
                state.weak.push((offset, old & !wanted));
            }
        }
        if target == bytes { Ok(()) } else { Err(FlashError) }
    }

    fn erase(&self, sector: &mut [u8]) {
        let state = &mut *self.0.borrow_mut();
        let start = sector.as_ptr().addr() - state.base;
        let (number, span) = (start / (state.len / 8), start..start + sector.len());
        assert!(start.is_multiple_of(state.len / 8));
        assert_eq!(sector.len(), state.len / if number < 4 { 8 } else { 2 });
        if state.refuses() {
            return;
        }
        let order = state.begin();
        if order.is_gt() {
            return;
        }
        state.erases[number] += 1;
        state.weak.retain(|(offset, _)| !span.contains(offset));
        state.half_erased.retain(|(other, _)| *other != span);
        if order.is_eq() {
            state.half_erased.push((span, sector.to_vec()));
        } else if !state.cannot_erase {
            sector.fill(0xFF);
        }
    }

    fn is_busy(&self) -> bool {
        false
    }
}
