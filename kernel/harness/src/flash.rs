//! Flash that takes time, and whose power can be cut in the middle of any word or erase.

use std::cell::RefCell;
use std::rc::Rc;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tockade_hil::{Flash, FlashError};
use tockade_kernel::{Instant, Micros};

use crate::{Clock, InterruptLine};

const WORD_TIME: Micros = Micros(16);

/// Changes whatever slices it is given. Clones are the same chip.
///
/// After a cut it changes nothing more, so a test may let the firmware run on, and then copy the
/// slices for the next boot. It follows them with [`mirror`](Self::mirror).
#[derive(Clone)]
pub struct FakeFlash(Rc<RefCell<State>>);

struct State {
    clock: Clock,
    interrupt: InterruptLine,
    busy_until: Instant,
    operations: u64,
    erases: u64,
    stalls: u64,
    cut: Option<(u64, TestRng)>,
    /// Each region's address on the host, and a copy of it.
    mirrors: Vec<(usize, Vec<u8>)>,
}

impl FakeFlash {
    pub fn new(clock: &Clock) -> Self {
        Self(Rc::new(RefCell::new(State {
            clock: clock.clone(),
            interrupt: clock.interrupt_line(),
            busy_until: Instant(0),
            operations: 0,
            erases: 0,
            stalls: 0,
            cut: None,
            mirrors: Vec::new(),
        })))
    }

    /// A region that holds `bytes`, for the firmware to own.
    pub fn region(&self, bytes: &[u8]) -> &'static mut [u8] {
        let region = bytes.to_vec().leak();
        self.0.borrow_mut().mirrors.push((region.as_ptr().addr(), bytes.to_vec()));
        region
    }

    /// What the `nth` [`region`](Self::region), from 0, holds now.
    pub fn mirror(&self, nth: usize) -> Vec<u8> {
        self.0.borrow().mirrors[nth].1.clone()
    }

    /// Cuts the power part of the way through the operation of this number, from 0. Each word and
    /// each erase is one.
    pub fn cut_at(&self, operation: u64, seed: u8) {
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        self.0.borrow_mut().cut = Some((operation, rng));
    }

    pub fn is_cut(&self) -> bool {
        let state = self.0.borrow();
        state.cut.as_ref().is_some_and(|(at, _)| state.operations > *at)
    }

    pub fn operations(&self) -> u64 {
        self.0.borrow().operations
    }

    pub fn erases(&self) -> u64 {
        self.0.borrow().erases
    }

    /// How often it was used during an erase.
    pub fn stalls(&self) -> u64 {
        self.0.borrow().stalls
    }
}

impl State {
    fn wait_until_free(&mut self) {
        if self.clock.now() < self.busy_until {
            self.stalls += 1;
            self.clock.skip_to(self.busy_until);
        }
    }

    /// Moves each byte to `wanted`, or if the power goes, only some of its bits.
    fn operate(&mut self, target: &mut [u8], wanted: impl Fn(usize, u8) -> u8) {
        let number = self.operations;
        self.operations += 1;
        match &mut self.cut {
            Some((at, _)) if number > *at => return,
            Some((at, rng)) if number == *at => {
                // From hardly begun to all but done.
                let odds = [0, 1, 32, 128, 224, 255, 256][rng.next_u32() as usize % 7];
                for (index, byte) in target.iter_mut().enumerate() {
                    let dice = rng.next_u64().to_le_bytes().into_iter();
                    let moved =
                        dice.fold(0, |bits, die| bits << 1 | u8::from(u32::from(die) < odds));
                    *byte ^= (*byte ^ wanted(index, *byte)) & moved;
                }
            }
            _ => target.iter_mut().enumerate().for_each(|(at, byte)| *byte = wanted(at, *byte)),
        }
        let address = target.as_ptr().addr();
        for (start, copy) in &mut self.mirrors {
            if let Some(part) = copy.get_mut(address.wrapping_sub(*start)..)
                && let Some(part) = part.get_mut(..target.len())
            {
                part.copy_from_slice(target);
            }
        }
    }
}

impl Flash for FakeFlash {
    fn program(&self, target: &mut [u8], bytes: &[u8]) -> Result<(), FlashError> {
        assert_eq!(target.len(), bytes.len());
        assert!(target.as_ptr().addr().is_multiple_of(4) && bytes.len().is_multiple_of(4));
        let state = &mut *self.0.borrow_mut();
        state.wait_until_free();
        for (word, bits) in target.chunks_mut(4).zip(bytes.chunks(4)) {
            state.operate(word, |index, old| old & bits[index]);
            state.clock.skip_to(state.clock.now() + WORD_TIME);
        }
        if target == bytes { Ok(()) } else { Err(FlashError) }
    }

    fn erase(&self, sector: &mut [u8]) {
        let slowest_ms = match sector.len() / 1024 {
            16 => 500,
            64 => 1100,
            128 => 2000,
            _ => panic!("no sector has {} bytes", sector.len()),
        };
        let state = &mut *self.0.borrow_mut();
        state.wait_until_free();
        state.erases += 1;
        state.operate(sector, |_, _| 0xFF);
        state.busy_until = state.clock.now() + Micros::from_millis(slowest_ms);
        state.interrupt.raise_at(state.busy_until);
    }

    fn is_busy(&self) -> bool {
        let state = self.0.borrow();
        state.clock.now() < state.busy_until
    }
}
